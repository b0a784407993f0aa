import { Buffer } from "node:buffer";
import { bytesOf, kindOf } from "../util/types.ts";
import { codedError } from "../util/validate.ts";
import { kindToClone, uncloneableMessage } from "../web/cloning.ts";
import { ERROR_CLASSES, ErrorTag, HOST_VIEWS, REGEXP_FLAGS, Tag, VERSION, VIEW_CLASSES } from "./format.ts";

const isIndex = (key: string): boolean => /^(0|[1-9]\d{0,9})$/.test(key) && Number(key) < 2 ** 32 - 1;

export class Serializer {
  #bytes = Buffer.alloc(64);
  #length = 0;
  #treatsViewsAsHostObjects = false;
  readonly #ids = new Map<object, number>();
  readonly #transferred = new Map<object, number>();
  declare _getDataCloneError: (message: string) => unknown;

  writeHeader(): void {
    this.#byte(Tag.version);
    this.writeUint32(VERSION);
  }

  writeValue(value: unknown): boolean {
    if (value === undefined || value === null || typeof value === "boolean") this.#byte(Tag[`${value}`]);
    else if (typeof value === "number") this.#number(value);
    else if (typeof value === "bigint") this.#bigInt(Tag.bigInt, value);
    else if (typeof value === "string") this.#string(value);
    else if (typeof value === "object") this.#object(value);
    else throw this._getDataCloneError(uncloneableMessage(value));
    return true;
  }

  releaseBuffer(): Buffer {
    const bytes = Buffer.from(this.#bytes.subarray(0, this.#length));
    this.#length = 0;
    return bytes;
  }

  transferArrayBuffer(id: number, buffer: object): void {
    if (kindOf(buffer) !== "ArrayBuffer")
      throw codedError(TypeError, "ERR_INVALID_ARG_TYPE", "arrayBuffer must be an ArrayBuffer");
    this.#transferred.set(buffer, id >>> 0);
  }

  writeUint32(value: number): void {
    let rest = value >>> 0;
    for (; rest > 127; rest >>>= 7) this.#byte(rest | 128);
    this.#byte(rest);
  }

  writeUint64(high: number, low: number): void {
    let rest = (BigInt(high >>> 0) << 32n) | BigInt(low >>> 0);
    for (; rest > 127n; rest >>= 7n) this.#byte(Number(rest & 127n) | 128);
    this.#byte(Number(rest));
  }

  writeDouble(value: number): void {
    this.writeRawBytes(Float64Array.of(value));
  }

  writeRawBytes(source: unknown): void {
    if (!ArrayBuffer.isView(source))
      throw codedError(TypeError, "ERR_INVALID_ARG_TYPE", "source must be a TypedArray or a DataView");
    this.#reserve(source.byteLength);
    this.#bytes.set(bytesOf(source), this.#length);
    this.#length += source.byteLength;
  }

  _setTreatArrayBufferViewsAsHostObjects(flag: boolean): void {
    this.#treatsViewsAsHostObjects = flag;
  }

  _isHostObject(_value: object): boolean {
    return false;
  }

  _writeHostObject(value: object): void {
    throw this._getDataCloneError(uncloneableMessage(value));
  }

  #reserve(count: number): void {
    if (this.#length + count <= this.#bytes.length) return;
    const larger = Buffer.alloc(Math.max(this.#length + count, 2 * this.#length));
    larger.set(this.#bytes);
    this.#bytes = larger;
  }

  #byte(byte: number): void {
    this.#reserve(1);
    this.#bytes[this.#length++] = byte;
  }

  #tagged(tag: number, ...numbers: number[]): void {
    this.#byte(tag);
    for (const number of numbers) this.writeUint32(number);
  }

  #number(value: number): void {
    if (Object.is(value, value | 0)) this.#tagged(Tag.int32, (value << 1) ^ (value >> 31));
    else this.#double(Tag.double, value);
  }

  #double(tag: number, value: number): void {
    this.#byte(tag);
    this.writeDouble(value);
  }

