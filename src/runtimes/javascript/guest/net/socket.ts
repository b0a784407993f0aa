import { Buffer } from "node:buffer";
import { Duplex } from "node:stream";
import { asBuffer } from "../core/bytes.ts";
import { callable, inherit } from "../core/callable.ts";
import { invalidArgValue, nodeError } from "../core/errors.ts";
import { queueIo } from "../core/event-loop.ts";
import { type AnyFunction, validateFunction, validateInteger } from "../core/validate.ts";
import { resuming } from "../stream/resuming.ts";
import { checkDuration } from "../util/duration.ts";
import { validateNumber } from "../util/validate.ts";
import { type Address, connect, sockets } from "./connect.ts";
import { endpointOf, type Options } from "./endpoints.ts";
import { Handle } from "./handle.ts";

export { sockets };

type Done = (error?: Error | null) => void;
type Chunk = { chunk: string | Uint8Array; encoding: BufferEncoding };

/** Reads into the program's own buffer, in place of "data" events. */
interface DirectReader {
  readonly buffer: Uint8Array | (() => Uint8Array);
  callback(length: number, buffer: Uint8Array): unknown;
}

interface State {
  readonly onread: DirectReader | undefined;
  timer: NodeJS.Timeout | undefined;
  keepsAlive: boolean;
  bytesRead: number;
  bytesSent: number;
  resets: boolean;
  /** By the other end, which also ends ours. */
  wasEnded?: boolean;
}

const STATE = Symbol("state");

const bytesOf = ({ chunk, encoding }: Chunk): Uint8Array =>
  typeof chunk === "string" ? Buffer.from(chunk, encoding) : chunk;
const socketClosed = (): Error => nodeError(Error, "ERR_SOCKET_CLOSED", "Socket is closed");

function receive(socket: Socket, result: Uint8Array | Error): void {
  const { onread, timer } = socket[STATE];
  timer?.refresh();
  if (result instanceof Error) socket.destroy(result);
  else if (result.length === 0) {
    socket.push(null);
    // With no reader, the end would never be announced.
    socket.read(0);
  } else if (onread) {
    for (let at = 0; at < result.length; ) {
      const buffer = typeof onread.buffer === "function" ? onread.buffer() : onread.buffer;
      const piece = result.subarray(at, at + buffer.length);
      buffer.set(piece);
      at += piece.length;
      if (onread.callback.call(socket, piece.length, buffer) === false) socket._handle?.readStop();
    }
  } else {
    resuming(
      () => socket.push(asBuffer(result)) || socket._handle?.readStop(),
      () => socket.read(0),
    );
  }
}

function noteEnd(this: Socket): void {
  this[STATE].wasEnded = !this.allowHalfOpen;
}

/** A TCP connection, or one end of a pipe. Packages read the fields that have an underscore, so the names are Node's. */
class SocketMembers extends Duplex {
  declare connecting: boolean;
  declare encrypted: boolean | undefined;
  declare timeout: number | undefined;
  declare server: unknown;
  declare _server: { _forget(): void } | null;
  declare _host: string | null;
  declare _hadError: boolean;
  declare _handle: Handle | null;
  declare _sockname: Address | null;
  declare _peername: Address | undefined;
  declare _undestroy: () => void;
  declare [STATE]: State;

