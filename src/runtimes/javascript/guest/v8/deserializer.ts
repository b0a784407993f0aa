import { Buffer } from "node:buffer";
import { asBuffer } from "../core/bytes.ts";
import { bytesOf, kindOf } from "../util/types.ts";
import { codedError } from "../util/validate.ts";
import { ERROR_CLASSES, ErrorTag, HOST_VIEWS, REGEXP_FLAGS, Tag, VERSION, VIEW_CLASSES, viewOf } from "./format.ts";

const damaged = (): Error => new Error("Unable to deserialize cloned data.");
const nameIn = (table: Readonly<Record<string, number>>, tag: number): string | undefined =>
  Object.keys(table).find((name) => table[name] === tag);

const CONSTANTS = new Map<number, unknown>([
  [Tag.undefined, undefined],
  [Tag.null, null],
  [Tag.true, true],
  [Tag.false, false],
]);
const ENCODINGS: Readonly<Record<number, BufferEncoding>> = {
  [Tag.utf8]: "utf8",
  [Tag.latin1]: "latin1",
  [Tag.utf16]: "utf16le",
};

export class Deserializer {
  readonly buffer: ArrayBufferView;
  readonly #bytes: Buffer;
  /** In the order in which they were first met, which is how references name them. */
  readonly #objects: object[] = [];
  readonly #transferred = new Map<number, object>();
  #at = 0;
  #version = 0;
  /** From then on, data that is cut short is damaged, whichever call finds it so. */
  #isInValue = false;

  constructor(buffer: unknown) {
    if (!ArrayBuffer.isView(buffer))
      throw codedError(TypeError, "ERR_INVALID_ARG_TYPE", "buffer must be a TypedArray or a DataView");
    this.buffer = buffer;
    this.#bytes = asBuffer(bytesOf(buffer));
  }

  readHeader(): boolean {
    if (this.#takes(Tag.version)) this.#version = this.readUint32();
    if (this.#version < 13 || this.#version > VERSION)
      throw new Error("Unable to deserialize cloned data due to invalid or unsupported version.");
    return true;
  }

  getWireFormatVersion(): number {
    return this.#version;
  }

  transferArrayBuffer(id: number, buffer: object): void {
    if (!kindOf(buffer).endsWith("ArrayBuffer"))
      throw codedError(TypeError, "ERR_INVALID_ARG_TYPE", "arrayBuffer must be an ArrayBuffer or SharedArrayBuffer");
    this.#transferred.set(id >>> 0, buffer);
  }

  readValue(): unknown {
    this.#isInValue = true;
    while (this.#takes(Tag.padding));
    const value = this.#read(this.#byte());
    // A view comes after its buffer.
    return this.#bytes[this.#at] === Tag.view && value instanceof ArrayBuffer ? this.#view(value) : value;
  }

  readUint32(): number {
    let value = 0;
    for (let shift = 0, byte = 128; byte > 127; shift += 7) {
      byte = this.#byte("ReadUint32");
      if (shift < 32) value |= (byte & 127) << shift;
    }
    return value >>> 0;
  }

  readUint64(): [high: number, low: number] {
    let value = 0n;
    for (let shift = 0n, byte = 128; byte > 127; shift += 7n) {
      byte = this.#byte("ReadUint64");
      if (shift < 64n) value |= BigInt(byte & 127) << shift;
    }
    return [Number(BigInt.asUintN(32, value >> 32n)), Number(BigInt.asUintN(32, value))];
  }

  readDouble(): number {
    return this.#take(8, "ReadDouble").readDoubleLE();
  }

  readRawBytes(length: number): Buffer {
    return this.#take(length, "ReadRawBytes");
  }

  _readHostObject(): object {
    throw damaged();
  }

  #take(length: number, call?: string): Buffer {
    if (this.#at + length > this.#bytes.length)
      throw call && !this.#isInValue ? new Error(`${call}() failed`) : damaged();
    this.#at += length;
    return this.#bytes.subarray(this.#at - length, this.#at);
  }

  #byte(call?: string): number {
    return (this.#at < this.#bytes.length ? this.#bytes[this.#at++] : this.#take(1, call)[0]) as number;
  }

  #takes(tag: number): boolean {
    if (this.#bytes[this.#at] !== tag) return false;
    this.#at++;
    return true;
  }

  #add<Value extends object>(value: Value): Value {
    this.#objects.push(value);
    return value;
  }

  /** For an object that can be made only after what is inside it has been read. */
  #addLater(make: () => object): object {
    const id = this.#objects.push({}) - 1;
    this.#objects[id] = make();
    return this.#objects[id];
  }

  #read(tag: number): unknown {
    if (CONSTANTS.has(tag)) return CONSTANTS.get(tag);
    if (ENCODINGS[tag]) return this.#take(this.readUint32()).toString(ENCODINGS[tag]);
    switch (tag) {
      case Tag.int32: {
        const zigzag = this.readUint32();
        return (zigzag >>> 1) ^ -(zigzag & 1);
      }
      case Tag.uint32:
        return this.readUint32();
      case Tag.double:
        return this.readDouble();
      case Tag.bigInt:
        return this.#bigInt();
      case Tag.reference:
      case Tag.transferredBuffer: {
        const id = this.readUint32();
        const known = tag === Tag.reference ? this.#objects[id] : this.#transferred.get(id);
        if (!known) throw damaged();
        return tag === Tag.reference ? known : this.#add(known);
      }
      case Tag.object:
        return this.#properties(this.#add({}), Tag.objectEnd);
      case Tag.denseArray:
      case Tag.sparseArray:
        return this.#array(tag === Tag.denseArray);
      case Tag.date:
        return this.#add(new Date(this.readDouble()));
      case Tag.trueObject:
      case Tag.falseObject:
        return this.#add(Object(tag === Tag.trueObject));
      case Tag.numberObject:
        return this.#add(Object(this.readDouble()));
      case Tag.bigIntObject:
        return this.#add(Object(this.#bigInt()));
      case Tag.stringObject:
        return this.#add(Object(this.readValue()));
      case Tag.regExp: {
        const source = this.readValue() as string;
        const bits = this.readUint32();
        return this.#add(new RegExp(source, REGEXP_FLAGS.filter((_flag, bit) => bits & (1 << bit)).join("")));
      }
      case Tag.map: {
        const map = this.#add(new Map());
        this.#until(Tag.mapEnd, () => map.set(this.readValue(), this.readValue()));
        return map;
      }
      case Tag.set: {
        const set = this.#add(new Set());
        this.#until(Tag.setEnd, () => set.add(this.readValue()));
        return set;
      }
      case Tag.arrayBuffer:
        return this.#add(new Uint8Array(this.#take(this.readUint32())).buffer);
      case Tag.hostObject:
        return this.#addLater(() => this._readHostObject());
      case Tag.error:
        return this.#error();
    }
    throw damaged();
  }

