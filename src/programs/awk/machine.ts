import type { Task } from "../../worker/syscalls.ts";
import type { Tool } from "../kit/tool.ts";
import { MainInput } from "./main-input.ts";
import { InputRecord } from "./record.ts";
import { Streams } from "./streams.ts";
import { Table, type Value } from "./value.ts";
import { Variables } from "./variables.ts";

/** One step of a program. It returns a task if it may block or take long. */
export type Step = (() => Task<void> | undefined) | (() => void);

export interface Instruction {
  readonly step: Step;
  readonly units: number;
}

interface Frame {
  readonly locals: Value[];
  readonly returnTo: number;
  /** How many of the callee's locals were arguments, whose arrays belong to the caller. */
  readonly passed: number;
}

const DEEPEST_CALL = 100_000;
const FRAME_BYTES = 100;

/** A running program. Calls are on a stack of its own, so it can pause anywhere, and recursion spares the host's. */
export class Machine {
  readonly tool: Tool;
  readonly variables: Variables;
  readonly record: InputRecord;
  readonly streams: Streams;
  readonly input: MainInput;
  /** The next instruction. */
  address = 0;
  /** The current function's parameters, then its temporary values. */
  locals: Value[] = [];
  returned: Value;
  /** The state of `rand`, and what `srand` was last given. */
  random = { seed: 1, state: 1 };
  readonly #frames: Frame[] = [];

  constructor(tool: Tool) {
    this.tool = tool;
    this.variables = new Variables(tool);
    this.record = new InputRecord(tool, this.variables);
    this.streams = new Streams(tool, this.variables);
    this.input = new MainInput(tool, this.variables, this.streams);
  }

  *run(instructions: readonly Instruction[]): Task<void> {
    while (this.address < instructions.length) {
      const task = this.#advance(instructions);
      if (task) yield* task;
      if (this.tool.spend(0)) yield* this.tool.pause();
    }
  }

  setLocal(slot: number, value: Value): void {
    this.variables.heap.replace(this.locals[slot], value);
    this.locals[slot] = value;
  }

  call(address: number, args: Value[], slots: number): void {
    if (this.#frames.length === DEEPEST_CALL) throw this.tool.tooDeep("function calls are");
    const { heap } = this.variables;
    this.#frames.push({ locals: this.locals, returnTo: this.address, passed: args.length });
    for (const value of args) heap.replace(0, value);
    while (args.length < slots) args.push(undefined);
    heap.grow(FRAME_BYTES + 8 * slots);
    this.tool.spend(FRAME_BYTES + 8 * slots);
    this.locals = args;
    this.address = address;
  }

  leave(value: Value): void {
    const { heap } = this.variables;
    const { locals, returnTo, passed } = this.#frames.pop() as Frame;
    for (let slot = 0; slot < this.locals.length; slot++) {
      const local = this.locals[slot];
      if (!(local instanceof Table)) heap.replace(local, 0);
      else if (slot >= passed) local.free();
    }
    heap.grow(-FRAME_BYTES - 8 * this.locals.length);
    this.returned = value;
    this.locals = locals;
    this.address = returnTo;
  }

  /** Leaves every function, and goes on at `address`. */
  unwind(address: number): void {
    while (this.#frames.length > 0) this.leave(undefined);
    this.address = address;
  }

  /** Runs until a step gives a task, or it is time to pause. */
  #advance(instructions: readonly Instruction[]): Task<void> | undefined {
    const { tool } = this;
    while (this.address < instructions.length) {
      const { step, units } = instructions[this.address++] as Instruction;
      const task = step() as Task<void> | undefined;
      if (tool.spend(units) || task) return task;
    }
    return undefined;
  }
}