  static setUp(self: Socket, given?: Options | number): void {
    const options: Options = typeof given === "number" ? { fd: given } : { ...given };
    for (const name of ["objectMode", "readableObjectMode", "writableObjectMode"]) {
      if (options[name]) throw invalidArgValue(`options.${name}`, options[name], "is not supported");
    }
    const { fd, handle, onread, allowHalfOpen, keepAliveInitialDelay = 0 } = options;
    validateNumber(keepAliveInitialDelay, "options.keepAliveInitialDelay");
    if (fd !== undefined) validateInteger(fd, "fd", 0, 2 ** 31 - 1);
    Object.assign(self, {
      connecting: false,
      _hadError: false,
      _host: null,
      _handle: null,
      _sockname: null,
      server: null,
      _server: null,
    });
    const state = { onread, timer: undefined, keepsAlive: true, bytesRead: 0, bytesSent: 0, resets: false };
    Object.defineProperty(self, STATE, { value: state });
    // "close" comes later than a stream's, and says whether there was an error.
    inherit(self, Duplex, {
      ...options,
      allowHalfOpen: Boolean(allowHalfOpen),
      emitClose: false,
      autoDestroy: true,
      decodeStrings: false,
    });
    self.on("end", noteEnd);
    if (!handle && fd === undefined) return;
    self._attach((handle as Handle | undefined) ?? new Handle(fd as number, false));
    if (options.pauseOnCreate) Object.assign(self, { readableFlowing: false });
    else if (options.readable !== false && !options.manualStart) self.read(0);
  }

  _attach(handle: Handle): void {
    this._handle = handle;
    handle.onRead = (result): void => receive(this, result);
    if (!this[STATE].keepsAlive) handle.unref();
  }

  /** Has its reads and its timeout go on in the present async context, and not in that of its last user. */
  _enterThisContext(): void {
    if (this[STATE].timer) this.setTimeout(this.timeout);
    if (!this._handle?.reading) return;
    this._handle.readStop();
    this._handle.readStart();
  }

  connect(...args: unknown[]): this {
    const [options, callback] = endpointOf(args);
    if (callback) this.once("connect", callback);
    if (options.port === undefined && (options.path ?? undefined) === undefined)
      throw nodeError(TypeError, "ERR_MISSING_ARGS", 'The "options" or "port" or "path" argument must be specified');
    if (this.destroyed) {
      this._undestroy();
      Object.assign(this, { _sockname: null, _peername: undefined });
      Object.assign(this[STATE], { bytesRead: 0, bytesSent: 0, wasEnded: false });
    }
    this.connecting = true;
    this[STATE].timer?.refresh();
    connect(this, options);
    return this;
  }

  get pending(): boolean {
    return !this._handle || this.connecting;
  }

  get _connecting(): boolean {
    return this.connecting;
  }

  get readyState(): string {
    if (this.connecting) return "opening";
    return this.readable ? (this.writable ? "open" : "readOnly") : this.writable ? "writeOnly" : "closed";
  }

  get bufferSize(): number | undefined {
    return this._handle || this.connecting ? this.writableLength : undefined;
  }

  get bytesRead(): number {
    return this._handle?.bytesRead ?? this[STATE]?.bytesRead;
  }

  /** With what is still waiting to be written. */
  get bytesWritten(): number | undefined {
    const waiting: Chunk[] | undefined = Reflect.get(this as object, "writableBuffer");
    return waiting?.reduce(
      (sum, { chunk, encoding }) => sum + Buffer.byteLength(chunk, encoding),
      this[STATE].bytesSent,
    );
  }

  get localAddress(): string | undefined {
    return this._sockname?.address;
  }

  get localPort(): number | undefined {
    return this._sockname?.port;
  }

  get localFamily(): string | undefined {
    return this._sockname?.family;
  }

  get remoteAddress(): string | undefined {
    return this.connecting ? undefined : this._peername?.address;
  }

  get remotePort(): number | undefined {
    return this.connecting ? undefined : this._peername?.port;
  }

  get remoteFamily(): string | undefined {
    return this.connecting ? undefined : this._peername?.family;
  }

  address(): object {
    return { ...this._sockname };
  }

  setTimeout(given: unknown, callback?: unknown): this {
    if (this.destroyed) return this;
    const ms = checkDuration(given, "msecs");
    if (callback !== undefined) validateFunction(callback, "callback");
    const state = this[STATE];
    clearTimeout(state.timer);
    this.timeout = given as number;
    state.timer = ms > 0 ? setTimeout(() => this._onTimeout(), ms).unref() : undefined;
    if (callback) this[ms > 0 ? "once" : "off"]("timeout", callback as AnyFunction);
    return this;
  }

  _onTimeout(): void {
    this.emit("timeout");
  }

