import { channel } from "node:diagnostics_channel";
import { nextTick } from "../core/event-loop.ts";
import { resuming } from "../stream/resuming.ts";
import { connectionReset, describe, feed, type HttpSocket, IncomingMessage } from "./incoming.ts";
import { announceClose } from "./outgoing.ts";
import { type Head, HttpParser, type Part } from "./parser.ts";
import type { ClientRequest } from "./request.ts";

const responses = channel("http.client.response.finish");

/** One request's use of a socket, from when it gets it until it gives it up. */
export class Exchange {
  readonly #request: ClientRequest;
  readonly #socket: HttpSocket;
  readonly #parser: HttpParser;
  /** The response that is being read, which may be one of the 1xx that come first. */
  incoming: IncomingMessage | null = null;
  #isReading = true;
  readonly #listeners = {
    error: (error: Error): void => this.#fail(error),
    data: (bytes: Buffer): void => {
      this.#parser.push(bytes);
      resuming(() => this.#read());
    },
    end: (): void => this.#end(),
    close: (): void => this.#close(),
    drain: (): void => this.#request._drain(),
  };
  readonly #onTimeout = (): void => {
    this.#request.res?.emit("timeout");
  };

  constructor(request: ClientRequest, socket: HttpSocket) {
    this.#request = request;
    this.#socket = Object.assign(socket, { parser: this, _httpMessage: request });
    this.#parser = new HttpParser(false, request);
    request.socket = socket;
    for (const [name, listener] of Object.entries(this.#listeners)) socket.on(name, listener);
    if (request.timeoutCb) socket.once("timeout", request.timeoutCb);
  }

  #stopReading(): void {
    this.#isReading = false;
    this.#socket.parser = null;
    this.#socket.off("data", this.#listeners.data).off("end", this.#listeners.end).off("drain", this.#listeners.drain);
  }

  #leave(): void {
    this.#stopReading();
    this.#socket
      .off("error", this.#listeners.error)
      .off("close", this.#listeners.close)
      .off("timeout", this.#onTimeout);
    if (this.#request.timeoutCb) this.#socket.off("timeout", this.#request.timeoutCb);
  }

  #report(error: Error): void {
    this.#socket._hadError = true;
    this.#request.emit("error", error);
  }

  #next(): Part | undefined {
    try {
      return this.#isReading ? this.#parser.next() : undefined;
    } catch (error) {
      this.#stopReading();
      this.#socket.destroy();
      this.#report(error as Error);
      return undefined;
    }
  }

  #read(): void {
    for (let part = this.#next(); part; part = this.#next()) {
      if ("head" in part) this.#begin(part.head);
      else if (this.incoming) feed(this.incoming, part, this.#socket);
    }
    if (this.#isReading && this.#request.res?.complete) this.#stopReading();
  }

  #begin(head: Head): void {
    const request = this.#request;
    // A server that answers twice cannot be trusted with another request.
    if (request.res) {
      this.#stopReading();
      this.#socket.destroy();
      return;
    }
    const response = new IncomingMessage(this.#socket);
    describe(response, head, request);
    this.incoming = response;
    const { statusCode, statusMessage, httpVersion, httpVersionMajor, httpVersionMinor, rawHeaders } = response;
    if (head.upgrade || request.method === "CONNECT") {
      this.#handOver(response);
      return;
    }
    if (statusCode < 200 && statusCode !== 101) {
      if (statusCode === 100) request.emit("continue");
      request.emit("information", {
        statusCode,
        statusMessage,
        httpVersion,
        httpVersionMajor,
        httpVersionMinor,
        headers: response.headers,
        rawHeaders,
      });
      return;
    }
    request.shouldKeepAlive &&= head.shouldKeepAlive;
    if (request.method === "HEAD") this.#parser.skipBody();
    request.res = Object.assign(response, { req: request });
    responses.publish({ request, response });
    this.#socket.on("timeout", this.#onTimeout);
    response.on("end", () => this.#settle());
    request.on(
      "finish",
      () => request.shouldKeepAlive && response.readableEnded && !request.destroyed && this.#release(),
    );
    if (request.aborted || !request.emit("response", response)) response._dump();
  }

  #handOver(response: IncomingMessage): void {
    const request = this.#request;
    const socket = this.#socket;
    const event = request.method === "CONNECT" ? "connect" : "upgrade";
    request.res = Object.assign(response, { upgrade: true });
    feed(response, { trailers: [] }, socket);
    this.#stopReading();
    if (request.listenerCount(event) === 0) {
      socket.destroy();
      return;
    }
    this.#leave();
    socket.emit("agentRemove");
    Object.assign(socket, { _httpMessage: null, readableFlowing: null });
    request.emit(event, response, socket, this.#parser.takeRest());
    announceClose(request);
  }

  /** The response has been read to its end. */
  #settle(): void {
    const request = this.#request;
    const socket = this.#socket;
    if (!request.shouldKeepAlive) {
      if (socket.writable) socket.destroySoon ? socket.destroySoon() : socket.end();
    } else if (request.writableFinished && !request.res?.aborted) this.#release();
  }

  #release(): void {
    const request = this.#request;
    const socket = this.#socket;
    if (request.timeoutCb) socket.setTimeout(0);
    this.#leave();
    // An error between now and the agent's taking it back is nobody's.
    const ignore = (): void => {};
    socket.on("error", ignore);
    request.destroyed = true;
    Object.assign(request.res ?? {}, { socket: null });
    nextTick(() => {
      announceClose(request);
      socket.off("error", ignore).emit("free");
    });
  }

  /** A body that has no length ends with the connection. */
  #finishBody(): void {
    if (!this.#isReading) return;
    this.#stopReading();
    try {
      const part = this.#parser.finish();
      if (part && this.incoming && !("head" in part)) feed(this.incoming, part, this.#socket);
    } catch {
      // A response that is cut short is reported when the socket closes.
    }
  }

  #end(): void {
    if (!this.#request.res && !this.#socket._hadError) this.#report(connectionReset("socket hang up"));
    this.#finishBody();
    this.#socket.destroy();
  }

  #fail(error: Error): void {
    this.#report(error);
    this.#finishBody();
  }

  #close(): void {
    const request = this.#request;
    const { res: response } = request;
    request.destroyed = true;
    this.#socket.read();
    if (response?.readable) {
      if (!response.complete) response.destroy(connectionReset("aborted"));
    } else if (!response && !this.#socket._hadError) this.#report(connectionReset("socket hang up"));
    announceClose(request);
    request.outputData.length = 0;
    this.#stopReading();
  }
}
