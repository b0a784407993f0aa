/** Fewer readings than this are timestamps or a measurement. More are a program that spins until some time. */
const SPIN_READINGS = 20;

/**
 * Notices a program that waits by reading the clock in a loop. The guest's event loop takes computing to be free, since
 * this engine is slow, but such a wait is as long on any machine, so timers must fall due during it.
 */
export class ClockWatch {
  #readings = 0;
  #firstMs = 0;
  #lastMs = 0;

  /** The program has read `nowMs`, on the monotonic clock. */
  note(nowMs: number): number {
    if (this.#readings++ === 0) this.#firstMs = nowMs;
    this.#lastMs = nowMs;
    return nowMs;
  }

  /** How long it has spun since this was last asked. */
  takeSpunMs(): number {
    const spunMs = this.#readings < SPIN_READINGS ? 0 : this.#lastMs - this.#firstMs;
    this.#readings = 0;
    return spunMs;
  }
}
