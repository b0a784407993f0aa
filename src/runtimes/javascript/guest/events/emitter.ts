import { nodeError } from "../core/errors.ts";
import { type AnyFunction, validateFunction } from "../core/validate.ts";
import { inspect } from "../inspect/inspect.ts";
import { validateBoolean, validateNumber } from "../util/validate.ts";

export type EventName = string | symbol;
type Listener = AnyFunction & { listener?: AnyFunction };
type Listeners = Listener[] & { warned?: boolean };

// Programs print emitters, and libraries read `_events`, so the fields and their names are Node's.
const SHAPE_MODE = Symbol("shapeMode");
const CAPTURE = Symbol("kCapture");
export const errorMonitor = Symbol("events.errorMonitor");
export const captureRejectionSymbol = Symbol.for("nodejs.rejection");
export const defaults = { maxListeners: 10, captureRejections: false };

export interface Emitter extends Methods {
  _events: Record<EventName, Listener | Listeners | undefined>;
  _eventsCount: number;
  _maxListeners: number | undefined;
  [SHAPE_MODE]: boolean;
  [CAPTURE]: boolean;
  [captureRejectionSymbol]?: AnyFunction;
}

export function init(this: Emitter, options?: { captureRejections?: unknown }): void {
  const isFresh = this._events === undefined || this._events === Object.getPrototypeOf(this)._events;
  if (isFresh) forgetAll(this);
  this._maxListeners ||= undefined;
  this[SHAPE_MODE] = !isFresh;
  if (options?.captureRejections) validateBoolean(options.captureRejections, "options.captureRejections");
  this[CAPTURE] = Boolean(options?.captureRejections) || defaults.captureRejections;
}

/** A function, not a class, because older programs inherit with `EventEmitter.call(this)`. */
export function EventEmitter(this: Emitter, options?: object): void {
  init.call(this, options);
}

function forgetAll(emitter: Emitter): void {
  emitter._events = Object.create(null);
  emitter._eventsCount = 0;
}

function listenersOf(emitter: Emitter, name: EventName): Listeners {
  const found = emitter._events?.[name];
  return typeof found === "function" ? [found] : (found ?? []);
}

const unwrap = (listener: Listener): AnyFunction => listener.listener ?? listener;

function warnOfLeak(emitter: Emitter, name: EventName, listeners: Listeners, max: number): void {
  listeners.warned = true;
  const count = listeners.length;
  const added = `${count} ${String(name)} listeners added to ${inspect(emitter, { depth: -1 })}`;
  const advice = `MaxListeners is ${max}. Use emitter.setMaxListeners() to increase limit`;
  const warning = new Error(`Possible EventEmitter memory leak detected. ${added}. ${advice}`);
  process.emitWarning(Object.assign(warning, { name: "MaxListenersExceededWarning", emitter, type: name, count }));
}

function add(emitter: Emitter, name: EventName, listener: Listener, atFront: boolean): Emitter {
  validateFunction(listener, "listener");
  if (emitter._events === undefined) forgetAll(emitter);
  if (emitter._events.newListener) emitter.emit("newListener", name, unwrap(listener));
  const listeners = listenersOf(emitter, name);
  if (atFront) listeners.unshift(listener);
  else listeners.push(listener);
  if (listeners.length === 1) {
    emitter._events[name] = listener;
    emitter._eventsCount++;
    return emitter;
  }
  emitter._events[name] = listeners;
  const max = emitter._maxListeners ?? defaults.maxListeners;
  if (max > 0 && listeners.length > max && !listeners.warned) warnOfLeak(emitter, name, listeners, max);
  return emitter;
}

function singleUse(emitter: Emitter, name: EventName, listener: AnyFunction): Listener {
  validateFunction(listener, "listener");
  let hasFired = false;
  function onceWrapper(...args: unknown[]): unknown {
    if (hasFired) return undefined;
    hasFired = true;
    emitter.removeListener(name, wrapper);
    return listener.apply(emitter, args);
  }
  const wrapper: Listener = Object.assign(onceWrapper.bind(undefined), { listener });
  return wrapper;
}

function reportRejection(emitter: Emitter, error: unknown, name: EventName, args: unknown[]): void {
  const handler = emitter[captureRejectionSymbol];
  if (typeof handler === "function") {
    handler.call(emitter, error, name, ...args);
    return;
  }
  // An "error" listener that rejects must not be reported to itself for ever.
  emitter[CAPTURE] = false;
  try {
    emitter.emit("error", error);
  } finally {
    emitter[CAPTURE] = true;
  }
}

