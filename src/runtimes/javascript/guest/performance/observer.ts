import { type AnyFunction, validateFunction } from "../core/validate.ts";
import { missingArgs } from "../util/validate.ts";
import { type PerformanceEntry, select } from "./entries.ts";

/** The marks and measures that have not been cleared. */
export const timeline = { entries: [] as PerformanceEntry[] };

const receivers = new Map<PerformanceObserver, (entry: PerformanceEntry) => void>();

export function announce(entry: PerformanceEntry): void {
  for (const receive of receivers.values()) receive(entry);
}

export class PerformanceObserverEntryList {
  readonly #entries: PerformanceEntry[];

  constructor(entries: PerformanceEntry[]) {
    this.#entries = entries;
  }

  getEntries(): PerformanceEntry[] {
    return select(this.#entries);
  }

  getEntriesByType(type: string): PerformanceEntry[] {
    return select(this.#entries, undefined, type);
  }

  getEntriesByName(name: string, type?: string): PerformanceEntry[] {
    return select(this.#entries, name, type);
  }
}

export class PerformanceObserver {
  static readonly supportedEntryTypes = Object.freeze(["function", "mark", "measure"]);
  readonly #callback: AnyFunction;
  readonly #pending: PerformanceEntry[] = [];
  #types: string[] = [];

  constructor(callback: unknown) {
    validateFunction(callback, "callback");
    this.#callback = callback;
  }

  observe({ entryTypes, type, buffered }: PerformanceObserverInit = {}): void {
    if (!entryTypes && !type) throw missingArgs("options.entryTypes", "options.type");
    this.#types = entryTypes ?? [...this.#types, `${type}`];
    receivers.set(this, (entry: PerformanceEntry): void => this.#receive(entry));
    if (type && buffered) for (const entry of select(timeline.entries, undefined, type)) this.#receive(entry);
  }

  disconnect(): void {
    receivers.delete(this);
    this.#types = [];
    this.takeRecords();
  }

  takeRecords(): PerformanceEntry[] {
    return this.#pending.splice(0);
  }

  #receive(entry: PerformanceEntry): void {
    if (!this.#types.includes(entry.entryType) || this.#pending.push(entry) > 1) return;
    setImmediate((): void => {
      if (this.#pending.length > 0) this.#callback(new PerformanceObserverEntryList(this.takeRecords()), this);
    });
  }
}
