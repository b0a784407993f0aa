import { Frame as FrameLink, FrameState } from "../../engine/layout.ts";
import type { Instruction } from "../bytecode/decode.ts";
import type { GuestFunction } from "../bytecode/guest-function.ts";
import { onlyReads, usesVariable } from "../bytecode/liveness.ts";
import { type CallParameters, Frame } from "./frame.ts";
import { LOOP_SIGNATURE } from "./imports.ts";
import type { Slot, State } from "./state.ts";
import { inLocal, type Value } from "./values.ts";
import { type Address, at, type Code, i32, i64, local, Type } from "./wasm.ts";

/** For one loop of a function that the interpreter is running. It always ends in an exit, and gives the reason. */
export class LoopFrame extends Frame {
  readonly address: Code = local.get(0);
  readonly written: ReadonlySet<number>;
  readonly parameters: CallParameters = {
    thisValue: inLocal("boxed", 1),
    newTarget: inLocal("boxed", 2),
    argc: local.get(3),
    argv: local.get(4),
  };
  readonly #used: ReadonlySet<number>;
  readonly #depth: number;
  readonly #arguments = this.locals.add(Type.i32);
  readonly #variables = this.locals.add(Type.i32);

  /** `depth` is that of the operand stack at the loop's head. */
  constructor(guest: GuestFunction, instructions: readonly Instruction[], depth: number) {
    super(guest, LOOP_SIGNATURE);
    const uses = instructions.filter((each) => usesVariable(each) && !guest.captured.has(each.operand));
    this.#used = new Set(uses.map(({ operand }) => operand));
    this.written = new Set(uses.filter((each) => !onlyReads(each)).map(({ operand }) => operand));
    this.#depth = depth;
  }

  variableAt(index: number): Address {
    const { argumentCount } = this.guest;
    if (index < argumentCount) return at(local.get(this.#arguments), index * 8);
    return at(local.get(this.#variables), (index - argumentCount) * 8);
  }

  /** A variable that the loop assigns hands its reference over. One that it only reads keeps it. */
  firstState(load: (boxed: Code) => Value): State {
    const variables = Array.from({ length: this.guest.variableCount }, (_, index): Slot | undefined => {
      if (!this.#used.has(index)) return undefined;
      return { value: load(i64.load(this.variableAt(index))), hold: this.written.has(index) ? "own" : "stable" };
    });
    const operand = (index: number): Slot => ({ value: load(i64.load(this.operandAt(index))), hold: "own" });
    return { variables, stack: [...Array(this.#depth).keys()].map(operand) };
  }

  prologue(): Code {
    return [
      local.set(this.#arguments, i32.load(this.field(FrameState.arguments))),
      local.set(this.#variables, i32.load(this.field(FrameState.variables))),
      this.loadReferences(i32.load(this.field(FrameLink.function))),
    ];
  }

  handOver(): Code {
    return [this.pay(), local.get(this.exitReason)];
  }

  epilogue(): undefined {
    return undefined;
  }
}
