import type { Instruction } from "../bytecode/decode.ts";
import type { GuestFunction } from "../bytecode/guest-function.ts";
import type { Feedback } from "../feedback.ts";
import { Refusal } from "../refusal.ts";
import { Exit } from "../support/records.ts";
import { release, retain } from "./counting.ts";
import { Exits } from "./exits.ts";
import type { Frame } from "./frame.ts";
import { copyOf, type Hold, ownsReference, type Slot, type State } from "./state.ts";
import { inLocal, type Kind, mayBeCounted, typeOf, type Value } from "./values.ts";
import { br, brIfUnlikely, type Code, i32, type Label, local, type ValueType } from "./wasm.ts";

/** Compiles the instruction that the builder is at. */
export type Handler = (builder: Builder) => void;

/**
 * Writes code, and tracks the state that it leaves. An instruction is compiled in three steps: look at its operands and
 * guard what it assumes, do its work, and only then change the stack. So a guard that fails finds the state as it was
 * before the instruction, and the interpreter simply runs that.
 */
export class Builder {
  readonly guest: GuestFunction;
  readonly frame: Frame;
  readonly feedback: Feedback;
  readonly exits: Exits;
  /** The engine's context, as code. */
  readonly context: Code;
  code: Code[] = [];
  state: State = { variables: [], stack: [] };
  instruction!: Instruction;
  /** False after a jump or an exit, until the next block. */
  isReachable = true;
  #guardExit: Label | undefined;

  constructor(frame: Frame, feedback: Feedback) {
    this.guest = frame.guest;
    this.frame = frame;
    this.feedback = feedback;
    this.exits = new Exits(frame);
    this.context = i32.const(frame.guest.context);
  }

  begin(instruction: Instruction): void {
    const { length } = this.state.stack;
    if (length < instruction.pops || length > this.guest.stackSize) throw new Refusal("its stack is out of bounds");
    this.instruction = instruction;
    this.#guardExit = undefined;
    this.frame.locals.keepOnly(this.state);
  }

  get caution(): number {
    return this.feedback.caution(this.instruction.offset);
  }

  emit(...code: Code[]): void {
    this.code.push(code);
  }

  /** Gives the code that `write` makes, for a branch. What it does to the state holds only there. */
  aside(write: () => void): Code {
    const { code, state } = this;
    const guardExit = this.#guardExit;
    const branch: Code[] = [];
    this.code = branch;
    this.state = copyOf(state);
    write();
    this.code = code;
    this.state = state;
    this.#guardExit = guardExit;
    this.isReachable = true;
    return branch;
  }

  /** Evaluates the code now, and gives code that reads the result. It is good until the next instruction. */
  temporary(type: ValueType, code: Code): Code {
    const index = this.frame.locals.temporary(type);
    this.emit(local.set(index, code));
    return local.get(index);
  }

  define(kind: Kind, code: Code): Value {
    const index = this.frame.locals.temporary(typeOf(kind));
    this.emit(local.set(index, code));
    return inLocal(kind, index);
  }

  /** Puts a better description of a value in every slot that has it. */
  refine(value: Value, better: Value): Value {
    for (const slots of [this.state.variables, this.state.stack]) {
      for (const [index, slot] of slots.entries())
        if (slot?.value === value) slots[index] = { value: better, hold: slot.hold };
    }
    return better;
  }

  // The operand stack

  slotAt(depth: number): Slot {
    const slot = this.state.stack.at(-1 - depth);
    if (!slot) throw new Refusal("its stack is out of bounds");
    return slot;
  }

  peek(depth = 0): Value {
    return this.slotAt(depth).value;
  }

  push(value: Value, hold: Hold = "stable"): void {
    this.state.stack.push({ value, hold });
  }

  /** Pops a value whose reference the caller will store or pass on. */
  take(): Value {
    this.own(this.state.stack, this.state.stack.length - 1);
    return (this.state.stack.pop() as Slot).value;
  }

  /** Pops operands and lets go of them. A result is pushed first, since it may be borrowed from one of them. */
  replace(count: number, result?: Value, hold: Hold = "stable"): void {
    const { stack } = this.state;
    const operands = stack.splice(stack.length - count);
    if (result) this.push(result, hold);
    for (const slot of operands) this.release(slot);
  }

  // References

  own(slots: (Slot | undefined)[], index: number): void {
    const slot = slots[index];
    if (!slot || slot.hold === "own" || !mayBeCounted(slot.value)) return;
    this.emit(retain(slot.value));
    slots[index] = { value: slot.value, hold: "own" };
    this.#guardExit = undefined;
  }

  /** For before anything can be freed. */
  ownBorrowed(): void {
    const { stack } = this.state;
    for (const [index, { hold }] of stack.entries()) if (hold === "heap") this.own(stack, index);
  }

  /** For a slot that is no longer in the state. */
  release(slot: Slot): void {
    if (!ownsReference(slot)) return;
    this.ownBorrowed();
    this.emit(release(slot.value, this.guest.runtime));
  }

  assign(variable: number, slot: Slot): void {
    const { variables, stack } = this.state;
    const old = variables[variable];
    variables[variable] = slot;
    if (!old) return;
    for (const [index, { value, hold }] of stack.entries())
      if (hold === "variable" && value === old.value) this.own(stack, index);
    this.release(old);
  }

  // Exits

  /** Leaves this instruction to the interpreter if the condition holds. */
  bailIf(condition: Code): void {
    this.emit(brIfUnlikely(this.bailLabel(), condition));
  }

  bailUnless(condition: Code): void {
    this.bailIf(i32.eqz(condition));
  }

  bailLabel(): Label {
    this.#guardExit ??= this.exits.add(this.state, this.instruction.offset, Exit.failedGuard);
    return this.#guardExit;
  }

  exit(reason: number, offset: number = this.instruction.offset): void {
    this.emit(br(this.exits.add(this.state, offset, reason)));
    this.isReachable = false;
  }

  /** For before a call that can run any code. */
  prepareCall(): void {
    this.frame.callsOut = true;
    this.ownBorrowed();
    this.emit(this.frame.setPc(this.instruction.end));
  }

  /** For after such a call, once its operands are popped. The interpreter finds the `catch`. */
  throwIf(condition: Code, top?: Code): void {
    this.emit(brIfUnlikely(this.exits.add(this.state, this.instruction.end, Exit.thrown, top), condition));
  }
}
