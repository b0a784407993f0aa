import { Buffer } from "node:buffer";
import { channel } from "node:diagnostics_channel";
import { addAbortSignal, finished } from "node:stream";
import { urlToHttpOptions } from "node:url";
import { type AsyncContext, asyncContext } from "../core/async-context.ts";
import { callable, inherit } from "../core/callable.ts";
import { invalidArgType, nodeError } from "../core/errors.ts";
import { nextTick } from "../core/event-loop.ts";
import { type AnyFunction, validateInteger, validateString } from "../core/validate.ts";
import type { Options } from "../net/endpoints.ts";
import { createConnection } from "../net/socket.ts";
import { checkDuration } from "../util/duration.ts";
import { validateBoolean } from "../util/validate.ts";
import { type Agent, shared } from "./agent.ts";
import { Exchange } from "./exchange.ts";
import { fixHead } from "./head.ts";
import { FIELDS, fieldsOf, headersSent, validateHeaderName } from "./header-fields.ts";
import { connectionReset, type HttpSocket, type IncomingMessage } from "./incoming.ts";
import { announceClose, OutgoingMessage } from "./outgoing.ts";
import { lowerCased } from "./server.ts";

const starts = channel("http.client.request.start");

/** The async context in which each request was made. Its socket may come from another request's. */
const contexts = new WeakMap<object, AsyncContext>();

const isUrl = (value: unknown): value is URL => {
  const { href, protocol, auth, path } = Object(value);
  return Boolean(href && protocol) && auth === undefined && path === undefined;
};

/** A URL, options and a callback, of which any may be left out. */
export function requestArguments(args: readonly unknown[]): [Options, AnyFunction | undefined] {
  const [first, second] = args;
  const url = typeof first === "string" ? new URL(first) : isUrl(first) ? first : undefined;
  const options = url ? second : first;
  const callback = args.find((item) => typeof item === "function") as AnyFunction | undefined;
  return [{ ...(url && urlToHttpOptions(url)), ...(typeof options === "object" ? options : undefined) }, callback];
}

function agentOf({ agent, createConnection }: Options, usual: Agent): Agent | undefined {
  if (agent === false) return new (usual.constructor as typeof Agent)();
  if (agent === null || agent === undefined) return typeof createConnection === "function" ? undefined : usual;
  if (typeof (agent as Agent).addRequest === "function") return agent as Agent;
  throw invalidArgType("options.agent", "one of Agent-like Object, undefined, or false", agent);
}

function hostOf(options: Options): string {
  for (const name of ["hostname", "host"]) {
    if (typeof (options[name] ?? "") !== "string")
      throw invalidArgType(`options.${name}`, "of type string or one of undefined or null", options[name]);
  }
  return (options.hostname || options.host || "localhost") as string;
}

