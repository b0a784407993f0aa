// A browser process has address space for about 125 WebAssembly memories, over all its workers. Only garbage collection
// frees one, and a worker that runs short collects only its own garbage. A memory cannot shrink.

const MAX_ABANDONED = 12;
const IDLE_MS = 25;
/** V8 starts a full collection once this much more is held outside its heap. The pages are never touched. */
const BALLAST_BYTES = 128 * 2 ** 20;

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
  if (++abandoned >= MAX_ABANDONED) provokeCollection();
  else idleTimer = setTimeout(provokeCollection, IDLE_MS);
}
