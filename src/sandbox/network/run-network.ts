import type { Allowed } from "../../http/allow-list.ts";
import type { KernelEvent, ResponsePart } from "../../worker/protocol.ts";
import { fetchFor } from "./broker.ts";

export type NetworkEvent = Extract<KernelEvent, { type: "port" | "request" | "pull" | "cancel" }>;
export type PortListener = (event: { port: number; open: boolean }) => void;

/** A sound worker makes fewer at once. */
const MOST_REQUESTS = 64;

/** The page's side of one run's ports and requests. */
export class RunNetwork {
  readonly ports = new Set<number>();
  readonly #requests = new Map<number, { parts: AsyncGenerator<ResponsePart>; abort: AbortController }>();
  readonly #allowed: readonly Allowed[];
  readonly #onPort: PortListener | undefined;

  constructor(allowed: readonly Allowed[], onPort: PortListener | undefined) {
    this.#allowed = allowed;
    this.#onPort = onPort;
  }

  /** Throws on anything that a sound worker would not say. */
  hear(event: NetworkEvent, respond: (id: number, part: ResponsePart) => void): void {
    if (event.type === "port") {
      if (event.port !== (event.port & 0xffff)) throw new Error("A worker sent a bad port.");
      this.#setPort(event.port, event.open === true);
    } else if (event.type === "request") {
      if (this.#requests.size >= MOST_REQUESTS || this.#requests.has(event.id))
        throw new Error("A worker made too many requests.");
      const abort = new AbortController();
      this.#requests.set(event.id, { parts: fetchFor(event.request, this.#allowed, abort.signal), abort });
    } else if (event.type === "pull") {
      void this.#requests
        .get(event.id)
        ?.parts.next()
        .then(({ value }) => value && respond(event.id, value));
    } else {
      this.#requests.get(event.id)?.abort.abort();
      this.#requests.delete(event.id);
    }
  }

  close(): void {
    for (const { abort } of this.#requests.values()) abort.abort();
    this.#requests.clear();
    for (const port of this.ports) this.#setPort(port, false);
  }

  #setPort(port: number, open: boolean): void {
    if (this.ports.has(port) === open) return;
    if (open) this.ports.add(port);
    else this.ports.delete(port);
    this.#onPort?.({ port, open });
  }
}
