/** Something that a system call cannot go on without. */
export interface Wait {
  /** Checked again whenever the kernel hears of anything. */
  ready(): boolean;
  /** The time on the run's monotonic clock, in ms, at which to go on regardless. */
  readonly until?: number;
  /** Set when the page, not the guest, causes the delay, so the run's timer pauses. */
  readonly on?: "input" | "asset";
}

/**
 * A system call that may block or take long, written once for every host.
 * It yields a `Wait` to block, or nothing to let the kernel check limits and give other guests a turn.
 */
export type Task<Result> = Generator<Wait | undefined, Result, void>;

/** A task that has nothing to wait for. */
// biome-ignore lint/correctness/useYield: it is a generator only to be a Task.
export function* done<Result>(result: Result): Task<Result> {
  return result;
}
