import type { Usage } from "../../protocol/messages.ts";
import type { OutputChunk, Run, RunResult } from "../api/types.ts";
import type { OutputLog } from "./output-log.ts";

/** A run or a cell, as far as its caller can reach it. */
export interface Started {
  readonly log: OutputLog;
  readonly result: Promise<RunResult>;
  readonly record: { readonly usage: Usage };
  stop(): void;
}

/** The public face of a run. `begin` may throw or take time, and either way the caller gets a promise. */
export function publicRun(begin: () => Started | Promise<Started>): Run {
  return faceOf(new Promise((resolve) => resolve(begin())));
}

/** A function of its own, so that a run that is kept does not keep `begin`, and with it the caller's files. */
function faceOf(starting: Promise<Started>): Run {
  /** Let go at the end, since it leads to all of the sandbox's files. */
  let live: Started | undefined;
  let lastUsage: Usage = { durationMs: 0, fuelUsed: 0, peakMemoryBytes: 0 };
  let isStopWanted = false;
  const started = starting.then((run) => {
    live = run;
    if (isStopWanted) run.stop();
    return { log: run.log, result: run.result };
  });
  const result = started.then((run) => run.result);
  const letGo = (): void => {
    lastUsage = live?.record.usage ?? lastUsage;
    live = undefined;
  };
  started.then((run) => run.result.then(letGo, letGo), letGo);
  return Object.assign(result, {
    stop(): Promise<RunResult> {
      isStopWanted = true;
      live?.stop();
      return result;
    },
    usage: (): Usage => ({ ...(live?.record.usage ?? lastUsage) }),
    async *[Symbol.asyncIterator](): AsyncGenerator<OutputChunk> {
      // The loop throws the error, so the promise need not also be reported as unhandled.
      result.catch(() => {});
      yield* (await started).log.chunks();
      await result;
    },
  });
}
