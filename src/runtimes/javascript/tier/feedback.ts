import type { Heap } from "../engine/heap.ts";
import type { Instruction } from "./bytecode/decode.ts";
import { SEEN_BITS, Seen, Site, SiteFlag } from "./support/records.ts";

export const INTEGER: number = Seen.int | Seen.whole;
export const NUMBER: number = INTEGER | Seen.float;
export const OBJECT: number = Seen.array | Seen.typedArray | Seen.object;
const SEEN_MASK = 2 ** SEEN_BITS - 1;
const OPERANDS_MASK = 2 ** (3 * SEEN_BITS) - 1;

/** Whether something was seen, and nothing outside `kinds`. */
export const isOnly = (seen: number, kinds: number): boolean => seen !== 0 && (seen & ~kinds) === 0;

/** How little an instruction may assume. It goes up each time that a guard fails for a reason that the record does not show. */
export const Caution = { none: 0, some: 1, full: 2 } as const;

/** What is known of how one function has run. */
export class Feedback {
  readonly record: number;
  /** Compiles what has not run too, so that it need not give up there. */
  coversAll = false;
  /** Assumes nothing anywhere: the last resort. */
  distrustsAll = false;
  readonly #heap: Heap;
  readonly #cautions = new Map<number, number>();
  /** What the last compilation knew of each instruction. */
  readonly #known = new Map<number, string>();

  constructor(heap: Heap, record: number) {
    this.#heap = heap;
    this.record = record;
  }

  siteAt(offset: number): number {
    return this.record + offset * Site.size;
  }

  /** For before each compilation. */
  learnFromFailures(instructions: Iterable<Instruction>): void {
    for (const instruction of instructions) {
      const { offset } = instruction;
      const word = this.#seenAt(offset);
      const known = `${word & OPERANDS_MASK} ${this.hint(instruction)} ${this.result(instruction)}`;
      if (word & SiteFlag.failed) {
        this.#heap.setWord(this.siteAt(offset) + Site.seen, word & ~SiteFlag.failed);
        if (known === this.#known.get(offset)) this.#cautions.set(offset, this.caution(offset) + 1);
      }
      this.#known.set(offset, known);
    }
  }

  isWorthCompiling(offset: number): boolean {
    return this.coversAll || (this.#seenAt(offset) & SiteFlag.ran) !== 0;
  }

  /** The `Seen` bits of the operand `depth` below the top. Nothing is known of any below the third. */
  operand({ offset }: Instruction, depth: number): number {
    return depth > 2 ? 0 : (this.#seenAt(offset) >>> (depth * SEEN_BITS)) & SEEN_MASK;
  }

  /** What an instruction leaves on top is what the next one finds. */
  result({ end }: Instruction): number {
    return this.#seenAt(end) & SEEN_MASK;
  }

  hint({ offset }: Instruction): number {
    return this.#heap.word(this.siteAt(offset) + Site.hint);
  }

  caution(offset: number): number {
    return this.distrustsAll ? Caution.full : (this.#cautions.get(offset) ?? Caution.none);
  }

  #seenAt(offset: number): number {
    return this.#heap.word(this.siteAt(offset) + Site.seen);
  }
}
