import { FLOAT_ADDEND, Tag } from "./layout.ts";

/** A QuickJS value as the engine holds it: a tag in the upper word, and a number or a pointer in the lower. */
export type Value = bigint;

export function makeValue(tag: number, payload = 0): Value {
  return (BigInt(tag) << 32n) | BigInt(payload >>> 0);
}

export const tagOf = (value: Value): number => Number(value >> 32n);
export const pointerOf = (value: Value): number => Number(value & 0xffffffffn);

export const UNDEFINED: Value = makeValue(Tag.undefined);
/** Says that something was thrown. The thing itself waits in the runtime. */
export const EXCEPTION: Value = makeValue(Tag.exception);
export const NO_EXCEPTION: Value = makeValue(Tag.uninitialized);

const bits = new DataView(new ArrayBuffer(8));

export const isInt32 = (number: number): boolean => Object.is(number, number | 0);

export function fromNumber(number: number): Value {
  if (isInt32(number)) return makeValue(Tag.int, number);
  bits.setFloat64(0, number);
  // Other NaNs would read as pointers.
  if (Number.isNaN(number)) bits.setBigUint64(0, 0x7ff8n << 48n);
  bits.setInt32(0, bits.getInt32(0) - FLOAT_ADDEND);
  return bits.getBigInt64(0);
}

export function toFloat(upper: number, lower: number): number {
  bits.setInt32(0, upper + FLOAT_ADDEND);
  bits.setUint32(4, lower);
  return bits.getFloat64(0);
}
