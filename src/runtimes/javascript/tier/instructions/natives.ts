import {
  ClassId,
  JsObject,
  NATIVE_VARIANT_SHIFT,
  Native,
  NativeFunction,
  OBJECT_FLAGS,
  ObjectFlag,
  PropertyFlag,
  Shape,
  ShapeIndex,
} from "../../engine/layout.ts";
import type { Builder } from "../codegen/builder.ts";
import { retained } from "../codegen/counting.ts";
import { asBits, asClass, asFloat, asInt, expectationOf, narrowed } from "../codegen/guards.ts";
import { boxAs, type Value } from "../codegen/values.ts";
import { at, block, br, brIf, type Code, f64, i32, i64, type Label, select, Type } from "../codegen/wasm.ts";
import { Caution, INTEGER, isOnly, NUMBER } from "../feedback.ts";
import { Seen } from "../support/records.ts";
import { codeUnit, countOf, itemAt } from "./elements.ts";
import { lengthField } from "./properties.ts";
import { callOut } from "./step.ts";

// Built-ins that compiled code does by itself, once a guard has shown that the function called is that one.

interface Pure {
  /** What each argument must have been. */
  readonly takes: readonly number[];
  readonly compute: (builder: Builder) => Value;
}

export function isNotNative(callee: Code, native: number): Code {
  const variant = i32.shl(i32.load8U(at(callee, NativeFunction.variant)), i32.const(NATIVE_VARIANT_SHIFT));
  return i32.ne(i32.or(i32.load(at(callee, NativeFunction.code)), variant), i32.const(native));
}

const isIntAt = (builder: Builder, depth: number): boolean =>
  expectationOf(builder, depth) === Seen.int && builder.peek(depth).kind !== "float";
const intAt = (builder: Builder, depth: number): Value => asInt(builder, builder.peek(depth), Seen.int);
const floatAt = (builder: Builder, depth: number): Code => asFloat(builder, builder.peek(depth)).code;
const bitsAt = (builder: Builder, depth: number): Code =>
  asBits(builder, builder.peek(depth), expectationOf(builder, depth));

const rounding = (round: (float: Code) => Code): Pure => ({
  takes: [NUMBER],
  compute: (builder) =>
    isIntAt(builder, 0) ? intAt(builder, 0) : narrowed(builder, builder.define("float", round(floatAt(builder, 0)))),
});

/** WebAssembly's `min` and `max` treat NaN and -0 as JavaScript's do. */
function extreme(isBetter: (a: Code, b: Code) => Code, ofFloats: (a: Code, b: Code) => Code, count: number): Pure {
  const depths = [...Array(count).keys()];
  return {
    takes: depths.map(() => NUMBER),
    compute(builder): Value {
      if (!depths.every((depth) => isIntAt(builder, depth))) {
        return builder.define(
          "float",
          depths.map((depth) => floatAt(builder, depth)).reduce((a, b) => ofFloats(a, b)),
        );
      }
      const ints = depths.map((depth) => intAt(builder, depth));
      return ints.reduce((a, b) => builder.define("int", select(isBetter(a.code, b.code), a.code, b.code)));
    },
  };
}

function absolute(builder: Builder): Value {
  if (!isIntAt(builder, 0)) return builder.define("float", f64.abs(floatAt(builder, 0)));
  const { code } = intAt(builder, 0);
  const result = builder.define("int", select(i32.ltS(code, i32.const(0)), i32.sub(i32.const(0), code), code));
  builder.bailIf(i32.ltS(result.code, i32.const(0)));
  return result;
}

function pureOf(native: number, count: number, isMethod: boolean): Pure | undefined {
  if (native === Native.min && count > 0) return extreme(i32.ltS, f64.min, count);
  if (native === Native.max && count > 0) return extreme(i32.gtS, f64.max, count);
  if (native === Native.charCodeAt && isMethod) return { takes: [INTEGER], compute: (builder) => codeUnit(builder, 2) };
  return PURE.get(native);
}

