import type { RandomService } from "../../services/random.ts";
import { asBytes, bufferClass } from "../core/bytes.ts";
import { invalidArgType, outOfRange } from "../core/errors.ts";
import { service } from "../core/host.ts";
import { validateFunction, validateObject } from "../core/validate.ts";
import { validateBoolean } from "../util/validate.ts";
import { callBack, isBinary } from "./input.ts";

const host = service<RandomService>("random");

const MAX_RANGE = 2 ** 48 - 1;

function checkSize(value: unknown, name: string, max: number): number {
  if (typeof value !== "number") throw invalidArgType(name, "of type number", value);
  if (!(value >= 0 && value <= max)) throw outOfRange(name, `>= 0 && <= ${max}`, value);
  return Math.floor(value);
}

export function fresh(length: number): Uint8Array {
  const bytes = new Uint8Array(length);
  host.fill(bytes);
  return bytes;
}

export function randomFillSync(buffer: unknown, offset: unknown = 0, size?: unknown): unknown {
  if (!isBinary(buffer)) throw invalidArgType("buf", "an instance of ArrayBuffer or ArrayBufferView", buffer);
  const unit = (buffer as Uint8Array).BYTES_PER_ELEMENT ?? 1;
  const inBytes = (value: unknown): unknown => (typeof value === "number" ? value * unit : value);
  const start = checkSize(inBytes(offset), "offset", buffer.byteLength);
  const end = size === undefined ? buffer.byteLength : start + checkSize(inBytes(size), "size", 2 ** 31 - 1);
  if (end > buffer.byteLength) throw outOfRange("size + offset", `<= ${buffer.byteLength}`, end);
  host.fill(asBytes(buffer).subarray(start, end));
  return buffer;
}

export function randomFill(buffer: unknown, ...rest: unknown[]): void {
  callBack(rest.pop(), (): unknown => randomFillSync(buffer, ...rest));
}

export function randomBytes(size: unknown, callback?: unknown): unknown {
  const buffer = bufferClass().alloc(checkSize(size, "size", 2 ** 31 - 1));
  return callback === undefined ? randomFillSync(buffer) : randomFill(buffer, callback);
}

export function randomInt(...args: unknown[]): number | undefined {
  const hasMin = args[1] !== undefined && typeof args[1] !== "function";
  const [min, max, callback] = (hasMin ? args : [0, ...args]) as [number, number, unknown];
  if (callback !== undefined) validateFunction(callback, "callback");
  if (!Number.isSafeInteger(min)) throw invalidArgType("min", "a safe integer", min);
  if (!Number.isSafeInteger(max)) throw invalidArgType("max", "a safe integer", max);
  if (max <= min) throw outOfRange("max", `greater than the value of "min" (${min})`, max);
  const range = max - min;
  if (range > MAX_RANGE) throw outOfRange(hasMin ? "max - min" : "max", `<= ${MAX_RANGE}`, range);
  // Draws past the last whole multiple of the range would favour small results.
  const limit = 2 ** 48 - (2 ** 48 % range);
  let draw = limit;
  while (draw >= limit) draw = fresh(6).reduce((sum, byte): number => sum * 256 + byte, 0);
  const result = min + (draw % range);
  if (callback === undefined) return result;
  process.nextTick(callback, undefined, result);
  return undefined;
}

export function randomUUID(options: unknown = {}): string {
  validateObject(options, "options");
  validateBoolean(Reflect.get(options, "disableEntropyCache") ?? false, "options.disableEntropyCache");
  const bytes = fresh(16);
  bytes[6] = ((bytes[6] as number) & 0x0f) | 0x40;
  bytes[8] = ((bytes[8] as number) & 0x3f) | 0x80;
  let hex = "";
  for (const byte of bytes) hex += (byte + 256).toString(16).slice(1);
  return `${hex.slice(0, 8)}-${hex.slice(8, 12)}-${hex.slice(12, 16)}-${hex.slice(16, 20)}-${hex.slice(20)}`;
}

export function getRandomValues(array: unknown): unknown {
  if (!ArrayBuffer.isView(array) || !/Int|Uint/.test(Reflect.get(array, Symbol.toStringTag))) {
    throw new DOMException("The data argument must be an integer-type TypedArray", "TypeMismatchError");
  }
  if (array.byteLength > 65536)
    throw new DOMException("The requested length exceeds 65,536 bytes", "QuotaExceededError");
  return randomFillSync(array);
}
