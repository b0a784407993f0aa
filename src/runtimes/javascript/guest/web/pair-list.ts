import type { InspectOptions } from "node:util";
import type { AnyFunction } from "../core/validate.ts";
import { validateFunction } from "../core/validate.ts";
import { inspect } from "../inspect/inspect.ts";
import { CUSTOM_INSPECT } from "../inspect/options.ts";
import { guardMembers } from "./interface.ts";

export type Pair<Value = string> = [name: string, value: Value];

export function valuesNamed<Value>(pairs: Pair<Value>[], name: string): Value[] {
  return pairs.filter((pair: Pair<Value>): boolean => pair[0] === name).map((pair: Pair<Value>): Value => pair[1]);
}

/** The list with `entry` in the place of the first of its name, and without the others. */
export function withOnly<Value>(pairs: Pair<Value>[], entry: Pair<Value>): Pair<Value>[] {
  const first = pairs.findIndex((pair: Pair<Value>): boolean => pair[0] === entry[0]);
  if (first < 0) return [...pairs, entry];
  return pairs.with(first, entry).filter((pair: Pair<Value>): boolean => pair === entry || pair[0] !== entry[0]);
}

export function byName(left: Pair<unknown>, right: Pair<unknown>): number {
  return left[0] < right[0] ? -1 : Number(left[0] > right[0]);
}

/** Adds `keys`, `values`, `entries`, `forEach` and iteration, all of which see changes made on the way. */
export function definePairIteration<Instance extends object>(
  Class: { prototype: Instance; name: string },
  pairsOf: (instance: Instance) => Pair<unknown>[],
): void {
  type Pick = (pair: Pair<unknown>) => unknown;
  class PairIterator {
    readonly #owner: Instance;
    readonly #pick: Pick;
    #index = 0;

    constructor(owner: Instance, pick: Pick) {
      this.#owner = owner;
      this.#pick = pick;
    }

    next(): IteratorResult<unknown> {
      const pair = pairsOf(this.#owner)[this.#index];
      if (!pair) return { value: undefined, done: true };
      this.#index++;
      return { value: this.#pick(pair), done: false };
    }

    [CUSTOM_INSPECT](depth: number | null, options: InspectOptions): string {
      if ((depth ?? 0) < 0) return "[Object]";
      const shown = pairsOf(this.#owner)
        .slice(this.#index)
        .map((pair) => inspect(this.#pick(pair), options));
      const isTall = inspect(pairsOf(this.#owner).slice(this.#index).map(this.#pick), options).includes("\n");
      return `${Class.name} Iterator {${isTall ? `\n  ${shown.join(",\n  ")}` : ` ${shown.join(", ")}`} }`;
    }
  }
  Object.setPrototypeOf(PairIterator.prototype, Object.getPrototypeOf(Object.getPrototypeOf([].values())));
  guardMembers({ prototype: PairIterator.prototype, name: `${Class.name}Iterator` });
  Object.defineProperty(PairIterator.prototype, Symbol.toStringTag, { value: `${Class.name} Iterator` });
  const methods = {
    keys(this: Instance): PairIterator {
      return new PairIterator(this, (pair) => pair[0]);
    },
    values(this: Instance): PairIterator {
      return new PairIterator(this, (pair) => pair[1]);
    },
    entries(this: Instance): PairIterator {
      return new PairIterator(this, (pair) => [...pair]);
    },
    forEach(this: Instance, callback: AnyFunction, receiver?: unknown): void {
      validateFunction(callback, "callback");
      for (let index = 0; index < pairsOf(this).length; index++) {
        const [name, value] = pairsOf(this)[index] as Pair<unknown>;
        callback.call(receiver, value, name, this);
      }
    },
  };
  Object.assign(Class.prototype, methods);
  Object.defineProperty(Class.prototype, Symbol.iterator, {
    value: methods.entries,
    writable: true,
    configurable: true,
  });
}
