import { Buffer } from "node:buffer";
import { EventEmitter } from "node:events";
import { type Head, MessageReader, type Part, TOKEN } from "../../../../http/message.ts";
import { AbortError, nodeError, notProvided } from "../core/errors.ts";
import { nextTick } from "../core/event-loop.ts";
import { loadBuiltin } from "../core/lazy.ts";
import { Socket } from "../net/socket.ts";
import { resuming } from "../stream/resuming.ts";
import { connectionReset, describe, feed, handOver, IncomingMessage } from "./incoming.ts";
import { announceClose, type HeaderValue, OutgoingMessage } from "./outgoing.ts";

export interface RequestOptions {
  protocol?: string;
  host?: string;
  hostname?: string;
  port?: number | string;
  path?: string;
  method?: string;
  headers?: Record<string, HeaderValue>;
  auth?: string;
  timeout?: number;
  signal?: AbortSignal;
  socketPath?: string;
}

/** The host makes every TLS connection itself, with its own trust and no certificate of the guest's. */
const TLS_OPTIONS = ["ca", "cert", "key", "pfx"];

/** Each request has a connection of its own, which costs nothing here, so an agent only holds options. */
export class Agent extends EventEmitter {
  readonly options: object;
  maxSockets = Number.POSITIVE_INFINITY;

  constructor(options: object = {}) {
    super();
    this.options = { ...options };
  }

  destroy(): void {}
}

function optionsOf([first, second]: readonly unknown[]): RequestOptions {
  const isUrl = typeof first === "string" || first instanceof URL;
  const fromUrl = isUrl ? loadBuiltin<typeof import("node:url")>("url").urlToHttpOptions(new URL(first)) : first;
  return { ...(fromUrl as object), ...(isUrl && typeof second === "object" ? second : undefined) };
}

export class ClientRequest extends OutgoingMessage {
  readonly method: string;
  readonly path: string;
  readonly host: string;
  readonly protocol: string;
  res: IncomingMessage | null = null;
  aborted = false;
  readonly #reader = new MessageReader("response");
  #hasFailed = false;
  readonly #listeners = {
    data: (bytes: Uint8Array): void => this.#take(bytes),
    end: (): void => this.#take(new Uint8Array(0)),
    error: (error: Error): void => this.#fail(error),
    drain: (): void => void this.emit("drain"),
    timeout: (): void => void this.emit("timeout"),
    close: (): void => {
      try {
        if (!this.res?.complete) this.#fail(connectionReset(this.res ? "aborted" : "socket hang up"));
      } finally {
        announceClose(this);
      }
    },
  };

  constructor(args: readonly unknown[], protocol = "http:") {
    super();
    const options = optionsOf(args);
    const { method = "GET", headers = {}, auth, signal, timeout } = options;
    if ((options.protocol ?? protocol) !== protocol)
      throw nodeError(
        TypeError,
        "ERR_INVALID_PROTOCOL",
        `Protocol "${options.protocol}" not supported. Expected "${protocol}"`,
      );
    if (!TOKEN.test(method))
      throw nodeError(TypeError, "ERR_INVALID_HTTP_TOKEN", `Method must be a valid HTTP token ["${method}"]`);
    if (/[^\x21-\xff]/.test(options.path ?? ""))
      throw nodeError(TypeError, "ERR_UNESCAPED_CHARACTERS", "Request path contains unescaped characters");
    const refused = ["socketPath", ...TLS_OPTIONS].find((name) => Reflect.get(options, name));
    if (refused) throw notProvided(`The request option ${refused}`);
    const usualPort = protocol === "https:" ? 443 : 80;
    const [host, port] = [options.hostname || options.host || "localhost", options.port || usualPort];
    [this.method, this.path, this.host, this.protocol] = [method.toUpperCase(), options.path || "/", host, protocol];
    for (const [name, value] of Object.entries(headers)) this.setHeader(name, value);
    if (!this.hasHeader("host"))
      this.setHeader(
        "Host",
        (/^[^[].*:/.test(host) ? `[${host}]` : host) + (Number(port) === usualPort ? "" : `:${port}`),
      );
    if (auth && !this.hasHeader("authorization"))
      this.setHeader("Authorization", `Basic ${Buffer.from(auth).toString("base64")}`);
    const callback = args.find((item) => typeof item === "function");
    if (callback) this.once("response", callback as () => void);
    this.#reader.expectsNoBody = this.method === "HEAD";
    this.socket = new Socket().connect({ host, port, timeout, isSecure: protocol === "https:" });
    for (const [name, listener] of Object.entries(this.#listeners)) this.socket.on(name, listener);
    const abort = (): void => void this.destroy(new AbortError(signal?.reason));
    if (signal?.aborted) nextTick(abort);
    else signal?.addEventListener("abort", abort, { once: true });
    nextTick(() => this.emit("socket", this.socket));
    if (this.hasHeader("expect")) this.flushHeaders();
  }

  abort(): void {
    if (!this.aborted) nextTick(() => this.emit("abort"));
    this.aborted = true;
    this.destroy();
  }

  // See the socket's own two.
  setNoDelay(): void {}

  setSocketKeepAlive(): void {}

  override _implicitHeader(): void {
    this._hasBody = this._contentLength !== 0 || /^(POST|PUT|PATCH)$/.test(this.method);
    this.fixHead([this.method, this.path, "HTTP/1.1"], [["Connection", "close"]], true);
  }

  #fail(error: Error): void {
    if (this.#hasFailed) return;
    this.#hasFailed = true;
    if (!this.res || (error instanceof AbortError && !this.res.complete)) this.emit("error", error);
    if (!this.res?.complete) this.res?.destroy(error);
  }

  #take(bytes: Uint8Array): void {
    this.#reader.push(bytes);
    resuming(() => this.#deliver());
  }

  #deliver(): void {
    if (this.res?.complete) this.socket.destroy();
    for (let part = this.#next(); part; part = this.#next()) {
      if ("head" in part) {
        if (!this.#begin(part.head)) return;
      } else if (this.res) feed(this.res, part);
      if (this.res?.complete) this.socket.destroy();
    }
  }

  #next(): Part | undefined {
    try {
      return this.socket.destroyed ? undefined : this.#reader.next();
    } catch (error) {
      this.socket.destroy(this.res ? connectionReset("aborted") : (error as Error));
      return undefined;
    }
  }

  /** False if the connection has gone on in another protocol. */
  #begin(head: Head): boolean {
    const response = Object.assign(new IncomingMessage(this.socket), { req: this });
    describe(response, head);
    if (response.statusCode === 101) {
      if (!this.emit("upgrade", response, this.socket, handOver(this.socket, this.#reader, this.#listeners)))
        this.socket.destroy();
      announceClose(this);
      return false;
    }
    if ((response.statusCode as number) < 200)
      this.emit(response.statusCode === 100 ? "continue" : "information", response);
    else {
      this.res = response;
      if (!this.emit("response", response)) response.resume();
    }
    return true;
  }
}

/** What `http` and `https` both have. */
export function clientOf(protocol: string): {
  request(...args: unknown[]): ClientRequest;
  get(...args: unknown[]): ClientRequest;
} {
  const client = {
    Agent,
    globalAgent: new Agent(),
    request: (...args: unknown[]): ClientRequest => new ClientRequest(args, protocol),
    get: (...args: unknown[]): ClientRequest => new ClientRequest(args, protocol).end(),
  };
  return client;
}
