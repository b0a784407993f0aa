import { joinBytes } from "../../fs/content.ts";
import { ErrnoError } from "../../fs/errno.ts";
import { portOf } from "../../http/allow-list.ts";
import { encodeHead, type Header, HttpError, MessageReader, type Part, valuesOf } from "../../http/message.ts";
import { MAX_REDIRECTS, redirectOf } from "../../http/redirect.ts";
import { type Process, socketCalls, type Task } from "../../worker/syscalls.ts";
import { nextPart } from "../network/connection.ts";
import { Failure } from "./messages.ts";
import { encode } from "./text.ts";

export interface HttpRequest {
  /** A user and password in it are sent as basic authentication. */
  readonly url: URL;
  readonly method?: string;
  readonly headers?: readonly Header[];
  readonly body?: Uint8Array;
}

/** A request that got no whole response. The message names the host, and holds no credentials. */
export class NetworkFailure extends Failure {
  /** ENETUNREACH for a host that is not allowed, ECONNREFUSED for a closed port, and else ECONNRESET. */
  code = "ECONNRESET";
}

function explain(error: unknown): never {
  if (!(error instanceof ErrnoError || error instanceof HttpError)) throw error;
  throw Object.assign(new NetworkFailure(error.message), error instanceof ErrnoError && { code: error.code });
}

export function basicAuthentication(user: string, password: string): Header {
  return [
    "Authorization",
    `Basic ${btoa(Array.from(encode(`${user}:${password}`), (byte) => String.fromCharCode(byte)).join(""))}`,
  ];
}

const unescaped = (text: string): string =>
  text.replace(/(%[\da-f]{2})+/gi, (run) =>
    new TextDecoder().decode(Uint8Array.from(run.slice(1).split("%"), (hex) => Number.parseInt(hex, 16))),
  );

/** One request on its own connection, to a port of the sandbox or a host that it allows. Close it when done. */
export class HttpExchange {
  readonly url: URL;
  /** These are set by `receive`. */
  status = 0;
  statusText = "";
  version = "";
  headers: readonly Header[] = [];
  readonly #process: Process;
  readonly #reader = new MessageReader("response");
  #fd: number | undefined;

  private constructor(process: Process, url: URL) {
    this.#process = process;
    this.url = url;
  }

  /** Does not wait for the answer, so that several requests can be under way at once. */
  static *send(process: Process, { url, method = "GET", headers = [], body }: HttpRequest): Task<HttpExchange> {
    if (!/^https?:$/.test(url.protocol)) throw new Failure(`only http and https are supported, not ${url.protocol}`);
    const usual: Header[] = [["Host", url.host]];
    if (url.username || url.password) usual.push(basicAuthentication(unescaped(url.username), unescaped(url.password)));
    if (body) usual.push(["Content-Length", String(body.length)]);
    usual.push(["Connection", "close"]);
    const all = [...usual.filter(([name]) => valuesOf(headers, name.toLowerCase()).length === 0), ...headers];
    const [exchange, sockets] = [new HttpExchange(process, url), socketCalls(process)];
    exchange.#reader.expectsNoBody = method === "HEAD";
    try {
      const head = encodeHead({ start: [method, url.pathname + url.search, "HTTP/1.1"], headers: all });
      const fd = sockets.open();
      exchange.#fd = fd;
      if (url.protocol === "https:") sockets.secure(fd);
      sockets.connect(fd, url.hostname, portOf(url));
      for (const bytes of body ? [head, body] : [head]) yield* process.files.get(fd).write(bytes, null);
    } catch (error) {
      // A server may answer before it has read everything.
      if (error instanceof ErrnoError && error.code === "EPIPE") return exchange;
      exchange.close();
      explain(error);
    }
    return exchange;
  }

  /** Sends, waits for the head, and follows redirects. Each of those is held to the allow list like any request. */
  static *follow(process: Process, request: HttpRequest): Task<HttpExchange> {
    for (let [next, left] = [request, MAX_REDIRECTS]; ; left--) {
      const exchange = yield* HttpExchange.send(process, next);
      yield* exchange.receive();
      const redirected = redirectOf(next, exchange.status, exchange.headers);
      if (!redirected) return exchange;
      exchange.close();
      if (left === 0) throw new NetworkFailure(`too many redirects from ${request.url.host}`);
      next = redirected;
    }
  }

  /** Waits for the response's head. */
  *receive(): Task<void> {
    while (this.status < 200) {
      const part = yield* this.#next();
      if (!part) throw new NetworkFailure(`${this.url.host} closed the connection without an answer`);
      if (!("head" in part)) continue;
      [this.version, , this.statusText] = part.head.start;
      [this.status, this.headers] = [Number(part.head.start[1]), part.head.headers];
    }
  }

  header(lowerCaseName: string): string | undefined {
    return valuesOf(this.headers, lowerCaseName)[0];
  }

  /** The next piece of the body, or undefined at its end, where the connection is closed. */
  *read(): Task<Uint8Array | undefined> {
    const part = this.#fd === undefined ? undefined : yield* this.#next();
    if (part && "data" in part) return part.data;
    this.close();
    return undefined;
  }

  /** The whole body. `claim` is told the size of each piece, to count it as memory. */
  *readAll(claim: (bytes: number) => unknown): Task<Uint8Array> {
    const pieces: Uint8Array[] = [];
    for (let piece = yield* this.read(); piece; piece = yield* this.read()) {
      claim(piece.length);
      pieces.push(piece);
    }
    return joinBytes(pieces);
  }

  close(): void {
    if (this.#fd !== undefined && !this.#process.ending) this.#process.files.close(this.#fd);
    this.#fd = undefined;
  }

  *#next(): Task<Part | undefined> {
    try {
      return yield* nextPart(this.#process, this.#process.files.get(this.#fd ?? -1), this.#reader);
    } catch (error) {
      this.close();
      return explain(error);
    }
  }
}
