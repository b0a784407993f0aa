import { type Pattern, patternsOf, type Step } from "./spellings.ts";

/** Without a bound, a guest could make the page hold back all of its output. */
const MAX_FILLER_BYTES = 80;

export interface Findings {
  /** In the order of their starts. They may overlap. */
  readonly matches: [start: number, end: number][];
  /** Where a secret may start whose end has not arrived, or else the length of the bytes. */
  readonly openAt: number;
}

/** One try of one pattern, at one place. */
class Attempt {
  /** Set if the bytes ended in the middle of a way to match. */
  ranOut = false;
  readonly #bytes: Uint8Array;

  constructor(bytes: Uint8Array) {
    this.#bytes = bytes;
  }

  /**
   * The end of the longest match, or -1. A backslash or a percent sign may be itself or begin an escape, so it follows
   * all readings at once, as the list of places that they have reached.
   */
  match(pattern: Pattern, start: number): number {
    const bytes = this.#bytes;
    let reached = [start];
    this.ranOut = false;
    for (const step of pattern) {
      const [only] = reached as [number];
      if (reached.length === 1 && step.spellings.length === 1) {
        // Most characters are letters and digits, which have one spelling of one byte.
        this.ranOut ||= only === bytes.length;
        if (bytes[only] !== step.spellings[0]?.[0]) return -1;
        reached[0] = only + 1;
      } else {
        reached = this.#follow(step, reached);
        if (reached.length === 0) return -1;
      }
    }
    return Math.max(...reached);
  }

  #follow({ spellings, isFiller }: Step, from: number[]): number[] {
    const bytes = this.#bytes;
    // Filler goes on from each place that it adds.
    const reached = isFiller ? from : [];
    for (const at of from) {
      if (isFiller && reached.length > MAX_FILLER_BYTES) break;
      for (const spelling of spellings) {
        let length = 0;
        while (length < spelling.length && bytes[at + length] === spelling[length]) length++;
        if (length < spelling.length) this.ranOut ||= at + length === bytes.length;
        else if (!reached.includes(at + length)) reached.push(at + length);
      }
    }
    return reached;
  }
}

/** Finds secrets in bytes, however they are spelled. */
export class SecretFinder {
  /** The patterns that can start with each byte. */
  readonly #startingWith: (Pattern[] | undefined)[] = Array.from({ length: 256 });

  constructor(values: readonly string[]) {
    for (const pattern of patternsOf(values)) {
      for (const byte of new Set(pattern[0]?.spellings.map(([first]) => first as number))) {
        this.#startingWith[byte] = [...(this.#startingWith[byte] ?? []), pattern];
      }
    }
  }

  /** With `isLast`, no more bytes will follow. */
  find(bytes: Uint8Array, isLast: boolean): Findings {
    const attempt = new Attempt(bytes);
    const matches: Findings["matches"] = [];
    for (let at = 0; at < bytes.length; at++) {
      const patterns = this.#startingWith[bytes[at] as number];
      if (!patterns) continue;
      let end = -1;
      for (const pattern of patterns) {
        end = Math.max(end, attempt.match(pattern, at));
        if (attempt.ranOut && !isLast) return { matches, openAt: at };
      }
      if (end >= 0) matches.push([at, end]);
    }
    return { matches, openAt: bytes.length };
  }
}
