import { SandboxError } from "../../errors.ts";
import type { AssetName } from "../../protocol/messages.ts";
import type { System } from "../process/process.ts";
import type { Task } from "../scheduling/task.ts";

// A browser process has address space for about 125 WebAssembly memories, over all its workers. Only garbage collection
// frees one, and a worker that runs short collects only its own garbage. A memory cannot shrink.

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

/** Makes something that holds a WebAssembly memory: at once if there is room for one, else when there is. */
export function* withRoom<Made>({ scheduler }: System, make: () => Made): Task<Made> {
  for (let retries = 0; retries <= MOST_RETRIES; retries++) {
    try {
      return make();
    } catch (error) {
      if (!isShortOfMemory(error)) throw error;
    }
    const retryAt = performance.now() + RETRY_MS;
    setTimeout(() => scheduler.notify(), RETRY_MS * 2);
    yield { ready: (): boolean => performance.now() >= retryAt, on: "asset" };
  }
  throw new SandboxError("unavailable", "The host has no room for another program's memory.", {
    hint: "Run fewer programs at once, or give them a lower memoryBytes.",
  });
}

export function compileModule(system: System, bytes: Uint8Array<ArrayBuffer>): Task<WebAssembly.Module> {
  return system.scheduler.blocking.compile(system, bytes);
}

/** Compiles one of our own engines, which only the page's policy should be able to prevent. */
export function* compileEngine(system: System, asset: AssetName): Task<WebAssembly.Module> {
  const bytes = yield* system.assets.load(asset);
  try {
    return yield* compileModule(system, bytes);
  } catch (error) {
    throw new SandboxError("unavailable", `Could not compile the runtime: ${(error as Error).message}`, {
      hint: "Allow 'wasm-unsafe-eval' in the script-src of the page's Content-Security-Policy.",
    });
  }
}
