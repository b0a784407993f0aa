import type { Getter } from "./code.ts";
import type { Expressions } from "./expressions.ts";
import type { Step } from "./machine.ts";
import type { Target } from "./tree.ts";
import { type Key, misusedArray, Table, toNumber, type Value } from "./value.ts";
import type { Cell } from "./variables.ts";

/** Something to assign to. `locate` evaluates its subscripts, for the `get` and `set` that come right after. */
export interface Place {
  readonly locate: Getter<void>;
  readonly get: Getter;
  /** Only setting a field can give a task. */
  readonly set: (value: Value) => ReturnType<Step>;
}

const nothing = (): void => {};

const WATCHED = ["NF", "FS", "FPAT", "FIELDWIDTHS"];

/** The cell of a target that is a global variable like any other. */
export function plainCell({ machine, code }: Expressions, target: Target): Cell | undefined {
  const isPlain =
    target.type === "variable" && !code.scope.parameters.has(target.name) && !WATCHED.includes(target.name);
  return isPlain ? machine.variables.cell(target.name) : undefined;
}

function variablePlace({ machine, code }: Expressions, name: string): Omit<Place, "locate"> {
  const { variables, record } = machine;
  const slot = code.scope.parameters.get(name);
  if (slot !== undefined) {
    const set = (value: Value): void =>
      machine.locals[slot] instanceof Table ? misusedArray() : machine.setLocal(slot, value);
    return { get: () => machine.locals[slot], set };
  }
  if (name === "NF") return { get: () => record.count, set: (value) => record.resize(Math.trunc(toNumber(value))) };
  const cell = variables.cell(name);
  if (WATCHED.includes(name)) return { get: () => cell.value, set: (value) => variables.assign(name, value) };
  return { get: () => cell.value, set: (value) => variables.store(cell, value) };
}

export function compilePlace(expressions: Expressions, target: Target): Place {
  const { record, variables } = expressions.machine;
  if (target.type === "variable") return { locate: nothing, ...variablePlace(expressions, target.name) };
  if (target.type === "field") {
    const getIndex = expressions.fieldIndex(target.index);
    let index = 0;
    return {
      locate(): void {
        index = getIndex();
      },
      get: () => record.value(index),
      set: (value) => (index === 0 ? record.set(variables.text(value)) : record.assign(index, value)),
    };
  }
  const [getTable, getKey] = expressions.element(target);
  let [table, key]: [Table | undefined, Key] = [undefined, 0];
  return {
    locate(): void {
      key = getKey();
      table = getTable();
    },
    get: () => table?.get(key),
    set: (value) => table?.set(key, value),
  };
}
