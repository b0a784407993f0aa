import { LETTER_ESCAPES } from "../kit/characters.ts";
import { formatInteger, pad } from "../kit/format-number.ts";
import { Failure } from "../kit/messages.ts";
import { rawByte } from "../kit/text.ts";
import type { Tool } from "../kit/tool.ts";
import { printable, type Rows } from "./dump-rows.ts";

/** A text that is printed `count` times, each time for the next `size` bytes. */
interface Unit {
  readonly count: number;
  readonly size: number;
  show(bytes: Uint8Array, offset: number): string;
}

const UNIT = /\s*(\d*)\s*(?:\/\s*(\d+))?\s*"((?:[^"\\]|\\.)*)"\s*/gy;
const TEXT = /^([^%]*)(?:%([-0 #+]*)(\d{0,3})(?:\.(\d{1,3}))?(_a[dox]|_p|[cdiouxX])([^%]*))?$/;

function parseUnit([, count, given, quoted = ""]: RegExpMatchArray): Unit {
  const text = quoted.replace(/\\(.)/g, (_, letter) => LETTER_ESCAPES[letter] ?? letter);
  const [whole, before = "", flags = "", width, precision, kind, after = ""] = TEXT.exec(text) ?? [];
  if (whole === undefined)
    throw new Failure(`"${quoted}" is not supported: a unit may have one of %c, %d, %o, %u, %x, %_a and %_p`);
  const isCharacter = kind === "c" || kind === "_p";
  const size = !kind || kind.startsWith("_a") ? 0 : Number(given ?? (isCharacter ? 1 : 4));
  if (![0, 1, ...(isCharacter ? [] : [2, 4, 8])].includes(size))
    throw new Failure(`bad byte count for conversion character ${kind}`);
  const conversion = {
    flags,
    width: Number(width ?? 0),
    precision: precision ? Number(precision) : undefined,
    letter: kind?.slice(-1) ?? "",
  };
  const convert = (bytes: Uint8Array, offset: number): string => {
    if (size === 0) return kind ? formatInteger(conversion, offset) : "";
    if (bytes.length === 0) return pad(conversion, "");
    if (isCharacter) return pad(conversion, kind === "c" ? rawByte(bytes[0] as number) : printable(bytes));
    const value = bytes.reduceRight((sum, byte) => (sum << 8n) | BigInt(byte), 0n);
    return formatInteger(conversion, kind === "d" || kind === "i" ? BigInt.asIntN(8 * size, value) : value);
  };
  return { count: Number(count || 1), size, show: (bytes, offset) => before + convert(bytes, offset) + after };
}

const sizeOf = (units: readonly Unit[]): number => units.reduce((sum, { count, size }) => sum + count * size, 0);

/** The formats of `hexdump -e`, each of which shows the same row. */
export function parseDumpFormats(tool: Tool, sources: readonly string[]): Pick<Rows, "width" | "show"> {
  const formats = sources.map((source) => {
    if (source.replace(UNIT, "") !== "") throw new Failure(`bad format {${source}}`);
    return Array.from(source.matchAll(UNIT), parseUnit);
  });
  const width = sizeOf(formats[0] ?? []);
  if (width === 0 || formats.some((units) => ![0, width].includes(sizeOf(units))))
    throw new Failure("each format must take the same number of bytes, and at least one");
  const pieces = formats.flat().reduce((sum, { count }) => sum + count, 0);
  tool.claim(pieces * (1000 + sources.join("").length));
  const show = (row: Uint8Array, offset: number): string => {
    let text = "";
    for (const units of formats) {
      let at = 0;
      for (const unit of units) {
        for (let left = unit.count; left > 0; left--, at += unit.size) {
          const piece = unit.show(row.subarray(at, at + unit.size), offset + at);
          text += left === 1 && unit.count > 1 ? piece.replace(/\s$/, "") : piece;
        }
      }
    }
    tool.spend(300 * pieces);
    return text;
  };
  return { width, show };
}
