/** `setTimeout` takes 32 bits. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** A timer for any length of time, which does not keep Node from exiting. */
export class Alarm {
  #timer: ReturnType<typeof setTimeout> | undefined;
  readonly #ring: () => void;

  constructor(ring: () => void) {
    this.#ring = ring;
  }

  get isSet(): boolean {
    return this.#timer !== undefined;
  }

  /** Replaces the time that was set. Undefined clears it. */
  set(ms: number | undefined): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    if (ms === undefined) return;
    const onTime = (): void => {
      this.set(ms > LONGEST_TIMER_MS ? ms - LONGEST_TIMER_MS : undefined);
      if (!this.isSet) this.#ring();
    };
    this.#timer = setTimeout(onTime, Math.min(ms, LONGEST_TIMER_MS));
    (this.#timer as { unref?: () => void }).unref?.();
  }
}
