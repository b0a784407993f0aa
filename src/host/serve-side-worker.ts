import { type Endpoint, expose } from "comlink";
import type { OffloadAnswer } from "../protocol/messages.ts";
import type { WorkerHost } from "../worker/worker-host.ts";

/** A side worker calls one library at a time, and may be ended in the middle of any call. It has no kernel. */
export interface SideWorkerCalls {
  load(script: string, source: Uint8Array<ArrayBuffer>): void;
  call(script: string, args: readonly unknown[]): OffloadAnswer;
}

export function serveSideWorker(port: Endpoint, evaluateScript: WorkerHost["evaluateScript"]): void {
  const scripts = new Map<string, (...args: unknown[]) => unknown>();
  const calls: SideWorkerCalls = {
    load(script, source): void {
      evaluateScript(source);
      scripts.set(script, Reflect.get(globalThis, "sandglassAsset"));
    },
    call(script, args): OffloadAnswer {
      try {
        return { state: "returned", value: scripts.get(script)?.(...args) };
      } catch (error) {
        const { name, message } = error as Error;
        return { state: "threw", name, message };
      }
    },
  };
  expose(calls, port);
}
