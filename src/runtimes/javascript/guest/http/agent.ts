import { EventEmitter } from "node:events";
import { callable, inherit } from "../core/callable.ts";
import { isIP } from "../net/addresses.ts";
import type { Options } from "../net/endpoints.ts";
import { createConnection } from "../net/socket.ts";
import { validateNumber, validateOneOf } from "../util/validate.ts";
import type { HttpSocket } from "./incoming.ts";
import type { ClientRequest } from "./request.ts";

type Created = (error: Error | null | undefined, socket?: HttpSocket) => void;
/** By the name of where they lead. A list that is empty is removed. */
type Lists<Item> = Record<string, Item[]>;

const MAX_FREE_SOCKETS = 256;
/** A connection is given up this long before the server has said that it will close it. */
const KEEP_ALIVE_MARGIN_MS = 1000;

/** What a request that is waiting for a socket was made with. */
const waiting = new WeakMap<ClientRequest, Options>();

function add<Item>(lists: Lists<Item>, name: string, item: Item): void {
  lists[name] ??= [];
  lists[name].push(item);
}

function remove<Item>(lists: Lists<Item>, name: string, item: Item): void {
  const list = lists[name] ?? [];
  if (list.includes(item)) list.splice(list.indexOf(item), 1);
  if (list.length === 0) delete lists[name];
}

function onIdleError(this: HttpSocket): void {
  this.destroy().emit("agentRemove");
}

function assign(agent: Agent, request: ClientRequest, socket: HttpSocket): void {
  request.onSocket(socket);
  if (request.timeout !== undefined && request.timeout !== (agent.options.timeout || 0))
    socket.setTimeout(request.timeout);
}

function completeOptions(agent: Agent, request: ClientRequest, given: Options): Options {
  const options = { ...given, ...agent.options };
  if (options.socketPath) options.path = options.socketPath;
  if (!options.servername && options.servername !== "") {
    const host = `${request.getHeader("host") || options.host}`.replace(/^\[(.*)\].*|:.*/, "$1");
    options.servername = isIP(host) ? "" : host;
  }
  return options;
}

/** A request is done with the socket. */
function release(agent: Agent, socket: HttpSocket, options: Options): void {
  if (!socket.writable) {
    socket.destroy();
    return;
  }
  const name = agent.getName(options);
  const next = agent.requests[name]?.[0];
  if (next) {
    remove(agent.requests, name, next);
    assign(agent, next, socket);
    return;
  }
  const freeCount = agent.freeSockets[name]?.length ?? 0;
  const hasRoom =
    agent.totalSocketCount <= agent.maxTotalSockets &&
    freeCount < agent.maxFreeSockets &&
    freeCount + (agent.sockets[name]?.length ?? 0) <= agent.maxSockets;
  const isWanted = agent.keepAlive && (socket._httpMessage as ClientRequest | undefined)?.shouldKeepAlive;
  if (!isWanted || !hasRoom || !agent.keepSocketAlive(socket)) {
    socket.destroy();
    return;
  }
  socket._httpMessage = null;
  agent.removeSocket(socket, options);
  add(agent.freeSockets, name, socket.once("error", onIdleError));
}

function follow(agent: Agent, socket: HttpSocket, options: Options): void {
  const forget = (): void => {
    for (const [name, listener] of Object.entries(listeners)) socket.off(name, listener);
    agent.totalSocketCount--;
    agent.removeSocket(socket, options);
  };
  const listeners = {
    free: (): unknown => agent.emit("free", socket, options),
    timeout: (): unknown => Object.values(agent.freeSockets).some((list) => list.includes(socket)) && socket.destroy(),
    close: forget,
    agentRemove: forget,
  };
  for (const [name, listener] of Object.entries(listeners)) socket.on(name, listener);
}

class AgentMembers extends EventEmitter {
  declare options: Options;
  declare defaultPort: number;
  declare protocol: string;
  declare requests: Lists<ClientRequest>;
  declare sockets: Lists<HttpSocket>;
  declare freeSockets: Lists<HttpSocket>;
  declare keepAlive: boolean;
  declare keepAliveMsecs: number;
  declare maxSockets: number;
  declare maxFreeSockets: number;
  declare maxTotalSockets: number;
  declare totalSocketCount: number;
  declare scheduling: string;

