import { type Conversion, formatFloat, formatInteger, pad } from "../kit/format-number.ts";
import { Failure } from "../kit/messages.ts";
import { characterCount, rawByte, sliceCharacters } from "../kit/text.ts";
import { type Heap, toNumber, type Value } from "./value.ts";

/** A width or precision of NaN is taken from the arguments. */
type Piece = string | Conversion;

const PIECE = /%([-+ #0']*)(\*|\d*)(?:\.(\*|\d*))?[hlL]*([a-gAEFGiosuxX%])|%|[^%]+/g;
const MAX_CACHED = 32;
const CONVERSION_UNITS = 300;

function parse(format: string): Piece[] {
  if (/%\d+\$/.test(format)) throw new Failure("positional conversions such as %1$s are not supported");
  return Array.from(format.matchAll(PIECE), ([text, flags = "", width, precision, letter]): Piece => {
    if (!letter || letter === "%" || letter === "b") return letter === "%" ? letter : text;
    return { flags, width: Number(width), precision: precision === undefined ? undefined : Number(precision), letter };
  });
}

export const specialText = (number: number): string => (Number.isNaN(number) ? "-nan" : number > 0 ? "+inf" : "-inf");

/** `sprintf`, which remembers the formats that it has parsed. */
export class Formatter {
  readonly #heap: Heap;
  readonly #toText: (value: Value) => string;
  readonly #isBytewise: boolean;
  readonly #parsed = new Map<string, Piece[]>();

  constructor(heap: Heap, toText: (value: Value) => string, isBytewise: boolean) {
    this.#isBytewise = isBytewise;
    this.#heap = heap;
    this.#toText = toText;
  }

  format(format: string, values: readonly Value[]): string {
    let [text, used] = ["", 0];
    const take = (): Value => {
      if (used === values.length) throw new Failure("not enough arguments to satisfy format string");
      return values[used++];
    };
    for (const piece of this.#piecesOf(format)) {
      if (typeof piece === "string") {
        text += piece;
        continue;
      }
      let conversion = piece;
      if (Number.isNaN(piece.width) || Number.isNaN(piece.precision)) {
        const width = Number.isNaN(piece.width) ? Math.trunc(toNumber(take())) || 0 : piece.width;
        const precision = Number.isNaN(piece.precision) ? Math.trunc(toNumber(take())) : (piece.precision ?? -1);
        const flags = width < 0 ? `${piece.flags}-` : piece.flags;
        conversion = { ...piece, flags, width: Math.abs(width), precision: precision >= 0 ? precision : undefined };
      }
      this.#heap.touch(
        CONVERSION_UNITS +
          text.length +
          conversion.width +
          (conversion.letter === "s" ? 0 : (conversion.precision ?? 0)),
      );
      text += this.#convert(conversion, take());
    }
    this.#heap.touch(text.length);
    return text;
  }

  #piecesOf(format: string): Piece[] {
    let pieces = this.#parsed.get(format);
    if (pieces) return pieces;
    this.#heap.touch(40 * format.length);
    pieces = parse(format);
    if (this.#parsed.size === MAX_CACHED) this.#parsed.clear();
    if (format.length < 1000) this.#parsed.set(format, pieces);
    return pieces;
  }

  #convert(conversion: Conversion, value: Value): string {
    const { letter, precision, width } = conversion;
    if (letter === "s" || (letter === "c" && typeof value === "string")) {
      const most = letter === "c" ? 1 : precision;
      const text = most === undefined ? this.#toText(value) : sliceCharacters(this.#toText(value), 0, most);
      return width > 0 ? pad(conversion, text, characterCount(text)) : text;
    }
    const number = toNumber(value);
    if (letter === "c" && this.#isBytewise) return pad(conversion, rawByte(number & 0xff), 1);
    if (letter === "c")
      return pad(conversion, String.fromCodePoint(number >>> 0 <= 0x10ffff ? number >>> 0 : 0xfffd), 1);
    if (!Number.isFinite(number)) return pad(conversion, specialText(number));
    return "diouxX".includes(letter) ? formatInteger(conversion, Math.trunc(number)) : formatFloat(conversion, number);
  }
}
