import type { Task } from "../../worker/syscalls.ts";
import { CHARACTER_CLASSES, LETTER_ESCAPES } from "../kit/characters.ts";
import { Failure, quoteWord } from "../kit/messages.ts";
import { asBytes } from "../kit/text.ts";
import { type Tool, utility } from "../kit/tool.ts";

const BYTES = Array.from({ length: 256 }, (_, byte) => byte);
const MAX_REPEATS = 4096;

const CHARACTER = String.raw`\\[0-3][0-7]{2}|\\[0-7]{1,2}|\\?.`;
const ELEMENT = new RegExp(
  String.raw`\[:([^:]*):\]|\[=(${CHARACTER})=\]|\[(${CHARACTER})\*(\d*)\]|(${CHARACTER})(?:-(${CHARACTER}))?`,
  "gs",
);

function byteOf(text: string): number {
  if (/^\\[0-7]/.test(text)) return Number.parseInt(text.slice(1), 8);
  return (text.length === 1 ? text : (LETTER_ESCAPES[text.slice(1)] ?? text.slice(1))).charCodeAt(0);
}

/** The bytes that a set lists. `[c*]` pads it to `length`, and is allowed only if that is given. */
function expand(tool: Tool, source: string, length?: number): number[] {
  const bytes: number[] = [];
  let filler: [at: number, byte: number] | undefined;
  for (const [, name, equal, repeated, count, first, last] of asBytes(source).matchAll(ELEMENT)) {
    const size = bytes.length;
    if (name !== undefined) {
      const belongs = CHARACTER_CLASSES.get(name);
      if (!belongs) throw new Failure(`invalid character class ${quoteWord(name)}`);
      bytes.push(...BYTES.filter((byte) => byte < 128 && belongs(byte)));
    } else if (repeated && Number(count) > 0) {
      const times = Number.parseInt(count as string, count?.startsWith("0") ? 8 : 10);
      bytes.push(...new Array<number>(Math.min(times, MAX_REPEATS)).fill(byteOf(repeated)));
    } else if (repeated) {
      if (length === undefined) throw new Failure("the [c*] repeat construct may not appear in string1");
      filler = [bytes.length, byteOf(repeated)];
    } else {
      const low = byteOf(equal ?? (first as string));
      const high = last ? byteOf(last) : low;
      if (high < low)
        throw new Failure(`range-endpoints of '${first}-${last}' are in reverse collating sequence order`);
      bytes.push(...BYTES.slice(low, high + 1));
    }
    tool.claim(8 * (bytes.length - size));
  }
  if (!filler) return bytes;
  const padding = new Array<number>(Math.max(0, (length ?? 0) - bytes.length)).fill(filler[1]);
  return bytes.slice(0, filler[0]).concat(padding, bytes.slice(filler[0]));
}

interface Tables {
  /** What each byte becomes, or -1 to delete it. */
  readonly map: Int16Array;
  readonly squeezed: Uint8Array;
  last: number;
}

function translate(bytes: Uint8Array, tables: Tables): Uint8Array {
  const { map, squeezed } = tables;
  let [used, last] = [0, tables.last];
  for (let at = 0; at < bytes.length; at++) {
    const byte = map[bytes[at] as number] as number;
    if (byte < 0 || (byte === last && squeezed[byte])) continue;
    bytes[used++] = last = byte;
  }
  tables.last = last;
  return bytes.subarray(0, used);
}

export const tr = utility(function* (tool: Tool): Task<void> {
  const options = tool.options("+ c|C|complement d|delete s|squeeze-repeats t|truncate-set1");
  const [deletes, squeezes] = [options.has("d"), options.has("s")];
  const [first = "", second] = options.expectOperands(deletes === squeezes ? 2 : 1, deletes && !squeezes ? 1 : 2);
  const listed = expand(tool, first);
  const from = options.has("c") ? BYTES.filter((byte) => !listed.includes(byte)) : listed;
  const to = second === undefined ? undefined : expand(tool, second, from.length);
  const tables: Tables = { map: Int16Array.from(BYTES), squeezed: new Uint8Array(256), last: -1 };
  if (!deletes && to?.length === 0 && from.length > 0 && !options.has("t"))
    throw new Failure("when not truncating set1, string2 must be non-empty");
  for (const [index, byte] of from.entries()) {
    if (deletes) tables.map[byte] = -1;
    else if (to && (index < to.length || !options.has("t"))) tables.map[byte] = to[index] ?? (to.at(-1) as number);
  }
  if (squeezes) for (const byte of to ?? from) tables.squeezed[byte] = 1;
  const reader = tool.open("-");
  for (let bytes = yield* reader.bytes(); bytes; bytes = yield* reader.bytes()) {
    tool.spend(bytes.length);
    yield* tool.out.writeBytes(translate(bytes, tables));
  }
});
