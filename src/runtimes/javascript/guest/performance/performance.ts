import { monotonicMs, readClock, timeOriginMs } from "../core/clock.ts";
import { invalidArgType, nodeError } from "../core/errors.ts";
import { type AnyFunction, validateFunction, validateString } from "../core/validate.ts";
import { illegalConstructor, missingArgs } from "../util/validate.ts";
import { defineInterface } from "../web/interface.ts";
import {
  checkedTime,
  copyDetail,
  PERMIT,
  PerformanceEntry,
  PerformanceMark,
  PerformanceMeasure,
  select,
} from "./entries.ts";
import { eventLoopUtilization, nodeTiming } from "./loop.ts";
import { announce, timeline } from "./observer.ts";

const markTimes = new Map<string, number>();

function timeOf(mark: unknown): number {
  const time = typeof mark === "number" ? checkedTime(mark, "mark") : markTimes.get(`${mark}`);
  if (time === undefined) throw new DOMException(`The "${mark}" performance mark has not been set`, "SyntaxError");
  return time;
}

function spanOf({ start, end, duration }: PerformanceMeasureOptions): [start: number, end: number] {
  if (start !== undefined && end !== undefined && duration !== undefined) {
    const message = "Must not have options.start, options.end, and options.duration specified";
    throw nodeError(TypeError, "ERR_PERFORMANCE_MEASURE_INVALID_OPTIONS", message);
  }
  const from = start === undefined ? 0 : timeOf(start);
  if (duration !== undefined && start !== undefined) return [from, from + duration];
  const to = end === undefined ? monotonicMs() : timeOf(end);
  return [duration !== undefined && end !== undefined ? to - duration : from, to];
}

function record<Entry extends PerformanceEntry>(entry: Entry): Entry {
  timeline.entries.push(entry);
  announce(entry);
  return entry;
}

function clear(type: string, name: unknown): void {
  const cleared = new Set(select(timeline.entries, name, type));
  timeline.entries = timeline.entries.filter((entry: PerformanceEntry): boolean => !cleared.has(entry));
}

export class Performance {
  constructor() {
    throw illegalConstructor();
  }

  get timeOrigin(): number {
    return timeOriginMs();
  }

  get nodeTiming(): object {
    return nodeTiming;
  }

  now(): number {
    return readClock();
  }

  mark(name: unknown, options?: PerformanceMarkOptions): PerformanceMark {
    const mark = new PerformanceMark(name, options);
    markTimes.set(mark.name, mark.startTime);
    return record(mark);
  }

  measure(name: unknown, start?: string | PerformanceMeasureOptions, end?: string): PerformanceMeasure {
    validateString(name, "name");
    const options = { end, ...(typeof start === "object" ? start : { start }) } as PerformanceMeasureOptions;
    const [startTime, endTime] = spanOf(options);
    const fields = { name, entryType: "measure", startTime, duration: endTime - startTime };
    return record(new PerformanceMeasure(PERMIT, { ...fields, detail: copyDetail(options.detail) }));
  }

  clearMarks(name?: unknown): void {
    if (name === undefined) markTimes.clear();
    else markTimes.delete(`${name}`);
    clear("mark", name);
  }

  clearMeasures(name?: unknown): void {
    clear("measure", name);
  }

  getEntries(): PerformanceEntry[] {
    return select(timeline.entries);
  }

  getEntriesByName(...args: [name?: unknown, type?: string]): PerformanceEntry[] {
    if (args.length === 0) throw missingArgs("name");
    const [name, type] = args;
    return select(timeline.entries, `${name}`, type);
  }

  getEntriesByType(...args: unknown[]): PerformanceEntry[] {
    if (args.length === 0) throw missingArgs("type");
    return select(timeline.entries, undefined, `${args[0]}`);
  }

  timerify(original: unknown, { histogram }: { histogram?: { record(value: number): void } } = {}): AnyFunction {
    validateFunction(original, "fn");
    if (histogram !== undefined && typeof histogram?.record !== "function")
      throw invalidArgType("options.histogram", "an instance of RecordableHistogram", histogram);
    const { name, length } = original;
    function timed(this: unknown, ...args: unknown[]): unknown {
      const startTime = monotonicMs();
      const finish = (): void => {
        const duration = monotonicMs() - startTime;
        histogram?.record(Math.max(1, Math.ceil(duration * 1e6)));
        announce(
          Object.assign(
            new PerformanceEntry(PERMIT, { name, entryType: "function", startTime, duration, detail: args }),
            args,
          ),
        );
      };
      const result = new.target
        ? Reflect.construct(original as AnyFunction, args)
        : (original as AnyFunction).apply(this, args);
      if (result instanceof Promise) return result.finally(finish);
      finish();
      return result;
    }
    return Object.defineProperties(timed, { name: { value: `timerified ${name}` }, length: { value: length } });
  }

  toJSON(): object {
    return { nodeTiming, timeOrigin: this.timeOrigin, eventLoopUtilization: eventLoopUtilization() };
  }
}

Object.assign(Performance.prototype, { eventLoopUtilization });
defineInterface(Performance, ["timeOrigin"]);

export const performance: Performance = Object.create(Performance.prototype);
