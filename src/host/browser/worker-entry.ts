import type { Greeting } from "../../worker/protocol.ts";
import { serveKernel } from "../serve-kernel.ts";
import { evaluateScript } from "./evaluate-script.ts";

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

self.onmessage = ({ data: { calls, events, blocking } }: MessageEvent<Greeting>): void => {
  self.onmessage = null;
  const host = { blocking, hasDeepStack: false, nextTask: createTaskQueue(), receive(): void {}, evaluateScript };
  const deliver = serveKernel(host, events);
  calls.onmessage = ({ data }): void => deliver(data);
};
