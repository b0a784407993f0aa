import type { Greeting } from "../../protocol/messages.ts";
import type { WorkerHost } from "../../worker/worker-host.ts";
import { type Call, serveKernel } from "../serve-kernel.ts";
import { evaluateScript } from "./evaluate-script.ts";
import type Receiver from "./mailbox/receiver.ts";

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

/** Calls come as messages, and so only while the thread is free, unless the greeting brings a receiver. */
function listen({ calls, receiver }: Greeting, deliver: (call: Call) => void): WorkerHost["receive"] {
  if (!receiver) {
    calls.onmessage = ({ data }): void => deliver(data);
    return (): void => {};
  }
  evaluateScript(receiver);
  const inbox = new (Reflect.get(self, "sandglassAsset") as typeof Receiver)(calls, deliver);
  return (waitMs): void => inbox.receive(waitMs);
}

self.onmessage = ({ data: greeting }: MessageEvent<Greeting>): void => {
  self.onmessage = null;
  const { events, hasJspi } = greeting;
  const receive = listen(greeting, (call) => deliver(call));
  const deliver = serveKernel(
    { hasJspi, hasDeepStack: false, nextTask: createTaskQueue(), receive, evaluateScript },
    events,
  );
};
