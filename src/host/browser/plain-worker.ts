import type { Spawn } from "../../runtimes/wasix/protocol.ts";

/** Kept, because the SDK is given another class under this name. */
const { Worker } = globalThis;

export const urlOf = (source: string): string => URL.createObjectURL(new Blob([source], { type: "text/javascript" }));

/** A worker of the page's own origin, since one in the frame could share no memory. */
export const spawn: Spawn = (script, onError) => {
  const url = urlOf(script);
  const worker = new Worker(url, { name: "sandglass-wasix" });
  worker.onerror = (event): void => {
    event.preventDefault();
    onError(event.message || "the browser or the page's policy blocks its worker");
  };
  return {
    post: (message): void => worker.postMessage(message),
    listen: (listener): void => worker.addEventListener("message", ({ data }) => listener(data as never)),
    terminate(): void {
      worker.terminate();
      URL.revokeObjectURL(url);
    },
  };
};
