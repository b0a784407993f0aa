import type { ActiveRun } from "../active-run.ts";

/** Runs and other work that have not ended. */
export class Activity {
  readonly #pending = new Map<Promise<unknown>, ActiveRun | undefined>();
  readonly #onEnd: () => void;

  constructor(onEnd: () => void = (): void => {}) {
    this.#onEnd = onEnd;
  }

  /** True if a caller is waiting for any of it. */
  get isAwaited(): boolean {
    return [...this.#pending.values()].some((run) => !run?.spec.isBackground);
  }

  track<Result>(work: Promise<Result>, run?: ActiveRun): Promise<Result> {
    const forget = (): void => {
      this.#pending.delete(work);
      if (!run?.spec.isBackground) this.#onEnd();
    };
    this.#pending.set(work, run);
    work.then(forget, forget);
    return work;
  }

  /** Stops the runs and waits for the rest. `then` is called at a moment when nothing is under way. */
  async drain(then?: () => void): Promise<void> {
    while (this.#pending.size > 0) {
      for (const run of this.#pending.values()) run?.stop();
      await Promise.allSettled(this.#pending.keys());
    }
    then?.();
  }
}
