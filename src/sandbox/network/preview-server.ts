import { anySignal } from "../../any-signal.ts";
import { type Header, valuesOf } from "../../http/message.ts";
import type { Call, PageMessage, Reply } from "../../preview/protocol.ts";
import { notify } from "../api/notify.ts";
import { isBytes } from "../options/arguments.ts";
import type { JobHost } from "../run/job-host.ts";
import { CookieJar } from "./cookie-jar.ts";
import { decoded, exchange, follow, type Incoming, type Outgoing } from "./fetch-port.ts";
import type { PreviewMessage, PreviewOptions } from "./preview-types.ts";

const MESSAGE_TYPES: readonly unknown[] = ["log", "info", "debug", "warn", "error", "exception", "rejection"];
/** Requests of one page that are waiting for their head. The rest queue. */
const MAX_AT_ONCE = 6;
/** Sent unasked. Most bodies are one piece and an end, which then cost no round trip. */
const PIECES_AHEAD = 2;

/** Runs a request as a call of the sandbox, which resumes it if it is paused. */
export type AsCall = (send: (host: JobHost) => Promise<Incoming>) => Promise<Incoming>;

/** A page can send anything. Undefined if this is no message. */
function messageIn(json: unknown): PreviewMessage | undefined {
  try {
    const { type, text, args, stack, url } = JSON.parse(json as string);
    const hasTexts = [text, stack, url].every((field) => typeof field === "string");
    return MESSAGE_TYPES.includes(type) && hasTexts && Array.isArray(args) && URL.canParse(url)
      ? { type, text, args, stack, url }
      : undefined;
  } catch {
    return undefined;
  }
}

/** Answers one preview's pages. They run hostile code, and can reach this one port and nothing else. */
export class PreviewServer {
  readonly #port: number;
  readonly #first: URL;
  readonly #asCall: AsCall;
  readonly #jar = new CookieJar();
  readonly #waiting: (() => void)[] = [];
  readonly #onMessage: PreviewOptions["onMessage"];
  readonly #onOpen = new Set<() => void>();
  #active = 0;
  #isOpen = true;

  constructor(port: number, first: URL, asCall: AsCall, onMessage: PreviewOptions["onMessage"]) {
    this.#onMessage = onMessage;
    this.#port = port;
    this.#first = first;
    this.#asCall = asCall;
  }

  notePort(isOpen: boolean): void {
    this.#isOpen = isOpen;
    if (isOpen) for (const retry of this.#onOpen) retry();
  }

  /** Its calls end when the signal says that the page has gone. Its last cookies and reports may come after that. */
  serve(page: MessagePort, gone: AbortSignal): void {
    page.onmessage = ({ data, ports: [replies] }: MessageEvent<PageMessage | null>): void => {
      if (typeof data !== "object" || !data) return;
      if ("report" in data) this.#report(data.report);
      else if ("cookie" in data)
        this.#jar.set(String(data.cookie), URL.canParse(data.url) ? new URL(data.url) : this.#first);
      else if (replies && !gone.aborted)
        this.#answer(data, replies, gone).catch((error: Error) =>
          replies.postMessage({ failure: error.message } satisfies Reply),
        );
    };
  }

  #report(json: unknown): void {
    const message = messageIn(json);
    if (message && this.#onMessage) void notify("A preview's onMessage", this.#onMessage, message);
  }

  #whenOpen(signal: AbortSignal): Promise<void> {
    return new Promise((resolve) => {
      const goOn = (): void => {
        this.#onOpen.delete(goOn);
        resolve();
      };
      this.#onOpen.add(goOn);
      signal.addEventListener("abort", goOn);
    });
  }

  async #answer(
    { url: address, method, headers, body, redirect, upgrade, isRetry }: Call,
    replies: MessagePort,
    gone: AbortSignal,
  ): Promise<void> {
    const url = new URL(address);
    if (url.origin !== this.#first.origin || !(body === undefined || isBytes(body)))
      throw new Error("A preview can reach only its own server.");
    const cancel = new AbortController();
    let onMore = (): void => {};
    let wanted = PIECES_AHEAD;
    let upstream: ReadableStreamDefaultController<Uint8Array> | undefined;
    const start = (given: typeof upstream): void => {
      upstream = given;
    };
    const sent = upgrade ? new ReadableStream<Uint8Array>({ start }) : body;
    replies.onmessage = ({ data }): void => {
      if (isBytes(data)) {
        upstream?.enqueue(data);
        return;
      }
      if (data === "more") wanted++;
      else cancel.abort();
      onMore();
    };
    const signal = anySignal([gone, cancel.signal]);
    if (isRetry && !this.#isOpen) await this.#whenOpen(signal);
    signal.throwIfAborted();
    const first: Outgoing = { url, method, headers, body: sent, signal, upgrade };
    const [last, incoming] = await follow(first, redirect, (request) => this.#send(request));
    const [, status, statusText] = incoming.head.start;
    const cookie = this.#jar.get(last.url, true);
    replies.postMessage({
      status: Number(status),
      statusText,
      headers: incoming.head.headers,
      url: last.url.href,
      cookie,
    } satisfies Reply);
    const reader = decoded(incoming).getReader();
    for (let isDone = false; !isDone && !signal.aborted; wanted--) {
      if (wanted === 0) await new Promise<void>((resolve) => (onMore = resolve));
      const { value: data, done } = await reader.read();
      replies.postMessage({ data } satisfies Reply);
      isDone = done;
    }
  }

  async #send(request: Outgoing): Promise<Incoming> {
    if (this.#active++ >= MAX_AT_ONCE) await new Promise<void>((resolve) => this.#waiting.push(resolve));
    try {
      const cookie = this.#jar.get(request.url);
      const headers: Header[] = cookie ? [...request.headers, ["cookie", cookie]] : [...request.headers];
      const incoming = await this.#asCall((host) => exchange(host, this.#port, { ...request, headers }));
      for (const header of valuesOf(incoming.head.headers, "set-cookie")) this.#jar.set(header, request.url);
      return incoming;
    } finally {
      this.#active--;
      this.#waiting.shift()?.();
    }
  }
}
