import { Refusal } from "../refusal.ts";
import type { State } from "./state.ts";
import { localsOf } from "./values.ts";
import type { ValueType } from "./wasm.ts";

/** Each takes room on the host's stack in unoptimised code. */
const MAX_LOCALS = 1000;

/** The locals of one WebAssembly function. */
export class Locals {
  /** Of those after the parameters. */
  readonly types: ValueType[] = [];
  readonly #first: number;
  readonly #temporaries = new Map<ValueType, number[]>();
  readonly #homes = new Map<number, number>();
  #taken = new Set<number | undefined>();

  constructor(parameterCount: number) {
    this.#first = parameterCount;
  }

  add(type: ValueType): number {
    if (this.types.length >= MAX_LOCALS) throw new Refusal("it needs too many locals");
    return this.#first + this.types.push(type) - 1;
  }

  /** Where the slot at `place` is kept, as this type, at the start of a block that has several ways in. */
  home(place: number, type: ValueType): number {
    const key = place * 256 + type;
    const index = this.#homes.get(key) ?? this.add(type);
    this.#homes.set(key, index);
    return index;
  }

  /** For before each instruction. Frees the temporaries that the state no longer names. */
  keepOnly({ variables, stack }: State): void {
    const taken = new Set<number | undefined>();
    for (const slots of [variables, stack]) {
      for (const slot of slots)
        if (slot && slot.value.bits === undefined) for (const index of localsOf(slot.value)) taken.add(index);
    }
    this.#taken = taken;
  }

  temporary(type: ValueType): number {
    const pool = this.#temporaries.get(type) ?? [];
    this.#temporaries.set(type, pool);
    let index = pool.find((candidate) => !this.#taken.has(candidate));
    if (index === undefined) {
      index = this.add(type);
      pool.push(index);
    }
    this.#taken.add(index);
    return index;
  }
}
