import type { Limits, StopReason } from "./limits.ts";
import { TANK_UNITS } from "./meter-exports.ts";

/** Unwinds a guest whose run must end. It is no `Error`, so nothing takes it for one to hand to the guest. */
export class Stopped {
  readonly reason: StopReason;

  constructor(reason: StopReason) {
    this.reason = reason;
  }
}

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
    return this.#spentMs + (this.#runningSince === undefined ? 0 : performance.now() - this.#runningSince);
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

  addSleep(ms: number): void {
    this.#spentMs += ms;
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
