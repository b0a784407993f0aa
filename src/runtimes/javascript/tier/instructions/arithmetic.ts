import { Tag } from "../../engine/layout.ts";
import type { Builder, Handler } from "../codegen/builder.ts";
import { asBits, asFloat, asInt, expectationOf, expectedResult, narrowed } from "../codegen/guards.ts";
import { call } from "../codegen/imports.ts";
import { box, intConstant, isInt, tagIn, UNDEFINED, type Value } from "../codegen/values.ts";
import { brIf, type Code, choose, f64, i32, i64, Type } from "../codegen/wasm.ts";
import { Caution, INTEGER, isOnly, NUMBER } from "../feedback.ts";
import { Seen } from "../support/records.ts";
import { callOut, step } from "./step.ts";
import { readVariable, writeVariable } from "./variables.ts";

type Binary = (a: Code, b: Code) => Code;
type Operator = "add" | "sub" | "mul";

/** An operand, and what it may be assumed to be. */
interface Operand {
  readonly value: Value;
  readonly seen: number;
}

/** A float holds every integer of this many bits. */
const EXACT_BITS = 53;

const operandAt = (builder: Builder, depth: number): Operand => ({
  value: builder.peek(depth),
  seen: expectationOf(builder, depth),
});
const ONE: Operand = { value: intConstant(1), seen: Seen.int };
const areNumbers = (...operands: Operand[]): boolean => operands.every(({ seen }) => isOnly(seen, NUMBER));

/** Whether to count on ints going in and an int coming out. */
function staysInt(builder: Builder, result: number, ...operands: Operand[]): boolean {
  const areInts = operands.every(({ value, seen }) => value.kind !== "float" && isOnly(seen, INTEGER));
  return areInts && builder.caution === Caution.none && (result & Seen.float) === 0;
}

function intResult(builder: Builder, operator: Operator, a: Code, b: Code): Value {
  const wide = builder.temporary(Type.i64, i64[operator](i64.extendS(a), i64.extendS(b)));
  const result = builder.define("int", i32.wrap(wide));
  builder.bailIf(i64.ne(wide, i64.extendS(result.code)));
  // A product of 0 with a negative factor is -0.
  if (operator === "mul") builder.bailIf(i32.and(i32.eqz(result.code), i32.ltS(i32.or(a, b), i32.const(0))));
  return result;
}

/** Hashes add integers past 32 bits and then cut them down. While that is exact, the low bits are tracked as an int. */
function floatResult(builder: Builder, operator: Operator, a: Value, b: Value): Value {
  const result = builder.define("float", f64[operator](a.code, b.code));
  if (!a.integer || !b.integer) return result;
  const widths = [a.integer, b.integer].map(({ low, width }) =>
    low.bits === undefined || width > 32 ? width : Math.abs(Number(BigInt.asIntN(32, low.bits))).toString(2).length,
  ) as [number, number];
  const width = operator === "mul" ? widths[0] + widths[1] : Math.max(...widths) + 1;
  if (width > EXACT_BITS) return result;
  return {
    ...result,
    integer: { low: builder.define("int", i32[operator](a.integer.low.code, b.integer.low.code)), width },
  };
}

function compute(builder: Builder, operator: Operator, a: Operand, b: Operand, result: number): Value {
  if (staysInt(builder, result, a, b)) {
    return intResult(builder, operator, asInt(builder, a.value, a.seen).code, asInt(builder, b.value, b.seen).code);
  }
  const floatOf = ({ value, seen }: Operand): Value =>
    asFloat(builder, value.kind === "boxed" && seen === Seen.int ? asInt(builder, value, seen) : value);
  return floatResult(builder, operator, floatOf(a), floatOf(b));
}

/** An instruction on numbers. If its operands may be anything else, the interpreter runs it. */
function onNumbers(make: (builder: Builder, a: Operand, b: Operand) => Value, otherwise: Handler = step): Handler {
  return (builder): void => {
    const { pops } = builder.instruction;
    const a = operandAt(builder, pops - 1);
    const b = pops > 1 ? operandAt(builder, 0) : ONE;
    if (areNumbers(a, b)) builder.replace(pops, make(builder, a, b));
    else otherwise(builder);
  };
}

