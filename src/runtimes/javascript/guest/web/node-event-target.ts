import type { AnyFunction } from "../core/validate.ts";
import { targetStates } from "../events/introspection.ts";
import { CustomEvent } from "./event.ts";
import { EventTarget } from "./event-target.ts";

/** For each listener of Node's kind, the one that hands it an event's value. */
const relays = new WeakMap<AnyFunction, EventListener>();
const listenersOf = (target: object): Map<string, { callback: EventListenerOrEventListenerObject }[]> =>
  targetStates.get(target)?.listeners ?? new Map();

/** An EventTarget that has the methods of an EventEmitter too. */
export class NodeEventTarget extends EventTarget {
  on(type: string, listener: AnyFunction, options?: AddEventListenerOptions): this {
    function relay(this: unknown, event: object): unknown {
      return listener.call(this, "data" in event ? event.data : "detail" in event ? event.detail : undefined);
    }
    if (typeof listener === "function" && !relays.has(listener)) relays.set(listener, relay);
    this.addEventListener(type, relays.get(listener) ?? listener, options ?? {});
    return this;
  }

  addListener(type: string, listener: AnyFunction): this {
    return this.on(type, listener);
  }

  once(type: string, listener: AnyFunction): this {
    return this.on(type, listener, { once: true });
  }

  removeListener(type: string, listener: AnyFunction): this {
    this.removeEventListener(type, relays.get(listener) ?? listener);
    return this;
  }

  off(type: string, listener: AnyFunction): this {
    return this.removeListener(type, listener);
  }

  removeAllListeners(type?: string): this {
    for (const name of type === undefined ? this.eventNames() : [type]) {
      for (const { callback } of listenersOf(this).get(name) ?? []) this.removeEventListener(name, callback);
    }
    return this;
  }

  emit(type: string, detail?: unknown): boolean {
    const isHeard = this.listenerCount(type) > 0;
    this.dispatchEvent(new CustomEvent(type, { detail }));
    return isHeard;
  }

  listenerCount(type: string): number {
    return listenersOf(this).get(type)?.length ?? 0;
  }

  eventNames(): string[] {
    return [...listenersOf(this).keys()].filter((type) => this.listenerCount(type) > 0);
  }

  getMaxListeners(): number {
    return targetStates.get(this)?.maxListeners ?? 0;
  }

  setMaxListeners(count: number): void {
    const state = targetStates.get(this);
    if (state) state.maxListeners = count;
  }
}
