import { channel } from "node:diagnostics_channel";
import { EventEmitter } from "node:events";
import { chmodSync } from "node:fs";
import { callable, inherit } from "../core/callable.ts";
import { invalidArgType, invalidArgValue, type NodeError, nodeError, notProvided } from "../core/errors.ts";
import { type Deferred, nextTick, queueIo, whenReadable } from "../core/event-loop.ts";
import { system } from "../core/system.ts";
import type { AnyFunction } from "../core/validate.ts";
import { SYSTEM_ERRORS } from "../util/system-errors.ts";
import { validateNumber, validateSignal } from "../util/validate.ts";
import { checkPort, isIP, isOwnAddress, isOwnName, networkError, notFound } from "./addresses.ts";
import { type Address, addressOf, sockets } from "./connect.ts";
import { endpointOf, isPath, type Options, publishPort } from "./endpoints.ts";
import { Handle } from "./handle.ts";
import { Socket } from "./socket.ts";

const serverSockets = channel("net.server.socket");

interface Listener {
  readonly fd: number;
  /** A path, for a Unix socket. */
  readonly address: Address | string;
  readonly unpublish?: () => void;
  watcher?: Deferred;
}

function bind(fd: number, port: number, host: string, path: string | undefined): Listener {
  if (!path && !isIP(host) && !isOwnName(host)) throw notFound(host);
  const address = isIP(host) ? host : "127.0.0.1";
  try {
    if (!isOwnAddress(address)) throw { code: "EADDRNOTAVAIL" };
    const bound = sockets.bind(fd, port);
    const listener = path
      ? { fd, address: path, unpublish: publishPort(path, bound) }
      : { fd, address: addressOf(address, bound) };
    sockets.listen(fd);
    return listener;
  } catch (error) {
    const { code } = error as NodeError;
    if (!SYSTEM_ERRORS[code]) throw error;
    const place = path ?? (port ? `${address}:${port}` : address);
    throw networkError(code, "listen", `${code}: ${SYSTEM_ERRORS[code][1]} ${place}`, {
      address: path ?? address,
      port: path ? -1 : port,
    });
  }
}

function watch(server: Server, listener: Listener): void {
  listener.watcher = whenReadable(listener.fd, () => {
    watch(server, listener);
    const fd = sockets.accept(listener.fd);
    if (fd !== undefined) accept(server, listener, fd);
  });
  listener.watcher.keepsAlive = !server._unref;
}

function accept(server: Server, { address }: Listener, fd: number): void {
  const { port, remote } = sockets.addresses(fd);
  const host = typeof address === "string" ? undefined : address.address === "::1" ? "::1" : "127.0.0.1";
  const names = host && { _sockname: addressOf(host, port), _peername: addressOf(host, remote?.port ?? 0) };
  if (server._connections >= (server.maxConnections || Number.NaN)) {
    const family = names?._sockname.family;
    const details = {
      localAddress: host,
      localPort: port,
      localFamily: family,
      remoteAddress: host,
      remotePort: remote?.port,
      remoteFamily: family,
    };
    server.emit("drop", host && details);
    system.close(fd);
    return;
  }
  const { allowHalfOpen, pauseOnConnect: pauseOnCreate, highWaterMark } = server;
  const socket = new Socket({ handle: new Handle(fd, true), allowHalfOpen, pauseOnCreate, highWaterMark });
  server._connections++;
  server.emit("connection", Object.assign(socket, names, { server, _server: server }));
  serverSockets.publish({ socket });
}

class ServerMembers extends EventEmitter {
  declare allowHalfOpen: boolean;
  declare pauseOnConnect: boolean;
  declare highWaterMark: number;
  declare maxConnections: number | undefined;
  declare _connections: number;
  declare _handle: Listener | null;
  declare _unref: boolean;