function call(emitter: Emitter, listener: Listener, name: EventName, args: unknown[]): void {
  const result = listener.apply(emitter, args) as PromiseLike<unknown> | undefined;
  if (!result || !emitter[CAPTURE]) return;
  try {
    const { then } = result;
    if (typeof then === "function")
      then.call(result, undefined, (error: unknown): void =>
        process.nextTick(reportRejection, emitter, error, name, args),
      );
  } catch (error) {
    emitter.emit("error", error);
  }
}

function unhandled(reason: unknown): Error {
  if (reason instanceof Error) return reason;
  let shown = reason;
  try {
    shown = inspect(reason);
  } catch {
    // Its own way of showing itself has failed.
  }
  const error = nodeError(Error, "ERR_UNHANDLED_ERROR", `Unhandled error. (${shown})`);
  return Object.assign(error, { context: reason });
}

const methods = {
  setMaxListeners(this: Emitter, count: unknown): Emitter {
    validateNumber(count, "setMaxListeners", 0);
    this._maxListeners = count;
    return this;
  },
  getMaxListeners(this: Emitter): number {
    return this._maxListeners ?? defaults.maxListeners;
  },
  emit(this: Emitter, name: EventName, ...args: unknown[]): boolean {
    if (name === "error" && this._events?.[errorMonitor]) this.emit(errorMonitor, ...args);
    const found = this._events?.[name];
    if (found === undefined) {
      if (name === "error") throw unhandled(args[0]);
      return false;
    }
    if (typeof found === "function") call(this, found, name, args);
    else for (const listener of found.slice()) call(this, listener, name, args);
    return true;
  },
  addListener(this: Emitter, name: EventName, listener: AnyFunction): Emitter {
    return add(this, name, listener, false);
  },
  prependListener(this: Emitter, name: EventName, listener: AnyFunction): Emitter {
    return add(this, name, listener, true);
  },
  once(this: Emitter, name: EventName, listener: AnyFunction): Emitter {
    (this as unknown as NodeJS.EventEmitter).on(name, singleUse(this, name, listener));
    return this;
  },
  prependOnceListener(this: Emitter, name: EventName, listener: AnyFunction): Emitter {
    this.prependListener(name, singleUse(this, name, listener));
    return this;
  },
  removeListener(this: Emitter, name: EventName, listener: AnyFunction): Emitter {
    validateFunction(listener, "listener");
    const listeners = listenersOf(this, name);
    const index = listeners.findLastIndex((each: Listener): boolean => each === listener || each.listener === listener);
    if (index < 0) return this;
    const [removed] = listeners.splice(index, 1);
    if (listeners.length === 1) this._events[name] = listeners[0];
    if (listeners.length === 0) {
      delete this._events[name];
      this._eventsCount--;
    }
    if (this._events.removeListener) {
      this.emit("removeListener", name, listeners.length === 0 ? unwrap(removed as Listener) : listener);
    }
    return this;
  },
  removeAllListeners(this: Emitter, ...names: EventName[]): Emitter {
    const [name] = names;
    if (names.length === 0) {
      if (this._events?.removeListener) {
        for (const each of this.eventNames()) if (each !== "removeListener") this.removeAllListeners(each);
        this.removeAllListeners("removeListener");
      }
      forgetAll(this);
    } else if (name !== undefined && this._events?.[name]) {
      if (this._events.removeListener) {
        for (const listener of listenersOf(this, name).toReversed()) this.removeListener(name, listener);
      } else {
        delete this._events[name];
        this._eventsCount--;
      }
    }
    return this;
  },
  listeners(this: Emitter, name: EventName): AnyFunction[] {
    return listenersOf(this, name).map(unwrap);
  },
  rawListeners(this: Emitter, name: EventName): AnyFunction[] {
    return listenersOf(this, name).slice();
  },
  listenerCount(this: Emitter, name: EventName, only?: AnyFunction): number {
    const listeners = listenersOf(this, name);
    if (!only) return listeners.length;
    return listeners.filter((each: Listener): boolean => each === only || each.listener === only).length;
  },
  eventNames(this: Emitter): EventName[] {
    return this._eventsCount > 0 ? Reflect.ownKeys(this._events) : [];
  },
};

type Methods = typeof methods;

Object.assign(EventEmitter.prototype, { _events: undefined, _eventsCount: 0, _maxListeners: undefined }, methods, {
  on: methods.addListener,
  off: methods.removeListener,
});