const arithmetic = (operator: Operator, otherwise?: Handler): Handler =>
  onNumbers((builder, a, b) => compute(builder, operator, a, b, expectedResult(builder)), otherwise);

const isText = (boxed: Code): Code => i32.ltU(i32.sub(tagIn(boxed), i32.const(Tag.string)), i32.const(2)); // Or a rope.

function addAnything(builder: Builder): void {
  const areTexts = [0, 1].every((depth) => (expectationOf(builder, depth) & ~(Seen.string | Seen.other)) === 0);
  const hasString = [0, 1].some((depth) => expectationOf(builder, depth) & Seen.string);
  if (areTexts && hasString && builder.caution === Caution.none) {
    for (const depth of [0, 1])
      if (builder.peek(depth).kind !== "string") builder.bailUnless(isText(box(builder.peek(depth))));
    // It takes both references, and so can append in place to a string that nothing else has.
    callOut(builder, 0, () => {
      const b = box(builder.take());
      return call("concatenate", builder.context, box(builder.take()), b);
    });
    return;
  }
  step(builder, {
    shortcut: (slot, otherwise) => {
      const [a, b] = [0, 1].map((index) => i64.load(slot(index))) as [Code, Code];
      const sum = i64.add(i64.extendS(i32.wrap(a)), i64.extendS(i32.wrap(b)));
      return [
        brIf(otherwise, i32.or(i32.eqz(isInt(i64.or(a, b))), i64.ne(sum, i64.extendS(i32.wrap(sum))))),
        i64.store(slot(0), i64.extendU(i32.wrap(sum))),
      ];
    },
  });
}

function remainder(builder: Builder, a: Operand, b: Operand): Value {
  if (staysInt(builder, expectedResult(builder), a, b)) {
    const dividend = asInt(builder, a.value, a.seen).code;
    const divisor = asInt(builder, b.value, b.seen).code;
    builder.bailIf(i32.leS(divisor, i32.const(0)));
    const result = builder.define("int", i32.remS(dividend, divisor));
    builder.bailIf(i32.and(i32.eqz(result.code), i32.ltS(dividend, i32.const(0)))); // That is -0.
    return result;
  }
  // `a * b % m` has large whole operands, for which dividing integers is exact and many times as fast as `fmod`.
  const floats = [a, b].map(({ value }) => asFloat(builder, value).code) as [Code, Code];
  const [dividend, divisor] = floats.map((float) => builder.temporary(Type.i64, i64.truncate(float))) as [Code, Code];
  const isWhole = (float: Code, long: Code): Code =>
    i32.and(f64.eq(f64.fromLong(long), float), f64.lt(f64.abs(float), f64.const(2 ** 63)));
  const isUsual = i32.and(
    i32.and(isWhole(floats[0], dividend), isWhole(floats[1], divisor)),
    i64.gtS(divisor, i64.const(0n)),
  );
  const quick = f64.copySign(f64.fromLong(i64.remS(dividend, divisor)), floats[0]);
  return narrowed(builder, builder.define("float", choose(Type.f64, isUsual, quick, call("remainder", ...floats))));
}

function bitsOf(builder: Builder, operation: Binary, a: Operand, b: Operand): Value {
  return builder.define("int", operation(asBits(builder, a.value, a.seen), asBits(builder, b.value, b.seen)));
}

const bitwise = (operation: Binary): Handler => onNumbers((builder, a, b) => bitsOf(builder, operation, a, b));

/** The number that these 32 bits are when they have no sign. */
export function unsignedResult(builder: Builder, bits: Value): Value {
  if (!isOnly(expectedResult(builder), INTEGER)) {
    return { ...builder.define("float", f64.fromUnsigned(bits.code)), integer: { low: bits, width: 33 } };
  }
  builder.bailIf(i32.ltS(bits.code, i32.const(0)));
  return bits;
}

