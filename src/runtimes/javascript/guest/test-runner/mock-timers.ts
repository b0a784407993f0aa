import { AbortError, invalidArgValue, nodeError } from "../core/errors.ts";
import { loadBuiltin } from "../core/lazy.ts";
import type { AnyFunction } from "../core/validate.ts";
import { validateArray, validateNumber } from "../util/validate.ts";

const APIS = ["setTimeout", "setInterval", "setImmediate", "Date"];

type WaitOptions = { signal?: AbortSignal };

class Timeout {
  readonly id: number;
  readonly callback: () => unknown;
  readonly interval: number | undefined;
  runAt: number;

  constructor(id: number, callback: () => unknown, runAt: number, interval?: number) {
    this.id = id;
    this.callback = callback;
    this.runAt = runAt;
    this.interval = interval;
  }

  hasRef(): boolean {
    return true;
  }
  ref(): this {
    return this;
  }
  unref(): this {
    return this;
  }
  refresh(): this {
    return this;
  }
  [Symbol.toPrimitive](): number {
    return this.id;
  }
}

const invalidState = (message: string): Error => nodeError(Error, "ERR_INVALID_STATE", `Invalid state: ${message}`);

function validateTime(time: unknown): asserts time is number {
  validateNumber(time, "time");
  if (time < 0) throw invalidArgValue("time", "positive integer", `${time}`);
}

function mockDate(now: () => number): DateConstructor {
  const RealDate = Date;
  return new Proxy(RealDate, {
    apply: (): string => new RealDate(now()).toString(),
    construct: (_target: DateConstructor, args: unknown[], Class: AnyFunction): object =>
      Reflect.construct(RealDate, args.length > 0 ? args : [now()], Class),
    get: (_target: DateConstructor, key: PropertyKey): unknown =>
      key === "now" ? now : key === "isMock" || Reflect.get(RealDate, key),
  });
}

export class MockTimers {
  readonly #pending = new Map<number, Timeout>();
  #restores: (() => void)[] | undefined;
  #now = 0;
  #lastId = 0;

  enable(options: { apis?: string[]; now?: number | Date } | string[] = {}): void {
    const { apis = APIS, now = 0 } = Array.isArray(options) ? { apis: options } : options;
    if (this.#restores) throw invalidState("MockTimers is already enabled!");
    validateArray(apis, "options.apis");
    for (const api of apis)
      if (!APIS.includes(api)) throw invalidArgValue("options.apis", api, `option ${api} is not supported`);
    const start = now instanceof Date ? now.getTime() : now;
    validateTime(start);
    this.#now = start;
    this.#restores = [];
    for (const api of apis) {
      if (api === "Date")
        this.#replace(
          globalThis,
          api,
          mockDate((): number => this.#now),
        );
      else this.#replaceTimer(api);
    }
  }

  tick(time: unknown = 1): void {
    this.#requireEnabled();
    validateTime(time);
    this.#now += time;
    for (let timer = this.#inOrder()[0]; timer && timer.runAt <= this.#now; timer = this.#inOrder()[0]) {
      if (timer.interval === undefined) this.#pending.delete(timer.id);
      else timer.runAt += timer.interval;
      timer.callback();
    }
  }

  runAll(): void {
    this.#requireEnabled();
    this.tick(Math.max((this.#inOrder().at(-1)?.runAt ?? 0) - this.#now, 0));
  }

  setTime(time: unknown = 0): void {
    validateTime(time);
    this.#requireEnabled();
    this.#now = time;
  }

  reset(): void {
    for (const restore of this.#restores?.reverse() ?? []) restore();
    this.#restores = undefined;
    this.#pending.clear();
  }

  [Symbol.dispose](): void {
    this.reset();
  }

  #requireEnabled(): void {
    if (!this.#restores) throw invalidState("You should enable MockTimers first by calling the .enable function");
  }

  #inOrder(): Timeout[] {
    return [...this.#pending.values()].sort((a: Timeout, b: Timeout): number => a.runAt - b.runAt);
  }

  #replace(owner: object, name: string, value: unknown): void {
    const original: unknown = Reflect.get(owner, name);
    Reflect.set(owner, name, value);
    this.#restores?.push((): boolean => Reflect.set(owner, name, original));
  }

  #schedule(api: string, callback: AnyFunction, rest: unknown[]): Timeout {
    // An immediate runs before any timer that is due at the same time.
    const [delay, args] = api === "setImmediate" ? [-1, rest] : [Number(rest[0]) || 0, rest.slice(1)];
    const interval = api === "setInterval" ? Math.max(delay, 1) : undefined;
    const timer = new Timeout(++this.#lastId, (): unknown => callback(...args), this.#now + delay, interval);
    this.#pending.set(timer.id, timer);
    return timer;
  }

  #wait(api: string, args: unknown[]): Promise<unknown> {
    const { signal } = (args[api === "setImmediate" ? 1 : 2] ?? {}) as WaitOptions;
    return new Promise((resolve: AnyFunction, reject: AnyFunction): void => {
      const timer = this.#schedule(api, resolve, args);
      const abort = (): void => {
        this.#pending.delete(timer.id);
        reject(new AbortError(signal?.reason));
      };
      if (signal?.aborted) abort();
      signal?.addEventListener("abort", abort);
    });
  }

  async *#repeat(delay: unknown, value: unknown, { signal }: WaitOptions = {}): AsyncGenerator<unknown> {
    let due = 0;
    let wake: AnyFunction | undefined;
    const timer = this.#schedule("setInterval", (): unknown => ++due && wake?.(), [delay]);
    signal?.addEventListener("abort", (): unknown => wake?.());
    try {
      for (; ; due--) {
        if (due === 0 && !signal?.aborted) {
          await new Promise((resolve: AnyFunction): void => {
            wake = resolve;
          });
        }
        if (signal?.aborted) throw new AbortError(signal.reason);
        yield value;
      }
    } finally {
      this.#pending.delete(timer.id);
    }
  }

  #replaceTimer(api: string): void {
    const set = (callback: AnyFunction, ...rest: unknown[]): Timeout => this.#schedule(api, callback, rest);
    const clear = (timer: unknown): void => void this.#pending.delete(Number(timer));
    for (const owner of [globalThis, loadBuiltin<object>("timers")]) {
      this.#replace(owner, api, set);
      this.#replace(owner, api.replace("set", "clear"), clear);
    }
    this.#replace(loadBuiltin<object>("timers/promises"), api, (...args: unknown[]): unknown =>
      api === "setInterval" ? this.#repeat(args[0], args[1], args[2] as WaitOptions) : this.#wait(api, args),
    );
  }
}
