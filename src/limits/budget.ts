import type { Limits, StopReason } from "../protocol/limits.ts";
import { TANK_UNITS } from "./meter-exports.ts";

/** Unwinds a guest whose run must end. It is no `Error`, so nothing takes it for one to hand to the guest. */
export class Stopped {
  readonly reason: StopReason;

  constructor(reason: StopReason) {
    this.reason = reason;
  }
}

/**
 * A guest looks at the clock about once a millisecond. If this long has gone by since the last look, the whole process
 * was frozen, as when a laptop sleeps, and the guest had no time at all. A guest cannot hide behind that: while the
 * page is awake, it ends a worker that is silent for a second after a deadline.
 */
const FROZEN_MS = 1500;

/** What one run may spend, and has spent. */
export class Budget {
  limits: Readonly<Required<Limits>>;
  fuelUsed = 0;
  peakMemoryBytes = 0;
  /** The limit that last refused a request. */
  refusedBy: StopReason | null = null;
  stoppedBy: StopReason | null = null;
  #outputBytes = 0;
  #spentMs = 0;
  #runningSince: number | undefined;

  constructor(limits: Readonly<Required<Limits>>) {
    this.limits = limits;
  }

  get spentMs(): number {
    if (this.#runningSince !== undefined) {
      const now = performance.now();
      if (now - this.#runningSince < FROZEN_MS) this.#spentMs += now - this.#runningSince;
      this.#runningSince = now;
    }
    return this.#spentMs;
  }

  get remainingMs(): number {
    return this.limits.timeoutMs - this.spentMs;
  }

  /** The timer runs only while the guest has the thread, so other guests cannot change its verdict. */
  startTimer(): void {
    this.#runningSince ??= performance.now();
  }

  pauseTimer(): void {
    this.#spentMs = this.spentMs;
    this.#runningSince = undefined;
  }

  addTime(ms: number): void {
    this.#spentMs += ms;
  }

  /** Bills all the time of work that is known not to look at the clock, however long it takes. */
  timeWhole<Result>(work: () => Result): Result {
    this.pauseTimer();
    const since = performance.now();
    try {
      return work();
    } finally {
      this.addTime(performance.now() - since);
      this.startTimer();
    }
  }

  /** Marks the run as over. The first reason stands. */
  stop(reason: StopReason): Stopped {
    this.stoppedBy ??= reason;
    return new Stopped(this.stoppedBy);
  }

  get isOver(): boolean {
    return this.stoppedBy !== null || this.remainingMs <= 0;
  }

  /** Throws if the run must end. */
  check(): void {
    if (this.isOver) throw this.stop("timeout");
  }

  /** Starts over, unless the run was stopped from outside. */
  renew(limits: Readonly<Required<Limits>> = this.limits): void {
    this.limits = limits;
    if (this.stoppedBy !== "abort") this.stoppedBy = null;
    this.refusedBy = null;
    this.fuelUsed = this.#outputBytes = this.#spentMs = 0;
    this.#runningSince &&= performance.now();
  }

  burn(units: number): void {
    this.fuelUsed += units;
    if (this.fuelUsed <= this.limits.fuel) return;
    this.fuelUsed = this.limits.fuel;
    throw this.stop("fuel");
  }

  /** How much to put in a metered module's counter. It depends on fuel alone, never on timing. */
  nextTank(most: number = TANK_UNITS): number {
    return Math.min(most, this.limits.fuel - this.fuelUsed);
  }

  /** Returns how many of the bytes may be written. */
  takeOutput(bytes: number): number {
    const allowed = Math.min(bytes, this.limits.maxOutputBytes - this.#outputBytes);
    this.#outputBytes += allowed;
    return allowed;
  }
}
