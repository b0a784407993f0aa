import {
  ARRAY_ITERATOR_CLASS,
  ArrayIterator,
  CATCH_TAG,
  ClassId,
  ITERATES_VALUES,
  JsObject,
  Native,
} from "../../engine/layout.ts";
import { makeValue } from "../../engine/value.ts";
import type { Builder, Handler } from "../codegen/builder.ts";
import { retained } from "../codegen/counting.ts";
import { classIn } from "../codegen/guards.ts";
import { call } from "../codegen/imports.ts";
import { booleanConstant, box, boxAs, constant, inLocal, isObject, UNDEFINED } from "../codegen/values.ts";
import {
  type Address,
  at,
  block,
  br,
  brIf,
  type Code,
  i32,
  i64,
  type Label,
  local,
  pointerTo,
  Type,
  when,
} from "../codegen/wasm.ts";
import { countOf, itemAt } from "./elements.ts";
import { isNotNative } from "./natives.ts";
import { lengthField } from "./properties.ts";
import { step } from "./step.ts";

// A `for…of` keeps three operands on the stack: the iterator, its `next`, and a marker for exceptions.

const ITERATOR_OPERANDS = 3;
const ITERATION_UNITS = 30;
/** `copy_data_properties` names three operands by their depths, in one byte. */
const DEPTH_FIELDS = [(bits: number) => bits & 3, (bits: number) => (bits >> 2) & 7, (bits: number) => bits >> 5];

/** Takes an array's next item, or finds that there is none, if the iterator and its `next` are the engine's own. */
function nextOfArray(builder: Builder, slot: (index: number) => Address, reach: number, otherwise: Label): Code {
  const { locals } = builder.frame;
  const [state, index] = [locals.temporary(Type.i32), locals.temporary(Type.i32)];
  const item = locals.temporary(Type.i64);
  const field = (offset: number): Address => at(local.get(state), offset);
  const unlessClass = (address: Address, classId: number): Code => [
    brIf(otherwise, i32.eqz(isObject(i64.load(address)))),
    brIf(otherwise, i32.ne(classIn(i32.load(address)), i32.const(classId))),
  ];
  const array = i32.load(field(ArrayIterator.source));
  const give = (value: Code, isDone: boolean): Code => [
    i64.store(slot(reach), value),
    i64.store(slot(reach + 1), box(booleanConstant(isDone))),
  ];
  const takeItem = [
    i32.store(field(ArrayIterator.index), i32.add(local.get(index), i32.const(1))),
    local.set(item, i64.load(itemAt(array, local.get(index)))),
    give(retained(inLocal("boxed", item)), false),
  ];
  const finish = [
    // An array with holes is longer than its count.
    brIf(otherwise, i64.ne(i64.load(lengthField(array)), boxAs("int", countOf(array)))),
    call("dropIterator", builder.context, pointerTo(slot(0)), i32.const(1)),
    give(UNDEFINED.code, true),
  ];
  return [
    unlessClass(slot(0), ARRAY_ITERATOR_CLASS),
    unlessClass(slot(1), ClassId.nativeFunction),
    brIf(otherwise, isNotNative(i32.load(slot(1)), Native.nextItem)),
    local.set(state, i32.load(at(i32.load(slot(0)), JsObject.data))),
    brIf(otherwise, i32.ne(i32.load(field(ArrayIterator.kind)), i32.const(ITERATES_VALUES))),
    unlessClass(field(ArrayIterator.source), ClassId.array),
    local.set(index, i32.load(field(ArrayIterator.index))),
    block((found) => [when(i32.ltU(local.get(index), countOf(array)), takeItem, br(found)), finish]),
  ];
}

/** Runs a step that reaches below its operands, and keeps what was known of those that it does not change. */
function keepingMarker(builder: Builder, depth: number, run: () => void): void {
  const { stack } = builder.state;
  const place = stack.length - 1 - depth;
  const marker = builder.slotAt(depth);
  run();
  if (marker.value.bits !== undefined) stack[place] = marker;
}

function knowBoolean(builder: Builder): void {
  const done = builder.peek();
  builder.refine(done, builder.define("boolean", i32.wrap(done.code)));
}

function stepUnlessArray(builder: Builder, helper: "startArray" | "closeArray"): void {
  builder.emit(builder.frame.burn(ITERATION_UNITS));
  step(builder, {
    shortcut: (slot, otherwise) => brIf(otherwise, i32.eqz(call(helper, builder.context, pointerTo(slot(0))))),
  });
}

export const ITERATION: Record<string, Handler> = {
  iterator_close: (builder) => stepUnlessArray(builder, "closeArray"),
  for_of_start(builder): void {
    stepUnlessArray(builder, "startArray");
    builder.refine(builder.peek(), constant(makeValue(CATCH_TAG)));
  },
  for_of_next(builder): void {
    const above = builder.instruction.operand;
    const reach = ITERATOR_OPERANDS + above;
    keepingMarker(builder, above, () =>
      step(builder, { reach, shortcut: (slot, otherwise) => nextOfArray(builder, slot, reach, otherwise) }),
    );
    knowBoolean(builder);
  },
  for_in_next(builder): void {
    step(builder);
    knowBoolean(builder);
  },
  copy_data_properties(builder): void {
    step(builder, { reach: 1 + Math.max(...DEPTH_FIELDS.map((depthIn) => depthIn(builder.instruction.operand))) });
  },
};
