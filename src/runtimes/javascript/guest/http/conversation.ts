import { channel } from "node:diagnostics_channel";
import { type NodeError, nodeError } from "../core/errors.ts";
import { nextTick } from "../core/event-loop.ts";
import { resuming } from "../stream/resuming.ts";
import { connectionReset, describe, feed, type HttpSocket, type IncomingMessage } from "./incoming.ts";
import { announceClose } from "./outgoing.ts";
import { type Head, HttpParser, type Part } from "./parser.ts";
import type { ServerResponse } from "./response.ts";
import type { Server } from "./server.ts";
import { STATUS_CODES } from "./status-codes.ts";

const starts = channel("http.server.request.start");
const finishes = channel("http.server.response.finish");

const STATUS_BY_ERROR: Readonly<Record<string, number>> = {
  HPE_HEADER_OVERFLOW: 431,
  HPE_CHUNK_EXTENSIONS_OVERFLOW: 413,
  ERR_HTTP_REQUEST_TIMEOUT: 408,
};
/** The server waits this much longer than it tells the client, so that they do not cross. */
const KEEP_ALIVE_MARGIN_MS = 1000;

/** Serves one connection's requests. They may overlap, and their answers go out in order. */
export class Conversation {
  readonly socket: HttpSocket;
  /** The request that is being read. Packages look for it as `socket.parser.incoming`. */
  incoming: IncomingMessage | null = null;
  readonly #server: Server;
  readonly #parser: HttpParser;
  /** Those that have not been answered in full. The first response has the socket. */
  readonly #requests: IncomingMessage[] = [];
  readonly #responses: ServerResponse[] = [];
  #requestCount = 0;
  #waitingBytes = 0;
  #isKeptAlive = false;
  #isOver = false;
  readonly #listeners = {
    data: (bytes: Buffer): void => {
      this.#parser.push(bytes);
      resuming(() => this.#read());
    },
    end: (): void => this.#end(),
    error: (error: Error): void => this.#fail(error),
    drain: (): void => this.#drain(),
    timeout: (): void => this.#timeOut(),
    close: (): void => this.#abandon(),
  };

