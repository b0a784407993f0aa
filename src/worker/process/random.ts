export type FillRandom = (bytes: Uint8Array) => void;

const MAX_AT_ONCE = 65_536;

export function fillSecurely(bytes: Uint8Array): void {
  for (let at = 0; at < bytes.length; at += MAX_AT_ONCE) {
    crypto.getRandomValues(bytes.subarray(at, at + MAX_AT_ONCE) as Uint8Array<ArrayBuffer>);
  }
}

/** The sfc32 generator. Changing it would change every deterministic run's output. */
export function seededRandom(seed: number): FillRandom {
  let a = 0;
  let b = seed | 0;
  let c = Math.floor(seed / 2 ** 32) | 0;
  let counter = 1;
  const next = (): number => {
    const result = (a + b + counter++) | 0;
    a = b ^ (b >>> 9);
    b = (c + (c << 3)) | 0;
    c = (((c << 21) | (c >>> 11)) + result) | 0;
    return result;
  };
  // Neighbouring seeds need a few rounds to part ways.
  for (let round = 0; round < 15; round++) next();
  return (bytes: Uint8Array): void => {
    for (let index = 0; index < bytes.length; index++) bytes[index] = next() >>> 24;
  };
}
