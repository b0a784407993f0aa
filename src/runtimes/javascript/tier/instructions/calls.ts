import { CallFlag, ClassId, FunctionCode, JsObject } from "../../engine/layout.ts";
import type { Builder, Handler } from "../codegen/builder.ts";
import { classIn } from "../codegen/guards.ts";
import { call, callSlot } from "../codegen/imports.ts";
import { box, isObject, UNDEFINED, type Value } from "../codegen/values.ts";
import { at, type Code, callOwn, choose, DROP, i32, i64, Type } from "../codegen/wasm.ts";
import { Callee, HintFlag } from "../support/records.ts";
import { inlineNative } from "./natives.ts";
import { callOut } from "./step.ts";

/** The arguments are only lent, so the callee must not write to them. */
const FLAGS = i32.const(CallFlag.keepsArguments);
/** What the interpreter bills for a call. A native function is metered only where it loops. */
const NATIVE_UNITS = 80;

/** Puts the top operands in their places in the frame, and gives the address of the first. */
export function passArguments(builder: Builder, count: number): Code {
  const { frame, state } = builder;
  const first = state.stack.length - count;
  const stores = state.stack
    .slice(first)
    .map(({ value }, index) => i64.store(frame.operandAt(first + index), box(value)));
  return [stores, frame.pointerToOperand(first)];
}

const pointerIn = (value: Value): Code => (value.kind === "object" ? value.code : i32.wrap(box(value)));

function hasClass(value: Value, classId: number): Code {
  const isOfClass = i32.eq(classIn(pointerIn(value)), i32.const(classId));
  return value.kind === "object" ? isOfClass : choose(Type.i32, isObject(box(value)), isOfClass, i32.const(0));
}

/** The call goes straight to what the site has called so far, and through `interpret` to anything else. */
function dispatch(builder: Builder, isMethod: boolean): Code {
  const { frame, feedback, instruction, context } = builder;
  const count = instruction.operand;
  const callee = builder.peek(count);
  const hint = feedback.hint(instruction) & HintFlag.value;
  const target = [context, box(callee), isMethod ? box(builder.peek(count + 1)) : UNDEFINED.code];
  const argv = frame.pointerToOperand(builder.state.stack.length - count);
  const rest = [i32.const(count), argv, FLAGS];
  const args = [target, UNDEFINED.code, rest];
  const bytecode = i32.load(at(pointerIn(callee), JsObject.data));
  const isBytecode = hasClass(callee, ClassId.bytecodeFunction);
  const slot = choose(Type.i32, isBytecode, i32.load16U(at(bytecode, FunctionCode.tableSlot)), i32.const(0));
  let calling = callSlot(slot, args);
  if (hint === Callee.itself && frame.tableSlot !== undefined) {
    // This code may have been given up while it runs, and must then not go on calling itself.
    const ownSlot = i32.const(frame.tableSlot);
    calling = choose(Type.i64, i32.eq(slot, ownSlot), callOwn(0, args), calling);
  } else if (hint > 0 && hint < Callee.itself) {
    calling = choose(
      Type.i64,
      hasClass(callee, ClassId.nativeFunction),
      [frame.burn(NATIVE_UNITS), call("callNative", target, rest)],
      calling,
    );
  }
  return [passArguments(builder, count), DROP, calling];
}

/** For `call`, `call_method`, and the call in their tail forms. */
export function compileCall(builder: Builder): void {
  const { name, pops } = builder.instruction;
  const isMethod = name.endsWith("method");
  const makeCall = (): Code => dispatch(builder, isMethod);
  if (!inlineNative(builder, builder.feedback.hint(builder.instruction), isMethod, makeCall))
    callOut(builder, pops, makeCall);
}

function construct(builder: Builder): void {
  const { operand: count, pops } = builder.instruction;
  callOut(builder, pops, () => {
    const [callee, newTarget] = [count + 1, count].map((depth) => box(builder.peek(depth))) as [Code, Code];
    return call(
      "construct",
      builder.context,
      callee,
      newTarget,
      i32.const(count),
      passArguments(builder, count),
      FLAGS,
    );
  });
}

export const CALLS: Record<string, Handler> = {
  call: compileCall,
  call_method: compileCall,
  call_constructor: construct,
};
