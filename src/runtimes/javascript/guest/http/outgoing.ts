import { Buffer } from "node:buffer";
import { Stream } from "node:stream";
import {
  encodeChunk,
  encodeHead,
  FIELD_VALUE,
  type Head,
  type Header,
  lists,
  TOKEN,
} from "../../../../http/message.ts";
import { invalidArgType, nodeError, notProvided } from "../core/errors.ts";
import { nextTick } from "../core/event-loop.ts";
import type { Socket } from "../net/socket.ts";

export type HeaderValue = string | number | readonly string[];
type Callback = (error?: Error | null) => void;

export function validateHeaderName(name: unknown): void {
  if (typeof name !== "string" || !TOKEN.test(name))
    throw nodeError(TypeError, "ERR_INVALID_HTTP_TOKEN", `Header name must be a valid HTTP token ["${name}"]`);
}

export function validateHeaderValue(name: string, value: unknown): void {
  if (value === undefined)
    throw nodeError(TypeError, "ERR_HTTP_INVALID_HEADER_VALUE", `Invalid value "undefined" for header "${name}"`);
  if (!FIELD_VALUE.test(`${value}`))
    throw nodeError(TypeError, "ERR_INVALID_CHAR", `Invalid character in header content ["${name}"]`);
}

export const headersSent = (verb: string): Error =>
  nodeError(Error, "ERR_HTTP_HEADERS_SENT", `Cannot ${verb} headers after they are sent to the client`);

function bytesOf(chunk: unknown, encoding: unknown): Uint8Array {
  if (typeof chunk === "string")
    return Buffer.from(chunk, typeof encoding === "string" ? (encoding as BufferEncoding) : "utf8");
  if (chunk instanceof Uint8Array) return chunk;
  throw invalidArgType("chunk", "of type string or an instance of Buffer or Uint8Array", chunk);
}

const callbackIn = (args: unknown[]): Callback | undefined =>
  args.find((item) => typeof item === "function") as Callback | undefined;

/** What a request and a response share. Packages replace its methods, so it calls them as Node's does. */
export class OutgoingMessage extends Stream {
  socket!: Socket;
  writable = true;
  finished = false;
  writableFinished = false;
  destroyed = false;
  closed = false;
  chunkedEncoding = false;
  /** The head, once it is fixed. */
  _header: Uint8Array | null = null;
  /** The whole body's size, when `end` is the first to write. */
  _contentLength: number | undefined;
  _hasBody = true;
  readonly #headers = new Map<string, readonly [string, HeaderValue]>();
  #isHeadWritten = false;

  get connection(): Socket {
    return this.socket;
  }

  get headersSent(): boolean {
    return this._header !== null;
  }

  get writableEnded(): boolean {
    return this.finished;
  }

  get writableNeedDrain(): boolean {
    return this.socket.writableNeedDrain;
  }

  setHeader(name: string, value: HeaderValue): this {
    if (this._header) throw headersSent("set");
    validateHeaderName(name);
    validateHeaderValue(name, value);
    this.#headers.set(name.toLowerCase(), [name, value]);
    return this;
  }

  setHeaders(headers: Iterable<[string, string]>): this {
    for (const [name, value] of headers)
      this[name.toLowerCase() === "set-cookie" ? "appendHeader" : "setHeader"](name, value);
    return this;
  }

  appendHeader(name: string, value: HeaderValue): this {
    return this.setHeader(name, this.hasHeader(name) ? [this.getHeader(name), value].flat().map(String) : value);
  }

  getHeader(name: string): HeaderValue | undefined {
    return this.#headers.get(name.toLowerCase())?.[1];
  }

