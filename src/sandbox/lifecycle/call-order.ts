/**
 * How long a call keeps later ones waiting:
 * - "instant": only while it starts. A run or a read then goes on beside the rest.
 * - "write": until its promise settles, but other writes may follow at once, since the disk keeps those in order.
 * - "exclusive": until its promise settles.
 */
export type Turn = "instant" | "write" | "exclusive";

/** Makes the calls on one sandbox take effect in the order made, whether or not their caller awaits each. */
export class CallOrder {
  readonly #waiting = new Set<{ readonly turn: Turn; begin(): void }>();
  #writes = 0;
  #isExclusive = false;
  #isAdvancing = false;

  /** If no earlier call is in the way, `work` starts before this returns. */
  enter<Result>(turn: Turn, work: () => Result | Promise<Result>): Promise<Result> {
    return new Promise((resolve) => {
      const begin = (): void => {
        const result = new Promise<Result>((settle) => settle(work()));
        if (turn !== "instant") this.#holdFor(turn, result);
        resolve(result);
      };
      this.#waiting.add({ turn, begin });
      this.#advance();
    });
  }

  #holdFor(turn: Turn, work: Promise<unknown>): void {
    if (turn === "write") this.#writes++;
    else this.#isExclusive = true;
    const release = (): void => {
      if (turn === "write") this.#writes--;
      else this.#isExclusive = false;
      this.#advance();
    };
    work.then(release, release);
  }

  #advance(): void {
    // A call may make another, as a watcher does when it hears of a write. The loop below will come to it.
    if (this.#isAdvancing) return;
    this.#isAdvancing = true;
    for (const call of this.#waiting) {
      if (this.#isExclusive || (this.#writes > 0 && call.turn !== "write")) break;
      this.#waiting.delete(call);
      call.begin();
    }
    this.#isAdvancing = false;
  }
}
