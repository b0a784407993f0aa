import type { SocketsService } from "../../services/sockets.ts";
import { type NodeError, nodeError, notProvided } from "../core/errors.ts";
import { queueIo } from "../core/event-loop.ts";
import { service } from "../core/host.ts";
import { loadBuiltin } from "../core/lazy.ts";
import { system } from "../core/system.ts";
import { DescriptorStream } from "../stream/descriptor-stream.ts";

export const sockets = service<SocketsService>("sockets");

export interface ConnectOptions {
  readonly port?: number | string;
  readonly host?: string;
  readonly path?: string;
  readonly allowHalfOpen?: boolean;
  readonly timeout?: number;
  /** Ours: the host speaks TLS for this connection. */
  readonly isSecure?: boolean;
}

export function checkPort(port: unknown): number {
  const number = typeof port === "string" && port.trim() !== "" ? Number(port) : port;
  if (typeof number === "number" && number === (number & 0xffff)) return number;
  throw nodeError(RangeError, "ERR_SOCKET_BAD_PORT", `Port should be >= 0 and < 65536. Received ${String(port)}.`);
}

export function systemError({ code }: NodeError, syscall: string, text: string, details: object): Error {
  const errno = -(loadBuiltin<{ constants: { errno: Record<string, number> } }>("os").constants.errno[code] ?? 0);
  return Object.assign(new Error(`${syscall} ${text}`), { errno, code, syscall }, details);
}

/** The arguments of `connect` and `listen`: options or a port and a host, and then a callback. */
export function endpointOf(args: readonly unknown[]): [ConnectOptions, (() => void) | undefined] {
  const [first, second] = args;
  const callback = args.find((item) => typeof item === "function") as (() => void) | undefined;
  const port = typeof first === "function" ? undefined : (first as number | string | undefined);
  const options = (typeof first === "object" && first) || {
    port,
    host: typeof second === "string" ? second : undefined,
  };
  if ((options as ConnectOptions).path || (typeof first === "string" && Number.isNaN(Number(first))))
    throw notProvided("A Unix socket");
  return [options, callback];
}

export class Socket extends DescriptorStream {
  connecting = false;
  encrypted: boolean | undefined;
  timeout: number | undefined;
  localAddress: string | undefined;
  localPort: number | undefined;
  remoteAddress: string | undefined;
  remotePort: number | undefined;
  remoteFamily: string | undefined;
  #timer: NodeJS.Timeout | undefined;

  constructor({ allowHalfOpen = false }: ConnectOptions = {}) {
    super(undefined, { allowHalfOpen });
    this.on("close", () => clearTimeout(this.#timer));
  }

  static over(fd: number, socket: Socket): Socket {
    const { port, remote } = sockets.addresses(fd);
    Object.assign(socket, {
      localAddress: "127.0.0.1",
      localPort: port,
      remoteAddress: remote?.host,
      remotePort: remote?.port,
      remoteFamily: "IPv4",
    });
    socket.open({ readFd: fd, writeFd: fd });
    // As in Node, so that the end of the connection is noticed with no reader.
    socket.read(0);
    return socket;
  }

  connect(...args: unknown[]): this {
    const [{ host = "localhost", port: given, timeout, isSecure }, callback] = endpointOf(args);
    const port = checkPort(given);
    if (callback) this.once("connect", callback);
    if (timeout) this.setTimeout(timeout);
    [this.connecting, this.encrypted] = [true, isSecure];
    queueIo(() => {
      if (this.destroyed) return;
      const fd = sockets.open();
      this.connecting = false;
      try {
        if (isSecure) sockets.secure(fd);
        sockets.connect(fd, host || "localhost", port);
      } catch (error) {
        system.close(fd);
        const { code, message } = error as NodeError;
        this.destroy(
          systemError(error as NodeError, "connect", `${code} ${host}:${port}: ${message}`, { address: host, port }),
        );
        return;
      }
      Socket.over(fd, this).emit("connect");
      this.emit("ready");
    });
    return this;
  }

  get pending(): boolean {
    return this.localPort === undefined;
  }

  get readyState(): string {
    if (this.connecting) return "opening";
    return this.readable ? (this.writable ? "open" : "readOnly") : this.writable ? "writeOnly" : "closed";
  }

  address(): object {
    return this.pending ? {} : { address: this.localAddress, family: "IPv4", port: this.localPort };
  }

  setTimeout(ms: number, callback?: () => void): this {
    clearTimeout(this.#timer);
    this.timeout = ms;
    this.#timer = ms > 0 ? setTimeout(() => this.emit("timeout"), ms).unref() : undefined;
    if (callback) this[ms > 0 ? "once" : "off"]("timeout", callback);
    return this;
  }

  destroySoon(): void {
    this.end(() => this.destroy());
  }

  // Nothing is delayed and no connection is lost here, so these two have nothing to change.
  setNoDelay(): this {
    return this;
  }

  setKeepAlive(): this {
    return this;
  }

  protected override noteActivity(): void {
    this.#timer?.refresh();
  }

  protected override finishWriting(fd: number): void {
    sockets.finishWriting(fd);
  }
}
