import { EventEmitter } from "node:events";
import { resolve } from "node:path";
import type { StatRow } from "../../services/fs.ts";
import { nextTick, queueIo } from "../core/event-loop.ts";
import { type AnyFunction, validateFunction, validateInteger } from "../core/validate.ts";
import { toPath } from "./arguments.ts";
import { toStats } from "./stats.ts";
import { host } from "./system.ts";

const DEFAULT_INTERVAL_MS = 5007;
const NO_FILE: StatRow = ["file", 0, 0, 0, 0, 0, 0, 0, 0];
const ACCESS_TIME = 5;

function look(path: string): StatRow {
  try {
    return host.stat(path, true);
  } catch {
    return NO_FILE;
  }
}

/** As in Node, it polls. */
class StatWatcher extends EventEmitter {
  #timer: NodeJS.Timeout | undefined;

  constructor(path: string, intervalMs: number, bigint: boolean) {
    super();
    const zero = bigint ? 0n : 0;
    const blank = { dev: zero, mode: zero, uid: zero, gid: zero, blksize: zero };
    const statsOf = (row: StatRow): object => Object.assign(toStats(row, bigint), row === NO_FILE && blank);
    let last = look(path);
    let lastFound = last;
    if (last === NO_FILE) queueIo(() => this.#timer && this.emit("change", statsOf(NO_FILE), statsOf(NO_FILE)));
    this.#timer = setInterval(() => {
      const now = look(path);
      if (now.every((field, index) => index === ACCESS_TIME || field === last[index])) return;
      const before = lastFound;
      last = now;
      if (now !== NO_FILE) lastFound = now;
      this.emit("change", statsOf(now), statsOf(before));
    }, intervalMs);
  }

  stop(): void {
    if (this.#timer) nextTick(() => this.emit("stop"));
    clearInterval(this.#timer);
    this.#timer = undefined;
  }

  ref(): this {
    this.#timer?.ref();
    return this;
  }

  unref(): this {
    this.#timer?.unref();
    return this;
  }
}

const watchers = new Map<string, StatWatcher>();

export function watchFile(file: unknown, given: unknown, third?: unknown): StatWatcher {
  const path = resolve(toPath(file));
  const hasOptions = typeof given === "object" && given !== null;
  const options = (hasOptions ? given : {}) as Record<string, unknown>;
  const { interval = DEFAULT_INTERVAL_MS, persistent = true, bigint } = options;
  const listener = hasOptions ? third : given;
  validateFunction(listener, "listener");
  validateInteger(interval, "interval", 0, 2 ** 32 - 1);
  const known = watchers.get(path);
  const watcher = known ?? new StatWatcher(path, interval, Boolean(bigint));
  if (!known && !persistent) watcher.unref();
  watchers.set(path, watcher);
  return watcher.on("change", listener);
}

export function unwatchFile(file: unknown, listener?: unknown): void {
  const path = resolve(toPath(file));
  const watcher = watchers.get(path);
  if (typeof listener === "function") watcher?.off("change", listener as AnyFunction);
  else watcher?.removeAllListeners("change");
  if (watcher?.listenerCount("change") !== 0) return;
  watcher.stop();
  watchers.delete(path);
}
