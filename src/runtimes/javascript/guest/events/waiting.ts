import { AbortError, invalidArgType } from "../core/errors.ts";
import { type AnyFunction, validateFunction, validateInteger, validateObject } from "../core/validate.ts";
import { validateSignal } from "../util/validate.ts";
import type { EventName } from "./emitter.ts";

type Source = NodeJS.EventEmitter & EventTarget & { pause(): void; resume(): void };
type Step = IteratorResult<unknown[], undefined>;

/** Listeners on emitters and event targets alike, removed all at once. */
class Subscriptions {
  readonly #removers: (() => void)[] = [];

  add(source: Source, name: EventName, listener: AnyFunction): void {
    if (typeof source?.on === "function") {
      source.on(name, listener);
      this.#removers.push((): unknown => source.removeListener(name, listener));
    } else if (typeof source?.addEventListener === "function") {
      source.addEventListener(name as string, listener);
      this.#removers.push((): void => source.removeEventListener(name as string, listener));
    } else {
      throw invalidArgType("emitter", "an instance of EventEmitter", source);
    }
  }

  addFailures(source: Source, name: EventName, signal: AbortSignal | undefined, fail: AnyFunction): void {
    if (name !== "error" && typeof source.on === "function") this.add(source, "error", fail);
    if (signal) this.add(signal as unknown as Source, "abort", (): unknown => fail(new AbortError(signal.reason)));
  }

  clear(): void {
    for (const remove of this.#removers.splice(0)) remove();
  }
}

function liveSignal(options: { signal?: unknown }): AbortSignal | undefined {
  validateObject(options, "options");
  const { signal } = options;
  validateSignal(signal, "options.signal");
  if (signal?.aborted) throw new AbortError(signal.reason);
  return signal;
}

export async function once(source: Source, name: EventName, options = {}): Promise<unknown[]> {
  const signal = liveSignal(options);
  const { promise, resolve, reject } = Promise.withResolvers<unknown[]>();
  const subscriptions = new Subscriptions();
  subscriptions.add(source, name, (...args: unknown[]): void => {
    subscriptions.clear();
    resolve(args);
  });
  subscriptions.addFailures(source, name, signal, (error: unknown): void => {
    subscriptions.clear();
    reject(error);
  });
  return promise;
}

interface OnOptions {
  signal?: AbortSignal;
  close?: EventName[];
  highWaterMark?: number;
  lowWaterMark?: number;
}

/** Iterates over events, each as `pick` makes it from the event's arguments. */
export function iterateEvents(
  source: Source,
  name: EventName,
  options: OnOptions,
  pick: (args: unknown[]) => unknown,
): AsyncIterableIterator<unknown> {
  const signal = liveSignal(options);
  const { highWaterMark = Number.MAX_SAFE_INTEGER, lowWaterMark = 1 } = options;
  validateInteger(highWaterMark, "options.highWaterMark", 1);
  validateInteger(lowWaterMark, "options.lowWaterMark", 1);
  const subscriptions = new Subscriptions();
  const readers: PromiseWithResolvers<Step>[] = [];
  // Read by index, since shifting a long array takes time in proportion to its length.
  let backlog: unknown[] = [];
  let taken = 0;
  let failure: { error: unknown } | undefined;
  let isPaused = false;
  let isClosed = false;

  function close(): Promise<Step> {
    subscriptions.clear();
    isClosed = true;
    for (const reader of readers.splice(0)) reader.resolve({ value: undefined, done: true });
    return Promise.resolve({ value: undefined, done: true });
  }

  function fail(error: unknown): void {
    if (readers.length > 0) readers.shift()?.reject(error);
    else failure = { error };
    close();
  }

  function take(): Step {
    const value = backlog[taken++] as unknown[];
    if (taken * 2 >= backlog.length) [backlog, taken] = [backlog.slice(taken), 0];
    if (isPaused && backlog.length - taken < lowWaterMark) {
      isPaused = false;
      source.resume();
    }
    return { value, done: false };
  }

  subscriptions.add(source, name, (...args: unknown[]): void => {
    const value = pick(args) as unknown[];
    if (readers.length > 0) {
      readers.shift()?.resolve({ value, done: false });
    } else if (backlog.push(value) - taken > highWaterMark && !isPaused) {
      isPaused = true;
      source.pause();
    }
  });
  subscriptions.addFailures(source, name, signal, fail);
  for (const ending of options.close ?? []) subscriptions.add(source, ending, close);

  return {
    next(): Promise<Step> {
      if (taken < backlog.length) return Promise.resolve(take());
      if (failure) {
        const { error } = failure;
        failure = undefined;
        return Promise.reject(error);
      }
      if (isClosed) return close();
      const reader = Promise.withResolvers<Step>();
      readers.push(reader);
      return reader.promise;
    },
    return: close,
    throw(error: unknown): Promise<Step> {
      if (!(error instanceof Error)) throw invalidArgType("EventEmitter.AsyncIterator", "an instance of Error", error);
      fail(error);
      return close();
    },
    [Symbol.asyncIterator](): AsyncIterableIterator<unknown> {
      return this;
    },
  };
}

export function on(source: Source, name: EventName, options: OnOptions = {}): AsyncIterableIterator<unknown> {
  return iterateEvents(source, name, options, (args: unknown[]): unknown => args);
}

export function addAbortListener(signal: AbortSignal, listener: AnyFunction): Disposable {
  validateSignal(signal ?? null, "signal");
  validateFunction(listener, "listener");
  if (signal.aborted) queueMicrotask((): unknown => listener());
  else signal.addEventListener("abort", listener, { once: true });
  return { [Symbol.dispose]: (): void => signal.removeEventListener("abort", listener) };
}
