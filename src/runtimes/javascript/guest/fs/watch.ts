import { EventEmitter, on } from "node:events";
import { basename } from "node:path";
import type { Change, WatchService } from "../../services/watch.ts";
import { inThisContext } from "../core/async-context.ts";
import { type Deferred, nextTick, queueIo, whenReadable } from "../core/event-loop.ts";
import { service } from "../core/host.ts";
import { type AnyFunction, validateObject } from "../core/validate.ts";
import { validateBoolean, validateSignal } from "../util/validate.ts";
import { nameIn, throwIfAborted, toOptions, toPath } from "./arguments.ts";
import { call, host } from "./system.ts";

const changes = service<WatchService>("watch");

interface Subscription {
  keepsAlive: boolean;
  notify(change: Change): void;
}

/** By the inode that they watch, or 0 for those that take in a whole tree. All share one descriptor. */
const subscriptions = new Map<number, Set<Subscription>>();
let source: { readonly fd: number; reader?: Deferred } | undefined;
let liveCount = 0;

function dispatch(): void {
  for (const change of changes.take()) {
    for (const ino of [change[1], change[2], 0]) {
      for (const subscription of subscriptions.get(ino) ?? []) subscription.notify(change);
    }
  }
}

function hold(subscription: Subscription, keepsAlive: boolean): void {
  liveCount += Number(keepsAlive) - Number(subscription.keepsAlive);
  subscription.keepsAlive = keepsAlive;
  if (source?.reader) source.reader.keepsAlive = liveCount > 0;
}

function listen(from: NonNullable<typeof source>): void {
  from.reader = whenReadable(from.fd, () => {
    listen(from);
    dispatch();
  });
  from.reader.keepsAlive = liveCount > 0;
}

/** Gives the function that ends it. */
function subscribe(ino: number, subscription: Subscription): () => void {
  // What has happened so far is not for the new one.
  if (source) dispatch();
  else {
    source = { fd: changes.open() };
    listen(source);
  }
  const group = subscriptions.get(ino) ?? new Set();
  subscriptions.set(ino, group.add(subscription));
  return (): void => {
    hold(subscription, false);
    group.delete(subscription);
    if (group.size === 0) subscriptions.delete(ino);
    if (subscriptions.size > 0 || !source?.reader) return;
    source.reader.run = undefined;
    changes.close(source.fd);
    source = undefined;
  };
}

class FSWatcher extends EventEmitter {
  readonly #subscription: Subscription;
  #unsubscribe: (() => void) | undefined;

  constructor(path: string, isRecursive: boolean, encoding: string | null | undefined) {
    super();
    const [kind, ino] = call("watch", () => host.stat(path, true), path);
    const prefix = isRecursive && kind === "directory" ? host.realpath(path).replace(/\/?$/, "/") : undefined;
    const pending: [event: string, name: string][] = [];
    const deliver = inThisContext(() => {
      const [event, name] = pending.shift() as [string, string];
      if (this.#unsubscribe) this.emit("change", event, nameIn(name, encoding));
    });
    const notify = ([event, changed, , changedPath]: Change): void => {
      if (prefix && !changedPath.startsWith(prefix)) return;
      pending.push([event, prefix ? changedPath.slice(prefix.length) : basename(changed === ino ? path : changedPath)]);
      queueIo(deliver);
    };
    this.#subscription = { keepsAlive: false, notify };
    this.#unsubscribe = subscribe(prefix ? 0 : ino, this.#subscription);
  }

  close(): void {
    if (!this.#unsubscribe) return;
    this.#unsubscribe();
    this.#unsubscribe = undefined;
    nextTick(() => this.emit("close"));
  }

  ref(): this {
    if (this.#unsubscribe) hold(this.#subscription, true);
    return this;
  }

  unref(): this {
    hold(this.#subscription, false);
    return this;
  }
}

export function watch(file: unknown, given?: unknown, listener?: unknown): FSWatcher {
  const { persistent = true, recursive = false, encoding, signal } = toOptions<{ persistent: boolean }>(given);
  const path = toPath(file, "filename");
  validateBoolean(persistent, "options.persistent");
  validateBoolean(recursive, "options.recursive");
  validateSignal(signal, "options.signal");
  let watcher: FSWatcher;
  try {
    watcher = new FSWatcher(path, recursive, encoding);
  } catch (error) {
    throw Object.assign(error as Error, { filename: path });
  }
  const callback = typeof given === "function" ? given : listener;
  if (callback) watcher.on("change", callback as AnyFunction);
  const close = (): void => watcher.close();
  if (signal?.aborted) nextTick(close);
  signal?.addEventListener("abort", close, { once: true });
  watcher.once("close", () => signal?.removeEventListener("abort", close));
  return persistent ? watcher.ref() : watcher;
}

/** `fs.promises.watch`. */
export async function* watchEvents(file: unknown, options: unknown = {}): AsyncGenerator<object> {
  toPath(file, "filename");
  validateObject(options, "options");
  const { signal } = toOptions(options);
  validateSignal(signal, "options.signal");
  throwIfAborted(signal);
  const watcher = watch(file, options);
  try {
    for await (const [eventType, filename] of on(watcher, "change", { signal })) yield { eventType, filename };
  } finally {
    watcher.close();
  }
}
