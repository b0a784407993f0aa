import { JsString, Runtime, Tag, TypeName } from "../../engine/layout.ts";
import type { Builder, Handler } from "../codegen/builder.ts";
import { asFloat, asInt, asObject, asString, expectationOf, isNullish } from "../codegen/guards.ts";
import { call } from "../codegen/imports.ts";
import { box, boxAs, isInt, isObject, NULL, tagIn, UNDEFINED, type Value } from "../codegen/values.ts";
import { at, brIf, type Code, choose, f64, i32, i64, Type } from "../codegen/wasm.ts";
import { isOnly, NUMBER, OBJECT } from "../feedback.ts";
import { Seen } from "../support/records.ts";
import { callForStatus, step } from "./step.ts";

type Binary = (a: Code, b: Code) => Code;

const FIRST_ABOVE_UNDEFINED = BigInt(Tag.undefined + 1) << 32n;
/** Comparing two strings can take the engine this long before it meets a loop that is metered. */
const COMPARE_UNITS = 10;

/** Whether the top operand counts as true, as code that is not 0 if so. */
export function truthOf(builder: Builder): Code {
  const { kind, code } = builder.peek();
  if (kind === "int" || kind === "boolean") return code;
  if (kind === "object") return i32.const(1);
  if (kind === "float") return f64.gt(f64.abs(code), f64.const(0));
  if (kind === "string") return builder.temporary(Type.i32, i32.shl(i32.load(at(code, JsString.length)), i32.const(1)));
  // An int, a boolean, null and undefined all have their truth in their low word.
  const rest = choose(Type.i32, isObject(code), i32.const(1), call("isTruthy", builder.context, code));
  return builder.temporary(
    Type.i32,
    choose(Type.i32, i64.ltU(code, i64.const(FIRST_ABOVE_UNDEFINED)), i32.wrap(code), rest),
  );
}

function answer(builder: Builder, condition: Code): void {
  builder.replace(builder.instruction.pops, builder.define("boolean", condition));
}

/** Undefined unless both operands may be taken for numbers. */
function compareNumbers(builder: Builder, onInts: Binary, onFloats: Binary): Code | undefined {
  const seen = [1, 0].map((depth) => expectationOf(builder, depth));
  if (!seen.every((kinds) => isOnly(kinds, NUMBER))) return undefined;
  const areInts = seen.every((kinds, index) => kinds === Seen.int && builder.peek(1 - index).kind !== "float");
  const unboxed = (depth: number): Code =>
    (areInts ? asInt(builder, builder.peek(depth), Seen.int) : asFloat(builder, builder.peek(depth))).code;
  return (areInts ? onInts : onFloats)(unboxed(1), unboxed(0));
}

function compareInInterpreter(builder: Builder, onInts: Binary): void {
  step(builder, {
    shortcut: (slot, otherwise) => {
      const [a, b] = [0, 1].map((index) => i64.load(slot(index))) as [Code, Code];
      return [
        brIf(otherwise, i32.eqz(isInt(i64.or(a, b)))),
        i64.store(slot(0), boxAs("boolean", onInts(i32.wrap(a), i32.wrap(b)))),
      ];
    },
  });
  const result = builder.peek();
  builder.refine(result, builder.define("boolean", i32.wrap(result.code)));
}

function ordering(onInts: Binary, onFloats: Binary): Handler {
  return (builder): void => {
    const condition = compareNumbers(builder, onInts, onFloats);
    if (condition) answer(builder, condition);
    else compareInInterpreter(builder, onInts);
  };
}

/** Whether it equals only what has the same bits. */
const isUnique = (value: Value): boolean => value.kind === "object" || value.kind === "boolean" || isNullish(value);

function strictEquality(builder: Builder): Code {
  const [a, b] = [builder.peek(1), builder.peek(0)];
  if (isUnique(a) || isUnique(b)) return i64.eq(box(a), box(b));
  const numbers = compareNumbers(builder, i32.eq, f64.eq);
  if (numbers) return numbers;
  builder.emit(builder.frame.burn(COMPARE_UNITS));
  const general = call("areIdentical", builder.context, box(a), box(b));
  if (a.kind !== "int" && b.kind !== "int") return general;
  return choose(Type.i32, isInt(box(a.kind === "int" ? b : a)), i64.eq(box(a), box(b)), general);
}

const isUndefinedOrNull = (value: Value): Code =>
  i32.eq(i32.or(tagIn(box(value)), i32.const(1)), i32.const(Tag.undefined));

function looseEquality(builder: Builder): Code | undefined {
  if (isNullish(builder.peek(0))) return isUndefinedOrNull(builder.peek(1));
  if (isNullish(builder.peek(1))) return isUndefinedOrNull(builder.peek(0));
  for (const [kinds, unbox] of [
    [OBJECT, asObject],
    [Seen.string, asString],
  ] as const) {
    if (![0, 1].every((depth) => isOnly(expectationOf(builder, depth), kinds))) continue;
    for (const depth of [0, 1]) unbox(builder, builder.peek(depth));
    return strictEquality(builder);
  }
  return compareNumbers(builder, i32.eq, f64.eq);
}

function equality(test: (builder: Builder) => Code | undefined, isNegated: boolean): Handler {
  return (builder): void => {
    const condition = test(builder);
    if (condition) answer(builder, isNegated ? i32.eqz(condition) : condition);
    else compareInInterpreter(builder, isNegated ? i32.ne : i32.eq);
  };
}

/** The atom of the top operand's type. */
const typeAtom = (builder: Builder): Code => call("typeOf", builder.context, box(builder.peek()));

export const COMPARISONS: Record<string, Handler> = {
  lt: ordering(i32.ltS, f64.lt),
  lte: ordering(i32.leS, f64.le),
  gt: ordering(i32.gtS, f64.gt),
  gte: ordering(i32.geS, f64.ge),
  strict_eq: equality(strictEquality, false),
  strict_neq: equality(strictEquality, true),
  eq: equality(looseEquality, false),
  neq: equality(looseEquality, true),
  lnot: (builder) => answer(builder, i32.eqz(truthOf(builder))),
  is_undefined: (builder) => answer(builder, i64.eq(box(builder.peek()), UNDEFINED.code)),
  is_null: (builder) => answer(builder, i64.eq(box(builder.peek()), NULL.code)),
  is_undefined_or_null: (builder) => answer(builder, isUndefinedOrNull(builder.peek())),
  typeof_is_undefined: (builder) => answer(builder, i32.eq(typeAtom(builder), i32.const(TypeName.undefined))),
  typeof_is_function: (builder) => answer(builder, i32.eq(typeAtom(builder), i32.const(TypeName.function))),
  typeof(builder): void {
    const atoms = i32.load(at(i32.const(builder.guest.runtime), Runtime.atoms));
    builder.replace(
      1,
      builder.define("string", i32.load(at(i32.add(atoms, i32.shl(typeAtom(builder), i32.const(2)))))),
    );
  },
  instanceof(builder): void {
    const status = callForStatus(builder, 2, () =>
      call("isInstance", builder.context, box(builder.peek(1)), box(builder.peek())),
    );
    builder.push(builder.define("boolean", i32.ne(status, i32.const(0))));
  },
};
