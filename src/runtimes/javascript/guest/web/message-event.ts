import { invalidArgType } from "../core/errors.ts";
import { transferables } from "./cloning.ts";
import { Event } from "./event.ts";
import { defineInterface } from "./interface.ts";

function checkPort(port: unknown, name: string): void {
  if (!transferables.has(port as object)) throw invalidArgType(name, "an instance of MessagePort", port);
}

export class MessageEvent extends Event {
  readonly #data: unknown;
  readonly #origin: string;
  readonly #lastEventId: string;
  readonly #source: unknown;
  readonly #ports: unknown[];

  constructor(type: string, init: Record<string, unknown> = {}) {
    super(type, init);
    const { data = null, origin = "", lastEventId = "", source = null, ports = [] } = init;
    this.#data = data;
    this.#origin = `${origin}`;
    this.#lastEventId = `${lastEventId}`;
    this.#source = source;
    if (!Object(ports)[Symbol.iterator]) throw new TypeError("ports is not iterable");
    this.#ports = [...(ports as unknown[])];
    if (source !== null) checkPort(source, "init.source");
    for (const [index, port] of this.#ports.entries()) checkPort(port, `init.ports[${index}]`);
  }

  get data(): unknown {
    return this.#data;
  }
  get origin(): string {
    return this.#origin;
  }
  get lastEventId(): string {
    return this.#lastEventId;
  }
  get source(): unknown {
    return this.#source;
  }
  get ports(): unknown[] {
    return this.#ports;
  }
}

defineInterface(MessageEvent);