  static setUp(self: Agent, given?: Options): void {
    inherit(self, EventEmitter);
    const options: Options = Object.assign(Object.create(null), given, { noDelay: given?.noDelay ?? true, path: null });
    const { scheduling = "lifo", maxTotalSockets = Number.POSITIVE_INFINITY } = options;
    validateOneOf(scheduling, "scheduling", ["fifo", "lifo"]);
    validateNumber(maxTotalSockets, "maxTotalSockets", 1);
    Object.assign(self, {
      defaultPort: 80,
      protocol: "http:",
      options,
      requests: Object.create(null),
      sockets: Object.create(null),
      freeSockets: Object.create(null),
      keepAliveMsecs: options.keepAliveMsecs || 1000,
      keepAlive: options.keepAlive || false,
      maxSockets: options.maxSockets || Reflect.get(Agent, "defaultMaxSockets"),
      maxFreeSockets: options.maxFreeSockets || MAX_FREE_SOCKETS,
      scheduling,
      maxTotalSockets,
      totalSocketCount: 0,
    });
    self.on("free", (socket, used) => release(self, socket, used));
  }

  createConnection(...args: unknown[]): HttpSocket | undefined {
    return createConnection(...args);
  }

  getName({ host, port, localAddress, family, socketPath }: Options = {}): string {
    const parts = [host || "localhost", port || "", localAddress || ""];
    return [...parts, ...(family === 4 || family === 6 ? [family] : []), ...(socketPath ? [socketPath] : [])].join(":");
  }

  addRequest(request: ClientRequest, given: Options | string, port?: number, localAddress?: string): void {
    const options = completeOptions(
      this,
      request,
      typeof given === "string" ? { host: given, port, localAddress } : given,
    );
    const name = this.getName(options);
    this.sockets[name] ??= [];
    const free = this.freeSockets[name]?.filter(({ destroyed }) => !destroyed).at(this.scheduling === "fifo" ? 0 : -1);
    if (free) {
      remove(this.freeSockets, name, free);
      this.reuseSocket(free, request);
      assign(this, request, free);
      add(this.sockets, name, free);
    } else if (this.sockets[name].length < this.maxSockets && this.totalSocketCount < this.maxTotalSockets) {
      this.createSocket(request, options, (error, socket) =>
        error ? request.onSocket(socket, error) : assign(this, request, socket as HttpSocket),
      );
    } else {
      waiting.set(request, options);
      add(this.requests, name, request);
    }
  }

  createSocket(request: ClientRequest, given: Options, callback: Created): void {
    const options: Options = { ...completeOptions(this, request, given), encoding: null };
    const name = this.getName(options);
    let isDone = false;
    const created: Created = (error, socket) => {
      if (isDone) return;
      isDone = true;
      if (error || !socket) return callback(error);
      add(this.sockets, name, socket);
      this.totalSocketCount++;
      follow(this, socket, options);
      callback(null, socket);
    };
    const keepAlive = this.keepAlive && { keepAlive: true, keepAliveInitialDelay: this.keepAliveMsecs };
    const socket = this.createConnection({ ...options, ...keepAlive }, created);
    if (socket) created(null, socket);
  }

  removeSocket(socket: HttpSocket, options: Options): void {
    const name = this.getName(options);
    remove(this.sockets, name, socket);
    if (!socket.writable) remove(this.freeSockets, name, socket);
    // Its place goes to a request for the same host, or else to one for a host that has no socket.
    const starved = Object.keys(this.requests).find((other) => !this.sockets[other]?.length);
    const request = (this.requests[name] ?? this.requests[starved ?? name])?.[0];
    if (!request) return;
    this.createSocket(request, waiting.get(request) ?? options, (error, made) =>
      error ? request.onSocket(made, error) : made?.emit("free"),
    );
  }

  keepSocketAlive(socket: HttpSocket): boolean {
    socket.setKeepAlive(true, this.keepAliveMsecs);
    socket.unref();
    const terms = (socket._httpMessage as ClientRequest | undefined)?.res?.headers["keep-alive"];
    const allowedMs = Number(/^timeout=(\d+)/.exec(`${terms}`)?.[1]) * 1000 - KEEP_ALIVE_MARGIN_MS;
    const ownMs = Number(this.options.timeout || 0);
    const timeoutMs = Number.isNaN(allowedMs) ? ownMs : Math.min(allowedMs, ownMs);
    if (allowedMs <= 0) return false;
    if (socket.timeout !== timeoutMs) socket.setTimeout(timeoutMs);
    return true;
  }

  reuseSocket(socket: HttpSocket, request: ClientRequest): void {
    socket.off("error", onIdleError).ref();
    request.reusedSocket = true;
  }

  destroy(): void {
    for (const socket of [this.freeSockets, this.sockets].flatMap((lists) => Object.values(lists).flat()))
      socket.destroy();
  }
}

export type Agent = AgentMembers;
export const Agent = Object.assign(callable(AgentMembers), { defaultMaxSockets: Number.POSITIVE_INFINITY });

export const GLOBAL_OPTIONS = { keepAlive: true, scheduling: "lifo", timeout: 5000 };
/** A program may replace `http.globalAgent`. */
export const shared = { agent: new Agent(GLOBAL_OPTIONS) as Agent };
