import { invalidArgType, nodeError, outOfRange } from "../core/errors.ts";
import { validateNumber } from "../util/validate.ts";

type Method = (this: Uint8Array, ...args: never[]) => unknown;

const scratch = new DataView(new ArrayBuffer(8));
const scratchBytes = new Uint8Array(scratch.buffer);

function checkSpan(bytes: Uint8Array, offset: number, size: number): void {
  if (typeof offset === "number" && bytes[offset] !== undefined && offset + size <= bytes.length) return;
  validateNumber(offset, "offset");
  if (Math.floor(offset) !== offset) throw outOfRange("offset", "an integer", offset);
  if (bytes.length < size) {
    throw nodeError(RangeError, "ERR_BUFFER_OUT_OF_BOUNDS", "Attempt to access memory outside buffer bounds");
  }
  throw outOfRange("offset", `>= 0 and <= ${bytes.length - size}`, offset);
}

function checkSize(size: number): number {
  validateNumber(size, "byteLength");
  if (Math.floor(size) !== size) throw outOfRange("byteLength", "an integer", size);
  if (size < 1 || size > 6) throw outOfRange("byteLength", ">= 1 and <= 6", size);
  return size;
}

function checkValue(value: number | bigint, size: number, signed: boolean): void {
  const bits = size * 8 - Number(signed);
  const limit = 2 ** bits;
  const min = signed ? -limit : 0;
  if (!(value < min || (size > 6 ? value >= limit : value > limit - 1))) return;
  const two = size > 6 ? "2n" : "2";
  const power = `${two} ** ${bits}${two.slice(1)}`;
  const wide = `>= ${signed ? `-(${power})` : `0${two.slice(1)}`} and < ${power}`;
  throw outOfRange("value", size > 4 ? wide : `>= ${min} and <= ${limit - 1}`, value);
}

function readInteger(bytes: Uint8Array, offset: number, size: number, signed: boolean, little: boolean): number {
  checkSpan(bytes, offset, size);
  let value = 0;
  for (let i = 0; i < size; i++) value = value * 256 + (bytes[offset + (little ? size - 1 - i : i)] as number);
  return signed && value >= 2 ** (size * 8 - 1) ? value - 2 ** (size * 8) : value;
}

function integerMethods(signed: boolean, order: string): Record<string, Method> {
  const type = signed ? "Int" : "UInt";
  const little = order === "LE";
  const write = (bytes: Uint8Array, value: number, offset: number, size: number): number => {
    checkValue(+value, size, signed);
    checkSpan(bytes, offset, size);
    let rest = Math.trunc(value);
    for (let i = 0; i < size; i++, rest = Math.floor(rest / 256)) bytes[offset + (little ? i : size - 1 - i)] = rest;
    return offset + size;
  };
  const methods: Record<string, Method> = {
    [`read${type}${order}`](this: Uint8Array, offset: number, size: number): number {
      validateNumber(offset, "offset");
      return readInteger(this, offset, checkSize(size), signed, little);
    },
    [`write${type}${order}`](this: Uint8Array, value: number, offset: number, size: number): number {
      return write(this, value, offset, checkSize(size));
    },
  };
  for (const size of [1, 2, 4]) {
    const name = `${type}${size * 8}${size > 1 ? order : ""}`;
    Object.assign(methods, {
      [`read${name}`](this: Uint8Array, offset = 0): number {
        return readInteger(this, offset, size, signed, little);
      },
      [`write${name}`](this: Uint8Array, value: number, offset = 0): number {
        return write(this, value, offset, size);
      },
    });
  }
  return methods;
}

function viewMethods(name: string, type: "Float32" | "Float64" | "BigInt64" | "BigUint64"): Record<string, Method> {
  const size = type === "Float32" ? 4 : 8;
  const little = name.endsWith("LE");
  const get = scratch[`get${type}`].bind(scratch);
  const set = scratch[`set${type}`].bind(scratch) as (at: number, value: number | bigint, little: boolean) => void;
  return {
    [`read${name}`](this: Uint8Array, offset = 0): number | bigint {
      checkSpan(this, offset, size);
      for (let i = 0; i < size; i++) scratchBytes[i] = this[offset + i] as number;
      return get(0, little);
    },
    [`write${name}`](this: Uint8Array, value: number | bigint, offset = 0): number {
      if (type.startsWith("Big")) {
        if (typeof value !== "bigint") throw invalidArgType("value", "of type bigint", value);
        checkValue(value, size, type === "BigInt64");
      }
      checkSpan(this, offset, size);
      set(0, value, little);
      for (let i = 0; i < size; i++) this[offset + i] = scratchBytes[i] as number;
      return offset + size;
    },
  };
}

/** Buffer's `readUInt16LE`, `writeDoubleBE` and all their kin. */
export function numberMethods(): Record<string, Method> {
  const methods: Record<string, Method> = {};
  for (const order of ["LE", "BE"]) {
    Object.assign(
      methods,
      integerMethods(false, order),
      integerMethods(true, order),
      viewMethods(`Float${order}`, "Float32"),
      viewMethods(`Double${order}`, "Float64"),
      viewMethods(`BigInt64${order}`, "BigInt64"),
      viewMethods(`BigUInt64${order}`, "BigUint64"),
    );
  }
  for (const [name, method] of Object.entries(methods)) methods[name.replace("UInt", "Uint")] = method;
  return methods;
}
