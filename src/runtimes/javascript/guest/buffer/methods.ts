import type { InspectOptions } from "node:util";
import { invalidArgType, invalidArgValue, nodeError, outOfRange } from "../core/errors.ts";
import { validateInteger, validateString } from "../core/validate.ts";
import { inspect } from "../inspect/inspect.ts";
import { namedKeys } from "../inspect/keys.ts";
import { types } from "../util/types.ts";
import { requireEncoding, textService, wholeCharacters } from "./encodings.ts";

export const MAX_LENGTH = 2 ** 32;
export const settings = { inspectMaxBytes: 50 };

export function validateBytes(value: unknown, name: string): asserts value is Uint8Array {
  if (!types.isUint8Array(value)) throw invalidArgType(name, "an instance of Buffer or Uint8Array", value);
}

function view(bytes: Uint8Array, start: number, end: number): Uint8Array {
  if (start === 0 && end === bytes.length) return bytes;
  return start < end ? new Uint8Array(bytes.buffer, bytes.byteOffset + start, end - start) : new Uint8Array(0);
}

const toInteger = (value: unknown): number => Math.trunc(Number(value)) || 0;

function position(value: unknown, name: string, fallback: number, max: number): number {
  if (value === undefined) return fallback;
  validateInteger(value, name, 0, max);
  return value;
}

function search(bytes: Uint8Array, value: unknown, offset: unknown, encoding: unknown, forward: boolean): number {
  if (typeof offset === "string") return search(bytes, value, undefined, offset, forward);
  const given = Math.trunc(Number(offset));
  const start = Number.isNaN(given) ? (forward ? 0 : bytes.length) : given < 0 ? given + bytes.length : given;
  if (start < 0 && !forward) return value === "" ? 0 : -1;
  const from = Math.min(Math.max(start, 0), bytes.length);
  if (typeof value === "number") {
    return Uint8Array.prototype[forward ? "indexOf" : "lastIndexOf"].call(bytes, value & 255, from);
  }
  const known = requireEncoding(encoding);
  const needle = typeof value === "string" ? textService.encode(value, known) : value;
  if (!types.isUint8Array(needle)) {
    throw invalidArgType("value", "one of type number or string or an instance of Buffer or Uint8Array", value);
  }
  const stride = known === "utf16le" ? 2 : 1;
  if (needle.length > 0 && needle.length < stride) return -1;
  return textService.find(bytes, needle, from - (from % stride), forward ? stride : -stride);
}

function swap(bytes: Uint8Array, size: number): Uint8Array {
  if (bytes.length % size) {
    throw nodeError(RangeError, "ERR_INVALID_BUFFER_SIZE", `Buffer size must be a multiple of ${size * 8}-bits`);
  }
  for (let i = 0; i < bytes.length; i += size) view(bytes, i, i + size).reverse();
  return bytes;
}

export function fill(bytes: Uint8Array, value: unknown, offset?: unknown, end?: unknown, encoding?: unknown): void {
  if (typeof value === "string") {
    if (typeof offset === "string") [offset, end, encoding] = [undefined, undefined, offset];
    else if (typeof end === "string") [end, encoding] = [undefined, end];
  }
  const start = position(offset, "offset", 0, MAX_LENGTH);
  const target = view(bytes, start, position(end, "end", bytes.length, bytes.length));
  let pattern: Uint8Array;
  if (typeof value === "string" && value) pattern = textService.encode(value, requireEncoding(encoding || undefined));
  else if (ArrayBuffer.isView(value)) pattern = new Uint8Array(value.buffer, value.byteOffset, value.byteLength);
  else pattern = Uint8Array.of(value as number);
  if (pattern.length === 0 && target.length > 0) throw invalidArgValue("value", value);
  target.set(view(pattern, 0, Math.min(pattern.length, target.length)));
  for (let done = pattern.length; done < target.length; done *= 2) target.copyWithin(done, 0, done);
}

