// The timers of Node before version 10, which are any object that has an `_onTimeout`.

import { checkDuration } from "../util/duration.ts";
import { deprecate } from "../util/functions.ts";
import { timers } from "./timers.ts";

interface Item {
  _idleTimeout?: number;
  _onTimeout?(): void;
}

const running = new WeakMap<Item, unknown>();

function unenroll(item: Item): void {
  timers.clearTimeout(running.get(item) ?? item);
  item._idleTimeout = -1;
}

function enroll(item: Item, ms: unknown): void {
  const duration = checkDuration(ms, "msecs");
  timers.clearTimeout(running.get(item));
  item._idleTimeout = duration;
}

function start(item: Item, keepsAlive: boolean): void {
  if (!(Number(item._idleTimeout) >= 0)) return;
  timers.clearTimeout(running.get(item));
  const timer = timers.setTimeout(() => item._onTimeout?.(), item._idleTimeout);
  running.set(item, keepsAlive ? timer : timer.unref());
}

const old = (action: unknown, name: string, successor: string, code: string): unknown =>
  deprecate(action as never, `timers.${name}() is deprecated. Please use ${successor} instead.`, code);

export const enrolledTimers = {
  active: old((item: Item) => start(item, true), "active", "timeout.refresh()", "DEP0126"),
  _unrefActive: old((item: Item) => start(item, false), "_unrefActive", "timeout.refresh()", "DEP0127"),
  unenroll: old(unenroll, "unenroll", "clearTimeout", "DEP0096"),
  enroll: old(enroll, "enroll", "setTimeout", "DEP0095"),
};