  /** The size in bytes and the sign, and then 64-bit digits from the lowest. */
  #bigInt(tag: number, value: bigint): void {
    const hex = value === 0n ? "" : (value < 0n ? -value : value).toString(16);
    const digits = Buffer.from(hex.padStart(Math.ceil(hex.length / 16) * 16, "0"), "hex").reverse();
    this.#tagged(tag, digits.length * 2 + Number(value < 0n));
    this.writeRawBytes(digits);
  }

  #string(text: string): void {
    const isWide = /[^\0-\xff]/.test(text);
    const bytes = Buffer.from(text, isWide ? "utf16le" : "latin1");
    // Wide characters start at an even place.
    const sizeBytes = Math.ceil((32 - Math.clz32(bytes.length)) / 7);
    if (isWide && (this.#length + 1 + sizeBytes) % 2) this.#byte(Tag.padding);
    this.#tagged(isWide ? Tag.utf16 : Tag.latin1, bytes.length);
    this.writeRawBytes(bytes);
  }

  #object(value: object): void {
    const known = this.#ids.get(value);
    if (known !== undefined) {
      this.#tagged(Tag.reference, known);
      return;
    }
    const isView = ArrayBuffer.isView(value);
    const isHostObject = (isView && this.#treatsViewsAsHostObjects) || this._isHostObject(value);
    if (isView && !isHostObject) this.#object(value.buffer);
    this.#ids.set(value, this.#ids.size);
    if (isHostObject) {
      this.#byte(Tag.hostObject);
      this._writeHostObject(value);
    } else if (isView)
      this.#tagged(Tag.view, VIEW_CLASSES[kindOf(value)] as number, value.byteOffset, value.byteLength, 0);
    else this.#contents(value, kindToClone(value));
  }

  #contents(value: object, kind: string): void {
    switch (kind) {
      case "Object":
        this.#byte(Tag.object);
        this.#tagged(Tag.objectEnd, this.#properties(value, Object.keys(value)));
        return;
      case "Array":
        this.#array(value as unknown[]);
        return;
      case "Date":
        this.#double(Tag.date, Date.prototype.getTime.call(value));
        return;
      case "Boolean":
        this.#byte(Boolean.prototype.valueOf.call(value) ? Tag.trueObject : Tag.falseObject);
        return;
      case "Number":
        this.#double(Tag.numberObject, Number.prototype.valueOf.call(value));
        return;
      case "BigInt":
        this.#bigInt(Tag.bigIntObject, BigInt.prototype.valueOf.call(value));
        return;
      case "String":
        this.#byte(Tag.stringObject);
        this.#string(String.prototype.valueOf.call(value));
        return;
      case "RegExp":
        this.#regExp(value as RegExp);
        return;
      case "Map":
        this.#list(Tag.map, [...Map.prototype.entries.call(value)].flat(), Tag.mapEnd);
        return;
      case "Set":
        this.#list(Tag.set, [...Set.prototype.values.call(value)], Tag.setEnd);
        return;
      case "ArrayBuffer":
        this.#arrayBuffer(value as ArrayBuffer);
        return;
      case "Error":
        this.#error(value as Error);
        return;
    }
    throw this._getDataCloneError(uncloneableMessage(value));
  }

  /** Gives how many it wrote: a getter may have removed some. */
  #properties(owner: object, keys: readonly string[]): number {
    let count = 0;
    for (const key of keys) {
      if (!Object.hasOwn(owner, key)) continue;
      this.writeValue(isIndex(key) ? Number(key) : key);
      this.writeValue(Reflect.get(owner, key));
      count++;
    }
    return count;
  }

  #array(array: unknown[]): void {
    const { length } = array;
    const keys = Object.keys(array);
    const isDense = length === 0 || keys[length - 1] === `${length - 1}`;
    this.#tagged(isDense ? Tag.denseArray : Tag.sparseArray, length);
    if (isDense) for (let index = 0; index < length; index++) this.writeValue(array[index]);
    const count = this.#properties(array, isDense ? keys.slice(length) : keys);
    this.#tagged(isDense ? Tag.denseArrayEnd : Tag.sparseArrayEnd, count, length);
  }

  #list(start: number, items: readonly unknown[], end: number): void {
    this.#byte(start);
    for (const item of items) this.writeValue(item);
    this.#tagged(end, items.length);
  }

  #regExp({ source, flags }: RegExp): void {
    this.#byte(Tag.regExp);
    this.#string(source);
    this.writeUint32(REGEXP_FLAGS.reduce((bits, flag, bit) => bits | (Number(flags.includes(flag)) << bit), 0));
  }

  #arrayBuffer(buffer: ArrayBuffer): void {
    const id = this.#transferred.get(buffer);
    this.#tagged(id === undefined ? Tag.arrayBuffer : Tag.transferredBuffer, id ?? buffer.byteLength);
    if (id === undefined) this.writeRawBytes(new Uint8Array(buffer));
  }

  #error(error: Error): void {
    const field = (tag: number, value: unknown): void => {
      this.#byte(tag);
      this.writeValue(value);
    };
    this.#byte(Tag.error);
    const name = `${error.name}`;
    if (Object.hasOwn(ERROR_CLASSES, name)) this.#byte(ERROR_CLASSES[name] as number);
    if (Object.hasOwn(error, "message")) field(ErrorTag.message, `${error.message}`);
    if (Object.hasOwn(error, "cause")) field(ErrorTag.cause, error.cause);
    if (typeof error.stack === "string") field(ErrorTag.stack, error.stack);
    this.#byte(ErrorTag.end);
  }
}

Serializer.prototype._getDataCloneError = Error;

export class DefaultSerializer extends Serializer {
  constructor() {
    super();
    this._setTreatArrayBufferViewsAsHostObjects(true);
  }

  override _writeHostObject(view: object): void {
    const index = HOST_VIEWS.indexOf(view.constructor === Buffer ? "Buffer" : kindOf(view));
    if (index < 0) super._writeHostObject(view);
    this.writeUint32(index);
    this.writeUint32((view as ArrayBufferView).byteLength);
    this.writeRawBytes(view);
  }
}

export function serialize(value: unknown, serializer: Serializer = new DefaultSerializer()): Buffer {
  serializer.writeHeader();
  serializer.writeValue(value);
  return serializer.releaseBuffer();
}
