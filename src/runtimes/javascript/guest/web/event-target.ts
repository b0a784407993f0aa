import { invalidArgType, nodeError } from "../core/errors.ts";
import { defaults } from "../events/emitter.ts";
import { type Registration, targetStates } from "../events/introspection.ts";
import { missingArgs, validateSignal } from "../util/validate.ts";
import { dispatchOf, Event } from "./event.ts";
import { defineInterface } from "./interface.ts";

type Callback = Registration["callback"];

function listenersOf(target: object): Map<string, Registration[]> {
  const state = targetStates.get(target);
  if (!state) throw nodeError(TypeError, "ERR_INVALID_THIS", 'Value of "this" must be of type EventTarget');
  return state.listeners;
}

const capturesOf = (options?: EventListenerOptions | boolean): boolean =>
  typeof options === "boolean" ? options : Boolean(options?.capture);

function find(target: object, type: string, callback: Callback, capture: boolean): Registration | undefined {
  const isSame = (each: Registration): boolean => each.callback === callback && each.capture === capture;
  return listenersOf(target).get(type)?.find(isSame);
}

function remove(target: object, type: string, registration: Registration): void {
  registration.isRemoved = true;
  const listeners = listenersOf(target);
  listeners.set(type, listeners.get(type)?.filter((each: Registration): boolean => each !== registration) ?? []);
  targetStates.get(target)?.onChange?.(type);
}

/** A listener's failure is the program's, not the dispatcher's. */
function throwLater(error: unknown): void {
  process.nextTick((): never => {
    throw error;
  });
}

function notify(target: object, callback: Callback, event: never): void {
  try {
    const result: unknown =
      typeof callback === "function" ? callback.call(target, event) : callback.handleEvent?.(event);
    if (result instanceof Promise) result.catch(throwLater);
  } catch (error) {
    throwLater(error);
  }
}

export class EventTarget {
  constructor() {
    targetStates.set(this, { listeners: new Map(), maxListeners: defaults.maxListeners });
  }

  addEventListener(...args: [type: string, callback: Callback, options?: AddEventListenerOptions | boolean]): void {
    if (args.length < 2) throw missingArgs("type", "listener");
    const [name, callback, options] = args;
    const { once = false, signal } = typeof options === "object" && options !== null ? options : {};
    validateSignal(signal, "options.signal");
    if (callback === null || callback === undefined || signal?.aborted) return;
    if (typeof callback !== "function" && typeof callback !== "object") {
      throw invalidArgType("listener", "an instance of EventListener", callback);
    }
    const type = `${name}`;
    const registration = { callback, capture: capturesOf(options), once, isRemoved: false };
    if (find(this, type, callback, registration.capture)) return;
    const listeners = listenersOf(this);
    listeners.set(type, [...(listeners.get(type) ?? []), registration]);
    targetStates.get(this)?.onChange?.(type);
    signal?.addEventListener("abort", (): void => remove(this, type, registration), { once: true });
  }

  removeEventListener(type: string, callback: Callback, options?: EventListenerOptions | boolean): void {
    const registration = find(this, `${type}`, callback, capturesOf(options));
    if (registration) remove(this, `${type}`, registration);
  }

  dispatchEvent(event: Event): boolean {
    if (!(event instanceof Event)) throw invalidArgType("event", "an instance of Event", event);
    const dispatch = dispatchOf(event);
    if (dispatch.isActive) {
      throw nodeError(Error, "ERR_EVENT_RECURSION", `The event "${event.type}" is already being dispatched`);
    }
    Object.assign(dispatch, { target: this, isActive: true });
    for (const registration of listenersOf(this).get(event.type) ?? []) {
      if (dispatch.isStopped) break;
      if (registration.isRemoved) continue;
      if (registration.once) remove(this, event.type, registration);
      notify(this, registration.callback, event as never);
    }
    dispatch.isActive = false;
    return !event.defaultPrevented;
  }
}

defineInterface(EventTarget, []);

/** Defines a property such as `onabort`, whose listener keeps the place in line that it got when first set. */
export function defineHandler(prototype: object, type: string): void {
  const handlers = new WeakMap<object, unknown>();
  function relay(this: object, event: unknown): unknown {
    const handler = handlers.get(this);
    return typeof handler === "function" ? handler.call(this, event) : undefined;
  }
  Object.defineProperty(prototype, `on${type}`, {
    enumerable: true,
    configurable: true,
    get(this: object): unknown {
      return handlers.get(this) ?? null;
    },
    set(this: EventTarget, handler: unknown): void {
      handlers.set(this, handler);
      if (typeof handler !== "function") this.removeEventListener(type, relay);
      else this.addEventListener(type, relay);
    },
  });
}
