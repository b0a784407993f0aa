import { ErrnoError } from "../../../fs/errno.ts";
import { strerror } from "../../../programs/kit/messages.ts";
import { type OpenFile, type Process, Signal, type SpawnOptions, type Task } from "../../../worker/syscalls.ts";
import type { Command } from "../syntax/ast.ts";
import { printCommand } from "../syntax/print.ts";
import { FatalError } from "./errors.ts";
import { live } from "./lifetime.ts";
import { Shell } from "./shell.ts";
import { handleSignals, isDoomed } from "./traps.ts";

export interface ForkOptions {
  /** Changes to the child's descriptors. Undefined closes one. */
  readonly descriptors?: readonly (readonly [number, OpenFile | undefined])[];
  /** "nested" is a child that the shell only waits for, and "beside" one that it goes on without. */
  readonly mode: "nested" | "stage" | "beside";
  readonly group?: SpawnOptions["group"];
  /** Run in the child before its command. */
  readonly prepare?: (child: Shell) => void;
}

const FORK_BYTES = 16_384;
const ENTRY_UNITS = 40;
/** As long as bash tries again to start a process. */
const PATIENCE_MS = 15_000;
/** Descriptors from here on are the shell's own. */
export const FIRST_PRIVATE_FD = 10;

const SIGNAL_TEXTS: Readonly<Record<number, string>> = {
  1: "Hangup",
  2: "Interrupt",
  3: "Quit",
  6: "Aborted",
  9: "Killed",
  10: "User defined signal 1",
  11: "Segmentation fault",
  12: "User defined signal 2",
  13: "Broken pipe",
  14: "Alarm clock",
  15: "Terminated",
};

export const describeSignal = (signal: number): string => SIGNAL_TEXTS[signal] ?? `Signal ${signal}`;

/** At the limit on processes, gives those that run beside the shell some time to end. */
export function* awaitSlots({ process }: Shell, count: number): Task<void> {
  const { maxProcesses, timeoutMs } = process.limits;
  if (process.slotsUsed + count <= maxProcesses) return;
  const ancestors = new Set<Process>();
  for (let each: Process | undefined = process; each; each = each.parent) ancestors.add(each);
  const isSettled = (): boolean =>
    process.slotsUsed + count <= maxProcesses || process.processes.length <= ancestors.size;
  const until = process.clock.monotonicMs() + Math.min(PATIENCE_MS, timeoutMs / 4);
  while (!isSettled() && process.clock.monotonicMs() < until) yield { ready: isSettled, until };
}

/** A failure to start a process at all ends the shell. Others are `ErrnoError`s. */
export function spawn(shell: Shell, options: SpawnOptions): Process {
  try {
    return shell.process.spawn(options);
  } catch (error) {
    if (error instanceof ErrnoError && error.code === "EAGAIN") throw new FatalError(`fork: ${strerror(error)}`, 254);
    throw error;
  }
}

/** Starts a subshell. */
export function fork(shell: Shell, body: Command | string, options: ForkOptions): Process {
  const { process, variables, interpreter } = shell;
  const descriptors = process.files.descriptors();
  for (const [fd, file] of options.descriptors ?? []) {
    if (file) descriptors.set(fd, file);
    else descriptors.delete(fd);
  }
  const entries = variables.count + shell.functions.size + shell.aliases.size;
  process.charge(entries * ENTRY_UNITS);
  // What the parent holds counts in the child too, so that a chain of subshells stays within one limit.
  const inherited = process.memory.used + FORK_BYTES + entries * ENTRY_UNITS;
  function* run(): Task<void> {
    child.inheritedBytes = child.claim(inherited);
    child.deepen();
    yield* typeof body === "string"
      ? interpreter.runText(child, body, "command substitution")
      : interpreter.execute(child, body, true);
  }
  const program = (): Task<number> => live(child, run());
  const started = spawn(shell, {
    argv: process.argv,
    descriptors,
    program,
    group: options.group,
    borrowsSlot: options.mode === "nested",
  });
  const child = new Shell(started, interpreter, shell);
  if (options.mode === "beside") variables.share();
  options.prepare?.(child);
  return started;
}

/** Makes a pipe whose ends stay open until `close`, but have no number that a child could inherit. */
export function openPipe({ process: { files } }: Shell): {
  reader: OpenFile;
  writer: OpenFile;
  close(end?: OpenFile): void;
} {
  let fds: number[];
  try {
    fds = files.pipe(FIRST_PRIVATE_FD);
  } catch (error) {
    throw new FatalError(`pipe error: ${strerror(error)}`, 2);
  }
  const ends = fds.map((fd) => ({ file: files.get(fd), letGo: files.save(fd) }));
  for (const fd of fds) files.close(fd);
  const [reader, writer] = ends.map(({ file }) => file) as [OpenFile, OpenFile];
  const close = (end?: OpenFile): void => {
    for (const { file, letGo } of ends) if (!end || file === end) letGo(false);
  };
  return { reader, writer, close };
}

/** Waits for a child in the foreground, and returns its status. Trapped signals wait too. */
export function* waitFor(shell: Shell, child: Process, command?: Command): Task<number> {
  while (!child.ending) {
    yield { ready: (): boolean => child.ending !== undefined || isDoomed(shell) };
    if (isDoomed(shell)) yield* handleSignals(shell);
  }
  const { code, signal, isStopped } = child.ending;
  // A program that has dealt with Ctrl-C in its own way does not end the line that started it.
  if (shell.isInteractive && code !== 128 + Signal.INT && !shell.traps.has("INT"))
    shell.process.signals.pending.delete(Signal.INT);
  if (!command || signal === undefined || isStopped || signal === Signal.INT || signal === Signal.PIPE) return code;
  if (signal === Signal.TERM || shell.isInteractive) yield* shell.printError(`${describeSignal(signal)}\n`);
  else
    yield* shell.warn(`${String(child.pid).padStart(5)} ${describeSignal(signal).padEnd(24)}${printCommand(command)}`);
  return code;
}
