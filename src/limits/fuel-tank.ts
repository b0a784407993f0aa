import type { Budget } from "./budget.ts";

/** Moves fuel between a run's budget and the counter of a metered module. */
export class FuelTank {
  readonly #counter: WebAssembly.Global<"i32">;
  readonly #budget: Budget;
  readonly #size: number | undefined;
  #level = 0;

  constructor(counter: WebAssembly.Global<"i32">, budget: Budget, size?: number) {
    this.#size = size;
    this.#counter = counter;
    this.#budget = budget;
    this.#fill();
  }

  #fill(): void {
    this.#level = this.#budget.nextTank(this.#size);
    this.#counter.value = this.#level;
  }

  /** Bills what the module has burnt since the last time. Throws if that passes the limit. */
  settle(): void {
    const burnt = this.#level - this.#counter.value;
    this.#level -= burnt;
    this.#budget.burn(burnt);
  }

  refill(): void {
    this.settle();
    this.#fill();
  }
}
