const TICK_MS = 250;
/** For a worker with a run that should have ended. */
const URGENT_SILENCE_MS = 1000;
const LONGEST_SILENCE_MS = 15_000;

export interface Watched {
  ping(): void;
  /** Whether a run is past its deadline, or every run is being stopped. */
  isOverdue(): boolean;
  onTick(): void;
  kill(): void;
}

/**
 * The backstop: ends a worker that has stopped answering. A healthy one stops its guests from the inside.
 * Silence is counted in ticks, not read off a clock, so a page that was frozen does not blame its worker.
 */
export class Watchdog {
  readonly #worker: Watched;
  #timer: ReturnType<typeof setInterval> | undefined;
  #silentMs = 0;

  constructor(worker: Watched) {
    this.#worker = worker;
  }

  /** `quietMs` is how long the worker says that it will now be silent. */
  heard(quietMs = 0): void {
    this.#silentMs = -quietMs;
  }

  /** Takes back any silence that was allowed. */
  hurry(): void {
    this.#silentMs = Math.max(this.#silentMs, 0);
  }

  watch(isBusy: boolean): void {
    if (isBusy === (this.#timer !== undefined)) return;
    clearInterval(this.#timer);
    this.#silentMs = Math.min(this.#silentMs, 0);
    this.#timer = isBusy ? setInterval(() => this.#tick(), TICK_MS) : undefined;
  }

  #tick(): void {
    this.#worker.onTick();
    this.#silentMs += TICK_MS;
    const allowedMs = this.#worker.isOverdue() ? URGENT_SILENCE_MS : LONGEST_SILENCE_MS;
    if (this.#silentMs > allowedMs) this.#worker.kill();
    else if (this.#silentMs > TICK_MS) this.#worker.ping();
  }
}
