import type { Builder } from "../codegen/builder.ts";
import { call } from "../codegen/imports.ts";
import { box, EXCEPTION } from "../codegen/values.ts";
import { type Address, block, br, type Code, i32, i64, type Label, local, Type } from "../codegen/wasm.ts";

// The two ways to do an instruction's work outside compiled code.

const STEP_UNITS = 60;
/** The engine's own functions are metered only where they loop. */
const HELPER_UNITS = 20;

export interface StepOptions {
  /** How many operands it can reach, if that is more than it pops. */
  readonly reach?: number;
  /**
   * Does the instruction's work in the frame if it is a usual case, and else jumps to `otherwise`. `slot(0)` is the
   * lowest operand, and the results start there too.
   */
  readonly shortcut?: (slot: (index: number) => Address, otherwise: Label) => Code;
  /** Runs after the step, whether or not it threw. */
  readonly after?: () => void;
}

/** Has the interpreter run this one instruction, on operands in the frame. So each has a meaning that cannot differ. */
export function step(builder: Builder, { reach = 0, shortcut, after }: StepOptions = {}): void {
  const { frame, instruction, guest, state } = builder;
  const count = Math.max(reach, instruction.pops);
  const top = state.stack.length;
  const bottom = top - count;
  if (count > 0) builder.slotAt(count - 1);
  builder.prepareCall();
  for (let index = top - 1; index >= bottom; index--)
    builder.emit(i64.store(frame.operandAt(index), box(builder.take())));
  const { thisValue, newTarget, argc, argv } = frame.parameters;
  const pc = i32.const(guest.codeAddress + instruction.offset);
  const stepping = [
    frame.burn(STEP_UNITS),
    call("step", frame.address, pc, frame.pointerToOperand(top), thisValue.code, newTarget.code, argc, argv),
  ];
  const slot = (index: number): Address => frame.operandAt(bottom + index);
  const thrownAt = frame.locals.temporary(Type.i32);
  const tried = (done: Label): Code => [
    block((otherwise) => [shortcut?.(slot, otherwise) ?? [], i32.const(0), br(done)]),
    stepping,
  ];
  builder.emit(local.set(thrownAt, shortcut ? block(tried, Type.i32) : stepping));
  after?.();
  builder.throwIf(local.get(thrownAt), local.get(thrownAt));
  const results = count - instruction.pops + instruction.pushes;
  for (let index = 0; index < results; index++) builder.push(builder.define("boxed", i64.load(slot(index))), "own");
}

/** Calls a function that borrows the top operands and gives a boxed value of its own, or throws. */
export function callOut(builder: Builder, count: number, makeCall: () => Code): void {
  builder.prepareCall();
  builder.emit(builder.frame.burn(HELPER_UNITS));
  const result = builder.define("boxed", makeCall());
  builder.replace(count);
  builder.throwIf(i64.eq(result.code, EXCEPTION));
  builder.push(result, "own");
}

/** The same for one that gives a number, which is below 0 if it threw. */
export function callForStatus(builder: Builder, count: number, makeCall: () => Code): Code {
  builder.prepareCall();
  builder.emit(builder.frame.burn(HELPER_UNITS));
  const status = builder.temporary(Type.i32, makeCall());
  builder.replace(count);
  builder.throwIf(i32.ltS(status, i32.const(0)));
  return status;
}
