import { invalidArgType, nodeError, outOfRange } from "../core/errors.ts";
import { validateInteger } from "../core/validate.ts";
import { CUSTOM_INSPECT } from "../inspect/options.ts";
import { flags } from "../process/given-flags.ts";
import { framesOf } from "../trace/stack.ts";
import { bytesOf, types } from "../util/types.ts";
import { validateArray, validateNumber } from "../util/validate.ts";
import { findEncoding, requireEncoding, textService } from "./encodings.ts";
import { fill, MAX_LENGTH, methods, validateBytes } from "./methods.ts";
import { numberMethods } from "./numbers.ts";

/** The real class of every Buffer. `Buffer` itself must be callable without `new`, so it only shares the prototype. */
class Bytes extends Uint8Array {}

export function allocate(size: unknown): Uint8Array {
  validateNumber(size, "size");
  if (!(size >= 0 && size <= MAX_LENGTH)) throw outOfRange("size", `>= 0 && <= ${MAX_LENGTH}`, size);
  return new Bytes(size);
}

function shareMemory(memory: ArrayBuffer, offset: unknown, length: unknown): Uint8Array {
  const start = Number(offset) || 0;
  const room = memory.byteLength - start;
  const size = length === undefined ? room : Math.max(Number(length) || 0, 0);
  if (room < 0 || size > room) {
    const name = room < 0 ? "offset" : "length";
    throw nodeError(RangeError, "ERR_BUFFER_OUT_OF_BOUNDS", `"${name}" is outside of buffer bounds`);
  }
  return new Bytes(memory, start, size);
}

function copyOf(items: ArrayLike<number>): Uint8Array {
  const bytes = new Bytes(Math.max(items.length, 0));
  if (bytes.length > 0) bytes.set(items);
  return bytes;
}

function from(value: unknown, encodingOrOffset?: unknown, length?: unknown): Uint8Array {
  if (typeof value === "string") {
    const encoding = requireEncoding((typeof encodingOrOffset === "string" && encodingOrOffset) || undefined);
    const bytes = textService.encode(value, encoding);
    return new Bytes(bytes.buffer as ArrayBuffer, bytes.byteOffset, bytes.length);
  }
  if (types.isAnyArrayBuffer(value)) return shareMemory(value, encodingOrOffset, length);
  if (typeof value === "object" && value !== null) {
    const source = value as Record<PropertyKey, unknown>;
    const inner: unknown = source.valueOf?.();
    if (inner && inner !== value && (typeof inner === "string" || typeof inner === "object")) {
      return from(inner, encodingOrOffset, length);
    }
    if (typeof source.length === "number") return copyOf(value as ArrayLike<number>);
    if (source.length !== undefined || types.isAnyArrayBuffer(source.buffer)) return new Bytes(0);
    if (source.type === "Buffer" && Array.isArray(source.data)) return copyOf(source.data);
    const convert = source[Symbol.toPrimitive];
    const text: unknown = typeof convert === "function" && convert.call(value, "string");
    if (typeof text === "string") return from(text, encodingOrOffset);
  }
  const expected = "of type string or an instance of Buffer, ArrayBuffer, or Array or an Array-like Object";
  throw invalidArgType("first argument", expected, value);
}

let hasWarned = false;

export function Buffer(value: unknown, encodingOrOffset?: unknown, length?: unknown): Uint8Array {
  if (typeof value === "number" && typeof encodingOrOffset === "string")
    throw invalidArgType("string", "of type string", value);
  if (!hasWarned && (flags.has("pending-deprecation") || !framesOf(new Error())[0]?.file?.includes("/node_modules/"))) {
    hasWarned = true;
    const advice = "Please use the Buffer.alloc(), Buffer.allocUnsafe(), or Buffer.from() methods instead.";
    const warning = `Buffer() is deprecated due to security and usability issues. ${advice}`;
    process.emitWarning(warning, "DeprecationWarning", "DEP0005");
  }
  return typeof value === "number" ? allocate(value) : from(value, encodingOrOffset, length);
}

