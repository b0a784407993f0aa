import type { Task } from "../../worker/syscalls.ts";
import type { Instruction, Machine, Step } from "./machine.ts";
import { Table, type Value } from "./value.ts";

export type Getter<Result = Value> = () => Result;

export const constant =
  <Result>(value: Result): Getter<Result> =>
  (): Result =>
    value;

export class Label {
  address = 0;
}

type Item = Label | Instruction;

const NODE_UNITS = 15;

/**
 * A program being built. An expression becomes a getter, which never blocks. The parts that may (calls, patterns,
 * input) become steps ahead of it, which leave their results in temporary slots.
 */
export class Code {
  /** The current function's parameters, and how many slots it needs so far. */
  scope = { parameters: new Map<string, number>(), slots: 0 };
  readonly #machine: Machine;
  #items: Item[] = [];
  #nodes = 0;

  constructor(machine: Machine) {
    this.#machine = machine;
  }

  /** Adds to the cost of the next step. */
  countNode(): void {
    this.#nodes++;
  }

  emit(step: Step): void {
    this.#items.push({ step, units: NODE_UNITS * (1 + this.#nodes) });
    this.#nodes = 0;
  }

  place(label: Label): Label {
    this.#items.push(label);
    return label;
  }

  /** Jumps always, or if `test` gives `when`. */
  jump(label: Label, test?: Getter<boolean>, when = true): void {
    const machine = this.#machine;
    this.emit(() => {
      if (!test || test() === when) machine.address = label.address;
    });
  }

  /** A slot of the current call. An array in it is boxed, since the call frees the arrays that it holds. */
  temporary<Result>(): [get: Getter<Result>, set: (value: Result) => void] {
    const machine = this.#machine;
    const slot = this.scope.slots++;
    const get = (): Result => {
      const held: unknown = machine.locals[slot];
      return (Array.isArray(held) ? held[0] : held) as Result;
    };
    return [get, (value: Result): void => machine.setLocal(slot, (value instanceof Table ? [value] : value) as Value)];
  }

  /** Evaluates now, for later use. */
  fix<Result>(getter: Getter<Result>): Getter<Result> {
    const [get, set] = this.temporary<Result>();
    this.emit(() => set(getter()));
    return get;
  }

  /** Runs a task now, for later use of its result. */
  wait<Result>(begin: () => Task<Result>): Getter<Result> {
    const [get, set] = this.temporary<Result>();
    this.emit(() => keep(begin(), set));
    return get;
  }

  /** Compiles, and holds back the steps that this made. Returns what adds them, if there are any. */
  defer<Result>(compile: () => Result): [Result, add: (() => void) | undefined] {
    const outer = this.#items;
    const inner: Item[] = [];
    this.#items = inner;
    const result = compile();
    this.#items = outer;
    const add = (): void => {
      for (const item of inner) this.#items.push(item);
    };
    return [result, inner.length > 0 ? add : undefined];
  }

  /** Compiles operands so that they are evaluated from left to right, even if a later one needs steps. */
  inOrder<const Results extends readonly unknown[]>(
    compilers: { readonly [Index in keyof Results]: () => Getter<Results[Index]> },
  ): {
    [Index in keyof Results]: Getter<Results[Index]>;
  } {
    const parts = compilers.map((compile) => this.defer(compile));
    const last = parts.findLastIndex(([, add]) => add);
    return parts.map(([getter, add], index) => {
      add?.();
      return index < last ? this.fix(getter) : getter;
    }) as { [Index in keyof Results]: Getter<Results[Index]> };
  }

  finish(): Instruction[] {
    const instructions: Instruction[] = [];
    for (const item of this.#items) {
      if (item instanceof Label) item.address = instructions.length;
      else instructions.push(item);
    }
    return instructions;
  }
}

function* keep<Result>(task: Task<Result>, set: (value: Result) => void): Task<void> {
  set(yield* task);
}
