import { queueIo } from "../core/event-loop.ts";
import type { AnyFunction } from "../core/validate.ts";
import { targetStates } from "../events/introspection.ts";
import { codedError, missingArgs } from "../util/validate.ts";
import { ChannelEnd } from "./channel-end.ts";
import { dataCloneError, transferables } from "./cloning.ts";
import { Event } from "./event.ts";
import { defineHandler, EventTarget } from "./event-target.ts";
import { defineInterface, printAs } from "./interface.ts";
import { MessageEvent } from "./message-event.ts";
import { NodeEventTarget } from "./node-event-target.ts";
import { cloneMessage, transferListOf } from "./structured-clone.ts";

export { MessageEvent };

const PERMIT = Symbol();

/** A port that reads this end. */
export let portOver: (end: ChannelEnd) => MessagePort;
/** Takes the end from a port, which is then closed. */
export let takeEnd: (port: MessagePort) => ChannelEnd;
export let receiveMessageOnPort: (port: unknown) => { message: unknown } | undefined;

/** Only a port whose peer is in a worker can keep the process alive: any other cannot be waiting for anything. */
export class MessagePort extends NodeEventTarget {
  #end: ChannelEnd | undefined;
  #isStarted = false;
  #isDelivering = false;

  static {
    portOver = (end): MessagePort => new MessagePort(PERMIT).#own(end);
    takeEnd = (port): ChannelEnd => {
      const end = port.#end ?? new ChannelEnd();
      end.onArrival = undefined;
      end.hold(false);
      port.#end = undefined;
      queueIo(() => port.dispatchEvent(new Event("close")));
      return end;
    };
    receiveMessageOnPort = (port): { message: unknown } | undefined => {
      if (port instanceof BroadcastChannel) return receiveBroadcast(port);
      if (!(port instanceof MessagePort))
        throw codedError(TypeError, "ERR_INVALID_ARG_TYPE", 'The "port" argument must be a MessagePort instance');
      port.#end?.peer?.bridge?.poll();
      const inbox = port.#end?.inbox ?? [];
      return inbox[0] ? { message: inbox.shift()?.data } : undefined;
    };
  }