const statics = {
  poolSize: 8192,
  from,
  copyBytesFrom(source: unknown, offset: unknown = 0, length: unknown = MAX_LENGTH): Uint8Array {
    if (!types.isTypedArray(source)) throw invalidArgType("view", "an instance of TypedArray", source);
    validateInteger(offset, "offset", 0);
    validateInteger(length, "length", 0);
    return copyOf(bytesOf(source.subarray(offset, offset + length)));
  },
  of: (...items: number[]): Uint8Array => copyOf(items),
  alloc(size: unknown, value?: unknown, encoding?: unknown): Uint8Array {
    const bytes = allocate(size);
    if (value !== undefined && value !== 0) fill(bytes, value, 0, bytes.length, encoding);
    return bytes;
  },
  allocUnsafe: (size: unknown): Uint8Array => allocate(size),
  allocUnsafeSlow: (size: unknown): Uint8Array => allocate(size),
  isBuffer: (value: unknown): boolean => value instanceof Bytes,
  compare(left: unknown, right: unknown): number {
    validateBytes(left, "buf1");
    validateBytes(right, "buf2");
    return textService.compare(left, right);
  },
  isEncoding: (name: unknown): boolean => typeof name === "string" && findEncoding(name) !== undefined,
  concat(list: unknown, length?: unknown): Uint8Array {
    validateArray(list, "list");
    if (list.length === 0) return new Bytes(0);
    let total = 0;
    for (let i = 0; i < list.length; i++) {
      const part = list[i];
      if (!(part instanceof Uint8Array)) validateBytes(part, `list[${i}]`);
      total += (part as Uint8Array).length;
    }
    if (length !== undefined) validateInteger(length, "length", 0, MAX_LENGTH);
    const bytes = new Bytes(length ?? total);
    let at = 0;
    for (const part of list as Uint8Array[]) {
      const fitting = at + part.length > bytes.length ? part.subarray(0, bytes.length - at) : part;
      bytes.set(fitting, at);
      at += fitting.length;
    }
    return bytes;
  },
  byteLength(value: unknown, encoding?: unknown): number {
    if (typeof value !== "string") {
      if (ArrayBuffer.isView(value) || types.isAnyArrayBuffer(value)) return value.byteLength;
      throw invalidArgType("string", "of type string or an instance of Buffer or ArrayBuffer", value);
    }
    const known = (encoding ? findEncoding(encoding) : undefined) ?? "utf8";
    if (known === "utf8") return textService.utf8Length(value);
    if (known === "hex") return value.length >> 1;
    if (known.startsWith("base64")) return (value.replace(/==?$/, "").length * 3) >> 2;
    return value.length * (known === "utf16le" ? 2 : 1);
  },
};

function encodingMethods(name: string): object {
  return {
    [`${name}Slice`](this: Uint8Array, start?: number, end?: number): string {
      return methods.toString.call(this, name, start, end);
    },
    [`${name}Write`](this: Uint8Array, text: string, offset = 0, length = MAX_LENGTH): number {
      return methods.write.call(this, text, offset, Math.min(length, this.length), name);
    },
  };
}

Object.assign(Buffer, statics, { prototype: Bytes.prototype });
Object.setPrototypeOf(Buffer, Uint8Array);
Object.defineProperty(Buffer, Symbol.species, { value: Bytes, configurable: true });
Object.assign(
  Bytes.prototype,
  numberMethods(),
  ...["ascii", "base64", "base64url", "latin1", "hex", "ucs2", "utf8"].map(encodingMethods),
  methods,
  { constructor: Buffer, toLocaleString: methods.toString, [CUSTOM_INSPECT]: methods.inspect },
);
for (const [alias, name] of Object.entries({ parent: "buffer", offset: "byteOffset" })) {
  Object.defineProperty(Bytes.prototype, alias, {
    get(this: object): unknown {
      return ArrayBuffer.isView(this) ? Reflect.get(this, name) : undefined;
    },
  });
}
