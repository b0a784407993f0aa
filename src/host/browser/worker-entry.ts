import type { Greeting } from "../../worker/protocol.ts";
import { serveKernel } from "../serve-kernel.ts";

declare function importScripts(url: string): void;

function createTaskQueue(): () => Promise<void> {
  const { port1, port2 } = new MessageChannel();
  const waiting: (() => void)[] = [];
  port1.onmessage = (): void => waiting.shift()?.();
  return (): Promise<void> =>
    new Promise((resolve) => {
      waiting.push(resolve);
      port2.postMessage(null);
    });
}

function evaluateScript(source: Uint8Array<ArrayBuffer>): void {
  const url = URL.createObjectURL(new Blob([source], { type: "text/javascript" }));
  importScripts(url);
  URL.revokeObjectURL(url);
}

self.onmessage = ({ data: { calls, events, blocking } }: MessageEvent<Greeting>): void => {
  self.onmessage = null;
  const host = { blocking, hasDeepStack: false, nextTask: createTaskQueue(), receive(): void {}, evaluateScript };
  const deliver = serveKernel(host, events);
  calls.onmessage = ({ data }): void => deliver(data);
};