  static setUp(self: Server, first?: unknown, second?: unknown): void {
    inherit(self, EventEmitter);
    if (first !== undefined && typeof first !== "object" && typeof first !== "function")
      throw invalidArgType("options", "of type object", first);
    const options = ((typeof first === "object" && first) || {}) as Options;
    const { keepAliveInitialDelay = 0, highWaterMark = -1 } = options;
    validateNumber(keepAliveInitialDelay, "options.keepAliveInitialDelay");
    validateNumber(highWaterMark, "options.highWaterMark");
    Object.assign(self, {
      _connections: 0,
      _handle: null,
      _unref: false,
      allowHalfOpen: Boolean(options.allowHalfOpen),
      pauseOnConnect: Boolean(options.pauseOnConnect),
      noDelay: Boolean(options.noDelay),
      keepAlive: Boolean(options.keepAlive),
      keepAliveInitialDelay: Math.floor(Math.max(0, keepAliveInitialDelay) / 1000),
      highWaterMark: highWaterMark < 0 ? 16_384 : highWaterMark,
    });
    const listener = [first, second].find((item) => typeof item === "function");
    if (listener) self.on("connection", listener as AnyFunction);
  }

  get listening(): boolean {
    return Boolean(this._handle);
  }

  listen(...args: unknown[]): this {
    if (this._handle)
      throw nodeError(
        Error,
        "ERR_SERVER_ALREADY_LISTEN",
        "Listen method has been called more than once without closing.",
      );
    const [options, callback] = endpointOf(args);
    const { host, path, signal } = options;
    const isAnyPort =
      args.length === 0 || typeof args[0] === "function" || ("port" in options && (options.port ?? null) === null);
    const port = isAnyPort ? 0 : options.port;
    const isTcp = typeof port === "number" || typeof port === "string";
    if (options._handle || options.handle || Number(options.fd) >= 0)
      throw notProvided("Listening on a handle or a descriptor");
    if (!isTcp && !isPath(path))
      throw invalidArgValue(
        "options",
        options,
        "port" in options || "path" in options ? "is invalid" : 'must have the property "port" or "path"',
      );
    const wanted = isTcp ? checkPort(port, "options.port") : 0;
    validateSignal(signal, "options.signal");
    if (callback) this.once("listening", callback);
    const close = (): unknown => this.close();
    if (signal?.aborted) nextTick(close);
    signal?.addEventListener("abort", close, { once: true });
    if (signal) this.once("close", () => signal.removeEventListener("abort", close));
    const fd = sockets.open();
    try {
      this._handle = bind(fd, wanted, `${host || "::"}`, isTcp ? undefined : (path as string));
    } catch (error) {
      system.close(fd);
      nextTick(() => this.emit("error", error));
      return this;
    }
    const listener = this._handle;
    if (!isTcp && (options.readableAll || options.writableAll))
      chmodSync(path as string, 0o755 | (options.writableAll ? 0o22 : 0));
    watch(this, listener);
    nextTick(() => this._handle === listener && this.emit("listening"));
    return this;
  }

  address(): Address | string | null {
    const address = this._handle?.address ?? null;
    return typeof address === "object" && address ? { ...address } : address;
  }

  close(callback?: unknown): this {
    const listener = this._handle;
    if (typeof callback === "function")
      this.once(
        "close",
        listener
          ? (callback as AnyFunction)
          : () => callback(nodeError(Error, "ERR_SERVER_NOT_RUNNING", "Server is not running.")),
      );
    if (listener?.watcher) listener.watcher.run = undefined;
    if (listener) system.close(listener.fd);
    listener?.unpublish?.();
    // Closing takes Node a turn of the loop.
    if (listener) queueIo(() => {});
    this._handle = null;
    this._emitCloseIfDrained();
    return this;
  }

  [Symbol.asyncDispose](): Promise<unknown> {
    return this._handle ? new Promise((settle) => this.close(settle)) : Promise.resolve();
  }

  getConnections(callback: AnyFunction): this {
    nextTick(callback, null, this._connections);
    return this;
  }

  ref(): this {
    this._unref = false;
    if (this._handle?.watcher) this._handle.watcher.keepsAlive = true;
    return this;
  }

  unref(): this {
    this._unref = true;
    if (this._handle?.watcher) this._handle.watcher.keepsAlive = false;
    return this;
  }

  /** A connection has ended. */
  _forget(): void {
    this._connections--;
    this._emitCloseIfDrained();
  }

  _emitCloseIfDrained(): void {
    if (!this._handle && this._connections === 0) nextTick(() => this.emit("close"));
  }

  override [EventEmitter.captureRejectionSymbol](error: Error, event: unknown, ...[socket]: unknown[]): void {
    if (event === "connection") (socket as Socket).destroy(error);
    else this.emit("error", error);
  }
}

export type Server = ServerMembers;
export const Server = callable(ServerMembers);
