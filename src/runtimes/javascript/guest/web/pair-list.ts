import type { AnyFunction } from "../core/validate.ts";
import { validateFunction } from "../core/validate.ts";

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
  function* walk(instance: Instance, pick: (pair: Pair<unknown>) => unknown): Generator<unknown> {
    for (let i = 0; i < pairsOf(instance).length; i++) yield pick(pairsOf(instance)[i] as Pair<unknown>);
  }
  Object.defineProperty(walk.prototype, Symbol.toStringTag, { value: `${Class.name} Iterator` });
  const methods = {
    keys(this: Instance): Generator<unknown> {
      return walk(this, (pair: Pair<unknown>): unknown => pair[0]);
    },
    values(this: Instance): Generator<unknown> {
      return walk(this, (pair: Pair<unknown>): unknown => pair[1]);
    },
    entries(this: Instance): Generator<unknown> {
      return walk(this, (pair: Pair<unknown>): unknown => [...pair]);
    },
    forEach(this: Instance, callback: AnyFunction, receiver?: unknown): void {
      validateFunction(callback, "callback");
      Array.from(walk(this, ([name, value]: Pair<unknown>): unknown => callback.call(receiver, value, name, this)));
    },
  };
  Object.assign(Class.prototype, methods);
  Object.defineProperty(Class.prototype, Symbol.iterator, {
    value: methods.entries,
    writable: true,
    configurable: true,
  });
}
