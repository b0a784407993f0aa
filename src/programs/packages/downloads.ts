import type { Header } from "../../http/message.ts";
import { redirectOf } from "../../http/redirect.ts";
import type { Task } from "../../worker/syscalls.ts";
import { HttpExchange, type HttpRequest, NetworkFailure } from "../kit/http.ts";
import { Failure } from "../kit/messages.ts";
import type { Tool } from "../kit/tool.ts";

/** As many as a browser makes to one host. */
const AT_ONCE = 6;

export interface Download {
  /** Claimed as memory, for the caller to release. */
  readonly bytes: Uint8Array;
  /** After redirects. */
  readonly url: URL;
  readonly type: string;
}

export class NotFound extends Failure {}

/** Without credentials, for messages and files. */
export const publicUrl = (url: URL): string => url.origin + url.pathname + url.search;

export function parseUrl(text: string, base?: URL): URL {
  if (!URL.canParse(text, base)) throw new Failure(`invalid URL: ${text.replace(/\/\/[^/]*@/, "//")}`);
  return new URL(text, base);
}

/** Fetches one file after another, while the next few are already on their way. */
export class Downloads {
  readonly #tool: Tool;
  readonly #waiting = new Map<string, HttpRequest>();
  readonly #started = new Map<string, HttpExchange>();

  constructor(tool: Tool) {
    this.#tool = tool;
  }

  /** Says what `get` will be asked for. */
  expect(url: URL, headers: readonly Header[]): void {
    if (!this.#started.has(url.href)) this.#waiting.set(url.href, { url, headers });
  }

  *get(url: URL, headers: readonly Header[]): Task<Download> {
    const { process } = this.#tool;
    const request = { url, headers };
    yield* this.#tool.flush();
    this.#waiting.delete(url.href);
    let exchange = this.#started.get(url.href) ?? (yield* HttpExchange.send(process, request));
    this.#started.delete(url.href);
    try {
      yield* this.#startMore();
      yield* exchange.receive();
      const redirected = redirectOf(request, exchange.status, exchange.headers);
      if (redirected) {
        exchange.close();
        exchange = yield* HttpExchange.follow(process, redirected);
      }
      const { status, statusText } = exchange;
      if (status !== 200)
        throw new (status === 404 ? NotFound : Failure)(`${status} ${statusText} - GET ${publicUrl(url)}`);
      const bytes = yield* exchange.readAll((size) => this.#tool.claim(size));
      return { bytes, url: exchange.url, type: exchange.header("content-type") ?? "" };
    } finally {
      exchange.close();
    }
  }

  *#startMore(): Task<void> {
    for (const [href, request] of this.#waiting) {
      if (this.#started.size >= AT_ONCE - 1) return;
      this.#waiting.delete(href);
      try {
        this.#started.set(href, yield* HttpExchange.send(this.#tool.process, request));
      } catch (error) {
        // It fails again in its turn, where that is reported.
        if (!(error instanceof NetworkFailure)) throw error;
      }
    }
  }
}
