import { Boxed, FLOAT_ADDEND, Tag } from "../../engine/layout.ts";
import { isInt32, makeValue, pointerOf, tagOf, toFloat } from "../../engine/value.ts";
import { type Code, f64, i32, i64, local, select, Type, type ValueType } from "./wasm.ts";

/** How compiled code holds a value. An object or a string is its address, and "boxed" is the engine's own 64 bits. */
export type Kind = "int" | "boolean" | "object" | "string" | "float" | "boxed";

/** A value as the compiler knows it. It is a constant or lies in a local, which does not change while anything names it. */
export interface Value {
  readonly kind: Kind;
  readonly code: Code;
  readonly local?: number;
  /** Set for a constant: its boxed form. */
  readonly bits?: bigint;
  /** For an object. */
  readonly classId?: number;
  /** The boxed value that this was taken out of. */
  readonly boxed?: Value;
  /** For a float that is known to be an integer: its low 32 bits, and how many bits it can have in all. */
  readonly integer?: { readonly low: Value; readonly width: number };
}

const TAGS = { int: Tag.int, boolean: Tag.boolean, object: Tag.object, string: Tag.string } as const;
const FLOAT_OFFSET = BigInt(FLOAT_ADDEND) << 32n;
const BOXED_NAN = (0x7ff8n << 48n) - FLOAT_OFFSET;

export function typeOf(kind: Kind): ValueType {
  if (kind === "boxed") return Type.i64;
  return kind === "float" ? Type.f64 : Type.i32;
}

export const inLocal = (kind: Kind, index: number): Value => ({ kind, local: index, code: local.get(index) });

export function constant(bits: bigint): Value {
  const tag = tagOf(bits);
  const payload = pointerOf(bits);
  const kind = (Object.keys(TAGS) as (keyof typeof TAGS)[]).find((name) => TAGS[name] === tag);
  if (kind) return { kind, bits, code: i32.const(payload) };
  if (tag >= Tag.bigInt && tag <= Tag.shortBigInt) return { kind: "boxed", bits, code: i64.const(bits) };
  const float = toFloat(tag, payload);
  return isInt32(float) ? intConstant(float) : { kind: "float", bits, code: f64.const(float) };
}

export const intConstant = (value: number): Value => constant(makeValue(Tag.int, value));
export const booleanConstant = (value: boolean): Value => constant(makeValue(Tag.boolean, Number(value)));
export const UNDEFINED: Value = constant(makeValue(Tag.undefined));
export const NULL: Value = constant(makeValue(Tag.null));
export const UNINITIALIZED: Value = constant(makeValue(Tag.uninitialized));
export const EXCEPTION: Code = i64.const(Boxed.exception);

/** Whether it may point to something that counts its references. */
export function mayBeCounted({ kind, bits }: Value): boolean {
  if (kind === "boxed") return bits === undefined || BigInt.asUintN(64, bits) >= Boxed.counted;
  return kind === "object" || kind === "string";
}

export const tagIn = (boxed: Code): Code => i32.wrap(i64.shrU(boxed, i64.const(32n)));
export const isInt = (boxed: Code): Code => i64.ltU(boxed, i64.const(1n << 32n));
export const isObject = (boxed: Code): Code => i64.geU(boxed, i64.const(Boxed.object));
export const floatIn = (boxed: Code): Code => f64.reinterpret(i64.add(boxed, i64.const(FLOAT_OFFSET)));

/** Whether an int holds this float exactly. Comparing bits tells -0 from 0. */
export function fitsInt(float: Code): Code {
  return i64.eq(i64.reinterpret(f64.fromInt(i32.truncate(float))), i64.reinterpret(float));
}

export function boxAs(kind: keyof typeof TAGS, payload: Code): Code {
  const low = i64.extendU(payload);
  return kind === "int" ? low : i64.or(low, i64.const(makeValue(TAGS[kind])));
}

export function box(value: Value): Code {
  const { kind, code, bits, boxed } = value;
  if (bits !== undefined) return i64.const(bits);
  if (boxed) return boxed.code;
  if (kind === "boxed") return code;
  if (kind !== "float") return boxAs(kind, code);
  // An index must be an int to be fast, and any NaN but the engine's own would read as an address.
  const asFloat = select(
    f64.ne(code, code),
    i64.const(BOXED_NAN),
    i64.sub(i64.reinterpret(code), i64.const(FLOAT_OFFSET)),
  );
  return select(fitsInt(code), i64.extendU(i32.truncate(code)), asFloat);
}

/** The locals that a value needs to be left alone. */
export function localsOf({ local: own, boxed, integer }: Value): (number | undefined)[] {
  return [own, boxed?.local, integer?.low.local];
}
