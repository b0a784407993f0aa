import { EMPTY_STRING_ATOM, INDEX_ATOM, JsString, STRICT_MODE, STRING_ATOM, Tag } from "../../engine/layout.ts";
import { makeValue } from "../../engine/value.ts";
import type { Builder, Handler } from "../codegen/builder.ts";
import { retained } from "../codegen/counting.ts";
import { asObject } from "../codegen/guards.ts";
import { call } from "../codegen/imports.ts";
import { booleanConstant, constant, intConstant, NULL, UNDEFINED } from "../codegen/values.ts";
import { i32, i64 } from "../codegen/wasm.ts";
import { Caution, isOnly, OBJECT } from "../feedback.ts";
import { passArguments } from "./calls.ts";
import { callOut, step } from "./step.ts";

/** The operand of `special_object` for `new.target`. */
const NEW_TARGET = 3;

function pushAtom(builder: Builder, atom: number): void {
  const { guest } = builder;
  const address = atom < INDEX_ATOM ? guest.atom(atom) : 0;
  if (address && guest.word(address + JsString.atomKind) >>> 30 === STRING_ATOM) {
    builder.push(constant(makeValue(Tag.string, address)));
  } else step(builder);
}

function pushThis(builder: Builder): void {
  const { guest, frame, feedback, instruction } = builder;
  const { thisValue } = frame.parameters;
  const expectsObject = builder.caution === Caution.none && isOnly(feedback.result(instruction), OBJECT);
  if (expectsObject) builder.push(asObject(builder, thisValue));
  else if (guest.mode & STRICT_MODE) builder.push(thisValue);
  // Sloppy code gets the global object or a wrapper in place of anything else.
  else step(builder);
}

function makeFunction(builder: Builder): void {
  const { guest, frame, context, instruction } = builder;
  const bytecode = retained(constant(guest.constant(instruction.operand)));
  callOut(builder, 0, () => call("makeFunction", context, bytecode, frame.references, frame.address, i32.const(0)));
}

export const LITERALS: Record<string, Handler> = {
  push_i32: (builder) => builder.push(intConstant(builder.instruction.operand)),
  push_bigint_i32: (builder) => builder.push(constant(makeValue(Tag.shortBigInt, builder.instruction.operand))),
  push_const: (builder) => builder.push(constant(builder.guest.constant(builder.instruction.operand))),
  push_atom_value: (builder) => pushAtom(builder, builder.instruction.operand),
  push_empty_string: (builder) => pushAtom(builder, EMPTY_STRING_ATOM),
  push_true: (builder) => builder.push(booleanConstant(true)),
  push_false: (builder) => builder.push(booleanConstant(false)),
  undefined: (builder) => builder.push(UNDEFINED),
  null: (builder) => builder.push(NULL),
  push_this: pushThis,
  fclosure: makeFunction,
  object: (builder) => callOut(builder, 0, () => call("newPlainObject", builder.context)),
  array_from(builder): void {
    const count = builder.instruction.operand;
    callOut(builder, count, () => call("newArray", builder.context, i32.const(count), passArguments(builder, count)));
  },
  special_object(builder): void {
    if (builder.instruction.operand === NEW_TARGET) builder.push(builder.frame.parameters.newTarget);
    else step(builder);
  },
  check_ctor: (builder) => builder.bailIf(i64.eq(builder.frame.parameters.newTarget.code, UNDEFINED.code)),
};
