import { previewScript } from "#generated";
import { anySignal } from "../../any-signal.ts";
import { type Header, valuesOf } from "../../http/message.ts";
import type { Call, Hello, Reply, Welcome } from "../../preview/protocol.ts";
import { randomId } from "../api/random-id.ts";
import { isBytes } from "../options/arguments.ts";
import { loadAsset } from "../pool/asset-loader.ts";
import type { JobHost } from "../run/job-host.ts";
import { CookieJar } from "./cookie-jar.ts";
import { decoded, exchange, follow, type Incoming, type Outgoing, urlOf } from "./fetch-port.ts";

/** `frame-src` is what keeps the page from navigating its own frame to the network. */
const POLICY =
  "default-src 'unsafe-inline' 'unsafe-eval' blob: data:; frame-src 'none'; form-action 'none'; object-src 'none'";
const STYLE = "html, body, iframe { display: block; width: 100%; height: 100%; margin: 0; border: 0 }";
/** Requests of one page that are waiting for their head. The rest queue. */
const MAX_AT_ONCE = 6;

/** Runs a request as a call of the sandbox, which resumes it if it is paused. */
type AsCall = (send: (host: JobHost) => Promise<Incoming>) => Promise<Incoming>;

/** Answers one preview's pages. They run hostile code, and can reach this one port and nothing else. */
class PreviewServer {
  readonly #port: number;
  readonly #first: URL;
  readonly #asCall: AsCall;
  readonly #jar = new CookieJar();
  readonly #waiting: (() => void)[] = [];
  #active = 0;

  constructor(port: number, first: URL, asCall: AsCall) {
    this.#port = port;
    this.#first = first;
    this.#asCall = asCall;
  }

  /** Until the signal says that the page has gone. */
  serve(page: MessagePort, gone: AbortSignal): void {
    gone.addEventListener("abort", () => page.close());
    page.onmessage = ({ data, ports: [replies] }: MessageEvent<Call | string>): void => {
      if (typeof data === "string") this.#jar.set(data, this.#first);
      else if (replies)
        this.#answer(data, replies, gone).catch((error: Error) =>
          replies.postMessage({ failure: error.message } satisfies Reply),
        );
    };
  }

  async #answer(
    { url: address, method, headers, body, redirect }: Call,
    replies: MessagePort,
    gone: AbortSignal,
  ): Promise<void> {
    const url = new URL(address);
    if (url.origin !== this.#first.origin || !(body === undefined || isBytes(body)))
      throw new Error("A preview can reach only its own server.");
    const cancel = new AbortController();
    let onMore = (): void => {};
    let wanted = 0;
    replies.onmessage = ({ data }): void => {
      if (data === "more") wanted++;
      else cancel.abort();
      onMore();
    };
    const signal = anySignal([gone, cancel.signal]);
    const [last, incoming] = await follow({ url, method, headers, body, signal }, redirect, (request) =>
      this.#send(request),
    );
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

export async function openPreview(
  port: number,
  path: unknown,
  asCall: AsCall,
): Promise<{ url: string; close(): void }> {
  const first = urlOf(port, path);
  const welcome: Welcome = { script: new TextDecoder().decode(await loadAsset("preview")), url: first.href };
  const server = new PreviewServer(port, first, asCall);
  const token = randomId();
  /** For each frame that shows the preview, its current page. */
  const pages = new Map<MessageEventSource | null, AbortController>();
  const onMessage = ({ data, source, ports: [page] }: MessageEvent<Partial<Hello> | null>): void => {
    if (data?.sandglassPreview !== token || !page) return;
    for (const [frame, gone] of pages)
      if ((frame === source || (frame as Window | null)?.closed) && pages.delete(frame)) gone.abort();
    const gone = new AbortController();
    pages.set(source, gone);
    server.serve(page, gone.signal);
    page.postMessage(welcome);
  };
  addEventListener("message", onMessage);
  const head = `<meta charset="utf-8"><meta http-equiv="Content-Security-Policy" content="${POLICY}"><title>Preview</title><style>${STYLE}</style>`;
  const html = `<!doctype html><html lang="en" data-token="${token}">${head}<body><script>${previewScript.replaceAll("</", "<\\/")}</script>`;
  return {
    url: `data:text/html,${encodeURIComponent(html)}`,
    close(): void {
      removeEventListener("message", onMessage);
      for (const gone of pages.values()) gone.abort();
    },
  };
}
