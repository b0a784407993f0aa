import { loopHooks } from "./loop-hooks.ts";

const unhandled = new Map<Promise<unknown>, unknown>();
const reported = new WeakSet<Promise<unknown>>();
const handledLate: Promise<unknown>[] = [];
let latest: Promise<unknown> | undefined;

export function rejected(promise: Promise<unknown>, reason: unknown): void {
  unhandled.set(promise, reason);
  latest = promise;
}

export function rejectionHandled(promise: Promise<unknown>): void {
  if (!unhandled.delete(promise) && reported.delete(promise)) handledLate.push(promise);
}

/** The engine runs a module as an async function and drops that promise, just before it rejects the module's own. */
export function moduleFailed(_promise: Promise<unknown>, reason: unknown): void {
  if (latest && Object.is(unhandled.get(latest), reason)) unhandled.delete(latest);
  latest = undefined;
}

/** Reports the rejections that still have no handler. Returns whether there was anything to report. */
export function reportRejections(): boolean {
  if (unhandled.size === 0 && handledLate.length === 0) return false;
  for (const promise of handledLate.splice(0)) loopHooks.handledLate(promise);
  for (const [promise, reason] of [...unhandled]) {
    if (!unhandled.delete(promise)) continue;
    reported.add(promise);
    loopHooks.unhandledRejection(reason, promise);
  }
  return true;
}