  // Nothing is delayed and no connection is lost here, so these two have nothing to change.
  setNoDelay(_isOn?: boolean): this {
    return this;
  }

  setKeepAlive(_isOn?: boolean, _delayMs?: number): this {
    return this;
  }

  ref(): this {
    this[STATE].keepsAlive = true;
    this._handle?.ref();
    return this;
  }

  unref(): this {
    this[STATE].keepsAlive = false;
    this._handle?.unref();
    return this;
  }

  destroySoon(): void {
    if (this.writable) this.end();
    if (this.writableFinished) this.destroy();
    else this.once("finish", () => this.destroy());
  }

  resetAndDestroy(): this {
    if (this.connecting) return this.once("connect", () => this.resetAndDestroy());
    if (!this._handle) return this.destroy(socketClosed());
    if (!this._peername) throw nodeError(TypeError, "ERR_INVALID_HANDLE_TYPE", "This handle type cannot be sent");
    this[STATE].resets = true;
    return this.destroy();
  }

  override pause(): this {
    if (this[STATE].onread) this._handle?.readStop();
    return super.pause();
  }

  override resume(): this {
    if (this[STATE].onread && !this.connecting) this._handle?.readStart();
    return super.resume();
  }

  override write(chunk: unknown, ...rest: unknown[]): boolean {
    if (!this.writableEnded || !this[STATE].wasEnded) return Reflect.apply(super.write, this, [chunk, ...rest]);
    const error = Object.assign(new Error("This socket has been ended by the other party"), { code: "EPIPE" });
    const callback = rest.find((item) => typeof item === "function");
    if (callback) process.nextTick(callback as AnyFunction, error);
    this.destroy(error);
    return false;
  }

  override _read(): void {
    if (this.pending) this.once("connect", () => this._read());
    else this._handle?.readStart();
  }

  override _write(chunk: Chunk["chunk"], encoding: BufferEncoding, done: Done): void {
    this._writev([{ chunk, encoding }], done);
  }

  override _writev(chunks: Chunk[], done: Done): void {
    const bytes = chunks.length === 1 ? bytesOf(chunks[0] as Chunk) : Buffer.concat(chunks.map(bytesOf));
    const state = this[STATE];
    state.bytesSent += bytes.length;
    const send = (): void => {
      state.timer?.refresh();
      if (this._handle) this._handle.write(bytes, done);
      else done(socketClosed());
    };
    if (!this.connecting) {
      send();
      return;
    }
    const giveUp = (): void =>
      done(
        nodeError(Error, "ERR_SOCKET_CLOSED_BEFORE_CONNECTION", "Socket closed before the connection was established"),
      );
    this.once("close", giveUp).once("connect", () => {
      this.off("close", giveUp);
      send();
    });
  }

  override _final(done: Done): void {
    if (this.connecting) {
      this.once("connect", () => this._final(done));
      return;
    }
    const handle = this._handle;
    if (!handle) {
      done();
      return;
    }
    if (handle.isSocket) sockets.finishWriting(handle.fd);
    else if (!this.readable) handle.close();
    queueIo(done);
  }

  override _destroy(error: Error | null, done: Done): void {
    const state = this[STATE];
    const handle = this._handle;
    this.connecting = false;
    clearTimeout(state.timer);
    state.timer = undefined;
    if (handle) {
      state.bytesRead = handle.bytesRead;
      if (state.resets) sockets.reset(handle.fd);
      handle.close(() => this.emit("close", Boolean(error)));
      this._handle = this._sockname = null;
    }
    done(error);
    if (!handle) process.nextTick(() => this.emit("close", Boolean(error)));
    this._server?._forget();
  }
}

export type Socket = SocketMembers;
export const Socket = callable(SocketMembers);

export function createConnection(...args: unknown[]): Socket {
  const endpoint = endpointOf(args);
  const socket = new Socket(endpoint[0]);
  if (endpoint[0].timeout) socket.setTimeout(endpoint[0].timeout);
  return socket.connect(endpoint);
}
