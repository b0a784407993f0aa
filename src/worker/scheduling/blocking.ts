import { settled, type Waker } from "../loading/loading.ts";
import type { KernelProcess } from "../process/kernel-process.ts";
import { EngineStack } from "./engine-stack.ts";
import type { Task } from "./task.ts";

/**
 * How an engine waits in the middle of a call. A worker has one of two strategies, for good:
 * - With JSPI the engine's stack is set aside, and the thread goes back to its event loop.
 * - Without it the engine keeps the thread, and the scheduler runs on top of it, hearing the page by `host.receive`.
 */
export interface Blocking {
  /** True if an engine must return to its caller with "suspend me" in order to wait. */
  readonly suspends: boolean;
  /** The engines that are on the thread's own stack. With JSPI there are never any. */
  readonly engines: EngineStack;
  /** Calls into an engine. With JSPI, `call` gives a promise. */
  enter<Result>(process: KernelProcess, call: () => Result | Promise<Result>): Task<Result>;
  compile(waker: Waker, bytes: Uint8Array<ArrayBuffer>): Task<WebAssembly.Module>;
}

function bySuspending(): Blocking {
  return {
    suspends: true,
    engines: new EngineStack(),
    enter: (process, call) => process.fiber.onOwnStack(async () => call()),
    compile: (waker, bytes) => settled(waker, WebAssembly.compile(bytes)),
  };
}

function byKeepingTheThread(): Blocking {
  const engines = new EngineStack();
  return {
    suspends: false,
    engines,
    enter: <Result>(process: KernelProcess, call: () => unknown) => engines.enter(process, call as () => Result),
    // Not in the background: the guest that has the thread may be waiting for this very module.
    // biome-ignore lint/correctness/useYield: it is a generator only to be a Task.
    *compile(_waker, bytes): Task<WebAssembly.Module> {
      return new WebAssembly.Module(bytes);
    },
  };
}

export const blockingFor = (hasJspi: boolean): Blocking => (hasJspi ? bySuspending() : byKeepingTheThread());
