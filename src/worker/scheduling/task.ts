/** Something that a system call cannot go on without. */
export interface Wait {
  /** Checked again whenever another process has run, or the kernel hears of anything. */
  ready(): boolean;
  /** The time on the run's monotonic clock, in ms, at which to go on regardless. */
  readonly until?: number;
  /** A plain sleep is "clock". The last three are delays that the guest did not choose, so the run's timer pauses. */
  readonly on?: "clock" | "network" | "input" | "asset" | "turn";
  /** Keeps the timer running all the same, for work on an "asset" that the guest did choose, such as its own code. */
  readonly isBilled?: boolean;
  /** No wait at all: the process is running on a stack of its own, and keeps the thread until this settles. */
  readonly busy?: Promise<void>;
}

/**
 * A program, or a system call that may block or take long, written once for every host.
 * It yields a `Wait` to block, or nothing to let the kernel check limits and give other guests a turn.
 */
export type Task<Result> = Generator<Wait | undefined, Result, void>;

/** A task that has nothing to wait for. */
// biome-ignore lint/correctness/useYield: it is a generator only to be a Task.
export function* done<Result>(result: Result): Task<Result> {
  return result;
}

export const never = (): boolean => false;

export const isOffTheClock = (wait: Wait | undefined): boolean =>
  !wait?.isBilled && (wait?.on === "input" || wait?.on === "asset" || wait?.on === "turn");
