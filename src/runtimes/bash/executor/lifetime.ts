import { Failure } from "../../../programs/kit/messages.ts";
import { Killed, type Task } from "../../../worker/syscalls.ts";
import { ParseError } from "../syntax/scanner.ts";
import { drive } from "./descend.ts";
import { FatalError, Replaced, ShellError, ShellExit } from "./errors.ts";
import type { Shell } from "./shell.ts";
import { runTrap } from "./traps.ts";

/** True for an error after which a script goes on with its next line. */
export const isRecoverable = (error: unknown): error is Error =>
  error instanceof ShellError || error instanceof Failure || error instanceof ParseError;

/** Prints an error that a guest has caused, and returns the status for it. Anything else is thrown again. */
export function* report(shell: Shell, error: unknown): Task<number> {
  const { process } = shell;
  // A RangeError is one of the host's own bounds on strings, arrays and the stack.
  if (error instanceof RangeError) process.refuse(/stack/i.test(error.message) ? "stack" : "memory");
  else if (!(isRecoverable(error) || error instanceof FatalError)) throw error;
  if (error instanceof ParseError && error.kind === "deep") process.refuse("stack");
  yield* shell.warn(error.message);
  if (!(error instanceof FatalError)) return error instanceof RangeError ? 2 : 1;
  return error.status === 1 && shell.options.has("-c") && shell.subshellDepth === 0 ? 127 : error.status;
}

function* exitOf(shell: Shell, task: Task<unknown>, usualStatus?: number): Task<ShellExit> {
  try {
    yield* task;
    return new ShellExit(usualStatus ?? shell.status);
  } catch (error) {
    return error instanceof ShellExit ? error : new ShellExit(yield* report(shell, error));
  }
}

/** A job that is still running may hold a sink's pipe open for ever, and then there is no waiting. */
function* awaitSinks({ process, sinks, jobs }: Shell): Task<void> {
  if (sinks.length === 0 || jobs.some(({ id, processes }) => id > 0 && processes.some(({ ending }) => !ending))) return;
  process.files.closeAll();
  for (const sink of sinks) yield* process.join(sink);
}

function* liveAsShell(shell: Shell, task: Task<unknown>): Task<number> {
  const exit = yield* exitOf(shell, task);
  [shell.status, shell.exitStatus, shell.line] = [exit.status, exit.status, 1];
  const { status } = shell.traps.has("EXIT") ? yield* exitOf(shell, runTrap(shell, "EXIT"), exit.status) : exit;
  if (exit.signal !== undefined) throw new Killed(exit.signal);
  yield* awaitSinks(shell);
  return status;
}

/** Runs the whole life of a shell or subshell, its EXIT trap included, and returns its exit code. */
export function* live(shell: Shell, task: Task<unknown>): Task<number> {
  try {
    return yield* drive(liveAsShell(shell, task));
  } catch (error) {
    if (!(error instanceof Replaced)) throw error;
    shell.release(Math.min(shell.inheritedBytes, shell.process.memory.used));
    return yield* error.program;
  }
}
