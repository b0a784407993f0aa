import { SandboxError } from "../../errors.ts";
import type { Process } from "../../worker/process.ts";
import { CannotStart } from "./ending.ts";

// A browser process has address space for about 125 WebAssembly memories, over all its workers. Only garbage collection
// frees one, and a worker that runs short collects only its own garbage. A memory cannot shrink, so none can be reused.

const MOST_ABANDONED = 12;
const IDLE_MS = 25;
/** V8 starts a full collection once this much more is held outside its heap. The pages are never touched. */
const BALLAST_BYTES = 128 * 2 ** 20;
const RETRY_MS = 25;
const MOST_RETRIES = 200;

let abandoned = 0;
let idleTimer: ReturnType<typeof setTimeout> | undefined;

function provokeCollection(): number {
  abandoned = 0;
  try {
    return new ArrayBuffer(BALLAST_BYTES).byteLength;
  } catch {
    // An engine collects all that it can before it refuses a buffer.
    return 0;
  }
}

/** To be called when an instance is no longer used, so that its memory is soon given back. */
export function abandonInstance(): void {
  clearTimeout(idleTimer);
  if (++abandoned >= MOST_ABANDONED) provokeCollection();
  else idleTimer = setTimeout(provokeCollection, IDLE_MS);
}

function isShortOfMemory(error: unknown): boolean {
  return /out of memory|could not allocate/i.test(error instanceof Error ? error.message : String(error));
}

/** Makes an instance of a guest's module. If there is no room for its memory, it waits for some, off the clock. */
export async function instantiate(
  process: Process,
  module: WebAssembly.Module,
  imports: WebAssembly.Imports,
): Promise<WebAssembly.Instance> {
  const { budget } = process.job;
  for (let retries = 0; retries < MOST_RETRIES; retries++) {
    budget.pauseTimer();
    try {
      return new WebAssembly.Instance(module, imports);
    } catch (error) {
      if (error instanceof WebAssembly.LinkError || error instanceof WebAssembly.RuntimeError) {
        throw new CannotStart(error.message.replace(/^WebAssembly\.Instance\(\): /, ""));
      }
      if (!isShortOfMemory(error)) throw error;
    } finally {
      budget.startTimer();
    }
    await process.load(new Promise((resolve) => setTimeout(resolve, RETRY_MS)));
  }
  throw new SandboxError("unavailable", `The host has no room for the memory of ${process.argv[0]}.`, {
    hint: "Run fewer programs at once, or give them a lower memoryBytes.",
  });
}
