import { monotonicMs } from "../core/clock.ts";
import { validateObject } from "../core/validate.ts";
import { missingArgs } from "../util/validate.ts";
import { defineInterface } from "./interface.ts";

/** The part of an event that its target changes. */
export interface Dispatch {
  target: object | null;
  isActive: boolean;
  isStopped: boolean;
  isTrusted: boolean;
}

export let dispatchOf: (event: Event) => Dispatch;

export class Event {
  static readonly NONE = 0;
  static readonly CAPTURING_PHASE = 1;
  static readonly AT_TARGET = 2;
  static readonly BUBBLING_PHASE = 3;

  static {
    dispatchOf = (event: Event): Dispatch => event.#dispatch;
  }

  readonly #type: string;
  readonly #init: EventInit;
  readonly #timeStamp = monotonicMs();
  readonly #dispatch: Dispatch = { target: null, isActive: false, isStopped: false, isTrusted: false };
  #isPrevented = false;
  #cancelBubble = false;

  constructor(...args: [type?: unknown, init?: EventInit | undefined]) {
    if (args.length === 0) throw missingArgs("type");
    const init = args[1] ?? {};
    validateObject(init, "options");
    this.#type = `${args[0]}`;
    this.#init = {
      bubbles: Boolean(init.bubbles),
      cancelable: Boolean(init.cancelable),
      composed: Boolean(init.composed),
    };
  }

  get type(): string {
    return this.#type;
  }
  get bubbles(): boolean {
    return Boolean(this.#init.bubbles);
  }
  get cancelable(): boolean {
    return Boolean(this.#init.cancelable);
  }
  get composed(): boolean {
    return Boolean(this.#init.composed);
  }
  get timeStamp(): number {
    return this.#timeStamp;
  }
  get target(): object | null {
    return this.#dispatch.target;
  }
  get srcElement(): object | null {
    return this.#dispatch.target;
  }
  get currentTarget(): object | null {
    return this.#dispatch.isActive ? this.#dispatch.target : null;
  }
  get eventPhase(): number {
    return this.#dispatch.isActive ? Event.AT_TARGET : Event.NONE;
  }
  get isTrusted(): boolean {
    return this.#dispatch.isTrusted;
  }
  get defaultPrevented(): boolean {
    return this.cancelable && this.#isPrevented;
  }
  get returnValue(): boolean {
    return !this.defaultPrevented;
  }
  get cancelBubble(): boolean {
    return this.#cancelBubble;
  }
  set cancelBubble(value: boolean) {
    if (value) this.#cancelBubble = true;
  }

  composedPath(): unknown[] {
    return this.#dispatch.isActive ? [this.#dispatch.target] : [];
  }
  preventDefault(): void {
    this.#isPrevented = true;
  }
  stopPropagation(): void {
    this.#cancelBubble = true;
  }
  stopImmediatePropagation(): void {
    this.#cancelBubble = true;
    this.#dispatch.isStopped = true;
  }
}

export class CustomEvent extends Event {
  readonly #detail: unknown;

  constructor(...args: [type?: unknown, init?: CustomEventInit]) {
    super(...args);
    this.#detail = args[1]?.detail ?? null;
  }

  get detail(): unknown {
    return this.#detail;
  }
}

for (const name of ["NONE", "CAPTURING_PHASE", "AT_TARGET", "BUBBLING_PHASE"])
  Object.defineProperty(Event, name, { writable: false, configurable: false });
defineInterface(Event, ["type", "defaultPrevented", "cancelable", "timeStamp"]);
defineInterface(CustomEvent);
