import { natives } from "../core/natives.ts";

export const isObjectLike = (value: unknown): value is object =>
  (typeof value === "object" && value !== null) || typeof value === "function";

/** The engine's class for a value, or "" for a primitive. */
export const kindOf = (value: unknown): string => (isObjectLike(value) ? natives.classOf(value) : "");

function is<Type = object>(...kinds: string[]): (value: unknown) => value is Type {
  return (value: unknown): value is Type => kinds.includes(kindOf(value));
}

/** Key classes live in the crypto module, which must not load just to be asked about. */
const isTagged = (value: unknown, tag: string): boolean =>
  isObjectLike(value) && Reflect.get(value, Symbol.toStringTag) === tag;

export const BOXED_KINDS = ["Number", "String", "Boolean", "BigInt", "Symbol"];

export const types = {
  isExternal: (_value: unknown): boolean => false,
  isDate: is<Date>("Date"),
  isArgumentsObject: is("Arguments"),
  isBigIntObject: is("BigInt"),
  isBooleanObject: is("Boolean"),
  isNumberObject: is("Number"),
  isStringObject: is("String"),
  isSymbolObject: is("Symbol"),
  isNativeError: is<Error>("Error"),
  isRegExp: is<RegExp>("RegExp"),
  isAsyncFunction: is("AsyncFunction", "AsyncGeneratorFunction"),
  isGeneratorFunction: is("GeneratorFunction", "AsyncGeneratorFunction"),
  isGeneratorObject: is("Generator", "AsyncGenerator"),
  isPromise: is<Promise<unknown>>("Promise"),
  isMap: is<Map<unknown, unknown>>("Map"),
  isSet: is<Set<unknown>>("Set"),
  isMapIterator: is("Map Iterator"),
  isSetIterator: is("Set Iterator"),
  isWeakMap: is("WeakMap"),
  isWeakSet: is("WeakSet"),
  isArrayBuffer: is<ArrayBuffer>("ArrayBuffer"),
  isDataView: is<DataView>("DataView"),
  isSharedArrayBuffer: is<SharedArrayBuffer>("SharedArrayBuffer"),
  isProxy: is("Proxy"),
  isModuleNamespaceObject: is("Module"),
  isAnyArrayBuffer: is<ArrayBuffer>("ArrayBuffer", "SharedArrayBuffer"),
  isBoxedPrimitive: is(...BOXED_KINDS),
  isArrayBufferView: ArrayBuffer.isView,
  isTypedArray: (value: unknown): value is NodeJS.TypedArray =>
    ArrayBuffer.isView(value) && kindOf(value) !== "DataView",
  isUint8Array: (value: unknown): value is Uint8Array => value instanceof Uint8Array && ArrayBuffer.isView(value),
  isUint8ClampedArray: is("Uint8ClampedArray"),
  isUint16Array: is("Uint16Array"),
  isUint32Array: is("Uint32Array"),
  isInt8Array: is("Int8Array"),
  isInt16Array: is("Int16Array"),
  isInt32Array: is("Int32Array"),
  isFloat32Array: is("Float32Array"),
  isFloat64Array: is("Float64Array"),
  isBigInt64Array: is("BigInt64Array"),
  isBigUint64Array: is("BigUint64Array"),
  isKeyObject: (value: unknown): boolean => isTagged(value, "KeyObject"),
  isCryptoKey: (value: unknown): boolean => isTagged(value, "CryptoKey"),
};

export const isError = (value: unknown): value is Error => kindOf(value) === "Error" || value instanceof Error;

/** A view of the same memory as a buffer or any view of one. */
export function bytesOf(source: ArrayBufferLike | ArrayBufferView): Uint8Array {
  if (!ArrayBuffer.isView(source)) return new Uint8Array(source);
  return new Uint8Array(source.buffer, source.byteOffset, source.byteLength);
}
