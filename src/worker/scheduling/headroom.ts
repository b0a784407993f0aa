// No host says how much of a thread's stack is left. But arguments go on it, at 8 bytes each, so a call with many of
// them either fits or overflows.

/** Firefox keeps longer lists off the stack, so more than this is tested by one such call inside another. */
const STEP_BYTES = 16 * 1024;
const STEP: readonly number[] = new Array<number>(STEP_BYTES / 8).fill(0);
const HEADROOM_BYTES = 64 * 1024;
/** What `measureStack` holds back: enough for `demandHeadroom`, and for an engine to make its error. */
const RESERVE_BYTES = 96 * 1024;

/** How much further `descend` is to go. After an overflow, it tells how far it got. */
let bytesToGo = 0;

function descend(): number {
  bytesToGo -= STEP_BYTES;
  // Adding to the result keeps this from being a tail call, which Safari would make without a new frame.
  return bytesToGo <= 0 ? 0 : 1 + Reflect.apply(descend, undefined, STEP);
}

function demandStack(bytes: number): void {
  bytesToGo = bytes;
  Reflect.apply(descend, undefined, STEP);
}

/**
 * Overflows the stack now if little of it is left. With JSPI, imports run on a stack of their own. Without it a guest
 * can call from the very end of this one, and an overflow halfway through a change would damage what later runs rely on.
 */
export function demandHeadroom(): void {
  demandStack(HEADROOM_BYTES);
}

/** How many bytes of this thread's stack an engine may still use, up to `wantedBytes`. A megabyte takes 0.1 to 0.3 ms. */
export function measureStack(wantedBytes: number): number {
  try {
    demandStack(wantedBytes + RESERVE_BYTES);
    return wantedBytes;
  } catch {
    // The end of the stack, which is the answer.
    return Math.max(0, wantedBytes - bytesToGo);
  }
}
