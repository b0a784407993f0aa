import { SandboxError } from "../errors.ts";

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
export function withRoom<Made>(make: () => Made, retries = MOST_RETRIES): Made | Promise<Made> {
  try {
    return make();
  } catch (error) {
    if (!isShortOfMemory(error)) throw error;
  }
  if (retries > 0)
    return new Promise((resolve) => setTimeout(resolve, RETRY_MS)).then(() => withRoom(make, retries - 1));
  throw new SandboxError("unavailable", "The host has no room for another program's memory.", {
    hint: "Run fewer programs at once, or give them a lower memoryBytes.",
  });
}

/** Compiles one of our own engines, which only the page's policy should be able to prevent. */
export async function compileEngine(bytes: Uint8Array<ArrayBuffer>): Promise<WebAssembly.Module> {
  try {
    return await WebAssembly.compile(bytes);
  } catch (error) {
    throw new SandboxError("unavailable", `Could not compile the runtime: ${(error as Error).message}`, {
      hint: "Allow 'wasm-unsafe-eval' in the script-src of the page's Content-Security-Policy.",
    });
  }
}