  constructor(permit?: symbol) {
    if (permit !== PERMIT) throw codedError(TypeError, "ERR_CONSTRUCT_CALL_INVALID", "Constructor cannot be called");
    super();
    const prepare = (): [object, () => void] => {
      const successor = new MessagePort(PERMIT);
      return [successor, (): unknown => successor.#own(takeEnd(this))];
    };
    transferables.set(this, { isDetached: () => !this.#end, prepare });
    Object.assign(targetStates.get(this) as object, { onChange: (type: string) => this.#noteListeners(type) });
  }

  postMessage(...args: [value?: unknown, options?: unknown]): void {
    if (args.length === 0)
      throw codedError(TypeError, "ERR_MISSING_ARGS", "Not enough arguments to MessagePort.postMessage");
    const transfer = transferListOf(args[1]);
    if (transfer.includes(this)) throw dataCloneError("Transfer list contains source port");
    const message = cloneMessage(args[0], transfer);
    if (message.ports.some((port) => (port as MessagePort).#end === this.#end?.peer)) {
      process.emitWarning("The target port was posted to itself, and the communication channel was lost");
      this.close();
    }
    this.#end?.send(message);
  }

  start(): void {
    this.#isStarted = true;
    this.#wake();
  }

  close(callback?: unknown): void {
    if (typeof callback === "function") this.once("close", callback as AnyFunction);
    // What has come is still delivered to a port that closes while it is being handed messages.
    if (this.#isDelivering && this.#end?.inbox.length) queueIo(() => this.close());
    else if (this.#end) takeEnd(this).send(null);
  }

  ref(): void {
    this.#end?.hold(true);
  }

  unref(): void {
    this.#end?.hold(false);
  }

  hasRef(): boolean {
    return this.#end?.isHeld ?? false;
  }

  #own(end: ChannelEnd): this {
    this.#end = end;
    end.onArrival = (): void => queueIo(() => this.#deliver());
    this.#wake();
    return this;
  }

  #wake(): void {
    for (const _message of this.#end?.inbox ?? []) this.#end?.onArrival?.();
  }

  #noteListeners(type: string): void {
    const isHeard = this.listenerCount("message") > 0;
    if (type !== "message" || (isHeard && this.listenerCount(type) > 1)) return;
    this.#end?.hold(isHeard);
    this.#isStarted = isHeard;
    if (isHeard) this.#wake();
  }

  #deliver(): void {
    const inbox = this.#end?.inbox ?? [];
    if (inbox[0] === null) takeEnd(this);
    const message = this.#isStarted && inbox.shift();
    if (!message) return;
    // One with no value must not read as null.
    const event = new MessageEvent("message", { ...message });
    this.#isDelivering = true;
    this.dispatchEvent(message.data === undefined ? Object.defineProperty(event, "data", { value: undefined }) : event);
    this.#isDelivering = false;
  }
}

export class MessageChannel {
  readonly port1: MessagePort;
  readonly port2: MessagePort;

  constructor() {
    [this.port1, this.port2] = ChannelEnd.pair().map(portOver) as [MessagePort, MessagePort];
  }
}

/** The open channels of this thread, each with what it has yet to hear. */
const inboxes = new Map<BroadcastChannel, unknown[]>();
const held = new Set<BroadcastChannel>();
/** The links to other threads. */
export const broadcastLinks = new Set<{
  broadcast(name: string, data: unknown): void;
  updateHold(): void;
  poll(): void;
}>();
export const awaitsBroadcasts = (): boolean => held.size > 0;

/** To all but the channel or the link that it comes from. */
export function broadcast(name: string, value: unknown, source: object): void {
  for (const [channel, inbox] of inboxes) {
    if (channel === source || channel.name !== name) continue;
    inbox.push(structuredClone(value));
    queueIo(
      () => inboxes.get(channel)?.length && channel.dispatchEvent(new MessageEvent("message", { data: inbox.shift() })),
    );
  }
  for (const link of broadcastLinks) if (link !== source) link.broadcast(name, value);
}

function receiveBroadcast(channel: BroadcastChannel): { message: unknown } | undefined {
  for (const link of broadcastLinks) link.poll();
  const inbox = inboxes.get(channel);
  return inbox?.length ? { message: inbox.shift() } : undefined;
}

export class BroadcastChannel extends EventTarget {
  readonly #name: string;

  constructor(...args: unknown[]) {
    if (args.length === 0) throw missingArgs("name");
    super();
    this.#name = `${args[0]}`;
    inboxes.set(this, []);
    this.ref();
  }

  get name(): string {
    return this.#name;
  }

  postMessage(...args: unknown[]): void {
    if (args.length === 0) throw missingArgs("message");
    if (!inboxes.has(this)) throw new DOMException("BroadcastChannel is closed.", "InvalidStateError");
    broadcast(this.#name, structuredClone(args[0]), this);
  }

  close(): void {
    this.unref();
    inboxes.delete(this);
  }

  ref(): this {
    return this.#hold(inboxes.has(this));
  }

  unref(): this {
    return this.#hold(false);
  }

  #hold(isHeld: boolean): this {
    held[isHeld ? "add" : "delete"](this);
    for (const link of broadcastLinks) link.updateHold();
    return this;
  }
}

for (const Class of [MessagePort, BroadcastChannel]) {
  defineHandler(Class.prototype, "message");
  defineHandler(Class.prototype, "messageerror");
}
for (const Class of [MessagePort, MessageChannel]) defineInterface<object>(Class);
defineInterface(BroadcastChannel, (channel) => ({ name: channel.name, active: inboxes.has(channel) }));
printAs(MessagePort, (port) => ({ active: !transferables.get(port)?.isDetached(), refed: port.hasRef() }));
