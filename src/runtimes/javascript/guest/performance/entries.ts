import { monotonicMs } from "../core/clock.ts";
import { nodeError } from "../core/errors.ts";
import { illegalConstructor, validateNumber } from "../util/validate.ts";
import { defineInterface } from "../web/interface.ts";

interface Fields {
  name: string;
  entryType: string;
  startTime: number;
  duration: number;
  detail: unknown;
}

export const PERMIT = Symbol();

export class PerformanceEntry {
  readonly #fields: Fields;

  constructor(permit: symbol, fields: Fields) {
    if (permit !== PERMIT) throw illegalConstructor();
    this.#fields = fields;
  }

  get name(): string {
    return this.#fields.name;
  }
  get entryType(): string {
    return this.#fields.entryType;
  }
  get startTime(): number {
    return this.#fields.startTime;
  }
  get duration(): number {
    return this.#fields.duration;
  }
  get detail(): unknown {
    return this.#fields.detail;
  }

  toJSON(): Fields {
    return { ...this.#fields };
  }
}

export function checkedTime(time: unknown, name: string): number {
  validateNumber(time, name);
  if (time < 0) throw nodeError(TypeError, "ERR_PERFORMANCE_INVALID_TIMESTAMP", `${time} is not a valid timestamp`);
  return time;
}

export const copyDetail = (detail: unknown): unknown => (detail === undefined ? null : structuredClone(detail));

export class PerformanceMark extends PerformanceEntry {
  constructor(name: unknown, options?: PerformanceMarkOptions) {
    const startTime = checkedTime(options?.startTime ?? monotonicMs(), "startTime");
    super(PERMIT, { name: `${name}`, entryType: "mark", startTime, duration: 0, detail: copyDetail(options?.detail) });
  }
}

export class PerformanceMeasure extends PerformanceEntry {}
export class PerformanceResourceTiming extends PerformanceEntry {}

defineInterface(PerformanceEntry, (entry: PerformanceEntry): object => entry.toJSON());
for (const Class of [PerformanceMark, PerformanceMeasure, PerformanceResourceTiming]) defineInterface(Class);

export function select(entries: PerformanceEntry[], name?: unknown, type?: unknown): PerformanceEntry[] {
  const matches = (entry: PerformanceEntry): boolean =>
    (name === undefined || entry.name === `${name}`) && (type === undefined || entry.entryType === type);
  return entries.filter(matches).sort((a: PerformanceEntry, b: PerformanceEntry): number => a.startTime - b.startTime);
}
