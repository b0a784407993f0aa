import type { Header } from "../../http/message.ts";
import { redirectOf } from "../../http/redirect.ts";
import type { Task } from "../../worker/syscalls.ts";
import { HttpExchange, type HttpRequest, NetworkFailure } from "../kit/http.ts";
import { Failure } from "../kit/messages.ts";
import type { Tool } from "../kit/tool.ts";

/** How long to wait before each further try, unless the server says. */
export type RetryDelays = readonly number[];

const MAX_RETRY_AFTER_MS = 60_000;
/** What the page's broker says when `fetch` gives no reason. */
const NO_REASON = "the browser gave no reason";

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

/** A browser shows an answer without CORS headers as no answer at all, and public indexes leave them off a 404. */
export class Unreadable extends NotFound {}

/** The server is busy or has failed, and may answer later. */
class Unavailable extends Failure {
  retryAfterMs: number | undefined;
}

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

  /** The origins that have answered at least once. */
  readonly #reachable = new Set<string>();
  readonly #retryDelays: RetryDelays;

  constructor(tool: Tool, retryDelays: RetryDelays) {
    this.#tool = tool;
    this.#retryDelays = retryDelays;
  }

  /** Says what `get` will be asked for. */
  expect(url: URL, headers: readonly Header[]): void {
    if (!this.#started.has(url.href)) this.#waiting.set(url.href, { url, headers });
  }

  *get(url: URL, headers: readonly Header[]): Task<Download> {
    for (let tries = 0; ; tries++) {
      try {
        return yield* this.#getOnce(url, headers);
      } catch (error) {
        if (error instanceof NetworkFailure && error.message.includes(NO_REASON)) {
          const doubt = this.#reachable.has(url.origin)
            ? ""
            : ". Or else the host is down, or does not allow this page through CORS";
          throw new Unreadable(`404 Not Found, as far as a browser can tell - GET ${publicUrl(url)}${doubt}`);
        }
        const delayMs = this.#retryDelays[tries];
        if (!(error instanceof Unavailable) || delayMs === undefined) throw error;
        yield* this.#tool.process.sleep(error.retryAfterMs ?? delayMs);
      }
    }
  }

  *#getOnce(url: URL, headers: readonly Header[]): Task<Download> {
    const { process } = this.#tool;
    const request = { url, headers };
    yield* this.#tool.flush();
    this.#waiting.delete(url.href);
    let exchange = this.#started.get(url.href) ?? (yield* HttpExchange.send(process, request));
    this.#started.delete(url.href);
    try {
      yield* this.#startMore();
      yield* exchange.receive();
      this.#reachable.add(url.origin);
      const redirected = redirectOf(request, exchange.status, exchange.headers);
      if (redirected) {
        exchange.close();
        exchange = yield* HttpExchange.follow(process, redirected);
      }
      const { status, statusText } = exchange;
      const refusal = `${status} ${statusText} - GET ${publicUrl(url)}`;
      if (status === 408 || status === 429 || status >= 500) {
        const seconds = /^\d+$/.exec(exchange.header("retry-after") ?? "")?.[0];
        const retryAfterMs = seconds === undefined ? undefined : Math.min(Number(seconds) * 1000, MAX_RETRY_AFTER_MS);
        throw Object.assign(new Unavailable(refusal), { retryAfterMs });
      }
      if (status !== 200) throw new (status === 404 ? NotFound : Failure)(refusal);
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
