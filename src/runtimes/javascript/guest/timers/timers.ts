import { inThisContext } from "../core/async-context.ts";
import { clearAlarm, type Deferred, holdAlarm, queueImmediate, setAlarm } from "../core/event-loop.ts";
import { loadBuiltin } from "../core/lazy.ts";
import type { Alarm } from "../core/timer-queue.ts";
import { type AnyFunction, validateFunction } from "../core/validate.ts";

const LONGEST_MS = 2 ** 31 - 1;

/** Only timers whose number has been asked for, since `clearTimeout` takes that too. */
const numbered = new Map<string, Timeout>();
let timerCount = 0;
/** For `process.getActiveResourcesInfo`. */
export const activeTimers = new Set<Timeout | Immediate>();

function delayOf(given: unknown): number {
  const delay = Number(given);
  if (delay > LONGEST_MS) {
    const warning = `${delay} does not fit into a 32-bit signed integer.\nTimeout duration was set to 1.`;
    process.emitWarning(warning, "TimeoutOverflowWarning");
  }
  return delay >= 1 && delay <= LONGEST_MS ? Math.trunc(delay) : 1;
}

class Timeout {
  _idleTimeout: number;
  _onTimeout: AnyFunction | null;
  _repeat: number | null;
  _destroyed = false;
  readonly #id = ++timerCount;
  readonly #fire: () => void;
  #alarm: Alarm;
  #hasRef = true;
  #isCleared = false;

  constructor(callback: AnyFunction, delay: unknown, args: unknown[], repeats: boolean) {
    this._idleTimeout = delayOf(delay);
    this._onTimeout = callback;
    activeTimers.add(this);
    this._repeat = repeats ? this._idleTimeout : null;
    this.#fire = inThisContext((): void => {
      try {
        if (this._onTimeout) Reflect.apply(this._onTimeout, this, args);
      } finally {
        if (this._repeat && this._idleTimeout >= 0) this.refresh();
        else if (this.#alarm.index < 0) this.#retire();
      }
    });
    this.#alarm = setAlarm(this._idleTimeout, this.#fire, true);
  }

  #retire(): void {
    this._destroyed = true;
    activeTimers.delete(this);
    if (numbered.size > 0) numbered.delete(String(this.#id));
  }

  refresh(): this {
    if (this.#isCleared) return this;
    clearAlarm(this.#alarm);
    this._destroyed = false;
    activeTimers.add(this);
    this.#alarm = setAlarm(this._idleTimeout, this.#fire, this.#hasRef);
    return this;
  }

  ref(): this {
    this.#hasRef = true;
    holdAlarm(this.#alarm, true);
    return this;
  }

  unref(): this {
    this.#hasRef = false;
    holdAlarm(this.#alarm, false);
    return this;
  }

  hasRef(): boolean {
    return this.#hasRef;
  }

  close(): this {
    this.#isCleared = true;
    clearAlarm(this.#alarm);
    this.#retire();
    return this;
  }

  [Symbol.dispose](): void {
    this.close();
  }

  [Symbol.toPrimitive](): number {
    if (!this._destroyed) numbered.set(String(this.#id), this);
    return this.#id;
  }
}

class Immediate {
  _destroyed = false;
  readonly #deferred: Deferred;

  constructor(callback: AnyFunction, args: unknown[]) {
    const run = (): void => {
      this[Symbol.dispose]();
      Reflect.apply(callback, this, args);
    };
    this.#deferred = { run, keepsAlive: true };
    activeTimers.add(this);
    queueImmediate(this.#deferred);
  }

  ref(): this {
    this.#deferred.keepsAlive = true;
    return this;
  }

  unref(): this {
    this.#deferred.keepsAlive = false;
    return this;
  }

  hasRef(): boolean {
    return this.#deferred.keepsAlive && this.#deferred.run !== undefined;
  }

  [Symbol.dispose](): void {
    this.#deferred.run = undefined;
    this._destroyed = true;
    activeTimers.delete(this);
  }
}

function clearTimer(timer: unknown): void {
  if (timer instanceof Timeout) Timeout.prototype.close.call(timer);
  else if (typeof timer === "number" || typeof timer === "string") numbered.get(String(timer))?.close();
}

export const timers = {
  setTimeout(callback: unknown, delay?: unknown, ...args: unknown[]): Timeout {
    validateFunction(callback, "callback");
    return new Timeout(callback, delay, args, false);
  },
  clearTimeout: (timer: unknown): void => clearTimer(timer),
  setInterval(callback: unknown, delay?: unknown, ...args: unknown[]): Timeout {
    validateFunction(callback, "callback");
    return new Timeout(callback, delay, args, true);
  },
  clearInterval: (timer: unknown): void => clearTimer(timer),
  setImmediate(callback: unknown, ...args: unknown[]): Immediate {
    validateFunction(callback, "callback");
    return new Immediate(callback, args);
  },
  clearImmediate(immediate: unknown): void {
    if (immediate instanceof Immediate) immediate[Symbol.dispose]();
  },
};

for (const name of ["setTimeout", "setImmediate"] as const) {
  Object.defineProperty(timers[name], Symbol.for("nodejs.util.promisify.custom"), {
    get: (): unknown => loadBuiltin<Record<string, unknown>>("timers/promises")[name],
  });
}
