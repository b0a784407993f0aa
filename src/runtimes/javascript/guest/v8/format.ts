// V8's wire format for structured clones, so that what real Node has stored can be read, and the reverse.

export const VERSION = 15;

const codesOf = <Name extends string>(tags: Record<Name, string>): Record<Name, number> =>
  Object.fromEntries(Object.entries<string>(tags).map(([name, tag]) => [name, tag.charCodeAt(0)])) as never;

export const Tag = codesOf({
  version: "\xff",
  padding: "\0",
  hole: "-",
  undefined: "_",
  null: "0",
  true: "T",
  false: "F",
  int32: "I",
  uint32: "U",
  double: "N",
  bigInt: "Z",
  utf8: "S",
  latin1: '"',
  utf16: "c",
  reference: "^",
  object: "o",
  objectEnd: "{",
  sparseArray: "a",
  sparseArrayEnd: "@",
  denseArray: "A",
  denseArrayEnd: "$",
  date: "D",
  trueObject: "y",
  falseObject: "x",
  numberObject: "n",
  bigIntObject: "z",
  stringObject: "s",
  regExp: "R",
  map: ";",
  mapEnd: ":",
  set: "'",
  setEnd: ",",
  arrayBuffer: "B",
  transferredBuffer: "t",
  view: "V",
  hostObject: "\\",
  error: "r",
});

export const ErrorTag = codesOf({ message: "m", cause: "c", stack: "s", end: "." });
export const ERROR_CLASSES: Readonly<Record<string, number>> = codesOf({
  EvalError: "E",
  RangeError: "R",
  ReferenceError: "F",
  SyntaxError: "S",
  TypeError: "T",
  URIError: "U",
});

export const VIEW_CLASSES: Readonly<Record<string, number>> = codesOf({
  Int8Array: "b",
  Uint8Array: "B",
  Uint8ClampedArray: "C",
  Int16Array: "w",
  Uint16Array: "W",
  Int32Array: "d",
  Uint32Array: "D",
  Float32Array: "f",
  Float64Array: "F",
  DataView: "?",
  BigInt64Array: "q",
  BigUint64Array: "Q",
});

/** Node writes views itself, numbered in this order. */
export const HOST_VIEWS = Object.keys(VIEW_CLASSES).toSpliced(10, 0, "Buffer");

/** In the order of their bits. The flag `l` is V8's own. */
export const REGEXP_FLAGS = [..."gimyusldv"];

/** Takes a length in bytes. */
export function viewOf(kind: string, buffer: ArrayBufferLike, offset: number, length: number): object {
  const View = Reflect.get(globalThis, kind);
  return new View(buffer, offset, length / (View.BYTES_PER_ELEMENT ?? 1));
}
