import { joinBytes } from "../../fs/content.ts";
import type { Task } from "../../worker/syscalls.ts";
import type { Reader } from "../kit/reader.ts";
import type { Tool } from "../kit/tool.ts";

export interface Rows {
  readonly skip: number;
  readonly limit: number;
  readonly width: number;
  /** Whether rows that repeat the one before are shown as one "*". */
  readonly squeezes: boolean;
  show(row: Uint8Array, offset: number): string;
}

/** Prints files, as one stream, in rows of bytes. Returns the offset that it reached. */
export function* dumpRows(
  tool: Tool,
  names: readonly string[],
  { skip, limit, width, squeezes, show }: Rows,
): Task<number> {
  let [position, offset, isRepeating] = [0, skip, false];
  let pending: Uint8Array = new Uint8Array(0);
  let previous = pending;
  tool.ensureRoom(100 * width);
  const print = (row: Uint8Array): void => {
    const repeats = squeezes && row.length === previous.length && row.every((byte, at) => byte === previous[at]);
    tool.out.write(repeats ? (isRepeating ? "" : "*\n") : show(row, offset));
    [previous, isRepeating, offset] = [row, repeats, offset + row.length];
  };
  yield* tool.eachInput(names, function* (reader: Reader): Task<void> {
    while (position < skip + limit) {
      const bytes = yield* reader.bytes(skip + limit - position);
      if (!bytes) return;
      pending = joinBytes([pending, bytes.subarray(Math.max(0, skip - position))]);
      position += bytes.length;
      for (; pending.length >= width; pending = pending.subarray(width)) {
        print(pending.subarray(0, width));
        if (tool.spend(isRepeating ? 100 + 5 * width : 200 * width)) yield* tool.pause();
      }
    }
  });
  if (pending.length > 0) print(pending);
  return position;
}

export const inBase = (number: number | bigint, base: number, digits: number): string =>
  number.toString(base).padStart(digits, "0");

export const printable = (row: Uint8Array): string =>
  Array.from(row, (byte) => (byte >= 32 && byte < 127 ? String.fromCharCode(byte) : ".")).join("");
