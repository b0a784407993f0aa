export interface Work {
  stop?(): void;
  /** True if no caller is waiting for its end. */
  readonly isBackground?: boolean;
}

/** Runs and other work that have not ended. */
export class Activity {
  readonly #pending = new Map<Promise<unknown>, Work>();
  readonly #onEnd: () => void;

  constructor(onEnd: () => void = (): void => {}) {
    this.#onEnd = onEnd;
  }

  /** True if a caller is waiting for any of it. */
  get isAwaited(): boolean {
    return [...this.#pending.values()].some(({ isBackground }) => !isBackground);
  }

  track<Result>(work: Promise<Result>, about: Work = {}): Promise<Result> {
    const forget = (): void => {
      this.#pending.delete(work);
      if (!about.isBackground) this.#onEnd();
    };
    this.#pending.set(work, about);
    work.then(forget, forget);
    return work;
  }

  stopAll(): void {
    for (const work of this.#pending.values()) work.stop?.();
  }

  /** Stops the runs and waits for the rest. `then` is called at a moment when nothing is under way. */
  async drain(then?: () => void): Promise<void> {
    while (this.#pending.size > 0) {
      this.stopAll();
      await Promise.allSettled(this.#pending.keys());
    }
    then?.();
  }
}
