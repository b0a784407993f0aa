import { startWorker, type WorkerOrder } from "./start-worker.ts";

// The frame's only script. It talks to its parent alone, over a port.
const { port1, port2 } = new MessageChannel();
port1.onmessage = (event: MessageEvent<WorkerOrder>): void => startWorker(event.data);
parent.postMessage("sandglass-frame", "*", [port2]);
