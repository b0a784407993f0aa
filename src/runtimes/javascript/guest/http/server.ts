import { type Head, lists, MessageReader, type Part, staysOpen } from "../../../../http/message.ts";
import { nextTick } from "../core/event-loop.ts";
import { Server as SocketServer } from "../net/server.ts";
import type { Socket } from "../net/socket.ts";
import { connectionReset, describe, feed, handOver, IncomingMessage } from "./incoming.ts";
import { announceClose } from "./outgoing.ts";
import { ServerResponse } from "./response.ts";

/** Serves one connection's requests, one after another. */
class Conversation {
  readonly socket: Socket;
  readonly #server: Server;
  readonly #reader = new MessageReader("request");
  #request: IncomingMessage | undefined;
  #response: ServerResponse | undefined;
  #isUpgraded = false;
  readonly #listeners = {
    data: (bytes: Uint8Array): void => this.#take(bytes),
    // As in Node, a client that has stopped writing has gone.
    end: (): void => this.socket.destroySoon(),
    error: (error: Error): void => void this.#server.emit("clientError", error, this.socket),
    drain: (): void => void this.#response?.emit("drain"),
    timeout: (): void =>
      void (
        this.#response?.emit("timeout", this.socket) ||
        this.#server.emit("timeout", this.socket) ||
        this.socket.destroy()
      ),
    close: (): void => this.#abandon(),
  };

  constructor(server: Server, socket: Socket) {
    this.#server = server;
    this.socket = socket;
    if (server.timeout) socket.setTimeout(server.timeout);
    for (const [name, listener] of Object.entries(this.#listeners)) socket.on(name, listener);
  }

  get isIdle(): boolean {
    return !this.#response && !this.#isUpgraded;
  }

  #take(bytes?: Uint8Array): void {
    if (bytes) this.#reader.push(bytes);
    // A request that is sent before the last one's answer waits in the reader.
    while (!this.#isUpgraded && !(this.#response && this.#request?.complete)) {
      const part = this.#next();
      if (!part) return;
      if ("head" in part) this.#begin(part.head);
      else feed(this.#request as IncomingMessage, part);
    }
  }

  #next(): Part | undefined {
    try {
      return this.socket.writable ? this.#reader.next() : undefined;
    } catch (error) {
      if (this.#server.emit("clientError", error, this.socket)) return undefined;
      if (!this.#response?.headersSent) this.socket.write("HTTP/1.1 400 Bad Request\r\nConnection: close\r\n\r\n");
      this.socket.destroySoon();
      return undefined;
    }
  }

  #begin(head: Head): void {
    const [server, socket] = [this.#server, this.socket];
    const request = new server.classes.IncomingMessage(socket);
    describe(request, head);
    if (lists(head.headers, "connection", "upgrade") && server.listenerCount("upgrade") > 0) {
      this.#isUpgraded = true;
      server.emit("upgrade", request, socket, handOver(socket, this.#reader, this.#listeners));
      return;
    }
    const response = new server.classes.ServerResponse(request);
    response.shouldKeepAlive = staysOpen(head);
    [this.#request, this.#response] = [request, response];
    response.on("finish", () => this.#finish(request, response));
    const expectsLeave = lists(head.headers, "expect", "100-continue");
    if (expectsLeave && server.emit("checkContinue", request, response)) return;
    if (expectsLeave) response.writeContinue();
    server.emit("request", request, response);
  }

  #finish(request: IncomingMessage, response: ServerResponse): void {
    this.#response = undefined;
    // What the handler has not asked for is dropped, so that the next request can be reached.
    if (request.readableFlowing === null) request.resume();
    nextTick(() => {
      announceClose(response);
      if (!response.shouldKeepAlive || !this.#server.listening) return this.socket.destroySoon();
      this.socket.resume();
      this.#take();
    });
  }

  #abandon(): void {
    if (this.#response || !this.#request?.complete) this.#request?.destroy(connectionReset("aborted"));
    if (this.#response) announceClose(this.#response);
  }
}

export class Server extends SocketServer {
  timeout = 0;
  readonly classes: { IncomingMessage: typeof IncomingMessage; ServerResponse: typeof ServerResponse };
  readonly #conversations = new Set<Conversation>();

  constructor(first?: unknown, second?: unknown) {
    super({ allowHalfOpen: true });
    const options = (typeof first === "object" ? first : undefined) as Partial<Server["classes"]> | undefined;
    this.classes = {
      IncomingMessage: options?.IncomingMessage ?? IncomingMessage,
      ServerResponse: options?.ServerResponse ?? ServerResponse,
    };
    const listener = [first, second].find((item) => typeof item === "function");
    if (listener) this.on("request", listener as () => void);
    this.on("connection", (socket: Socket) => {
      const conversation = new Conversation(this, socket);
      this.#conversations.add(conversation);
      socket.on("close", () => this.#conversations.delete(conversation));
    });
  }

  override close(callback?: (error?: Error | null) => void): this {
    this.closeIdleConnections();
    return super.close(callback);
  }

  closeIdleConnections(): void {
    for (const { isIdle, socket } of this.#conversations) if (isIdle) socket.destroySoon();
  }

  closeAllConnections(): void {
    for (const { socket } of this.#conversations) socket.destroy();
  }

  setTimeout(ms: number, callback?: () => void): this {
    this.timeout = ms;
    return callback ? this.on("timeout", callback) : this;
  }
}
