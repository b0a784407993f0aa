import type { KernelCalls, KernelEvent } from "../protocol/messages.ts";
import { Kernel } from "../worker/kernel.ts";
import type { WorkerHost } from "../worker/worker-host.ts";
import * as lentModules from "./lent-modules.ts";
import { programsWith } from "./programs.ts";

export type Call = [name: keyof KernelCalls, ...args: unknown[]];

/** Gives the function that makes the page's calls. A fault in one is the kernel's own, and ends the worker. */
export function serveKernel(host: WorkerHost, events: MessagePort): (call: Call) => void {
  const post = (event: KernelEvent): void => events.postMessage(event);
  Object.assign(globalThis, { sandglassKernel: lentModules });
  const kernel = new Kernel(host, programsWith, post);
  post({ type: "alive", quietMs: 0 });
  return ([name, ...args]): void => {
    try {
      Reflect.apply(kernel[name], kernel, args);
    } catch (fault) {
      // A blocked guest may be the one delivering the call, and must not be the one to catch this.
      post({ type: "fault", message: String(fault) });
    }
  };
}
