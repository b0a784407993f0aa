// The host keeps a string that was built with `+` as a tree of its pieces, and a slice as a view of the whole. Either
// can take far more memory than its length says, so such strings are copied before they are kept.

/** The host copies shorter strings itself. */
const SHORT = 13;

const copyOf = (text: string): string => [text.slice(0, 1), text.slice(1)].join("");

/** A piece of a text, which does not keep a much longer whole alive. */
export const detached = (piece: string, wholeLength: number): string =>
  piece.length >= SHORT && 2 * piece.length < wholeLength ? copyOf(piece) : piece;

/** A variable's new value. It is copied each time it has changed in size by some per cent, so appending stays linear. */
export function compacted(value: string, old = ""): string {
  const step = (text: string): number => Math.floor(16 * Math.log2(text.length));
  return value.length >= SHORT && step(value) !== step(old) ? copyOf(value) : value;
}
