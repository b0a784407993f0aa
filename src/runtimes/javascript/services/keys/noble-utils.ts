// Stands in for "@noble/hashes/utils.js" in the libraries of the `keys` asset (see scripts/build/assets.ts), so that
// they draw on the calling process's randomness, which a deterministic run seeds.

export * from "../../../../../node_modules/@noble/hashes/utils.js";

let fill: (bytes: Uint8Array) => void;

/** Holds until the next call, so it is made before each piece of work. */
export function drawFrom(source: typeof fill): void {
  fill = source;
}

export function randomBytes(length = 32): Uint8Array {
  const bytes = new Uint8Array(length);
  fill(bytes);
  return bytes;
}
