import { Closure, FrameState } from "../../engine/layout.ts";
import type { GuestFunction } from "../bytecode/guest-function.ts";
import { Refusal } from "../refusal.ts";
import type { WasmFunction } from "./assemble.ts";
import { Locals } from "./locals.ts";
import type { State } from "./state.ts";
import { UNDEFINED, type Value } from "./values.ts";
import { type Address, at, type Code, callOwn, global, i32, i64, local, pointerTo, Type } from "./wasm.ts";

const MAX_MOVES = 60_000;

/** What a call was given, which some instructions need. */
export interface CallParameters {
  readonly thisValue: Value;
  readonly newTarget: Value;
  readonly argc: Code;
  readonly argv: Code;
}

/**
 * The interpreter's frame in memory, as compiled code uses it. Traces, closures and the interpreter itself all need
 * one. A compiled call makes its own (call-frame.ts), and a compiled loop works in one that exists (loop-frame.ts).
 */
export abstract class Frame {
  readonly guest: GuestFunction;
  readonly signature: string;
  readonly locals: Locals;
  /** The local with the `Exit` being taken. */
  readonly exitReason: number;
  /** Set once anything is compiled that can look at the frame, or run other code. */
  callsOut = false;
  /** For a whole function: where its code will be in the engine's table. */
  tableSlot: number | undefined;
  abstract readonly address: Code;
  abstract readonly parameters: CallParameters;
  /** The variables that are held in locals, and that an exit must write back. */
  abstract readonly written: ReadonlySet<number>;
  /** The fuel that has been burnt since it was last taken from the engine's counter. */
  readonly #unpaid: number;
  #references: number | undefined;
  #moves = 0;

  constructor(guest: GuestFunction, signature: string) {
    this.guest = guest;
    this.signature = signature;
    this.locals = new Locals(signature.indexOf(":"));
    this.exitReason = this.locals.add(Type.i32);
    this.#unpaid = this.locals.add(Type.i32);
  }

  abstract variableAt(index: number): Address;
  /** The state at the first instruction. `load` puts a boxed value into a local. */
  abstract firstState(load: (boxed: Code) => Value): State;
  /** What comes before all else. It is asked for last, when it is known what the code needs. */
  abstract prologue(): Code;
  /** The end of every exit. */
  abstract handOver(): Code;
  /** What a `return` does once the locals have given up their references. Undefined if the interpreter must return. */
  abstract epilogue(): Code | undefined;

  /** Exits and jumps handle every slot, so a small function can stand for a great deal of code. This bounds it. */
  countMoves(count: number): void {
    this.#moves += count;
    if (this.#moves > MAX_MOVES) throw new Refusal("its code would be too large");
  }

  field(offset: number): Address {
    return at(this.address, offset);
  }

  /** The operand stack follows the variables. */
  operandAt(index: number): Address {
    return this.variableAt(this.guest.variableCount + index);
  }

  pointerToOperand(index: number): Code {
    return pointerTo(this.operandAt(index));
  }

  setPc(offset: number): Code {
    return i32.store(this.field(FrameState.pc), i32.const(this.guest.codeAddress + offset));
  }

  /** The list of the variables of outer functions that this one uses. */
  get references(): Code {
    this.#references ??= this.locals.add(Type.i32);
    return local.get(this.#references);
  }

  protected loadReferences(callee: Code): Code {
    return this.#references === undefined ? [] : local.set(this.#references, i32.load(at(callee, Closure.references)));
  }

  burn(units: number): Code {
    return local.set(this.#unpaid, i32.add(local.get(this.#unpaid), i32.const(units)));
  }

  pay(): Code {
    const rest = i32.sub(global.get("fuel"), local.get(this.#unpaid));
    return [global.set("fuel", rest), local.set(this.#unpaid, i32.const(0))];
  }

  /** Makes all that an exit writes back undefined, so that each need write only the rest. */
  clearVariables(): Code {
    const { argumentCount } = this.guest;
    return callOwn(1, pointerTo(this.variableAt(0)), pointerTo(this.variableAt(argumentCount)));
  }

  /** The module's second function, which `clearVariables` calls with the addresses of the arguments and the variables. */
  clearingFunction(): WasmFunction {
    const { argumentCount } = this.guest;
    const addressOf = (index: number): Address =>
      index < argumentCount ? at(local.get(0), index * 8) : at(local.get(1), (index - argumentCount) * 8);
    return {
      signature: "ii:",
      locals: [],
      code: [...this.written].map((index) => i64.store(addressOf(index), UNDEFINED.code)),
    };
  }
}

export const isOutOfFuel = (): Code => i32.ltS(global.get("fuel"), i32.const(0));
