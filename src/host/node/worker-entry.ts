import { runInThisContext } from "node:vm";
import { type MessagePort as NodePort, receiveMessageOnPort, workerData } from "node:worker_threads";
import type { Endpoint } from "comlink";
import type { Greeting } from "../../worker/protocol.ts";
import type { WorkerHost } from "../../worker/worker-host.ts";
import { serveKernel } from "../serve-kernel.ts";

const { calls, events, blocking, bell } = workerData as Required<Greeting>;
const port = calls as unknown as NodePort;

// Comlink listens here, not on the port, so that a blocked thread can hand it messages too.
let deliver = (_data: unknown): void => {};
const endpoint: Endpoint = {
  postMessage: (message: unknown): void => port.postMessage(message),
  addEventListener(_type: string, listener: EventListenerOrEventListenerObject): void {
    deliver = (data: unknown): void => (listener as EventListener)({ data } as MessageEvent);
    port.on("message", deliver);
  },
  removeEventListener(): void {},
};

let ringsHeard = 0;

const host: WorkerHost = {
  blocking,
  hasDeepStack: blocking !== "suspend",
  nextTask: (): Promise<void> => new Promise((resolve) => setImmediate(resolve)),
  receive(waitMs: number): void {
    if (waitMs > 0) Atomics.wait(bell, 0, ringsHeard, waitMs);
    ringsHeard = Atomics.load(bell, 0);
    for (let next = receiveMessageOnPort(port); next; next = receiveMessageOnPort(port)) deliver(next.message);
  },
  evaluateScript: (source: Uint8Array): void => runInThisContext(new TextDecoder().decode(source)),
};

serveKernel(host, endpoint, events);
