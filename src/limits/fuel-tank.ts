/** A run's fuel, as metered code sees it. */
export interface FuelSource {
  /** How much to put in a module's counter. */
  nextTank(size?: number): number;
  /** Throws if that passes the limit. */
  burn(units: number): void;
}

/** Moves fuel between a run's budget and the counter of a metered module. */
export class FuelTank {
  readonly #counter: WebAssembly.Global<"i32">;
  readonly #source: FuelSource;
  readonly #size: number | undefined;
  #level = 0;

  constructor(counter: WebAssembly.Global<"i32">, source: FuelSource, size?: number) {
    this.#size = size;
    this.#counter = counter;
    this.#source = source;
    this.#fill();
  }

  #fill(): void {
    this.#level = this.#source.nextTank(this.#size);
    this.#counter.value = this.#level;
  }

  /** Bills what the module has burnt since the last time. Throws if that passes the limit. */
  settle(): void {
    const burnt = this.#level - this.#counter.value;
    this.#level -= burnt;
    this.#source.burn(burnt);
  }

  refill(): void {
    this.settle();
    this.#fill();
  }
}
