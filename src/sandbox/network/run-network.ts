import type { Allowed } from "../../http/allow-list.ts";
import { type KernelEvent, RESPONSE_WINDOW_BYTES, type ResponsePart } from "../../protocol/messages.ts";
import { loadPart } from "../api/load-part.ts";
import type { RunTrail } from "../audit/run-trail.ts";
import type { fetchFor } from "./broker.ts";

export type NetworkEvent = Extract<KernelEvent, { type: "port" | "request" | "read" | "cancel" }>;
export type PortListener = (event: { port: number; open: boolean }) => void;

interface Request {
  readonly abort: AbortController;
  /** Sent to the worker, and not yet read by the guest. */
  unreadBytes: number;
  /** Set while the response waits for the guest to read. */
  resume?: () => void;
  /** Logs the request, once. */
  log: ((outcome: { status: number } | { error: string }) => void) | undefined;
}

function logOutcome(request: Request, part: ResponsePart): void {
  if ("data" in part) return;
  request.log?.("status" in part ? { status: part.status } : { error: part.failure });
  request.log = undefined;
}

async function* throughBroker(...args: Parameters<typeof fetchFor>): AsyncGenerator<ResponsePart> {
  const broker = await loadPart(import("./broker.ts")).catch((error: Error) => error);
  if (broker instanceof Error) yield { failure: broker.message };
  else yield* broker.fetchFor(...args);
}

async function stream(
  request: Request,
  parts: AsyncIterable<ResponsePart>,
  send: (part: ResponsePart) => void,
): Promise<void> {
  for await (const part of parts) {
    if (request.abort.signal.aborted) return;
    logOutcome(request, part);
    if ("data" in part) request.unreadBytes += part.data.length;
    send(part);
    while (request.unreadBytes >= RESPONSE_WINDOW_BYTES && !request.abort.signal.aborted) {
      await new Promise<void>((resolve) => {
        request.resume = resolve;
      });
    }
  }
}

/** A sound worker makes fewer at once. */
const MAX_REQUESTS = 64;

/** The page's side of one run's ports and requests. */
export class RunNetwork {
  readonly ports = new Set<number>();
  readonly #requests = new Map<number, Request>();
  readonly #allowed: readonly Allowed[];
  readonly #onPort: PortListener | undefined;
  readonly #trail: () => RunTrail | undefined;

  constructor(allowed: readonly Allowed[], onPort: PortListener | undefined, trail: () => RunTrail | undefined) {
    this.#trail = trail;
    this.#allowed = allowed;
    this.#onPort = onPort;
  }

  /** Throws on anything that a sound worker would not say. */
  hear(event: NetworkEvent, respond: (id: number, part: ResponsePart) => void): void {
    if (event.type === "port") {
      if (event.port !== (event.port & 0xffff)) throw new Error("A worker sent a bad port.");
      this.#setPort(event.port, event.open === true);
    } else if (event.type === "request") {
      if (this.#requests.size >= MAX_REQUESTS || this.#requests.has(event.id))
        throw new Error("A worker made too many requests.");
      const abort = new AbortController();
      const [{ method, url }, trail] = [event.request, this.#trail()];
      const log: Request["log"] = (outcome) => trail?.requested(String(method), String(url), outcome);
      const request = { abort, log, unreadBytes: 0 };
      this.#requests.set(event.id, request);
      void stream(request, throughBroker(event.request, this.#allowed, abort.signal), (part) =>
        respond(event.id, part),
      );
    } else if (event.type === "read") {
      const request = this.#requests.get(event.id);
      if (!request) return;
      request.unreadBytes -= Number(event.bytes);
      request.resume?.();
    } else this.#cancel(event.id);
  }

  #cancel(id: number): void {
    const request = this.#requests.get(id);
    if (!request) return;
    logOutcome(request, { failure: "it was cancelled before an answer came" });
    request.abort.abort();
    request.resume?.();
    this.#requests.delete(id);
  }

  close(): void {
    for (const id of this.#requests.keys()) this.#cancel(id);
    for (const port of this.ports) this.#setPort(port, false);
  }

  #setPort(port: number, open: boolean): void {
    if (this.ports.has(port) === open) return;
    if (open) this.ports.add(port);
    else this.ports.delete(port);
    this.#onPort?.({ port, open });
  }
}
