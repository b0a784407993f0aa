import { FIELD_VALUE, hasNoBody } from "../../../../http/message.ts";
import { callable, inherit } from "../core/callable.ts";
import { invalidArgValue, nodeError } from "../core/errors.ts";
import { validateObject } from "../core/validate.ts";
import { fixHead, linesOf } from "./head.ts";
import { FIELDS, type Field, fieldsOf, headersSent } from "./header-fields.ts";
import type { HttpSocket, IncomingMessage } from "./incoming.ts";
import { announceClose, OutgoingMessage } from "./outgoing.ts";
import { STATUS_CODES } from "./status-codes.ts";

const LINK = /^<[^>]*>(\s*;\s*[^;"\s]+(=(")?[^;"\s]*\3)?)*$/;

function onSocketClose(this: HttpSocket): void {
  if (this._httpMessage) announceClose(this._httpMessage as OutgoingMessage);
}

class ServerResponseMembers extends OutgoingMessage {
  declare req: IncomingMessage;
  declare statusCode: number;
  declare statusMessage: string | undefined;
  declare _expect_continue: boolean;
  declare _sent100: boolean;

  static setUp(self: ServerResponse, request: IncomingMessage, options?: object): void {
    inherit(self, OutgoingMessage, options);
    Object.assign(self, {
      req: request,
      sendDate: true,
      _hasBody: request.method !== "HEAD",
      _sent100: false,
      _expect_continue: false,
    });
    if (request.httpVersionMajor < 1 || request.httpVersionMinor < 1) {
      self.useChunkedEncodingByDefault = /\bchunked\b/i.test(`${request.headers?.te}`);
      self.shouldKeepAlive = false;
    }
  }

  assignSocket(socket: HttpSocket): void {
    if (socket._httpMessage)
      throw nodeError(Error, "ERR_HTTP_SOCKET_ASSIGNED", "ServerResponse has an already assigned socket");
    socket._httpMessage = this;
    this.socket = socket.on("close", onSocketClose);
    this.emit("socket", socket);
    this._flush();
  }

  detachSocket(socket: HttpSocket): void {
    socket.off("close", onSocketClose);
    socket._httpMessage = this.socket = null;
  }

  writeHead(statusCode: number, reason?: unknown, given?: unknown): this {
    if (this._header) throw headersSent("write");
    const status = statusCode | 0;
    if (status < 100 || status > 999) {
      const shown = typeof statusCode === "object" && statusCode ? JSON.stringify(statusCode) : statusCode;
      throw nodeError(RangeError, "ERR_HTTP_INVALID_STATUS_CODE", `Invalid status code: ${shown}`);
    }
    this.statusCode = status;
    this.statusMessage =
      typeof reason === "string" ? reason : this.statusMessage || (STATUS_CODES[status] ?? "unknown");
    const headers = (typeof reason === "string" ? given : (given ?? reason)) ?? {};
    if (Array.isArray(headers) && !Array.isArray(headers[0]) && headers.length % 2)
      throw invalidArgValue("headers", headers);
    let fields: Field[] = fieldsOf(headers);
    // As in Node, they are kept for `getHeader` only if some have been set that way.
    if (this[FIELDS]) {
      for (const [name] of fields) if (name) delete this[FIELDS][name.toLowerCase()];
      for (const [name, value] of fields)
        if (name) this[Array.isArray(headers) ? "appendHeader" : "setHeader"](name, value);
      fields = Object.values(this[FIELDS]);
    }
    if (!FIELD_VALUE.test(this.statusMessage))
      throw nodeError(TypeError, "ERR_INVALID_CHAR", "Invalid character in statusMessage");
    if (hasNoBody(status)) this._hasBody = false;
    // The client may be about to send a body that nobody has asked for.
    if (this._expect_continue && !this._sent100) this.shouldKeepAlive = false;
    fixHead(this, `HTTP/1.1 ${status} ${this.statusMessage}\r\n`, fields);
    return this;
  }

  writeContinue(callback?: () => void): void {
    this._writeRaw("HTTP/1.1 100 Continue\r\n\r\n", "latin1", callback);
    this._sent100 = true;
  }

  writeProcessing(callback?: () => void): void {
    this._writeRaw("HTTP/1.1 102 Processing\r\n\r\n", "latin1", callback);
  }

  writeEarlyHints(hints: unknown, callback?: () => void): void {
    validateObject(hints, "hints");
    const { link, ...others } = hints as Record<string, string>;
    const links = [link ?? []].flat();
    if (links.some((each) => typeof each !== "string" || !LINK.test(each)))
      throw invalidArgValue(
        "hints",
        link,
        'must be an array or string of format "</styles.css>; rel=preload; as=style"',
      );
    if (links.length === 0) return;
    const [lines] = linesOf([["Link", links.join(", ")], ...Object.entries(others)], undefined);
    this._writeRaw(`HTTP/1.1 103 Early Hints\r\n${lines}\r\n`, "latin1", callback);
  }

  override _implicitHeader(): void {
    this.writeHead(this.statusCode);
  }
}

const { prototype } = ServerResponseMembers;
Object.assign(prototype, { statusCode: 200, statusMessage: undefined, writeHeader: prototype.writeHead });

export type ServerResponse = ServerResponseMembers;
export const ServerResponse = callable(ServerResponseMembers);
