import { Buffer } from "node:buffer";
import { captureRejectionSymbol } from "node:events";
import { Stream } from "node:stream";
import { callable, inherit } from "../core/callable.ts";
import { invalidArgType, nodeError } from "../core/errors.ts";
import { nextTick } from "../core/event-loop.ts";
import type { AnyFunction } from "../core/validate.ts";
import { linesOf } from "./head.ts";
import { FIELDS, fieldsOf, WithHeaders } from "./header-fields.ts";
import type { HttpSocket } from "./incoming.ts";

type Callback = (error?: Error | null) => void;
type Data = string | Uint8Array;
type Encoding = BufferEncoding | null | undefined;

const DEFAULT_HIGH_WATER_MARK = 16_384;

const writeAfterEnd = (): Error => nodeError(Error, "ERR_STREAM_WRITE_AFTER_END", "write after end");

function failLater(message: OutgoingMessage, error: Error, callback: Callback | undefined): void {
  const isDestroyed = message.destroyed;
  nextTick(() => {
    callback?.(error);
    if (!isDestroyed && !message._closed) message.emit("error", error);
  });
}

function checkLength(message: OutgoingMessage, isEnd: boolean): void {
  const { _contentLength: promised, _bodyBytes: given } = message;
  if (!message.strictContentLength || !message._hasBody || message.chunkedEncoding || promised === null) return;
  if (given > promised || (isEnd && given < promised)) {
    const text = `Response body's content-length of ${given} byte(s) does not match the content-length of ${promised} byte(s) set in header`;
    throw nodeError(Error, "ERR_HTTP_CONTENT_LENGTH_MISMATCH", text);
  }
}

function writeBody(
  message: OutgoingMessage,
  chunk: unknown,
  encoding: Encoding,
  callback: Callback | undefined,
  isEnd: boolean,
): boolean {
  if (chunk === null) throw nodeError(TypeError, "ERR_STREAM_NULL_VALUES", "May not write null values to stream");
  if (
    typeof chunk !== "string" &&
    !(ArrayBuffer.isView(chunk) && Reflect.get(chunk, Symbol.toStringTag) === "Uint8Array")
  )
    throw invalidArgType("chunk", "of type string or an instance of Buffer or Uint8Array", chunk);
  if (message.finished || message.destroyed) {
    const destroyed = (): Error =>
      nodeError(Error, "ERR_STREAM_DESTROYED", "Cannot call write after a stream was destroyed");
    failLater(message, message.finished ? writeAfterEnd() : destroyed(), callback);
    return false;
  }
  const length = Buffer.byteLength(chunk as Data, encoding ?? undefined);
  if (!message._header) {
    if (isEnd) message._contentLength = length;
    message._implicitHeader();
  }
  message._bodyBytes += length;
  try {
    checkLength(message, isEnd);
  } catch (error) {
    message._bodyBytes -= length;
    throw error;
  }
  if (!message._hasBody) {
    if (message._rejectsBody)
      throw nodeError(
        Error,
        "ERR_HTTP_BODY_NOT_ALLOWED",
        "Adding content for this request method or response status is not allowed.",
      );
    if (callback) nextTick(callback);
    return true;
  }
  // The writes of one tick go out together.
  const { socket } = message;
  if (!isEnd && socket && !socket.writableCorked) {
    socket.cork();
    nextTick(() => socket.uncork());
  }
  if (!message.chunkedEncoding || length === 0) return message._send(chunk as Data, encoding, callback);
  message._send(`${length.toString(16)}\r\n`, "latin1");
  message._send(chunk as Data, encoding);
  return message._send("\r\n", "latin1", callback);
}

