import type { Spawn } from "../../runtimes/wasix/protocol.ts";
import { startThread } from "./worker-thread.ts";

export const spawn: Spawn = (script, onError) => {
  const worker = startThread(script);
  worker.on("error", (error) => onError(error.message));
  return {
    post: (message): void => worker.postMessage(message),
    listen: (listener): void => void worker.on("message", listener as (message: unknown) => void),
    terminate: (): void => void worker.terminate(),
  };
};
