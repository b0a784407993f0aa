// No host says how much of a thread's stack is left. But arguments go on it, at 8 bytes each, so a call with many of
// them either fits or overflows.

const zeros = (bytes: number): readonly number[] => new Array<number>(bytes / 8).fill(0);

const HEADROOM = zeros(64 * 1024);
/** Firefox keeps longer lists off the stack. */
const STEP_BYTES = 16 * 1024;
const STEP = zeros(STEP_BYTES);
/** What `measureStack` holds back: enough for `demandHeadroom`, and for an engine to make its error. */
const RESERVE_BYTES = 96 * 1024;

function nothing(): void {}

/**
 * Overflows the stack now if little of it is left. With JSPI, imports run on a stack of their own. Without it a guest
 * can call from the very end of this one, and an overflow halfway through a change would damage what later runs rely on.
 */
export function demandHeadroom(): void {
  Reflect.apply(nothing, undefined, HEADROOM);
}

/** How many bytes of this thread's stack an engine may still use, up to `wantedBytes`. A megabyte takes 0.1 to 0.3 ms. */
export function measureStack(wantedBytes: number): number {
  let found = -RESERVE_BYTES;
  // Adding to the result keeps this from being a tail call, which Safari would make without a new frame.
  const descend = (): number => {
    found += STEP_BYTES;
    return found >= wantedBytes ? 0 : 1 + Reflect.apply(descend, undefined, STEP);
  };
  try {
    descend();
  } catch {
    // The end of the stack, which is the answer.
  }
  return Math.max(0, Math.min(found, wantedBytes));
}
