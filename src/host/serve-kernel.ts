import { type Endpoint, expose } from "comlink";
import { lendModules } from "../runtimes/lent-modules.ts";
import { programsWith } from "../runtimes/programs.ts";
import { Kernel } from "../worker/kernel.ts";
import type { KernelEvent } from "../worker/protocol.ts";
import type { WorkerHost } from "../worker/worker-host.ts";

export function serveKernel(host: WorkerHost, calls: Endpoint, events: MessagePort): void {
  const post = (event: KernelEvent): void => events.postMessage(event);
  lendModules();
  expose(new Kernel(host, programsWith, post), calls);
  post({ type: "alive", quietMs: 0 });
}
