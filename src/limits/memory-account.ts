import type { StopReason } from "../protocol/limits.ts";

/** The part of a run's budget that an account reads and reports to. */
interface MemoryBudget {
  readonly limits: { readonly memoryBytes: number };
  peakMemoryBytes: number;
  refusedBy: StopReason | null;
}

/** One process's memory: its WebAssembly heap, and what the host holds for it. */
export class MemoryAccount {
  readonly #budget: MemoryBudget;
  #used = 0;
  #ownLimit = Number.POSITIVE_INFINITY;

  constructor(budget: MemoryBudget) {
    this.#budget = budget;
  }

  get used(): number {
    return this.#used;
  }

  get available(): number {
    return this.limit - this.#used;
  }

  get limit(): number {
    return Math.min(this.#budget.limits.memoryBytes, this.#ownLimit);
  }

  /** A process may ask for less than its run allows, and never for more. */
  lowerLimit(bytes: number): void {
    this.#ownLimit = Math.min(this.#ownLimit, bytes);
  }

  /** False, and noted as a refusal, if that would pass the limit. */
  claim(bytes: number): boolean {
    if (!(bytes >= 0 && bytes <= this.available)) {
      this.#budget.refusedBy = "memory";
      return false;
    }
    this.#used += bytes;
    this.#budget.peakMemoryBytes = Math.max(this.#budget.peakMemoryBytes, this.#used);
    return true;
  }

  /** Claims for a heap that is to grow. `grow` is told the most that it may take, and may find that the host has less. */
  claimGrowth(bytes: number, grow: (maxBytes: number) => boolean): boolean {
    const { available } = this;
    if (!this.claim(bytes)) return false;
    if (grow(available)) return true;
    this.release(bytes);
    this.#budget.refusedBy = "memory";
    return false;
  }

  release(bytes: number): void {
    this.#used -= bytes;
  }

  /** Claims or throws. Returns the function that releases, once. */
  hold(bytes: number): () => void {
    if (!this.claim(bytes)) throw new RangeError("Out of memory");
    let held = bytes;
    return (): void => {
      this.release(held);
      held = 0;
    };
  }
}