/** What a request and a response share. Packages replace its methods and read its fields, so the names are Node's. */
class OutgoingMessageMembers extends WithHeaders {
  declare socket: HttpSocket | null;
  /** What waits for a socket. */
  declare outputData: { data: Data; encoding: Encoding; callback: Callback | undefined }[];
  declare outputSize: number;
  declare finished: boolean;
  declare destroyed: boolean;
  declare errored: Error | null;
  declare chunkedEncoding: boolean;
  declare shouldKeepAlive: boolean;
  declare useChunkedEncodingByDefault: boolean;
  declare strictContentLength: boolean;
  declare maxRequestsOnConnectionReached: boolean;
  declare writableCorked: number;
  /** The connection ends after this message. */
  declare _last: boolean;
  declare _closed: boolean;
  declare _hasBody: boolean;
  declare _rejectsBody: boolean;
  declare _headerSent: boolean;
  declare _needsDrain: boolean;
  declare _contentLength: number | null;
  declare _bodyBytes: number;
  declare _trailer: string;
  declare _keepAliveTimeout: number;
  declare _maxRequestsPerSocket: number | undefined;
  declare _highWaterMark: number;
  declare _uniqueHeaders: readonly string[] | undefined;
  declare _onPendingData: (change: number) => void;

  static setUp(
    self: OutgoingMessage,
    options?: { highWaterMark?: number; rejectNonStandardBodyWrites?: boolean },
  ): void {
    inherit(self, Stream);
    Object.assign(self, {
      outputData: [],
      outputSize: 0,
      writable: true,
      destroyed: false,
      errored: null,
      finished: false,
      chunkedEncoding: false,
      shouldKeepAlive: true,
      useChunkedEncodingByDefault: true,
      strictContentLength: false,
      maxRequestsOnConnectionReached: false,
      sendDate: false,
      writableCorked: 0,
      socket: null,
      [FIELDS]: null,
      _removed: new Set(),
      _header: null,
      _headerSent: false,
      _last: false,
      _closed: false,
      _hasBody: true,
      _rejectsBody: options?.rejectNonStandardBodyWrites ?? false,
      _needsDrain: false,
      _contentLength: null,
      _bodyBytes: 0,
      _trailer: "",
      _keepAliveTimeout: 0,
      _highWaterMark: options?.highWaterMark ?? DEFAULT_HIGH_WATER_MARK,
      _onPendingData(): void {},
    });
  }

  get connection(): HttpSocket | null {
    return this.socket;
  }

  set connection(socket: HttpSocket | null) {
    this.socket = socket;
  }

  get closed(): boolean {
    return this._closed;
  }

  get writableEnded(): boolean {
    return this.finished;
  }

  get writableFinished(): boolean {
    return this.finished && this.writableLength === 0;
  }

  get writableLength(): number {
    return this.outputSize + (this.socket?.writableLength ?? 0);
  }

  get writableHighWaterMark(): number {
    return this.socket?.writableHighWaterMark ?? this._highWaterMark;
  }

  get writableObjectMode(): boolean {
    return false;
  }

  get writableNeedDrain(): boolean {
    return !this.destroyed && !this.finished && this._needsDrain;
  }

  addTrailers(trailers: object): void {
    [this._trailer] = linesOf(fieldsOf(trailers), this._uniqueHeaders, "Trailer");
  }

  flushHeaders(): void {
    if (!this._header) this._implicitHeader();
    this._send("");
  }

  write(chunk: unknown, second?: unknown, third?: unknown): boolean {
    const [encoding, callback] = typeof second === "function" ? [null, second] : [second, third];
    const hasRoom = writeBody(
      this,
      chunk,
      encoding as Encoding,
      typeof callback === "function" ? (callback as Callback) : undefined,
      false,
    );
    this._needsDrain ||= !hasRoom;
    return hasRoom;
  }

  end(...args: unknown[]): this {
    const callback = args.find((item) => typeof item === "function") as Callback | undefined;
    const [chunk, encoding] = args.map((item) => (item === callback ? undefined : item));
    if (this.finished) {
      if (chunk) failLater(this, writeAfterEnd(), callback);
      else if (callback && !this.writableFinished) this.on("finish", callback);
      else callback?.(nodeError(Error, "ERR_STREAM_ALREADY_FINISHED", "Cannot call end after a stream was finished"));
      return this;
    }
    const { socket } = this;
    socket?.cork();
    try {
      if (chunk) writeBody(this, chunk, encoding as Encoding, undefined, true);
      else if (!this._header) {
        this._contentLength = 0;
        this._implicitHeader();
      }
      checkLength(this, true);
      if (callback) this.once("finish", callback);
      const announce = (): unknown => this.socket?._hadError || this.emit("finish");
      if (this._hasBody && this.chunkedEncoding) this._send(`0\r\n${this._trailer}\r\n`, "latin1", announce);
      else if (!this._headerSent || this.writableLength > 0 || chunk) this._send("", "latin1", announce);
      else nextTick(announce);
    } finally {
      while (socket?.writableCorked) socket.uncork();
    }
    this.writableCorked = 0;
    this.finished = true;
    if (this.outputData.length === 0 && socket?._httpMessage === this) this._finish();
    return this;
  }

