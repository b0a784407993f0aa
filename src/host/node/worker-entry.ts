import { type MessagePort as NodePort, receiveMessageOnPort, workerData } from "node:worker_threads";
import type { Greeting } from "../../protocol/messages.ts";
import type { WorkerHost } from "../../worker/worker-host.ts";
import { serveKernel } from "../serve-kernel.ts";
import { evaluateScript } from "./evaluate-script.ts";

const { calls, events, hasJspi, callCount } = workerData as Required<Greeting>;
const port = calls as unknown as NodePort;

let callsSeen = 0;

const host: WorkerHost = {
  hasJspi,
  hasDeepStack: !hasJspi,
  nextTask: (): Promise<void> => new Promise((resolve) => setImmediate(resolve)),
  receive(waitMs: number): void {
    if (waitMs > 0) Atomics.wait(callCount, 0, callsSeen, waitMs);
    callsSeen = Atomics.load(callCount, 0);
    for (let next = receiveMessageOnPort(port); next; next = receiveMessageOnPort(port)) deliver(next.message);
  },
  evaluateScript,
};

const deliver = serveKernel(host, events);
port.on("message", deliver);