  constructor(server: Server, socket: HttpSocket) {
    this.#server = server;
    this.socket = Object.assign(socket, { server, parser: this, _paused: false });
    this.#parser = new HttpParser(true, server);
    // A client that sends nothing is late with its first request.
    this.#parser.startedMs = performance.now();
    if (server.timeout) socket.setTimeout?.(server.timeout);
    for (const [name, listener] of Object.entries(this.#listeners)) socket.on(name, listener);
    socket.setEncoding = (): never => {
      throw nodeError(
        Error,
        "ERR_HTTP_SOCKET_ENCODING",
        "Changing the socket encoding is not allowed per RFC7230 Section 3.",
      );
    };
    server._conversations.add(this);
  }

  get isIdle(): boolean {
    return this.#parser.startedMs === undefined && this.#responses.every(({ finished }) => finished);
  }

  checkDeadline(nowMs: number): void {
    const { headersTimeout, requestTimeout } = this.#server;
    const spentMs = nowMs - (this.#parser.startedMs ?? nowMs);
    const limits = [requestTimeout, this.#parser.isInHead ? headersTimeout : 0];
    if (!limits.some((limit) => limit > 0 && spentMs > limit)) return;
    this.#parser.startedMs = undefined;
    this.#fail(nodeError(Error, "ERR_HTTP_REQUEST_TIMEOUT", "Request timeout"));
  }

  #next(read: () => Part | undefined): Part | undefined {
    try {
      return this.#isOver ? undefined : read();
    } catch (error) {
      this.#fail(error as Error);
      return undefined;
    }
  }

  #read(): void {
    for (let part = this.#next(() => this.#parser.next()); part; part = this.#next(() => this.#parser.next())) {
      if ("head" in part) this.#begin(part.head);
      else if (this.incoming) feed(this.incoming, part, this.socket);
    }
  }

  #begin(head: Head): void {
    const server = this.#server;
    const { socket } = this;
    if (this.#isKeptAlive) socket.setTimeout(server.timeout || 0);
    this.#isKeptAlive = false;
    const request = new server._classes.IncomingMessage(socket);
    describe(request, head, server);
    this.incoming = request;
    request.upgrade &&= head.method === "CONNECT" || server.listenerCount("upgrade") > 0;
    if (request.upgrade) {
      this.#handOver(request);
      return;
    }
    // A client that asks faster than it reads must wait.
    if (socket.writableNeedDrain || this.#waitingBytes >= socket.writableHighWaterMark) socket.pause()._paused = true;
    const options = {
      highWaterMark: socket.writableHighWaterMark,
      rejectNonStandardBodyWrites: server.rejectNonStandardBodyWrites,
    };
    const response = Object.assign(new server._classes.ServerResponse(request, options), {
      shouldKeepAlive: head.shouldKeepAlive,
      _keepAliveTimeout: server.keepAliveTimeout,
      _maxRequestsPerSocket: server.maxRequestsPerSocket,
      _uniqueHeaders: server._uniqueHeaders,
      _onPendingData: (change: number): void => {
        this.#waitingBytes += change;
        if (change < 0) this.#drain();
      },
    });
    starts.publish({ request, response, socket, server });
    this.#requests.push(request);
    if (this.#responses.push(response) === 1) response.assignSocket(socket);
    response.on("finish", () => this.#finish(request, response));
    this.#dispatch(request, response);
  }

  #dispatch(request: IncomingMessage, response: ServerResponse): void {
    const server = this.#server;
    if (request.httpVersion !== "1.1") {
      server.emit("request", request, response);
      return;
    }
    const { host, expect } = request.headers;
    const limit = server.maxRequestsPerSocket || Number.POSITIVE_INFINITY;
    response.maxRequestsOnConnectionReached = ++this.#requestCount >= limit;
    if (server.requireHostHeader && host === undefined) response.writeHead(400, ["Connection", "close"]).end();
    else if (this.#requestCount > limit) {
      server.emit("dropRequest", request, this.socket);
      response.writeHead(503).end();
    } else if (expect === undefined) server.emit("request", request, response);
    else if (/(^|\W)100-continue($|\W)/i.test(`${expect}`)) {
      response._expect_continue = true;
      if (server.emit("checkContinue", request, response)) return;
      response.writeContinue();
      server.emit("request", request, response);
    } else if (!server.emit("checkExpectation", request, response)) response.writeHead(417).end();
  }

  /** Gives the connection to whoever listens for it, with the bytes that came after the head. */
  #handOver(request: IncomingMessage): void {
    const { socket } = this;
    feed(request, { trailers: [] }, socket);
    this.#leave();
    for (const [name, listener] of Object.entries(this.#listeners)) socket.off(name, listener);
    Reflect.deleteProperty(socket, "setEncoding");
    Object.assign(socket, { readableFlowing: null });
    if (
      !this.#server.emit(request.method === "CONNECT" ? "connect" : "upgrade", request, socket, this.#parser.takeRest())
    )
      socket.destroy();
  }

  #finish(request: IncomingMessage, response: ServerResponse): void {
    const server = this.#server;
    const { socket } = this;
    finishes.publish({ request, response, socket, server });
    if (this.#responses[0] !== response) return;
    this.#requests.shift();
    this.#responses.shift();
    // What the handler has not asked for is dropped, so that the next request can be reached.
    if (!request._consuming) request._dump();
    response.detachSocket(socket);
    const forget = (): void => {
      if (this.incoming === request) this.incoming = null;
    };
    if (request.readableEnded) forget();
    else request.on("end", forget);
    nextTick(announceClose, response);
    if (response._last) socket.destroySoon ? socket.destroySoon() : socket.end();
    else if (this.#responses[0]) this.#responses[0].assignSocket(socket);
    else if (server.keepAliveTimeout && typeof socket.setTimeout === "function") {
      socket.setTimeout(server.keepAliveTimeout + KEEP_ALIVE_MARGIN_MS);
      this.#isKeptAlive = true;
    }
  }

  #drain(): void {
    const { socket } = this;
    if (socket._paused && this.#waitingBytes <= socket.writableHighWaterMark) {
      socket._paused = false;
      socket.resume();
    }
    if (!socket.writableNeedDrain) this.#responses[0]?._drain();
  }

  /** As in Node, a client that has stopped writing has gone. */
  #end(): void {
    const part = this.#next(() => this.#parser.finish());
    if (part && this.incoming && !("head" in part)) feed(this.incoming, part, this.socket);
    const last = this.#responses.at(-1);
    if (this.#server.httpAllowHalfOpen && last) last._last = true;
    else if (!this.socket.destroyed) this.socket.end();
  }

  #fail(error: Error): void {
    const { socket } = this;
    socket.off("error", this.#listeners.error);
    if (socket.listenerCount("error", ignore) === 0) socket.on("error", ignore);
    if (this.#server.emit("clientError", error, socket)) return;
    const status = STATUS_BY_ERROR[(error as NodeError).code] ?? 400;
    if (socket.writable && !this.#responses[0]?._headerSent)
      socket.write(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\nConnection: close\r\n\r\n`);
    socket.destroy(error);
  }

  #timeOut(): void {
    const listeners = [this.incoming?.complete ? undefined : this.incoming, this.#responses[0], this.#server];
    if (!listeners.map((each) => each?.emit("timeout", this.socket)).includes(true)) this.socket.destroy();
  }

  #abandon(): void {
    this.#leave();
    for (const request of this.#requests.splice(0)) request.destroy(connectionReset("aborted"));
  }

  #leave(): void {
    this.#isOver = true;
    this.socket.parser = null;
    this.#server._conversations.delete(this);
  }
}

function ignore(): void {}
