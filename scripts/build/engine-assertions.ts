// The stock build keeps C's `assert`, with the text of each condition and the name of its function. Here a failed one
// only traps, so that text is never read, and blanking it makes every first download smaller.

import { ModuleSections, Section } from "../../src/limits/wasm/module.ts";

const ASSERTION =
  /\(call \$fimport\$0\s+\(i32.const (\d+)\)\s+\(i32.const (\d+)\)\s+\(i32.const \d+\)\s+\(i32.const (\d+)\)/g;
const NUMBER = /(?:i32.const |offset=)(\d+)/g;

/** A piece of the module's first memory contents, as a view of the binary. */
interface Segment {
  readonly offset: number;
  readonly bytes: Uint8Array;
}

function segmentsOf(binary: Uint8Array<ArrayBuffer>): Segment[] {
  return new ModuleSections(binary).entries(Section.data, (reader): Segment => {
    // Each is "active in memory 0", `i32.const`, the offset, `end`, and the bytes.
    reader.byte();
    reader.byte();
    const offset = reader.unsigned();
    reader.byte();
    return { offset, bytes: reader.sized() };
  });
}

/** A copy of the stock binary, with zeroes for the strings that only assertions name. `code` is its text. */
export function withoutAssertionTexts(stock: Uint8Array, code: string): Uint8Array {
  const binary = new Uint8Array(stock);
  const segments = segmentsOf(binary);
  // The linker lets one string be the end of another, so any other number that points into a string keeps it.
  const used = new Set([...code.replace(ASSERTION, "").matchAll(NUMBER)].map(([, number]) => Number(number)));
  for (const { offset, bytes } of segments) {
    const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    for (let at = -offset & 3; at + 4 <= bytes.length; at += 4) used.add(view.getUint32(at, true));
  }
  for (const address of [...code.matchAll(ASSERTION)].flatMap((match) => match.slice(1).map(Number))) {
    const { offset, bytes } = segments.findLast((segment) => segment.offset <= address) as Segment;
    const start = address - offset;
    const end = bytes.indexOf(0, start);
    const isShared = bytes[start - 1] !== 0 || bytes.subarray(start, end).some((_, index) => used.has(address + index));
    if (!isShared) bytes.fill(0, start, end);
  }
  return binary;
}
