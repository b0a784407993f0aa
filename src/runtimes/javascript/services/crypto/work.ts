import type { Task } from "../../../../worker/syscalls.ts";
import type { ServiceContext } from "../service.ts";

/** A multiple of every block size that slicing could disturb. */
const SLICE_BYTES = 65536;

export function checkBytes(value: unknown): Uint8Array {
  if (!(value instanceof Uint8Array)) throw new TypeError("Expected bytes");
  return value;
}

export function checkCount(value: unknown): number {
  if (!Number.isSafeInteger(value) || (value as number) < 0) throw new TypeError("Expected a count");
  return value as number;
}

/** Bills the bytes, and gives the kernel a turn between slices of them. */
export function* inSlices(
  context: ServiceContext,
  bytes: Uint8Array,
  use: (slice: Uint8Array, start: number) => unknown,
): Task<void> {
  for (let start = 0; start < checkBytes(bytes).length; start += SLICE_BYTES) {
    if (start > 0) yield;
    const slice = bytes.subarray(start, start + SLICE_BYTES);
    context.charge(slice.length);
    use(slice, start);
  }
}
