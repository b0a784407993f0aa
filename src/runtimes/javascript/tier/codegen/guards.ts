import { FIRST_FLOAT_TAG, FLOAT_TAG_COUNT, JsObject, Tag } from "../../engine/layout.ts";
import { Caution, INTEGER, isOnly, NUMBER, OBJECT } from "../feedback.ts";
import { Seen } from "../support/records.ts";
import type { Builder } from "./builder.ts";
import { fitsInt, floatIn, isInt, isObject, type Kind, NULL, tagIn, UNDEFINED, type Value } from "./values.ts";
import { at, brIfUnlikely, type Code, choose, f64, i32, i64, Type } from "./wasm.ts";

// Each `as…` function gives a value in the form that it names, and bails out at run time if the value is not of that kind.
// What a guard has shown is remembered, so a value is checked once.

const SEEN_IN: Readonly<Record<Exclude<Kind, "boxed">, number>> = {
  int: Seen.int,
  float: Seen.float,
  boolean: Seen.boolean,
  string: Seen.string,
  object: OBJECT,
};

export const isNullish = ({ bits }: Value): boolean => bits === UNDEFINED.bits || bits === NULL.bits;

/** What an operand may be assumed to be, as `Seen` bits. 0 means anything. */
export function expectationOf(builder: Builder, depth: number): number {
  const value = builder.peek(depth);
  const seen = builder.caution < Caution.full ? builder.feedback.operand(builder.instruction, depth) : 0;
  if (value.kind === "boxed") {
    if (value.bits === undefined) return seen;
    return isNullish(value) ? Seen.nullish : Seen.other;
  }
  const possible = value.kind === "float" ? NUMBER : SEEN_IN[value.kind];
  return isOnly(seen, possible) && value.kind !== "int" ? seen : SEEN_IN[value.kind];
}

/** What the instruction's result may be assumed to be. */
export function expectedResult({ caution, feedback, instruction }: Builder): number {
  return caution === Caution.none ? feedback.result(instruction) : 0;
}

/** For a value that is known to be of another kind. The code after this never runs. */
function never(builder: Builder, kind: Kind): Value {
  builder.bailIf(i32.const(1));
  return builder.define(kind, kind === "float" ? f64.const(0) : i32.const(0));
}

function unbox(builder: Builder, value: Value, kind: Kind, fits: (boxed: Code) => Code): Value {
  if (value.kind === kind) return value;
  if (value.kind !== "boxed") return never(builder, kind);
  builder.bailUnless(fits(value.code));
  return builder.refine(value, {
    ...builder.define(kind, i32.wrap(value.code)),
    boxed: kind === "int" ? undefined : value,
  });
}

const hasTag =
  (tag: number) =>
  (boxed: Code): Code =>
    i32.eq(tagIn(boxed), i32.const(tag));

export const asObject = (builder: Builder, value: Value): Value => unbox(builder, value, "object", isObject);
export const asString = (builder: Builder, value: Value): Value => unbox(builder, value, "string", hasTag(Tag.string));
const asBoolean = (builder: Builder, value: Value): Value => unbox(builder, value, "boolean", hasTag(Tag.boolean));

export const classIn = (object: Code): Code => i32.load16U(at(object, JsObject.classId));

export function asClass(builder: Builder, value: Value, classId: number): Value {
  const object = asObject(builder, value);
  if (object.classId === classId) return object;
  builder.bailIf(i32.ne(classIn(object.code), i32.const(classId)));
  return builder.refine(object, { ...object, classId });
}

/** Takes any number. An int stays one in the state. */
export function asFloat(builder: Builder, value: Value): Value {
  const { kind, code } = value;
  if (kind === "float") return value;
  if (kind === "int") return { ...builder.define("float", f64.fromInt(code)), integer: { low: value, width: 32 } };
  if (kind !== "boxed") return never(builder, "float");
  const isNoFloat = i32.geU(i32.sub(tagIn(code), i32.const(FIRST_FLOAT_TAG)), i32.const(FLOAT_TAG_COUNT));
  const checked = [brIfUnlikely(builder.bailLabel(), isNoFloat), floatIn(code)];
  const float = builder.define("float", choose(Type.f64, isInt(code), f64.fromInt(i32.wrap(code)), checked));
  return builder.refine(value, { ...float, boxed: value });
}

/** Takes any number that an int holds exactly, though a float only if `seen` says that there may be one. */
export function asInt(builder: Builder, value: Value, seen: number): Value {
  if (value.kind === "int") return value;
  if (value.kind !== "float" && (seen & ~Seen.int) === 0) return unbox(builder, value, "int", isInt);
  const float = asFloat(builder, value);
  builder.bailUnless(fitsInt(float.code));
  return builder.refine(float, builder.define("int", i32.truncate(float.code)));
}

/** The language's ToInt32, for any number. */
export function asBits(builder: Builder, value: Value, seen: number): Code {
  if (value.integer) return value.integer.low.code;
  if (value.kind === "int" || (value.kind === "boxed" && seen === Seen.int)) return asInt(builder, value, seen).code;
  const { code } = asFloat(builder, value);
  // Beyond 63 bits the conversion saturates. Such a float has no fraction, so taking away its upper part is exact.
  const upper = f64.mul(f64.trunc(f64.mul(code, f64.const(2 ** -32))), f64.const(2 ** 32));
  const reduced = choose(Type.f64, f64.lt(f64.abs(code), f64.const(2 ** 63)), code, f64.sub(code, upper));
  return builder.temporary(Type.i32, i32.wrap(i64.truncate(reduced)));
}

/** Unboxes a value if it has always been of one kind, so that it needs neither checks nor counting from then on. */
export function specialize(builder: Builder, value: Value, seen: number): void {
  if (value.kind !== "boxed" || value.bits !== undefined) return;
  if (isOnly(seen, INTEGER)) asInt(builder, value, seen);
  else if (isOnly(seen, NUMBER)) asFloat(builder, value);
  else if (isOnly(seen, OBJECT)) asObject(builder, value);
  else if (isOnly(seen, Seen.string)) asString(builder, value);
  else if (isOnly(seen, Seen.boolean)) asBoolean(builder, value);
}

/** A float result as an int, if it has always been one. */
export function narrowed(builder: Builder, float: Value): Value {
  return isOnly(expectedResult(builder), INTEGER) ? asInt(builder, float, NUMBER) : float;
}
