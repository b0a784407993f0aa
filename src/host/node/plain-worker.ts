import { Worker } from "node:worker_threads";
import type { Spawn } from "../../runtimes/wasix/protocol.ts";

export const spawn: Spawn = (script, onError) => {
  // Inherited flags such as --input-type or a loader would break the worker.
  const worker = new Worker(script, { eval: true, execArgv: [], env: {} });
  worker.on("error", (error) => onError(error.message));
  return {
    post: (message): void => worker.postMessage(message),
    listen: (listener): void => void worker.on("message", listener as (message: unknown) => void),
    terminate: (): void => void worker.terminate(),
  };
};
