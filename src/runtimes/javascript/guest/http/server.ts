import { captureRejectionSymbol } from "node:events";
import { callable, inherit } from "../core/callable.ts";
import { outOfRange } from "../core/errors.ts";
import { type AnyFunction, validateInteger, validateObject } from "../core/validate.ts";
import type { Options } from "../net/endpoints.ts";
import { Server as SocketServer } from "../net/server.ts";
import { validateBoolean } from "../util/validate.ts";
import { Conversation } from "./conversation.ts";
import { type HttpSocket, IncomingMessage } from "./incoming.ts";
import { ServerResponse } from "./response.ts";

const NUMBERS = {
  requestTimeout: 300_000,
  keepAliveTimeout: 5000,
  connectionsCheckingInterval: 30_000,
  maxHeaderSize: undefined,
};
const FLAGS = {
  insecureHTTPParser: undefined,
  requireHostHeader: true,
  joinDuplicateHeaders: undefined,
  rejectNonStandardBodyWrites: false,
};
const HEADERS_TIMEOUT_MS = 60_000;

function settingsOf(options: Options): Options {
  const settings: Options = { ...NUMBERS, ...FLAGS };
  for (const name of [...Object.keys(settings), "headersTimeout"]) {
    const value = options[name];
    if (value === undefined) continue;
    if (name in FLAGS) validateBoolean(value, `options.${name}`);
    else validateInteger(value, name, 0);
    settings[name] = value;
  }
  const requestTimeout = settings.requestTimeout as number;
  settings.headersTimeout ??= Math.min(HEADERS_TIMEOUT_MS, requestTimeout);
  if (requestTimeout > 0 && (settings.headersTimeout as number) > requestTimeout)
    throw outOfRange("headersTimeout", "<= requestTimeout", settings.headersTimeout);
  return settings;
}

export const lowerCased = (names: unknown): string[] | undefined =>
  Array.isArray(names) ? names.map((name) => name.toLowerCase()) : undefined;

export function onConnection(this: Server, socket: HttpSocket): void {
  new Conversation(this, socket);
}

function watchDeadlines(this: Server): void {
  clearInterval(this._checker);
  this._checker = setInterval(() => {
    for (const conversation of this._conversations) conversation.checkDeadline(performance.now());
  }, this.connectionsCheckingInterval).unref();
}

class ServerMembers extends SocketServer {
  declare timeout: number;
  declare requestTimeout: number;
  declare headersTimeout: number;
  declare keepAliveTimeout: number;
  declare connectionsCheckingInterval: number;
  declare maxHeaderSize: number | undefined;
  declare maxHeadersCount: number | null;
  declare maxRequestsPerSocket: number;
  declare requireHostHeader: boolean;
  declare rejectNonStandardBodyWrites: boolean;
  declare httpAllowHalfOpen: boolean;
  declare _classes: { IncomingMessage: typeof IncomingMessage; ServerResponse: typeof ServerResponse };
  declare _uniqueHeaders: string[] | undefined;
  declare _conversations: Set<Conversation>;
  declare _checker: NodeJS.Timeout | undefined;

  static setUp(self: Server, first?: unknown, second?: unknown): void {
    const [given, listener] = typeof first === "function" ? [{}, first] : [first ?? {}, second];
    validateObject(given, "options");
    const options = given as Options;
    const settings = settingsOf(options);
    inherit(self, SocketServer, { noDelay: true, ...options, allowHalfOpen: true });
    Object.assign(self, settings, {
      timeout: 0,
      maxHeadersCount: null,
      maxRequestsPerSocket: 0,
      httpAllowHalfOpen: false,
      _classes: {
        IncomingMessage: options.IncomingMessage ?? IncomingMessage,
        ServerResponse: options.ServerResponse ?? ServerResponse,
      },
      _uniqueHeaders: lowerCased(options.uniqueHeaders),
      _conversations: new Set(),
    });
    if (listener) self.on("request", listener as AnyFunction);
    self.on("connection", onConnection).on("listening", watchDeadlines);
  }

  override close(callback?: unknown): this {
    this.closeIdleConnections();
    clearInterval(this._checker);
    return super.close(callback);
  }

  closeIdleConnections(): void {
    for (const { isIdle, socket } of this._conversations)
      if (isIdle) socket.writableLength ? socket.destroySoon() : socket.destroy();
  }

  closeAllConnections(): void {
    for (const { socket } of this._conversations) socket.destroy();
  }

  setTimeout(ms: number, callback?: AnyFunction): this {
    this.timeout = ms;
    return callback ? this.on("timeout", callback) : this;
  }

  override [captureRejectionSymbol](error: Error, event: unknown, ...args: unknown[]): void {
    const response = args[1] as ServerResponse;
    if (event !== "request") super[captureRejectionSymbol](error, event, ...args);
    else if (response.headersSent || response.writableEnded) response.destroy();
    else {
      for (const name of response.getHeaderNames()) response.removeHeader(name);
      response.statusCode = 500;
      response.end("Internal Server Error");
    }
  }
}

export type Server = ServerMembers;
export const Server = callable(ServerMembers);
