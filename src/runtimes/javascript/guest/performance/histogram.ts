import { monotonicMs } from "../core/clock.ts";
import { invalidArgType, outOfRange } from "../core/errors.ts";
import { validateInteger, validateObject } from "../core/validate.ts";
import { validateNumber } from "../util/validate.ts";

/** What Node gives as the least of no values. */
const NO_MINIMUM = 2n ** 63n - 1n;
const NS_PER_MS = 1e6;

class Histogram {
  readonly exceeds = 0;
  readonly exceedsBigInt = 0n;
  /** How often each value came. Large ones are rounded, which keeps it small. */
  protected readonly counts = new Map<number, number>();

  get count(): number {
    return [...this.counts.values()].reduce((sum, count) => sum + count, 0);
  }

  get min(): number {
    return this.counts.size > 0 ? (this.#sorted()[0] ?? 0) : Number(NO_MINIMUM);
  }

  get max(): number {
    return this.#sorted().at(-1) ?? 0;
  }

  get mean(): number {
    return this.#average((value) => value);
  }

  get stddev(): number {
    const { mean } = this;
    return Math.sqrt(this.#average((value) => (value - mean) ** 2));
  }

  get countBigInt(): bigint {
    return BigInt(this.count);
  }

  get minBigInt(): bigint {
    return this.counts.size > 0 ? BigInt(this.min) : NO_MINIMUM;
  }

  get maxBigInt(): bigint {
    return BigInt(this.max);
  }

  /** Each step halves the way that is left to 100. */
  get percentiles(): Map<number, number> {
    const found = new Map<number, number>();
    for (let rest = 100; this.counts.size > 0; rest /= 2) {
      const value = this.#at(100 - rest);
      found.set(100 - rest, value);
      if (value === this.max) break;
    }
    return found.set(100, this.max);
  }

  get percentilesBigInt(): Map<number, bigint> {
    return new Map([...this.percentiles].map(([percent, value]) => [percent, BigInt(value)]));
  }

  percentile(percent: unknown): number {
    validateNumber(percent, "percentile");
    if (!(percent > 0 && percent <= 100)) throw outOfRange("percentile", "> 0 && <= 100", percent);
    return this.#at(percent);
  }

  percentileBigInt(percent: unknown): bigint {
    return BigInt(this.percentile(percent));
  }

  reset(): void {
    this.counts.clear();
  }

  protected note(given: number, times = 1): void {
    const value = Number(given.toPrecision(4));
    this.counts.set(value, (this.counts.get(value) ?? 0) + times);
  }

  #sorted(): number[] {
    return [...this.counts.keys()].sort((first, second) => first - second);
  }

  #average(of: (value: number) => number): number {
    return [...this.counts].reduce((sum, [value, count]) => sum + of(value) * count, 0) / this.count;
  }

  #at(percent: number): number {
    let left = Math.max(1, Math.round((percent / 100) * this.count));
    for (const value of this.#sorted()) {
      left -= this.counts.get(value) as number;
      if (left <= 0) return value;
    }
    return 0;
  }
}

export class RecordableHistogram extends Histogram {
  #lastMs: number | undefined;

  record(value: unknown): void {
    if (typeof value !== "bigint") validateInteger(value, "val", 1);
    this.note(Number(value));
  }

  recordDelta(): void {
    const nowMs = monotonicMs();
    if (this.#lastMs !== undefined) this.note(Math.max(1, Math.round((nowMs - this.#lastMs) * NS_PER_MS)));
    this.#lastMs = nowMs;
  }

  add(other: unknown): void {
    if (!(other instanceof RecordableHistogram))
      throw invalidArgType("other", "an instance of RecordableHistogram", other);
    for (const [value, count] of [...other.counts]) this.note(value, count);
  }
}

class IntervalHistogram extends Histogram {
  readonly #resolutionMs: number;
  #timer: NodeJS.Timeout | undefined;

  constructor(resolutionMs: number) {
    super();
    this.#resolutionMs = resolutionMs;
  }

  enable(): boolean {
    if (this.#timer) return false;
    let lastMs = monotonicMs();
    this.#timer = setInterval(() => {
      const nowMs = monotonicMs();
      this.note(Math.round((nowMs - lastMs) * NS_PER_MS));
      lastMs = nowMs;
    }, this.#resolutionMs).unref();
    return true;
  }

  disable(): boolean {
    const wasOn = this.#timer !== undefined;
    clearInterval(this.#timer);
    this.#timer = undefined;
    return wasOn;
  }
}

export function createHistogram(options: unknown = {}): RecordableHistogram {
  validateObject(options, "options");
  return new RecordableHistogram();
}

export function monitorEventLoopDelay(options: { resolution?: unknown } = {}): IntervalHistogram {
  validateObject(options, "options");
  const { resolution = 10 } = options;
  validateInteger(resolution, "options.resolution", 1);
  return new IntervalHistogram(resolution);
}
