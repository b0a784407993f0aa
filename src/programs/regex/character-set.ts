import { CHARACTER_CLASSES, type Predicate } from "../kit/characters.ts";
import { isRawByte } from "../kit/text.ts";
import { Side } from "./tree.ts";

const isAlphanumeric = CHARACTER_CLASSES.get("alnum") as Predicate;

export const isWord: Predicate = (code: number): boolean => code === 0x5f || isAlphanumeric(code);

const computeSide = (code: number): number => (code === 10 ? Side.newline : isWord(code) ? Side.word : Side.other);

const ASCII_SIDES = Uint8Array.from({ length: 128 }, (_, code) => computeSide(code));

/** A code of -1 is the edge of the text. */
export const sideOf = (code: number): number => (code < 0 ? Side.edge : (ASCII_SIDES[code] ?? computeSide(code)));

/** The character that ends at `at`, or -1 at the start. */
export function codeBefore(text: string, at: number): number {
  if (at === 0) return -1;
  const pair = at > 1 ? (text.codePointAt(at - 2) as number) : 0;
  return pair > 0xffff ? pair : text.charCodeAt(at - 1);
}

/** The character in its other case, or itself. */
export function otherCase(code: number): number {
  const character = String.fromCodePoint(code);
  const lower = character.toLowerCase();
  const other = lower === character ? character.toUpperCase() : lower;
  return other.length === character.length ? (other.codePointAt(0) as number) : code;
}

/** A bracket expression, or anything else that matches one character. */
export class CharacterSet {
  readonly #ranges: number[] = [];
  readonly #predicates = new Set<Predicate>();
  readonly #isNegated: boolean;
  readonly #ignoresCase: boolean;
  /** Otherwise a raw byte is no character, and is in no negated set. */
  readonly #isBytewise: boolean;
  /** For each ASCII character: 0 until it is asked for, then 1 for no and 2 for yes. */
  #known: Uint8Array | undefined;

  constructor(isNegated = false, ignoresCase = false, isBytewise = false) {
    this.#isBytewise = isBytewise;
    this.#isNegated = isNegated;
    this.#ignoresCase = ignoresCase;
  }

  /** About how many steps a test takes. */
  get size(): number {
    return 1 + this.#ranges.length + 8 * this.#predicates.size;
  }

  add(first: number | Predicate, last?: number): this {
    if (typeof first === "number") this.#ranges.push(first, last ?? first);
    else this.#predicates.add(first);
    return this;
  }

  has(code: number): boolean {
    if (code > 127) return this.#compute(code);
    this.#known ??= new Uint8Array(128);
    this.#known[code] ||= this.#compute(code) ? 2 : 1;
    return this.#known[code] === 2;
  }

  #compute(code: number): boolean {
    const isListed = this.#lists(code) || (this.#ignoresCase && this.#lists(otherCase(code)));
    return this.#isNegated ? !isListed && (this.#isBytewise || !isRawByte(code)) : isListed;
  }

  #lists(code: number): boolean {
    const ranges = this.#ranges;
    for (let at = 0; at < ranges.length; at += 2)
      if (code >= (ranges[at] as number) && code <= (ranges[at + 1] as number)) return true;
    for (const predicate of this.#predicates) if (predicate(code)) return true;
    return false;
  }
}