function shiftUnsigned(builder: Builder, a: Operand, b: Operand): Value {
  const bits = bitsOf(builder, i32.shrU, a, b);
  const clearsSign = b.value.kind === "int" && b.value.bits !== undefined && (b.value.bits & 31n) !== 0n;
  return clearsSign ? bits : unsignedResult(builder, bits);
}

function negate(builder: Builder, a: Operand): Value {
  if (!staysInt(builder, expectedResult(builder), a))
    return builder.define("float", f64.neg(asFloat(builder, a.value).code));
  const { code } = asInt(builder, a.value, a.seen);
  builder.bailUnless(i32.shl(code, i32.const(1))); // 0 and the lowest int have no int as their opposite.
  return builder.define("int", i32.sub(i32.const(0), code));
}

/** `a++` and `a--` leave the old number under the new. */
function postfix(operator: Operator): Handler {
  return (builder): void => {
    const a = operandAt(builder, 0);
    if (areNumbers(a)) builder.push(compute(builder, operator, a, ONE, expectedResult(builder)));
    else step(builder);
  };
}

/** `inc_loc`, `dec_loc` and `add_loc`. The record does not show the variable, so it is taken for a number until it is not. */
function inVariable(operator: Operator): Handler {
  return (builder): void => {
    const { instruction, caution } = builder;
    const value = readVariable(builder);
    const b = instruction.pops > 0 ? operandAt(builder, 0) : ONE;
    const mayBeNumber =
      value.kind === "int" || value.kind === "float" || (value.kind === "boxed" && caution < Caution.full);
    if (!mayBeNumber || !areNumbers(b)) {
      stepInVariable(builder);
      return;
    }
    const seen = caution === Caution.none && isOnly(b.seen, INTEGER) ? Seen.int : NUMBER;
    builder.replace(instruction.pops, compute(builder, operator, { value, seen }, b, 0));
    writeVariable(builder);
  };
}

/** Lends the variable to the frame for one step. */
function stepInVariable(builder: Builder): void {
  const { state, frame, instruction } = builder;
  const index = instruction.operand;
  const slot = state.variables[index];
  if (!slot) {
    step(builder);
    return;
  }
  builder.own(state.variables, index);
  // The reference has moved, so the slot that is replaced must not give it up.
  state.variables[index] = { value: slot.value, hold: "stable" };
  builder.assign(index, { value: UNDEFINED, hold: "stable" });
  builder.emit(i64.store(frame.variableAt(index), box(slot.value)));
  const after = (): void =>
    builder.assign(index, { value: builder.define("boxed", i64.load(frame.variableAt(index))), hold: "own" });
  step(builder, { after });
}

export const ARITHMETIC: Record<string, Handler> = {
  add: arithmetic("add", addAnything),
  sub: arithmetic("sub"),
  mul: arithmetic("mul"),
  inc: arithmetic("add"),
  dec: arithmetic("sub"),
  div: onNumbers((builder, a, b) =>
    builder.define("float", f64.div(asFloat(builder, a.value).code, asFloat(builder, b.value).code)),
  ),
  mod: onNumbers(remainder),
  neg: onNumbers(negate),
  plus: onNumbers((builder, { value, seen }) =>
    seen === Seen.int ? asInt(builder, value, seen) : asFloat(builder, value),
  ),
  post_inc: postfix("add"),
  post_dec: postfix("sub"),
  inc_loc: inVariable("add"),
  dec_loc: inVariable("sub"),
  add_loc: inVariable("add"),
  and: bitwise(i32.and),
  or: bitwise(i32.or),
  xor: bitwise(i32.xor),
  shl: bitwise(i32.shl),
  sar: bitwise(i32.shrS),
  shr: onNumbers(shiftUnsigned),
  not: bitwise((a) => i32.xor(a, i32.const(-1))),
};