function setFirstHeaders(request: ClientRequest, options: Options, usualPort: unknown): void {
  const { headers, auth, setHost = true, port } = options;
  if (Array.isArray(headers)) {
    fixHead(request, request._firstLine, fieldsOf(headers));
    return;
  }
  for (const [name, value] of Object.entries(headers ?? {})) request.setHeader(name, value);
  validateString(request.getHeader("host") || "", "options.headers.host");
  const host = /^[^[].*:.*:|^::/.test(request.host) ? `[${request.host}]` : request.host;
  if (setHost && !request.getHeader("host"))
    request.setHeader("Host", Number(port) === usualPort ? host : `${host}:${port}`);
  if (auth && !request.getHeader("authorization"))
    request.setHeader("Authorization", `Basic ${Buffer.from(auth as string).toString("base64")}`);
  if (request.getHeader("expect")) request._implicitHeader();
}

function connectAlone(request: ClientRequest, options: Options): void {
  let isDone = false;
  const created = (error: Error | null | undefined, socket?: HttpSocket): void => {
    if (isDone) return;
    isDone = true;
    if (error) nextTick(() => request.emit("error", error));
    else request.onSocket(socket);
  };
  try {
    const connect = (options.createConnection ?? createConnection) as AnyFunction;
    const socket = connect({ ...options, path: options.socketPath }, created);
    if (socket) created(null, socket as HttpSocket);
  } catch (error) {
    created(error as Error);
  }
}

/** For a request that is over before it has a socket. */
function giveUp(request: ClientRequest, socket: HttpSocket | undefined, cause: Error | undefined): void {
  const close = (error: unknown): void => {
    const failure = error ?? (request.aborted ? undefined : connectionReset("socket hang up"));
    if (failure) request.emit("error", failure);
    announceClose(request);
  };
  const error = cause ?? request.errored ?? undefined;
  request.destroyed = true;
  if (socket && (cause || !request.agent || socket.destroyed)) {
    finished(socket.destroy(error), (failure) =>
      close(failure && failure.code !== "ERR_STREAM_PREMATURE_CLOSE" ? failure : error),
    );
    return;
  }
  socket?.emit("free");
  close(error);
}

class ClientRequestMembers extends OutgoingMessage {
  declare agent: Agent | undefined;
  declare method: string;
  declare path: string;
  declare host: string;
  declare protocol: string;
  declare timeout: number | undefined;
  declare res: IncomingMessage | null;
  declare aborted: boolean;
  declare reusedSocket: boolean;
  declare maxHeaderSize: number | undefined;
  declare maxHeadersCount: number | null;
  /** Set if the socket's next timeout is also the request's. */
  declare timeoutCb: (() => void) | null;

  static setUp(self: ClientRequest, ...args: unknown[]): void {
    const [{ signal, ...options }, callback] = requestArguments(args);
    inherit(self, OutgoingMessage, options);
    contexts.set(self, asyncContext.current);
    const usual = (options._defaultAgent ?? shared.agent) as Agent;
    const agent = agentOf(options, usual);
    const { path, timeout, maxHeaderSize, insecureHTTPParser, joinDuplicateHeaders } = options;
    if (path && /[^\x21-\xff]/.test(`${path}`))
      throw nodeError(TypeError, "ERR_UNESCAPED_CHARACTERS", "Request path contains unescaped characters");
    const protocol = options.protocol || usual.protocol;
    const expected = agent?.protocol || usual.protocol;
    if (protocol !== expected)
      throw nodeError(
        TypeError,
        "ERR_INVALID_PROTOCOL",
        `Protocol "${protocol}" not supported. Expected "${expected}"`,
      );
    const usualPort = options.defaultPort || agent?.defaultPort;
    Object.assign(options, { port: options.port || usualPort || 80, host: hostOf(options) });
    validateString(options.method ?? "", "options.method");
    if (options.method) validateHeaderName(options.method, "Method");
    if (maxHeaderSize !== undefined) validateInteger(maxHeaderSize, "maxHeaderSize", 0);
    for (const [name, flag] of Object.entries({ insecureHTTPParser, joinDuplicateHeaders }))
      if (flag !== undefined) validateBoolean(flag, `options.${name}`);
    const method = `${options.method || "GET"}`.toUpperCase();
    const shouldKeepAlive = Boolean(agent && (agent.keepAlive || Number.isFinite(agent.maxSockets)));
    Object.assign(self, {
      agent,
      socketPath: options.socketPath,
      timeout: timeout === undefined ? undefined : checkDuration(timeout, "timeout"),
      method,
      maxHeaderSize,
      insecureHTTPParser,
      joinDuplicateHeaders,
      path: path || "/",
      host: options.host,
      protocol,
      res: null,
      aborted: false,
      reusedSocket: false,
      maxHeadersCount: null,
      useChunkedEncodingByDefault: !/^(GET|HEAD|DELETE|OPTIONS|TRACE|CONNECT)$/.test(method),
      shouldKeepAlive,
      _last: !shouldKeepAlive,
      _uniqueHeaders: lowerCased(options.uniqueHeaders),
      timeoutCb: timeout !== undefined || agent?.options?.timeout ? (): unknown => self.emit("timeout") : null,
    });
    if (signal) addAbortSignal(signal as AbortSignal, self as never);
    if (callback) self.once("response", callback);
    setFirstHeaders(self, options, usualPort);
    if (agent) agent.addRequest(self, options);
    else connectAlone(self, options);
  }

  get _firstLine(): string {
    return `${this.method} ${this.path} HTTP/1.1\r\n`;
  }

  onSocket(socket: HttpSocket | undefined, error?: Error): void {
    nextTick(() => {
      asyncContext.current = contexts.get(this);
      if (error || this.destroyed || !socket) return giveUp(this, socket, error);
      socket._enterThisContext?.();
      new Exchange(this, socket);
      this.emit("socket", socket);
      this._flush();
    });
  }

  abort(): void {
    if (!this.aborted) nextTick(() => this.emit("abort"));
    this.aborted = true;
    this.destroy();
  }

  override destroy(error?: Error): this {
    if (this.destroyed) return this;
    this.destroyed = true;
    this.errored = error ?? null;
    this.res?._dump();
    this.socket?.destroy(error);
    return this;
  }

  override setTimeout(given: number, callback?: AnyFunction): this {
    if (this.res?.readableEnded) return this;
    const ms = checkDuration(given, "msecs");
    if (!this.timeoutCb) {
      this.timeoutCb = (): unknown => this.emit("timeout");
      this.socket?.once("timeout", this.timeoutCb);
    }
    if (callback) this.once("timeout", callback);
    this._deferToConnect((socket) => socket.setTimeout(ms));
    return this;
  }

  clearTimeout(callback?: AnyFunction): void {
    this.setTimeout(0, callback);
  }

  setNoDelay(isOn?: boolean): void {
    this._deferToConnect((socket) => socket.setNoDelay(isOn));
  }

  setSocketKeepAlive(isOn?: boolean, delayMs?: number): void {
    this._deferToConnect((socket) => socket.setKeepAlive(isOn, delayMs));
  }

  _deferToConnect(use: (socket: HttpSocket) => unknown): void {
    const whenConnected = (socket: HttpSocket): unknown =>
      socket.connecting ? socket.once("connect", () => use(socket)) : use(socket);
    if (this.socket) whenConnected(this.socket);
    else this.once("socket", whenConnected);
  }

  override _implicitHeader(): void {
    if (this._header) throw headersSent("render");
    fixHead(this, this._firstLine, Object.values(this[FIELDS] ?? {}));
  }

  override _finish(): void {
    super._finish();
    starts.publish({ request: this });
  }
}

export type ClientRequest = ClientRequestMembers;
export const ClientRequest = callable(ClientRequestMembers);