const PURE = new Map<number, Pure>([
  [Native.floor, rounding(f64.floor)],
  [Native.ceil, rounding(f64.ceil)],
  [Native.trunc, rounding(f64.trunc)],
  [Native.abs, { takes: [NUMBER], compute: absolute }],
  [Native.sqrt, { takes: [NUMBER], compute: (builder) => builder.define("float", f64.sqrt(floatAt(builder, 0))) }],
  [Native.clz32, { takes: [NUMBER], compute: (builder) => builder.define("int", i32.clz(bitsAt(builder, 0))) }],
  [
    Native.imul,
    {
      takes: [NUMBER, NUMBER],
      compute: (builder) => builder.define("int", i32.mul(bitsAt(builder, 1), bitsAt(builder, 0))),
    },
  ],
]);

/** Jumps to `otherwise` unless the array has all its items in one piece, and a length that may change. */
function checkPlainArray(array: Code, otherwise: Label): Code {
  const wanted = ObjectFlag.extensible | ObjectFlag.fastArray;
  const lengthFlags = i32.load(at(i32.load(at(array, JsObject.shape)), Shape.properties));
  return [
    brIf(otherwise, i32.ne(i32.and(i32.load16U(at(array, OBJECT_FLAGS)), i32.const(wanted)), i32.const(wanted))),
    brIf(otherwise, i64.ne(i64.load(lengthField(array)), boxAs("int", countOf(array)))),
    brIf(otherwise, i32.eqz(i32.and(lengthFlags, i32.const(PropertyFlag.writable << PropertyFlag.shift)))),
  ];
}

function resize(array: Code, change: number): Code {
  return [
    i32.store(at(array, JsObject.count), i32.add(countOf(array), i32.const(change))),
    i64.store(lengthField(array), boxAs("int", countOf(array))),
  ];
}

/** Gives the boxed new length. */
function append(array: Code, value: Value, otherwise: Label): Code {
  const prototype = i32.load(at(i32.load(at(array, JsObject.shape)), ShapeIndex.prototype));
  return [
    checkPlainArray(array, otherwise),
    // Its capacity is where other objects have their data.
    brIf(otherwise, i32.geU(countOf(array), i32.load(at(array, JsObject.data)))),
    brIf(otherwise, i32.eqz(prototype)),
    brIf(otherwise, i32.eqz(i32.and(i32.load16U(at(prototype, OBJECT_FLAGS)), i32.const(ObjectFlag.isArrayPrototype)))),
    i64.store(itemAt(array, countOf(array)), retained(value)),
    resize(array, 1),
    boxAs("int", countOf(array)),
  ];
}

function removeLast(array: Code, otherwise: Label): Code {
  return [
    checkPlainArray(array, otherwise),
    brIf(otherwise, i32.eqz(countOf(array))),
    resize(array, -1),
    i64.load(itemAt(array, countOf(array))),
  ];
}

/** Compiles a call of a built-in without the call, if it can. `callAsUsual` makes the code of the call. */
export function inlineNative(builder: Builder, native: number, isMethod: boolean, callAsUsual: () => Code): boolean {
  const { operand: count, pops } = builder.instruction;
  if (builder.caution !== Caution.none) return false;
  const checkCallee = (): void =>
    builder.bailIf(isNotNative(asClass(builder, builder.peek(count), ClassId.nativeFunction).code, native));
  const pure = pureOf(native, count, isMethod);
  if (
    pure?.takes.length === count &&
    pure.takes.every((kinds, depth) => isOnly(expectationOf(builder, depth), kinds))
  ) {
    checkCallee();
    builder.replace(pops, pure.compute(builder));
    return true;
  }
  const isPush = native === Native.push && count === 1;
  const isPop = native === Native.pop && count === 0;
  if (!isMethod || !(isPush || isPop) || expectationOf(builder, count + 1) !== Seen.array) return false;
  checkCallee();
  const array = asClass(builder, builder.peek(count + 1), ClassId.array).code;
  const quickly = (otherwise: Label): Code =>
    isPush ? append(array, builder.peek(), otherwise) : removeLast(array, otherwise);
  callOut(builder, pops, () =>
    block((done) => [block((otherwise) => [quickly(otherwise), br(done)]), callAsUsual()], Type.i64),
  );
  return true;
}
