import type { Task } from "../../worker/syscalls.ts";
import { escapeLetterOf } from "../kit/characters.ts";
import { formatFloat } from "../kit/format-number.ts";
import { Failure, quoteWord } from "../kit/messages.ts";
import { parseChoice, parseCount, parseSize } from "../kit/options.ts";
import { type Tool, utility } from "../kit/tool.ts";
import { dumpRows, inBase, printable } from "./dump-rows.ts";

const SHORTHANDS: Readonly<Record<string, string>> = {
  a: "a",
  b: "o1",
  c: "c",
  d: "u2",
  f: "f4",
  i: "d4",
  l: "d8",
  o: "o2",
  s: "d2",
  x: "x2",
};
const SIZES: Readonly<Record<string, number>> = { C: 1, S: 2, I: 4, L: 8, F: 4, D: 8 };
const NAMES =
  "nul soh stx etx eot enq ack bel bs ht nl vt ff cr so si dle dc1 dc2 dc3 dc4 nak syn etb can em sub esc fs gs rs us sp".split(
    " ",
  );

interface Format {
  readonly size: number;
  readonly width: number;
  readonly showsText: boolean;
  show(value: bigint): string;
}

export function showCharacter(byte: number): string {
  const character = String.fromCharCode(byte);
  const letter = byte === 0 ? "0" : escapeLetterOf(character);
  return letter ? `\\${letter}` : byte >= 32 && byte < 127 ? character : inBase(byte, 8, 3);
}

/** The fewest digits that read back as the same number. */
function showFloat(bits: bigint, size: number): string {
  const { buffer } = BigUint64Array.of(bits);
  const value = (size === 4 ? new Float32Array(buffer) : new Float64Array(buffer))[0] as number;
  if (Number.isNaN(value)) return BigInt.asIntN(8 * size, bits) < 0 ? "-nan" : "nan";
  const isTiny = Math.abs(value) < (size === 4 ? 2 ** -126 : 2 ** -1022);
  for (let precision = isTiny ? 1 : size === 4 ? 6 : 15; ; precision++) {
    const text = formatFloat({ flags: "", width: 0, precision, letter: "g" }, value);
    if (!Number.isFinite(value) || (size === 4 ? Math.fround(Number(text)) : Number(text)) === value) return text;
  }
}

function parseFormats(text: string): Format[] {
  const type = /([ac])(z?)|([doux](?:[1248CSIL])?|f[48FD]?)(z?)/g;
  if (text.replace(type, "") !== "") throw new Failure(`invalid type string ${quoteWord(text)}`);
  return Array.from(text.matchAll(type), ([whole]): Format => {
    const [letter, given = ""] = whole.replace("z", "");
    const size = letter === "a" || letter === "c" ? 1 : (SIZES[given] ?? (Number(given) || (letter === "f" ? 8 : 4)));
    const base = letter === "o" ? 8 : letter === "x" ? 16 : 10;
    const width =
      letter === "f"
        ? size === 4
          ? 15
          : 24
        : (letter === "d" ? -(2n ** BigInt(8 * size - 1)) : 256n ** BigInt(size) - 1n).toString(base).length;
    const show = (value: bigint): string => {
      const low = Number(value & 127n);
      if (letter === "a") return low === 127 ? "del" : (NAMES[low] ?? String.fromCharCode(low));
      if (letter === "c") return showCharacter(Number(value));
      if (letter === "f") return showFloat(value, size);
      return base === 10 ? String(letter === "d" ? BigInt.asIntN(8 * size, value) : value) : inBase(value, base, width);
    };
    return { size, width, show, showsText: whole.endsWith("z") };
  });
}

/** A count that may also be hexadecimal or octal. */
export const parseOffset = (text: string): number =>
  /^0(x[\da-f]+|[0-7]+)$/i.test(text)
    ? Number(text.replace(/^0(?=\d)/, "0o"))
    : parseSize(text, "invalid number of bytes");

export const od = utility(function* (tool: Tool): Task<void> {
  const options = tool.options(
    "A|address-radix= endian= j|skip-bytes= N|read-bytes= t|format= v|output-duplicates w|width=? a b c d f i l o s x",
  );
  const formats = parseFormats(
    options.list.map(([key, value]) => (key === "t" ? value : (SHORTHANDS[key] ?? ""))).join("") || "o2",
  );
  const radix = parseChoice(options.get("A") ?? "o", "--address-radix", ["d", "o", "x", "none"]);
  const isBig = parseChoice(options.get("endian") ?? "little", "--endian", ["big", "little"]) === "big";
  const address = (offset: number): string =>
    radix === "none" ? "" : radix === "x" ? inBase(offset, 16, 6) : inBase(offset, radix === "o" ? 8 : 10, 7);
  const width = options.has("w") ? parseCount(options.get("w") || "32", "invalid width", 1) : 16;
  if (formats.some(({ size }) => width % size !== 0)) throw new Failure(`invalid width ${width}`);
  const total = formats.reduce((most, format) => Math.max(most, ((format.width + 1) * width) / format.size), 0);
  const showLine = ({ size, show, showsText }: Format, row: Uint8Array): string => {
    const count = width / size;
    let line = "";
    for (let index = 0; index * size < row.length; index++) {
      let value = 0n;
      for (let at = 0; at < size; at++)
        value = (value << 8n) | BigInt(row[index * size + (isBig ? at : size - 1 - at)] ?? 0);
      // The room that a narrow format has to spare is spread over its fields, so that all formats line up.
      line += show(value).padStart(total - Math.floor((total * (count - index - 1)) / count) - line.length);
    }
    return showsText ? `${line.padEnd(total)}  >${printable(row)}<` : line;
  };
  const skip = parseOffset(options.get("j") ?? "0");
  tool.ensureRoom(total * formats.length);
  const end = yield* dumpRows(tool, options.operands, {
    skip,
    width,
    limit: options.has("N") ? parseOffset(options.get("N") ?? "") : Infinity,
    squeezes: !options.has("v"),
    show: (row, offset) =>
      formats
        .map((format, at) => `${at === 0 ? address(offset) : " ".repeat(address(0).length)}${showLine(format, row)}\n`)
        .join(""),
  });
  if (end < skip) throw new Failure("cannot skip past end of combined input");
  if (radix !== "none" && (tool.status === 0 || end > 0)) tool.out.write(`${address(end)}\n`);
});
