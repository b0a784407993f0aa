import { SIGNAL_NAMES, Signal, type Task } from "../../worker/syscalls.ts";
import { namesOf } from "./builtins/commands.ts";
import { takeEndedJobs } from "./builtins/jobs.ts";
import { descend } from "./executor/descend.ts";
import { Interrupted } from "./executor/errors.ts";
import { report } from "./executor/lifetime.ts";
import type { Shell } from "./executor/shell.ts";
import { awaitedBy, runSource } from "./executor/source.ts";
import { handleSignals, setTrap } from "./executor/traps.ts";
import { expandPrompt } from "./expansion/expand.ts";

const NAME_LETTERS = { variable: "v", command: "c" } as const;

/**
 * An interactive shell, as the loop that reads its commands sees it. The loop runs inside the shell's own life, so it
 * lets `ShellExit` and `Replaced` pass.
 */
export class Session {
  readonly shell: Shell;

  constructor(shell: Shell) {
    this.shell = shell;
    shell.options.add("-i").add("expand_aliases").add("monitor");
    for (const signal of [Signal.INT, Signal.TERM, Signal.HUP])
      setTrap(shell, SIGNAL_NAMES[signal - 1] as string, undefined);
  }

  /** True if more lines could finish the command. The text ends in a newline. */
  isIncomplete(text: string): boolean {
    return awaitedBy(this.shell, text) !== undefined;
  }

  /** Reports errors and goes on. What the kernel throws passes through, with redirections and scopes restored. */
  *run(text: string): Task<void> {
    yield* this.#surviving(runSource(this.shell, text, {}));
  }

  /** Runs the traps of signals that came at the prompt. */
  *handleSignals(): Task<void> {
    yield* this.#surviving(handleSignals(this.shell));
  }

  /** Expands PS1 or PS2. */
  *prompt(name: string, fallback: string): Task<string> {
    const { shell } = this;
    const { status } = shell;
    const text = yield* this.#surviving(expandPrompt(shell, shell.variables.get(name) ?? fallback));
    shell.status = status;
    return text ?? "$ ";
  }

  /** Commands are aliases, keywords, functions, builtins and built-in programs. */
  names(kind: keyof typeof NAME_LETTERS): string[] {
    return namesOf(this.shell, NAME_LETTERS[kind]);
  }

  /** A line for each job that has ended since the last call. */
  takeEndedJobs(): string[] {
    return takeEndedJobs(this.shell);
  }

  *#surviving<Result>(task: Task<Result>): Task<Result | undefined> {
    const { shell } = this;
    try {
      return yield* descend(task);
    } catch (error) {
      shell.status = error instanceof Interrupted ? 128 + Signal.INT : yield* report(shell, error);
      return undefined;
    } finally {
      shell.jump = undefined;
    }
  }
}
