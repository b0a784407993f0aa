import { type Header, hasNoBody } from "../../../../http/message.ts";
import { nodeError } from "../core/errors.ts";
import type { IncomingMessage } from "./incoming.ts";
import { type HeaderValue, headersSent, OutgoingMessage } from "./outgoing.ts";
import { STATUS_CODES } from "./status-codes.ts";

/** An object, a list of pairs, or names and values by turns. */
function pairsOf(headers: object): [string, HeaderValue][] {
  if (!Array.isArray(headers)) return Object.entries(headers);
  return Array.isArray(headers[0])
    ? headers
    : headers.flatMap((name, at): [string, HeaderValue][] => (at % 2 ? [] : [[name, headers[at + 1]]]));
}

export class ServerResponse extends OutgoingMessage {
  req: IncomingMessage;
  sendDate = true;
  shouldKeepAlive = true;
  declare statusCode: number;
  declare statusMessage: string | undefined;

  constructor(request: IncomingMessage) {
    super();
    this.req = request;
    this.socket = request.socket;
  }

  writeHead(statusCode: number, ...rest: unknown[]): this {
    if (this._header) throw headersSent("write");
    const status = statusCode | 0;
    if (status < 100 || status > 999)
      throw nodeError(RangeError, "ERR_HTTP_INVALID_STATUS_CODE", `Invalid status code: ${statusCode}`);
    const [reason] = rest;
    const pairs = pairsOf(rest.find((item) => item && typeof item === "object") ?? {});
    for (const [name] of pairs) this.removeHeader(name);
    for (const [name, value] of pairs) this.appendHeader(name, value);
    this.statusCode = status;
    this.statusMessage =
      typeof reason === "string" ? reason : this.statusMessage || (STATUS_CODES[status] ?? "unknown");
    this._hasBody = this.req.method !== "HEAD" && !hasNoBody(status);
    const mayChunk = this.req.httpVersion === "1.1";
    this.shouldKeepAlive &&= mayChunk && !/close/i.test(`${this.getHeader("connection")}`);
    const usual: Header[] = this.sendDate ? [["Date", new Date().toUTCString()]] : [];
    usual.push(["Connection", this.shouldKeepAlive ? "keep-alive" : "close"]);
    this.fixHead(["HTTP/1.1", `${status}`, this.statusMessage], usual, mayChunk);
    return this;
  }

  writeContinue(callback?: () => void): void {
    this.socket.write("HTTP/1.1 100 Continue\r\n\r\n", callback);
  }

  override _implicitHeader(): void {
    this.writeHead(this.statusCode);
  }
}

ServerResponse.prototype.statusCode = 200;
