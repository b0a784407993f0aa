import { OutOfMemory } from "./failures.ts";
import type { Heap } from "./heap.ts";
import {
  ClassId,
  FAST_ARRAY_FLAG,
  INDEX_ATOM,
  JsBigInt,
  JsObject,
  JsString,
  PropertyFlag,
  Rope,
  Runtime,
  Shape,
  STRING_ATOM,
  Tag,
} from "./layout.ts";
import { pointerOf, tagOf, toFloat, type Value } from "./value.ts";

/** A rope is at most 60 deep. */
const MAX_DEPTH = 128;
const CHARACTERS_AT_ONCE = 8192;
const SHORT_LENGTH = 12;
const BYTES_PER_VALUE = 32;
const MAX_BIGINT_LIMBS = 1024;

/**
 * Copies guest values out by reading the engine's memory, so no guest code runs meanwhile.
 * A small guest value can stand for a huge one (a rope, a shared subtree), so the copy has a size limit.
 */
export class ValueReader {
  /** Roughly the bytes copied so far. */
  size = 0;
  readonly #heap: Heap;
  readonly #runtime: number;
  readonly #maxBytes: number;

  constructor(heap: Heap, runtime: number, maxBytes: number) {
    this.#heap = heap;
    this.#runtime = runtime;
    this.#maxBytes = maxBytes;
  }

  read(value: Value): unknown {
    return this.#decode(tagOf(value), pointerOf(value), 0);
  }

  readAt(address: number, depth = 0): unknown {
    return this.#decode(this.#heap.view.getInt32(address + 4, true), this.#heap.word(address), depth);
  }

  /** The name that an atom stands for, or nothing if it is a symbol. */
  atom(atom: number): string | undefined {
    if (atom >= INDEX_ATOM) return String(atom - INDEX_ATOM);
    const string = this.#heap.word(this.#heap.word(this.#runtime + Runtime.atoms) + atom * 4);
    return this.#heap.word(string + JsString.atomKind) >>> 30 === STRING_ATOM ? this.#string(string) : undefined;
  }

  #count(bytes: number): void {
    this.size += bytes;
    if (this.size > this.#maxBytes) throw new OutOfMemory();
  }

  #decode(tag: number, payload: number, depth: number): unknown {
    this.#count(BYTES_PER_VALUE);
    if (depth > MAX_DEPTH) throw new RangeError("The value is nested too deeply");
    switch (tag) {
      case Tag.int:
        return payload | 0;
      case Tag.boolean:
        return payload !== 0;
      case Tag.null:
        return null;
      case Tag.undefined:
        return undefined;
      case Tag.string:
        return this.#string(payload);
      case Tag.rope:
        return `${this.readAt(payload + Rope.left, depth + 1)}${this.readAt(payload + Rope.right, depth + 1)}`;
      case Tag.shortBigInt:
        return BigInt(payload | 0);
      case Tag.bigInt:
        return this.#bigInt(payload);
      case Tag.object:
        return this.#object(payload, depth);
      case Tag.symbol:
        throw new TypeError("Cannot convert a Symbol value to a string");
      default:
        return toFloat(tag, payload);
    }
  }

  #string(pointer: number): string {
    const header = this.#heap.word(pointer + JsString.length);
    const length = header & 0x7fffffff;
    const Units = header >>> 31 ? Uint16Array : Uint8Array;
    this.#count(length);
    if (length <= SHORT_LENGTH && Units === Uint8Array) return this.#shortString(pointer + JsString.characters, length);
    const units = new Units(this.#heap.bytes.buffer, pointer + JsString.characters, length);
    let text = "";
    for (let at = 0; at < length; at += CHARACTERS_AT_ONCE) {
      const piece = length > CHARACTERS_AT_ONCE ? units.subarray(at, at + CHARACTERS_AT_ONCE) : units;
      text += Reflect.apply(String.fromCharCode, undefined, piece);
    }
    return text;
  }

  /** Most strings are names, which take less time to copy than a view of them takes to make. */
  #shortString(start: number, length: number): string {
    const { bytes } = this.#heap;
    let text = "";
    for (let at = start; at < start + length; at++) text += String.fromCharCode(bytes[at] as number);
    return text;
  }

  #bigInt(pointer: number): bigint {
    const limbs = this.#heap.word(pointer + JsBigInt.length);
    if (limbs > MAX_BIGINT_LIMBS) throw new RangeError("The BigInt is too large for this call");
    let result = 0n;
    for (let index = limbs - 1; index >= 0; index--) {
      result = (result << 32n) | BigInt(this.#heap.word(pointer + JsBigInt.limbs + index * 4));
    }
    return BigInt.asIntN(limbs * 32, result);
  }

  #object(pointer: number, depth: number): unknown {
    const heap = this.#heap;
    const classId = heap.classId(pointer);
    if (classId === ClassId.object) return Object.fromEntries(this.#properties(pointer, depth));
    const items = heap.word(pointer + JsObject.items);
    const count = heap.word(pointer + JsObject.count);
    if (classId === ClassId.uint8Array) {
      const view = heap.bytes.subarray(items, items + count);
      if (depth === 0) return view;
      this.#count(count);
      return view.slice();
    }
    if (classId !== ClassId.array) throw new TypeError("Only plain data can be passed here");
    if (heap.view.getUint8(pointer + JsObject.flags) & FAST_ARRAY_FLAG) {
      const list: unknown[] = [];
      for (let index = 0; index < count; index++) list.push(this.readAt(items + index * 8, depth + 1));
      return list;
    }
    // An array that has been frozen or has holes keeps its items as properties, after `length`.
    const length = Number(this.readAt(heap.word(pointer + JsObject.values)));
    this.#count(length * BYTES_PER_VALUE);
    const byIndex = new Map(this.#properties(pointer, depth));
    return Array.from({ length }, (_, index) => byIndex.get(String(index)));
  }

  #properties(object: number, depth: number): [string, unknown][] {
    const entries: [string, unknown][] = [];
    const heap = this.#heap;
    const shape = heap.word(object + JsObject.shape);
    const count = heap.word(shape + Shape.count);
    this.#count(count);
    for (let index = 0; index < count; index++) {
      const flags = heap.word(shape + Shape.properties + index * 8) >>> PropertyFlag.shift;
      const name =
        flags & PropertyFlag.enumerable ? this.atom(heap.word(shape + Shape.properties + index * 8 + 4)) : undefined;
      if (name === undefined) continue;
      if (flags & PropertyFlag.notPlain) throw new TypeError(`The property "${name}" must not be a getter here`);
      entries.push([name, this.readAt(heap.word(object + JsObject.values) + index * 8, depth + 1)]);
    }
    return entries;
  }
}