  getHeaders(): Record<string, HeaderValue> {
    return Object.setPrototypeOf(
      Object.fromEntries(Array.from(this.#headers, ([key, [, value]]) => [key, value])),
      null,
    );
  }

  getHeaderNames(): string[] {
    return [...this.#headers.keys()];
  }

  getRawHeaderNames(): string[] {
    return Array.from(this.#headers.values(), ([name]) => name);
  }

  hasHeader(name: string): boolean {
    return this.#headers.has(name.toLowerCase());
  }

  removeHeader(name: string): void {
    if (this._header) throw headersSent("remove");
    this.#headers.delete(name.toLowerCase());
  }

  addTrailers(): never {
    throw notProvided("Sending trailers");
  }

  flushHeaders(): void {
    this.#send(undefined);
  }

  write(chunk: unknown, ...rest: unknown[]): boolean {
    const [bytes, callback] = [bytesOf(chunk, rest[0]), callbackIn(rest)];
    if (!this.finished) return this.#send(bytes, callback);
    const error = nodeError(Error, "ERR_STREAM_WRITE_AFTER_END", "write after end");
    nextTick(() => {
      callback?.(error);
      if (!this.destroyed) this.emit("error", error);
    });
    return false;
  }

  end(...args: unknown[]): this {
    const [chunk, encoding] = args;
    const bytes = chunk && typeof chunk !== "function" ? bytesOf(chunk, encoding) : undefined;
    const callback = callbackIn(args);
    if (callback) this.writableFinished ? nextTick(callback) : this.once("finish", callback);
    if (this.finished) return this;
    if (!this._header) this._contentLength = bytes?.length ?? 0;
    this.#send(bytes);
    this.finished = true;
    this.socket.write(this.chunkedEncoding ? encodeChunk(new Uint8Array(0)) : "", (error) => {
      this.writableFinished = !error;
      if (!error) this.emit("finish");
    });
    return this;
  }

  setTimeout(ms: number, callback?: () => void): this {
    if (callback) this.once("timeout", callback);
    this.socket.setTimeout(ms);
    return this;
  }

  destroy(error?: Error): this {
    if (!this.destroyed) this.socket.destroy(error);
    this.destroyed = true;
    return this;
  }

  cork(): void {
    this.socket.cork();
  }

  uncork(): void {
    this.socket.uncork();
  }

  _implicitHeader(): void {
    throw nodeError(Error, "ERR_METHOD_NOT_IMPLEMENTED", "The _implicitHeader() method is not implemented");
  }

  /** Fixes the head, and with it how the body's end is told. Gives false if only closing the connection can tell it. */
  protected fixHead(start: Head["start"], usual: readonly Header[], mayChunk: boolean): boolean {
    const given = [...this.#headers.values()].flatMap(([name, value]) =>
      [value].flat().map((item): Header => [name, `${item}`]),
    );
    const headers = [...given, ...usual.filter(([name]) => !this.hasHeader(name))];
    let isFramed = !this._hasBody || this.hasHeader("content-length") || this.hasHeader("transfer-encoding");
    if (!isFramed && this._contentLength !== undefined) headers.push(["Content-Length", `${this._contentLength}`]);
    else if (!isFramed && mayChunk) headers.push(["Transfer-Encoding", "chunked"]);
    isFramed ||= mayChunk || this._contentLength !== undefined;
    this.chunkedEncoding = this._hasBody && lists(headers, "transfer-encoding", "chunked");
    this._header = encodeHead({ start, headers });
    return isFramed;
  }

  #send(bytes: Uint8Array | undefined, callback?: Callback): boolean {
    if (!this._header) this._implicitHeader();
    if (!this.#isHeadWritten) this.socket.write(this._header);
    this.#isHeadWritten = true;
    const body = bytes?.length && this._hasBody ? (this.chunkedEncoding ? encodeChunk(bytes) : bytes) : undefined;
    if (body || callback) return this.socket.write(body ?? "", callback);
    return !this.socket.writableNeedDrain;
  }
}

export function announceClose(message: OutgoingMessage): void {
  if (message.closed) return;
  message.closed = message.destroyed = true;
  message.emit("close");
}