  setTimeout(ms: number, callback?: AnyFunction): this {
    if (callback) this.on("timeout", callback);
    if (this.socket) this.socket.setTimeout(ms);
    else this.once("socket", (socket) => socket.setTimeout(ms));
    return this;
  }

  destroy(error?: Error): this {
    if (this.destroyed) return this;
    this.destroyed = true;
    this.errored = error ?? null;
    if (this.socket) this.socket.destroy(error);
    else this.once("socket", (socket) => socket.destroy(error));
    return this;
  }

  cork(): void {
    this.writableCorked++;
    this.socket?.cork();
  }

  uncork(): void {
    if (this.writableCorked > 0) this.writableCorked--;
    this.socket?.uncork();
  }

  override pipe(): never {
    return this.emit("error", nodeError(Error, "ERR_STREAM_CANNOT_PIPE", "Cannot pipe, not readable")) as never;
  }

  override [captureRejectionSymbol](error: Error): void {
    this.destroy(error);
  }

  _implicitHeader(): void {
    throw nodeError(Error, "ERR_METHOD_NOT_IMPLEMENTED", "The _implicitHeader() method is not implemented");
  }

  _finish(): void {
    this.emit("prefinish");
  }

  /** Writes, after the head if that has not gone yet. */
  _send(data: Data, encoding?: Encoding, callback?: Callback): boolean {
    if (this._headerSent || this._header === null) return this._writeRaw(data, encoding, callback);
    this._headerSent = true;
    const head = this._header;
    const isText =
      typeof data === "string" &&
      (encoding === "latin1" || ((encoding ?? "utf8") === "utf8" && !/[\x80-\xff]/.test(head)));
    if (isText) return this._writeRaw(head + data, encoding, callback);
    this._writeRaw(head, "latin1");
    return this._writeRaw(data, encoding, callback);
  }

  _writeRaw(data: Data, encoding?: Encoding, callback?: Callback): boolean {
    const { socket } = this;
    if (socket?.destroyed) return false;
    if (socket?._httpMessage === this && socket.writable) {
      if (this.outputData.length > 0) this._flushOutput(socket);
      return socket.write(data, encoding, callback);
    }
    this.outputData.push({ data, encoding, callback });
    this.outputSize += data.length;
    this._onPendingData(data.length);
    return this.outputSize < this._highWaterMark;
  }

  _flushOutput(socket: HttpSocket): boolean {
    const { outputSize } = this;
    let hasRoom = true;
    socket.cork();
    for (const { data, encoding, callback } of this.outputData.splice(0))
      hasRoom = socket.write(data, encoding, callback);
    socket.uncork();
    this.outputSize = 0;
    this._onPendingData(-outputSize);
    return hasRoom;
  }

  /** For when it has been given its socket. */
  _flush(): void {
    const { socket } = this;
    if (!socket?.writable) return;
    const hasRoom = this._flushOutput(socket);
    for (let count = socket.writableCorked; count < this.writableCorked; count++) socket.cork();
    if (this.finished) this._finish();
    else if (hasRoom) this._drain();
  }

  _drain(): void {
    if (!this._needsDrain || this.finished) return;
    this._needsDrain = false;
    this.emit("drain");
  }
}

export type OutgoingMessage = OutgoingMessageMembers;
export const OutgoingMessage = callable(OutgoingMessageMembers);

export function announceClose(message: OutgoingMessage): void {
  if (message._closed) return;
  message._closed = message.destroyed = true;
  message.emit("close");
}
