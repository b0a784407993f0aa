import { anySignal } from "../any-signal.ts";
import { call, callOf, serverUrl } from "./link.ts";

const nativeFetch = fetch;

async function previewFetch(input: RequestInfo | URL, init?: RequestInit): Promise<Response> {
  const request = new Request(input, init);
  const url = serverUrl(request.url);
  // The page's policy lets only blob: and data: addresses through.
  return url ? call({ ...(await callOf(request)), url: url.href }, request.signal) : nativeFetch(request);
}

export class Emitter extends EventTarget {
  protected emit(event: Event): void {
    // As a listener, so that it sees the event's target, and what it throws is reported and stops nothing.
    const handler = (): void => (Reflect.get(this, `on${event.type}`) as EventListener | undefined)?.call(this, event);
    this.addEventListener(event.type, handler, { once: true });
    this.dispatchEvent(event);
    this.removeEventListener(event.type, handler);
  }
}

/** The asynchronous kind, which is all that a message port can give. */
class PreviewXhr extends Emitter {
  static readonly DONE = 4;
  readonly upload = new EventTarget();
  readyState = 0;
  status = 0;
  statusText = "";
  responseType = "";
  responseURL = "";
  responseText = "";
  response: unknown = null;
  timeout = 0;
  onloadend = null;
  #request = { method: "GET", url: "", headers: new Headers() };
  #headers = new Headers();
  #abort = new AbortController();

  open(method: string, url: string, isAsync = true): void {
    if (!isAsync) throw new DOMException("A preview has no synchronous requests.", "InvalidAccessError");
    [this.#request, this.#abort] = [{ method, url, headers: new Headers() }, new AbortController()];
    this.#advance(1);
  }

  setRequestHeader(name: string, value: string): void {
    this.#request.headers.append(name, value);
  }

  getResponseHeader(name: string): string | null {
    return this.#headers.get(name);
  }

  getAllResponseHeaders(): string {
    return Array.from(this.#headers, ([name, value]) => `${name}: ${value}\r\n`).join("");
  }

  abort(): void {
    this.#abort.abort();
  }

  send(body?: BodyInit | null): void {
    const finish = (outcome: string): void => {
      this.#advance(PreviewXhr.DONE);
      for (const type of [outcome, "loadend"]) this.emit(new ProgressEvent(type));
    };
    this.#load(body).then(
      () => finish("load"),
      ({ name }: Error) => finish({ AbortError: "abort", TimeoutError: "timeout" }[name] ?? "error"),
    );
  }

  async #load(body: BodyInit | null | undefined): Promise<void> {
    const { url, ...init } = this.#request;
    const signal = anySignal([this.#abort.signal, ...(this.timeout ? [AbortSignal.timeout(this.timeout)] : [])]);
    const answer = await previewFetch(url, { ...init, signal, body: /^(get|head)$/i.test(init.method) ? null : body });
    [this.status, this.statusText, this.responseURL, this.#headers] = [
      answer.status,
      answer.statusText,
      answer.url,
      answer.headers,
    ];
    this.#advance(2);
    const readers: Record<string, () => Promise<unknown>> = {
      json: () => answer.json().catch(() => null),
      blob: () => answer.blob(),
      arraybuffer: () => answer.arrayBuffer(),
    };
    this.response = await (readers[this.responseType]?.() ?? answer.text());
    if (!readers[this.responseType]) this.responseText = this.response as string;
  }

  #advance(state: number): void {
    this.readyState = state;
    this.emit(new Event("readystatechange"));
  }
}

class PreviewEventSource extends Emitter {
  static readonly CONNECTING = 0;
  static readonly OPEN = 1;
  static readonly CLOSED = 2;
  readyState: number = PreviewEventSource.CONNECTING;
  readonly url: string;
  readonly #abort = new AbortController();
  #retryMs = 500;
  #lastEventId = "";

  constructor(url: string) {
    super();
    this.url = new URL(url, document.baseURI).href;
    void this.#keepListening();
  }

  close(): void {
    this.readyState = PreviewEventSource.CLOSED;
    this.#abort.abort();
  }

  async #keepListening(): Promise<void> {
    for (let isRetry = false; this.readyState !== PreviewEventSource.CLOSED; isRetry = true) {
      const isRefused = await this.#listen(isRetry).catch(() => false);
      if (this.#abort.signal.aborted) return;
      this.readyState = isRefused ? PreviewEventSource.CLOSED : PreviewEventSource.CONNECTING;
      this.emit(new Event("error"));
      await new Promise((done) => setTimeout(done, this.#retryMs));
    }
  }

  /** True if it is not to be tried again. */
  async #listen(isRetry: boolean): Promise<boolean> {
    const url = serverUrl(this.url)?.href;
    const headers: [string, string][] = [["accept", "text/event-stream"]];
    if (this.#lastEventId) headers.push(["last-event-id", this.#lastEventId]);
    const response = url ? await call({ url, method: "GET", headers, isRetry }, this.#abort.signal) : undefined;
    const isStream = response?.status === 200 && response.headers.get("content-type")?.startsWith("text/event-stream");
    const reader = isStream ? response.body?.pipeThrough(new TextDecoderStream()).getReader() : undefined;
    if (!reader) return true;
    this.readyState = PreviewEventSource.OPEN;
    this.emit(new Event("open"));
    for (let [next, unfinished] = [await reader.read(), ""]; !next.done; next = await reader.read()) {
      const blocks = (unfinished + next.value).split(/\r?\n\r?\n/);
      unfinished = blocks.pop() as string;
      for (const block of blocks) {
        const field = (name: string): string[] =>
          Array.from(block.matchAll(new RegExp(`^${name}: ?(.*)`, "gm")), ([, value = ""]) => value);
        this.#lastEventId = field("id").at(-1) ?? this.#lastEventId;
        this.#retryMs = Number(field("retry").at(-1)) || this.#retryMs;
        const init = { data: field("data").join("\n"), lastEventId: this.#lastEventId };
        if (field("data").length > 0) this.emit(new MessageEvent(field("event").at(-1) ?? "message", init));
      }
    }
    return false;
  }
}

export function replaceRequests(): void {
  Object.assign(globalThis, { fetch: previewFetch, XMLHttpRequest: PreviewXhr, EventSource: PreviewEventSource });
}