  /** A count follows the end. */
  #until(end: number, readOne: () => unknown): void {
    while (!this.#takes(end)) readOne();
    this.readUint32();
  }

  #properties(owner: object, end: number): object {
    this.#until(end, () => {
      const key = this.readValue();
      if (typeof key !== "string" && typeof key !== "number") throw damaged();
      const descriptor = { value: this.readValue(), enumerable: true, writable: true, configurable: true };
      if (!Reflect.defineProperty(owner, key, descriptor)) throw damaged();
    });
    return owner;
  }

  #array(isDense: boolean): unknown[] {
    const length = this.readUint32();
    const array = this.#add<unknown[]>([]);
    for (let index = 0; isDense && index < length; index++) if (!this.#takes(Tag.hole)) array[index] = this.readValue();
    array.length = length;
    this.#properties(array, isDense ? Tag.denseArrayEnd : Tag.sparseArrayEnd);
    this.readUint32();
    return array;
  }

  #bigInt(): bigint {
    const header = this.readUint32();
    const digits = Buffer.from(this.#take(header >>> 1)).reverse();
    const size = BigInt(`0x0${digits.toString("hex")}`);
    return header & 1 ? -size : size;
  }

  #view(buffer: ArrayBuffer): object {
    this.#at++;
    const kind = nameIn(VIEW_CLASSES, this.#byte());
    if (!kind) throw damaged();
    const view = viewOf(kind, buffer, this.readUint32(), this.readUint32());
    if (this.#version > 13) this.readUint32();
    return this.#add(view);
  }

  #error(): Error {
    const error = this.#add(new Error());
    error.stack = undefined as never;
    for (let tag = this.#byte(); tag !== ErrorTag.end; tag = this.#byte()) {
      const kind = nameIn(ERROR_CLASSES, tag);
      const field = nameIn(ErrorTag, tag);
      if (kind) Object.setPrototypeOf(error, Reflect.get(globalThis, kind).prototype);
      else if (!field) throw damaged();
      else Object.defineProperty(error, field, { value: this.readValue(), writable: true, configurable: true });
    }
    return error;
  }
}

export class DefaultDeserializer extends Deserializer {
  override _readHostObject(): object {
    const kind = HOST_VIEWS[this.readUint32()];
    if (!kind) throw damaged();
    const copy = new Uint8Array(this.readRawBytes(this.readUint32()));
    return kind === "Buffer" ? asBuffer(copy) : viewOf(kind, copy.buffer, 0, copy.length);
  }
}

export function deserialize(bytes: unknown, deserializer: Deserializer = new DefaultDeserializer(bytes)): unknown {
  deserializer.readHeader();
  return deserializer.readValue();
}
