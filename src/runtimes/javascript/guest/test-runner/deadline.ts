import { AbortError } from "../core/errors.ts";
import { realTimers } from "./settings.ts";

/** Calls `stop` with a message when time runs out, or with an error when `signal` aborts. Returns the way to undo it. */
export function arm(timeout: number, signal: AbortSignal | undefined, stop: (cause: unknown) => void): () => void {
  const { setTimeout, clearTimeout } = realTimers;
  const timer = timeout < Infinity ? setTimeout(stop, timeout, `test timed out after ${timeout}ms`).unref() : undefined;
  const abort = (): void => stop(signal?.reason instanceof Error ? signal.reason : new AbortError(signal?.reason));
  if (signal?.aborted) abort();
  signal?.addEventListener("abort", abort);
  return (): void => {
    clearTimeout(timer);
    signal?.removeEventListener("abort", abort);
  };
}
