import { finished, Readable } from "node:stream";
import { callable, inherit } from "../core/callable.ts";
import type { AnyFunction } from "../core/validate.ts";
import type { Socket } from "../net/socket.ts";
import type { Head, Part } from "./parser.ts";

/** Of these, Node keeps only the first. */
const SINGLE =
  /^(age|authorization|content-(length|type)|etag|expires|from|host|if-(un)?modified-since|last-modified|location|max-forwards|proxy-authorization|referer|retry-after|server|user-agent)$/;
const DEFAULT_MAX_HEADERS = 1000;

type Headers = Record<string, string | string[] | undefined>;
type Views = Partial<Record<"headers" | "trailers" | "headersDistinct" | "trailersDistinct", Headers>>;

/** Each is made from the raw list when it is first read. */
const VIEWS = Symbol("views");
const MAX_FIELDS = Symbol("maxFields");

export const connectionReset = (message: string): Error => Object.assign(new Error(message), { code: "ECONNRESET" });

/** The connection as HTTP uses it. A program may bring any Duplex. */
export type HttpSocket = Socket & { _httpMessage?: unknown; _paused?: boolean; parser?: unknown };

class IncomingMessageMembers extends Readable {
  declare socket: HttpSocket;
  declare httpVersionMajor: number;
  declare httpVersionMinor: number;
  declare complete: boolean;
  declare aborted: boolean;
  declare upgrade: boolean;
  declare rawHeaders: string[];
  declare rawTrailers: string[];
  declare joinDuplicateHeaders: boolean;
  declare url: string;
  declare method: string | null;
  declare statusCode: number;
  declare statusMessage: string | null;
  declare httpVersion: string;
  declare headers: Headers;
  declare _consuming: boolean;
  declare _dumped: boolean;
  declare [VIEWS]: Views;
  declare [MAX_FIELDS]: number | undefined;

  static setUp(self: IncomingMessage, socket?: HttpSocket): void {
    inherit(self, Readable, socket && { highWaterMark: socket.readableHighWaterMark });
    Reflect.get(self, "_readableState").readingMore = true;
    Object.assign(self, {
      socket,
      httpVersionMajor: null,
      httpVersionMinor: null,
      httpVersion: null,
      complete: false,
      rawHeaders: [],
      rawTrailers: [],
      joinDuplicateHeaders: false,
      aborted: false,
      upgrade: null,
      url: "",
      method: null,
      statusCode: null,
      statusMessage: null,
      client: socket,
      _consuming: false,
      _dumped: false,
    });
  }

  get connection(): HttpSocket {
    return this.socket;
  }

  set connection(socket: HttpSocket) {
    this.socket = socket;
  }

  setTimeout(ms: number, callback?: AnyFunction): this {
    if (callback) this.on("timeout", callback);
    this.socket.setTimeout(ms);
    return this;
  }

  _addHeaderLine(name: string, value: string, headers: Headers): void {
    const key = name.toLowerCase();
    const before = Object.hasOwn(headers, key) ? headers[key] : undefined;
    if (key === "set-cookie") headers[key] = [...(before ?? []), value];
    else if (before === undefined) headers[key] = value;
    else if (!SINGLE.test(key) || this.joinDuplicateHeaders)
      headers[key] = `${before}${key === "cookie" ? ";" : ","} ${value}`;
  }

  /** Drops the body, which nobody wants. */
  _dump(): void {
    if (this._dumped) return;
    this._dumped = true;
    this.removeAllListeners("data").resume();
  }

  override _read(): void {
    if (!this._consuming) Reflect.get(this as object, "_readableState").readingMore = false;
    this._consuming = true;
    if (this.socket?.readable && !this.socket._paused) this.socket.resume();
  }

  override _destroy(error: Error | null, done: (error?: Error | null) => void): void {
    if (!this.readableEnded || !this.complete) {
      this.aborted = true;
      this.emit("aborted");
    }
    // As in Node: a client that hangs up must not crash a server that does not listen for it.
    const report = (failure: Error | null): void => done(this.listenerCount("error") > 0 ? failure : null);
    if (!this.aborted || !this.socket || this.socket.destroyed) {
      process.nextTick(report, error);
      return;
    }
    this.socket.destroy(error ?? undefined);
    const stop = finished(this.socket, (failure) => {
      stop();
      process.nextTick(report, failure && failure.code !== "ERR_STREAM_PREMATURE_CLOSE" ? failure : error);
    });
  }
}

function viewOf(message: IncomingMessage, name: keyof Views): Headers {
  const raw = (name.startsWith("headers") ? message.rawHeaders : message.rawTrailers) ?? [];
  const isDistinct = name.endsWith("Distinct");
  const view: Headers = isDistinct ? Object.create(null) : {};
  for (let at = 0; at < Math.min(raw.length, message[MAX_FIELDS] ?? raw.length); at += 2) {
    const [field, value] = raw.slice(at, at + 2) as [string, string];
    if (isDistinct) view[field.toLowerCase()] = [...(view[field.toLowerCase()] ?? []), value];
    else IncomingMessageMembers.prototype._addHeaderLine.call(message, field, value, view);
  }
  return view;
}

function viewsOf(message: IncomingMessage): Views {
  if (!Object.hasOwn(message, VIEWS)) Object.defineProperty(message, VIEWS, { value: {} });
  return message[VIEWS];
}

for (const name of ["headers", "trailers", "headersDistinct", "trailersDistinct"] as const) {
  Object.defineProperty(IncomingMessageMembers.prototype, name, {
    configurable: true,
    get(this: IncomingMessage): Headers {
      const views = viewsOf(this);
      views[name] ??= viewOf(this, name);
      return views[name];
    },
    set(this: IncomingMessage, value: Headers): void {
      viewsOf(this)[name] = value;
    },
  });
}

export type IncomingMessage = IncomingMessageMembers;
export const IncomingMessage = callable(IncomingMessageMembers);

export interface MessageOptions {
  readonly joinDuplicateHeaders?: boolean | undefined;
  readonly maxHeadersCount?: number | null | undefined;
}

export function describe(
  message: IncomingMessage,
  head: Head,
  { joinDuplicateHeaders = false, maxHeadersCount }: MessageOptions,
): void {
  const { major, minor, shouldKeepAlive: _, ...fields } = head;
  Object.assign(message, fields, {
    httpVersionMajor: major,
    httpVersionMinor: minor,
    httpVersion: `${major}.${minor}`,
    joinDuplicateHeaders,
  });
  const maxHeaders = maxHeadersCount ?? DEFAULT_MAX_HEADERS;
  if (maxHeaders > 0) Object.defineProperty(message, MAX_FIELDS, { value: 2 * maxHeaders });
}

/** Passes a piece of the body, or its end, to the message. */
export function feed(message: IncomingMessage, part: Exclude<Part, { head: Head }>, socket: HttpSocket): void {
  if ("data" in part) {
    message._consuming ||= message.readableFlowing === true;
    if (!message._dumped && !message.push(part.data)) socket.pause();
    return;
  }
  message.complete = true;
  message.rawTrailers = part.trailers;
  if (part.trailers.length > 0) Object.assign(viewsOf(message), { trailers: undefined, trailersDistinct: undefined });
  message.push(null);
  if (socket.readable && !socket._paused) socket.resume();
}
