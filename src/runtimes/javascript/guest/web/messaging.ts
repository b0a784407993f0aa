import type { AnyFunction } from "../core/validate.ts";
import { illegalConstructor } from "../util/validate.ts";
import { Event } from "./event.ts";
import { defineHandler, EventTarget } from "./event-target.ts";
import { defineInterface } from "./interface.ts";

const PERMIT = Symbol();

export class MessageEvent extends Event {
  readonly data: unknown;
  readonly origin: string;
  readonly lastEventId: string;
  readonly source = null;
  readonly ports = [];

  constructor(type: string, init: MessageEventInit = {}) {
    super(type, init);
    this.data = init.data === undefined ? null : init.data;
    this.origin = init.origin ?? "";
    this.lastEventId = init.lastEventId ?? "";
  }
}

/** Both ends are in this thread, so an open port cannot be waiting for anything and never keeps the program alive. */
class Endpoint extends EventTarget {
  ref(): this {
    return this;
  }

  unref(): this {
    return this;
  }
}

const peers = new WeakMap<MessagePort, MessagePort>();

export class MessagePort extends Endpoint {
  readonly #inbox: Event[] = [];
  readonly #relays = new WeakMap<AnyFunction, EventListener>();
  #isStarted = false;

  constructor(permit?: symbol) {
    if (permit !== PERMIT) throw illegalConstructor();
    super();
  }

  postMessage(value: unknown, options?: Transferable[] | StructuredSerializeOptions): void {
    const data = structuredClone(value, Array.isArray(options) ? { transfer: options } : options);
    const peer = peers.get(this);
    if (peer) peer.#receive(Object.assign(new MessageEvent("message"), { data }));
  }

  start(): void {
    this.#isStarted = true;
    this.#receive();
  }

  close(): void {
    const peer = peers.get(this);
    if (!peer) return;
    this.#inbox.length = 0;
    for (const port of [this, peer]) {
      peers.delete(port);
      setImmediate((): unknown => port.dispatchEvent(new Event("close")));
    }
  }

  override addEventListener(...args: Parameters<EventTarget["addEventListener"]>): void {
    super.addEventListener(...args);
    if (args[0] === "message") this.start();
  }

  on(type: string, listener: AnyFunction, options?: AddEventListenerOptions): this {
    const relay =
      this.#relays.get(listener) ?? ((event: object): unknown => listener.call(this, Reflect.get(event, "data")));
    this.#relays.set(listener, relay);
    this.addEventListener(type, relay, options ?? {});
    return this;
  }

  once(type: string, listener: AnyFunction): this {
    return this.on(type, listener, { once: true });
  }

  removeListener(type: string, listener: AnyFunction): this {
    this.removeEventListener(type, this.#relays.get(listener) ?? listener);
    return this;
  }

  off(type: string, listener: AnyFunction): this {
    return this.removeListener(type, listener);
  }

  #receive(event?: Event): void {
    if (event) this.#inbox.push(event);
    if (!this.#isStarted) return;
    for (const each of this.#inbox.splice(0)) setImmediate((): unknown => this.dispatchEvent(each));
  }
}

export class MessageChannel {
  readonly port1 = new MessagePort(PERMIT);
  readonly port2 = new MessagePort(PERMIT);

  constructor() {
    peers.set(this.port1, this.port2).set(this.port2, this.port1);
  }
}

const openChannels = new Set<BroadcastChannel>();

export class BroadcastChannel extends Endpoint {
  readonly name: string;

  constructor(name: unknown) {
    super();
    this.name = `${name}`;
    openChannels.add(this);
  }

  postMessage(value: unknown): void {
    if (!openChannels.has(this)) throw new DOMException("BroadcastChannel is closed.", "InvalidStateError");
    for (const channel of openChannels) {
      if (channel === this || channel.name !== this.name) continue;
      const event = new MessageEvent("message", { data: structuredClone(value) });
      setImmediate((): unknown => openChannels.has(channel) && channel.dispatchEvent(event));
    }
  }

  close(): void {
    openChannels.delete(this);
  }
}

defineHandler(Endpoint.prototype, "message");
defineHandler(Endpoint.prototype, "messageerror");
for (const Class of [MessageEvent, MessagePort, MessageChannel, BroadcastChannel]) defineInterface<object>(Class);
