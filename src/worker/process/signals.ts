import { ErrnoError } from "../../fs/errno.ts";
import type { Task } from "../scheduling/task.ts";

/** Linux's, in order from 1. */
export const SIGNAL_NAMES: readonly string[] = (
  "HUP INT QUIT ILL TRAP ABRT BUS FPE KILL USR1 SEGV USR2 PIPE ALRM TERM STKFLT CHLD CONT STOP TSTP TTIN TTOU URG " +
  "XCPU XFSZ VTALRM PROF WINCH IO PWR SYS"
).split(" ");

export const Signal = { HUP: 1, INT: 2, QUIT: 3, KILL: 9, PIPE: 13, TERM: 15, CHLD: 17, STOP: 19, WINCH: 28 } as const;

const numbersOf = (names: string): number[] => names.split(" ").map((name) => SIGNAL_NAMES.indexOf(name) + 1);
const HARMLESS = numbersOf("CHLD CONT URG WINCH");
const STOPPING = numbersOf("STOP TSTP TTIN TTOU");

export type SignalAction = "default" | "catch" | "ignore";

/** Unwinds a process that a signal has ended. */
export class Killed {
  readonly signal: number;

  constructor(signal: number) {
    this.signal = signal;
  }
}

function checkSignal(signal: number): void {
  if (SIGNAL_NAMES[signal - 1] === undefined) throw new ErrnoError("EINVAL");
}

/** What one process does with each signal, and those that it has caught but not yet handled. */
export class Signals {
  readonly pending = new Set<number>();
  readonly #actions = new Map<number, SignalAction>();

  /** A child ignores what its parent does. */
  constructor(parent?: Signals) {
    if (parent) for (const [signal, action] of parent.#actions) if (action === "ignore") this.set(signal, action);
  }

  get(signal: number): SignalAction {
    return this.#actions.get(signal) ?? "default";
  }

  set(signal: number, action: SignalAction): void {
    checkSignal(signal);
    if (signal === Signal.KILL || signal === Signal.STOP) throw new ErrnoError("EINVAL");
    this.#actions.set(signal, action);
    if (action !== "catch") this.pending.delete(signal);
  }

  /** The oldest caught signal, if there is one. */
  take(): number | undefined {
    const [signal] = this.pending;
    if (signal !== undefined) this.pending.delete(signal);
    return signal;
  }

  /** True if the signal ends the process. No process can be stopped and continued, so that is ENOTSUP. */
  receive(signal: number): boolean {
    checkSignal(signal);
    const action = this.get(signal);
    if (action === "catch") this.pending.add(signal);
    if (action === "default" && STOPPING.includes(signal)) throw new ErrnoError("ENOTSUP");
    return action === "default" && !HARMLESS.includes(signal);
  }

  /** For when the process goes on as another program. */
  forgetHandlers(): void {
    for (const [signal, action] of this.#actions) if (action === "catch") this.set(signal, "default");
  }
}

/** Runs a task, but makes each of its waits fail with EINTR while a caught signal is pending. */
export function* interruptible<Result>({ signals }: { readonly signals: Signals }, task: Task<Result>): Task<Result> {
  for (let step = task.next(); ; ) {
    if (step.done) return step.value;
    const wait = step.value;
    const canBreak = wait !== undefined && wait.on !== "asset" && wait.on !== "turn" && !wait.busy;
    try {
      yield canBreak ? { ...wait, ready: (): boolean => signals.pending.size > 0 || wait.ready() } : wait;
      if (canBreak && signals.pending.size > 0 && !wait.ready()) throw new ErrnoError("EINTR");
    } catch (error) {
      step = task.throw(error);
      continue;
    }
    step = task.next();
  }
}