export const methods = {
  toString(this: Uint8Array, encoding?: unknown, start?: unknown, end?: unknown): string {
    const from = Math.max(toInteger(start), 0);
    const to = end === undefined ? this.length : Math.min(toInteger(end), this.length);
    return from < to ? textService.decode(view(this, from, to), requireEncoding(encoding)) : "";
  },

  write(this: Uint8Array, text: unknown, offset?: unknown, length?: unknown, encoding?: unknown): number {
    if (typeof offset === "string" && length === undefined) [offset, encoding] = [undefined, offset];
    else if (typeof length === "string") [length, encoding] = [undefined, length];
    const start = position(offset, "offset", 0, this.length);
    const room = Math.min(position(length, "length", this.length, this.length), this.length - start);
    const known = requireEncoding(encoding || undefined);
    validateString(text, "argument");
    const bytes = textService.encode(text, known);
    const count = wholeCharacters(bytes, room, known);
    this.set(view(bytes, 0, count), start);
    return count;
  },

  copy(this: Uint8Array, target: unknown, targetStart?: unknown, sourceStart?: unknown, sourceEnd?: unknown): number {
    validateBytes(target, "target");
    const at = toInteger(targetStart);
    const start = toInteger(sourceStart);
    const end = sourceEnd === undefined ? this.length : toInteger(sourceEnd);
    if (at < 0) throw outOfRange("targetStart", ">= 0", at);
    if (start < 0 || start > this.length) throw outOfRange("sourceStart", `>= 0 && <= ${this.length}`, start);
    if (end < 0) throw outOfRange("sourceEnd", ">= 0", end);
    const count = Math.min(Math.min(end, this.length) - start, target.length - at);
    if (count <= 0) return 0;
    target.set(view(this, start, start + count), at);
    return count;
  },

  equals(this: Uint8Array, other: unknown): boolean {
    validateBytes(other, "otherBuffer");
    return this.length === other.length && textService.compare(this, other) === 0;
  },

  compare(this: Uint8Array, target: unknown, ...bounds: unknown[]): number {
    validateBytes(target, "target");
    const targetStart = position(bounds[0], "targetStart", 0, MAX_LENGTH);
    const targetEnd = position(bounds[1], "targetEnd", target.length, target.length);
    const sourceStart = position(bounds[2], "sourceStart", 0, MAX_LENGTH);
    const sourceEnd = position(bounds[3], "sourceEnd", this.length, this.length);
    return textService.compare(view(this, sourceStart, sourceEnd), view(target, targetStart, targetEnd));
  },

  indexOf(this: Uint8Array, value: unknown, offset?: unknown, encoding?: unknown): number {
    return search(this, value, offset, encoding, true);
  },
  lastIndexOf(this: Uint8Array, value: unknown, offset?: unknown, encoding?: unknown): number {
    return search(this, value, offset, encoding, false);
  },
  includes(this: Uint8Array, value: unknown, offset?: unknown, encoding?: unknown): boolean {
    return search(this, value, offset, encoding, true) !== -1;
  },
  fill(this: Uint8Array, value: unknown, offset?: unknown, end?: unknown, encoding?: unknown): Uint8Array {
    fill(this, value, offset, end, encoding);
    return this;
  },
  slice(this: Uint8Array, start?: number, end?: number): Uint8Array {
    return this.subarray(start, end);
  },
  swap16(this: Uint8Array): Uint8Array {
    return swap(this, 2);
  },
  swap32(this: Uint8Array): Uint8Array {
    return swap(this, 4);
  },
  swap64(this: Uint8Array): Uint8Array {
    return swap(this, 8);
  },
  toJSON(this: Uint8Array): { type: string; data: number[] } {
    return { type: "Buffer", data: Array.from(this) };
  },

  inspect(this: Uint8Array, _depth?: number, options?: InspectOptions): string {
    const shown = Math.min(this.length, settings.inspectMaxBytes);
    const rest = this.length - shown;
    let text = textService.decode(view(this, 0, shown), "hex").replace(/..(?!$)/g, "$& ");
    if (rest > 0) text += ` ... ${rest} more byte${rest > 1 ? "s" : ""}`;
    const keys = namedKeys(this, false).filter((key: PropertyKey): boolean => typeof key === "string");
    if (options && keys.length > 0) {
      const extras: Record<PropertyKey, unknown> = {};
      for (const key of keys) extras[key] = Reflect.get(this, key);
      const listed = inspect(extras, { ...options, breakLength: Infinity, compact: true }).slice(2, -2);
      text += (this.length > 0 ? ", " : "") + listed;
    }
    return `<${this.constructor.name} ${text}>`;
  },
};
