import { host } from "#host";
import type { LoadableName, OffloadAnswer } from "../../protocol/messages.ts";
import { OF_RUNTIME, SideWorker } from "./side-worker.ts";

/** Most calls take a few milliseconds, far less than a worker takes to start, so they queue for this long. */
const SLOW_CALL_MS = 200;
/** All that a worker may ask for, beside the script of an optional runtime. */
const SCRIPTS: readonly LoadableName[] = ["sucrase", "typescript", "cells"];

/**
 * The workers on which compilers run. A compiler cannot be paused, and some inputs keep it busy for ever, so the only
 * way to stop it is to end its worker. Each has one call at a time, so that ending it costs nobody else.
 */
export class SidePool {
  readonly #idle: SideWorker[] = [];
  readonly #queue: (() => void)[] = [];
  /** The calls under way that are expected to end soon. Slow ones do not count, so nothing waits for them. */
  #quickCalls = 0;
  readonly #warmed = new Map<LoadableName, Promise<void>>();

  warm(script: LoadableName): Promise<void> {
    const warming = this.#warmed.get(script) ?? this.#withWorker(script, async () => {});
    this.#warmed.set(script, warming);
    warming.catch(() => this.#warmed.delete(script));
    return warming;
  }

  /** `onStart` is called when the script is loaded and the call itself begins. */
  async call(
    script: LoadableName,
    args: readonly unknown[],
    signal: AbortSignal,
    onStart: () => void,
  ): Promise<OffloadAnswer> {
    if (!SCRIPTS.includes(script) && !script.endsWith(OF_RUNTIME))
      throw new Error("There is no such script for a side worker.");
    // Else a run's first call would start a second worker, only because the first is still starting.
    await this.#warmed.get(script);
    return this.#withWorker(script, async (worker) => {
      signal.throwIfAborted();
      const cancel = (): void => worker.end("Its call was cancelled");
      signal.addEventListener("abort", cancel);
      onStart();
      return worker.call(script, args).finally(() => signal.removeEventListener("abort", cancel));
    });
  }

  async #withWorker<Result>(script: LoadableName, use: (worker: SideWorker) => Promise<Result>): Promise<Result> {
    const size = Math.min(host.cores(), 4);
    if (this.#quickCalls < size) this.#quickCalls++;
    else await new Promise<void>((resolve) => this.#queue.push(resolve));
    let hasPlace = true;
    const giveUpPlace = (): void => {
      const next = hasPlace ? this.#queue.shift() : undefined;
      if (hasPlace && !next) this.#quickCalls--;
      hasPlace = false;
      next?.();
    };
    let timer: ReturnType<typeof setTimeout> | undefined;
    const worker = this.#takeIdle() ?? new SideWorker();
    try {
      await worker.load(script);
      timer = setTimeout(giveUpPlace, SLOW_CALL_MS);
      return await use(worker);
    } finally {
      clearTimeout(timer);
      if (this.#idle.length < size) this.#idle.push(worker);
      else worker.end("It was not needed");
      giveUpPlace();
    }
  }

  #takeIdle(): SideWorker | undefined {
    for (let worker = this.#idle.pop(); worker; worker = this.#idle.pop()) {
      if (worker.isUsable) return worker;
      worker.end("It was not usable");
    }
    return undefined;
  }
}

export const sidePool: SidePool = new SidePool();
