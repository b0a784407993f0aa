import { expose } from "comlink";
import { Tunnel } from "../../../protocol/tunnel.ts";
import {
  type FromSupervisor,
  type Greeting,
  type Report,
  type Setup,
  summaryOf,
  type ThreadHost,
} from "../protocol.ts";
import { loadSdk } from "./load.ts";
import { supervise } from "./supervisor.ts";
import type { PoolWorker } from "./types.ts";

/** What the SDK's scheduler sends to a worker of its pool. The first is "init". */
interface PoolMessage {
  readonly type?: string;
  readonly id: number;
  readonly memory: WebAssembly.Memory;
}

function supervisorWorker(host: ThreadHost, setup: Setup, fail: (error: unknown) => void): (message: unknown) => void {
  const tunnel = new Tunnel((message) => host.parent.post({ type: "reply", message } satisfies FromSupervisor));
  expose(supervise(host, setup, fail), tunnel);
  return (message): void => tunnel.receive(message);
}

function poolWorker(host: ThreadHost, setup: Setup, fail: (error: unknown) => void): (message: PoolMessage) => void {
  let worker: Promise<PoolWorker> | undefined;
  // Node's workers have no such function, and the SDK answers its scheduler with it.
  Object.assign(globalThis, { postMessage: host.parent.post });
  return (message): void => {
    const handle = (ready: PoolWorker): unknown =>
      message.type === "wasmer-collect-shared" ? ready.collectSharedObjects() : ready.handle(message);
    if (worker) worker.then(handle).catch(fail);
    else worker = loadSdk(host, setup, message.memory).then((sdk) => new sdk.ThreadPoolWorker(message.id));
  };
}

/** The script of each of a WASIX program's workers. Its first message says which kind it is. */
export function serveWasix(host: ThreadHost): void {
  const fail = (error: unknown): void =>
    host.parent.post({
      type: "failed",
      message: summaryOf(error),
    } satisfies Report);
  // The SDK logs what a guest does, which is no business of the page's console.
  for (const level of ["debug", "log", "info", "warn", "error"] as const) console[level] = (): void => {};
  let hear: ((message: never) => void) | undefined;
  host.parent.listen((message: never) => {
    if (hear) return hear(message);
    const { setup, isSupervisor }: Greeting = message;
    hear = (isSupervisor ? supervisorWorker : poolWorker)(host, setup, fail);
  });
}
