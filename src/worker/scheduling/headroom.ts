/** As arguments, these take 64 KiB of stack. */
const HEADROOM: readonly number[] = Array.from({ length: 8192 }, () => 0);

function nothing(): void {}

/**
 * Overflows the stack now if little of it is left. With JSPI, imports run on a stack of their own. Without it a guest
 * can call from the very end of this one, and an overflow halfway through a change would damage what later runs rely on.
 */
export function demandHeadroom(): void {
  Reflect.apply(nothing, undefined, HEADROOM);
}
