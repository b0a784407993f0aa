import { EventEmitter } from "node:events";
import { type NodeError, nodeError } from "../core/errors.ts";
import { type Deferred, nextTick, whenReadable } from "../core/event-loop.ts";
import { system } from "../core/system.ts";
import { checkPort, endpointOf, Socket, sockets, systemError } from "./socket.ts";

type Callback = (error?: Error | null, count?: number) => void;

export class Server extends EventEmitter {
  allowHalfOpen: boolean;
  maxConnections: number | undefined;
  readonly #connections = new Set<Socket>();
  #listener: { readonly fd: number; readonly address: object; watcher?: Deferred } | undefined;
  #keepsAlive = true;
  #isClosing = false;

  constructor(first?: unknown, second?: unknown) {
    super();
    this.allowHalfOpen = (first as { allowHalfOpen?: boolean } | undefined)?.allowHalfOpen === true;
    const listener = [first, second].find((item) => typeof item === "function");
    if (listener) this.on("connection", listener as () => void);
  }

  get listening(): boolean {
    return this.#listener !== undefined;
  }

  listen(...args: unknown[]): this {
    if (this.#listener)
      throw nodeError(
        Error,
        "ERR_SERVER_ALREADY_LISTEN",
        "Listen method has been called more than once without closing.",
      );
    const [{ port: given, host }, callback] = endpointOf(args);
    const [wanted, address] = [checkPort(given ?? 0), host === "localhost" ? "127.0.0.1" : host || "::"];
    if (callback) this.once("listening", callback);
    const fd = sockets.open();
    try {
      const port = sockets.bind(fd, wanted);
      sockets.listen(fd);
      this.#listener = { fd, address: { address, family: address.includes(":") ? "IPv6" : "IPv4", port } };
    } catch (error) {
      system.close(fd);
      const { code, message } = error as NodeError;
      const failure = systemError(error as NodeError, "listen", `${code}: ${message} ${address}:${wanted}`, {
        address,
        port: wanted,
      });
      nextTick(() => this.emit("error", failure));
      return this;
    }
    this.#watch();
    nextTick(() => this.#listener && this.emit("listening"));
    return this;
  }

  address(): object | null {
    return this.#listener ? { ...this.#listener.address } : null;
  }

  close(callback?: Callback): this {
    const listener = this.#listener;
    if (callback)
      this.once("close", () =>
        listener ? callback() : callback(nodeError(Error, "ERR_SERVER_NOT_RUNNING", "Server is not running.")),
      );
    if (listener?.watcher) listener.watcher.run = undefined;
    if (listener) system.close(listener.fd);
    [this.#listener, this.#isClosing] = [undefined, true];
    this.#announceClose();
    return this;
  }

  getConnections(callback: Callback): this {
    nextTick(callback, null, this.#connections.size);
    return this;
  }

  ref(): this {
    return this.#hold(true);
  }

  unref(): this {
    return this.#hold(false);
  }

  #hold(keepsAlive: boolean): this {
    this.#keepsAlive = keepsAlive;
    if (this.#listener?.watcher) this.#listener.watcher.keepsAlive = keepsAlive;
    return this;
  }

  #announceClose(): void {
    if (!this.#isClosing || this.#connections.size > 0) return;
    this.#isClosing = false;
    nextTick(() => this.emit("close"));
  }

  #watch(): void {
    const listener = this.#listener;
    if (!listener) return;
    listener.watcher = whenReadable(listener.fd, () => {
      this.#watch();
      this.#accept(listener.fd);
    });
    listener.watcher.keepsAlive = this.#keepsAlive;
  }

  #accept(listenerFd: number): void {
    const fd = sockets.accept(listenerFd);
    if (fd === undefined) return;
    if (this.#connections.size >= (this.maxConnections ?? Number.NaN)) {
      system.close(fd);
      return;
    }
    const socket = Object.assign(Socket.over(fd, new Socket({ allowHalfOpen: this.allowHalfOpen })), { server: this });
    this.#connections.add(socket);
    socket.on("close", () => {
      this.#connections.delete(socket);
      this.#announceClose();
    });
    this.emit("connection", socket);
  }
}
