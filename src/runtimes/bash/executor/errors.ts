import { Failure } from "../../../programs/kit/messages.ts";
import type { Task } from "../../../worker/syscalls.ts";

/** Abandons the line of commands that is running. A builtin that meets one only fails. */
export class ShellError extends Error {}

/** Abandons the line of commands even from inside a builtin. */
export class LineError extends ShellError {}

/** Ends the shell, unless it is interactive. */
export class FatalError extends Error {
  readonly status: number;

  constructor(message: string, status = 1) {
    super(message);
    this.status = status;
  }
}

/** Unwinds a shell that is to exit, after its EXIT trap. */
export class ShellExit {
  readonly status: number;
  /** The signal that it is to die of. */
  readonly signal: number | undefined;

  constructor(status: number, signal?: number) {
    this.status = status & 0xff;
    this.signal = signal;
  }
}

/** Takes an interactive shell back to its prompt. */
export class Interrupted {}

export const outOfMemory = (): FatalError => new FatalError("cannot allocate memory", 2);

/** A builtin's complaint about a name. */
export class InvalidName extends Failure {
  constructor(name: string) {
    super(`\`${name}': not a valid identifier`);
  }
}

/** Unwinds a shell that goes on as another program. */
export class Replaced {
  readonly program: Task<number>;

  constructor(program: Task<number>) {
    this.program = program;
  }
}
