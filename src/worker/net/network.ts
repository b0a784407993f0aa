import { ErrnoError } from "../../fs/errno.ts";
import { type Allowed, canonicalHost, isAllowed, isLoopback, refusalOf } from "../../http/allow-list.ts";
import { type OutboundRequest, type Post, RESPONSE_WINDOW_BYTES, type ResponsePart } from "../../protocol/messages.ts";
import type { Job } from "../process/job.ts";
import type { Process } from "../process/process.ts";
import type { Task } from "../scheduling/task.ts";
import { Socket } from "./socket.ts";

/** Linux's range for ports that nobody chose. */
const [FIRST_FREE_PORT, LAST_FREE_PORT] = [32_768, 60_999];
const MAX_WAITING = 1024;
const LONGEST_HOST = 1024;
const MAX_EXCHANGES = 16;
const UNITS_PER_CONNECTION = 50_000;

/** The ports of one sandbox, which all of its runs share. */
export class Ports {
  readonly bound = new Map<number, Socket>();
  #last = LAST_FREE_PORT;

  free(): number {
    for (let tries = LAST_FREE_PORT - FIRST_FREE_PORT; tries >= 0; tries--) {
      this.#last = this.#last === LAST_FREE_PORT ? FIRST_FREE_PORT : this.#last + 1;
      if (!this.bound.has(this.#last)) return this.#last;
    }
    throw new ErrnoError("EADDRINUSE");
  }
}

/** One request that the page is making for a guest. */
export interface Exchange {
  /** Waits for the next part of the response. Undefined if `isUnwanted` comes true first. */
  next(isUnwanted: () => boolean): Task<ResponsePart | undefined>;
  close(): void;
}

function checkPort(port: number): void {
  if (!(Number.isInteger(port) && port >= 0 && port <= 65_535)) throw new ErrnoError("EINVAL");
}

/** A run's sockets. They reach the sandbox's own ports, and through the page the hosts that it allows. */
export class Network {
  readonly #job: Job;
  readonly #allowed: readonly Allowed[];
  readonly #post: Post;
  readonly #answers = new Map<number, ResponsePart[]>();
  #lastExchange = 0;

  constructor(job: Job, allowed: readonly Allowed[], post: Post) {
    this.#job = job;
    this.#allowed = allowed;
    this.#post = post;
  }

  /** Port 0 takes any that is free. Every address is the sandbox's own, so there is none to give. */
  bind(socket: Socket, port: number): void {
    const { ports } = this.#job.replica;
    checkPort(port);
    if (socket.port !== 0) throw new ErrnoError("EINVAL");
    if (ports.bound.has(port)) throw new ErrnoError("EADDRINUSE");
    socket.port = port || ports.free();
    ports.bound.set(socket.port, socket);
    socket.onClose = (): void => {
      ports.bound.delete(socket.port);
      if (socket.backlog) this.#announce(socket.port, false);
    };
  }

  listen(socket: Socket): void {
    if (socket.peer) throw new ErrnoError("EINVAL");
    if (socket.port === 0) this.bind(socket, 0);
    if (!socket.backlog) this.#announce(socket.port, true);
    socket.backlog ??= [];
  }

  /** Never waits. A refusal's message names the host and the option. */
  connect(process: Process, socket: Socket, name: string, port: number): void {
    checkPort(port);
    if (socket.peer || socket.backlog) throw new ErrnoError("EISCONN");
    process.charge(UNITS_PER_CONNECTION);
    const { replica, clock } = this.#job;
    const host = canonicalHost(name) ?? JSON.stringify(name);
    const backlog = isLoopback(host) ? replica.ports.bound.get(port)?.backlog : undefined;
    const refusal = (code: "ENETUNREACH" | "ECONNREFUSED", reason: string): ErrnoError => {
      this.#job.notes.add({
        kind: "refused",
        host: host.slice(0, LONGEST_HOST),
        port,
        reason: reason.slice(-LONGEST_HOST),
      });
      return new ErrnoError(code, reason);
    };
    if (backlog) {
      if (backlog.length >= MAX_WAITING) throw new ErrnoError("ECONNREFUSED");
      backlog.push(this.#join(socket, "127.0.0.1", port));
    } else if (!isAllowed(this.#allowed, host, port) || host.startsWith('"')) {
      if (!isLoopback(host)) throw refusal("ENETUNREACH", refusalOf(this.#allowed, host, port));
      throw refusal(
        "ECONNREFUSED",
        `nothing in this sandbox listens on ${host}:${port}, nor is that in its network: { allow } option`,
      );
    } else if (clock.skipTo) {
      throw refusal("ENETUNREACH", `${host}:${port} is out of reach: a deterministic run has no network`);
    } else {
      const descriptors = new Map([[0, this.#join(socket, host, port)]]);
      process.spawn({
        argv: ["gateway"],
        descriptors,
        program: process.programs.gateway,
        group: "own",
        borrowsSlot: true,
      });
    }
  }

  /** Connects two new sockets to each other. Gives the other one. */
  pair(socket: Socket): Socket {
    return this.#join(socket, "127.0.0.1", 0);
  }

  *open(request: OutboundRequest): Task<Exchange> {
    const { id: run, system } = this.#job;
    const answers = this.#answers;
    while (answers.size >= MAX_EXCHANGES) yield { ready: (): boolean => answers.size < MAX_EXCHANGES };
    const id = ++this.#lastExchange;
    const post = this.#post;
    const parts: ResponsePart[] = [];
    let unreportedBytes = 0;
    answers.set(id, parts);
    system.scheduler.report();
    post({ type: "request", run, id, request });
    return {
      *next(isUnwanted): Task<ResponsePart | undefined> {
        const ready = (): boolean => parts.length > 0 || isUnwanted();
        while (!ready()) yield { ready, on: "network" };
        const part = parts.shift();
        if (part && "data" in part) unreportedBytes += part.data.length;
        // At half, so that more is on its way while the guest reads the rest.
        if (unreportedBytes >= RESPONSE_WINDOW_BYTES / 2) {
          post({ type: "read", run, id, bytes: unreportedBytes });
          unreportedBytes = 0;
        }
        return part;
      },
      close(): void {
        answers.delete(id);
        post({ type: "cancel", run, id });
      },
    };
  }

  answer(id: number, part: ResponsePart): void {
    this.#answers.get(id)?.push(part);
  }

  /** After the output so far, so that a server's first lines are in its log once its port is known. */
  #announce(port: number, open: boolean): void {
    this.#job.system.scheduler.report();
    this.#post({ type: "port", run: this.#job.id, port, open });
  }

  #join(near: Socket, host: string, port: number): Socket {
    const far = new Socket();
    const outward = this.#job.newPipe(far);
    try {
      const inward = this.#job.newPipe(near);
      near.attach(far, inward.reader, outward.writer);
      far.attach(near, outward.reader, inward.writer);
    } catch (error) {
      outward.reader.close();
      throw error;
    }
    near.port ||= this.#job.replica.ports.free();
    Object.assign(far, { port, remote: { host: "127.0.0.1", port: near.port } });
    near.remote = { host, port };
    return far;
  }
}
