// WebAssembly as nested lists, so that an expression reads as one: `i32.add(a, i32.const(1))`. assemble.ts flattens them.

export const Type = { i32: 0x7f, i64: 0x7e, f64: 0x7c } as const;
export type ValueType = (typeof Type)[keyof typeof Type];

/** A `block`, a `loop` or an `if`. Jumps name it, and get their depth when the code is flattened. */
export class Label {}

export type Marker =
  | { readonly opens: Label }
  | { readonly closes: true }
  | { readonly jumpsTo: Label }
  /** A function of the module itself. They are numbered after the imports. */
  | { readonly own: number }
  | { readonly imported: string }
  /** The branch that follows is seldom taken. */
  | { readonly isUnlikely: true };

export type Code = number | Marker | readonly Code[];

/** Where a load or a store goes. */
export interface Address {
  readonly base: Code;
  readonly offset: number;
}

export function unsigned(value: number): Code {
  return value < 0x80 ? value : [(value & 0x7f) | 0x80, unsigned(value >>> 7)];
}

function signed(value: number): Code {
  return value >= -64 && value < 64 ? value & 0x7f : [(value & 0x7f) | 0x80, signed(value >> 7)];
}

function signedLong(value: bigint): Code {
  const low = Number(value & 0x7fn);
  return value >= -64n && value < 64n ? low : [low | 0x80, signedLong(value >> 7n)];
}

export const pointerTo = ({ base, offset }: Address): Code => i32.add(base, i32.const(offset));
export const at = (base: Code, offset = 0): Address => ({ base, offset });

const unary =
  (opcode: Code) =>
  (a: Code): Code => [a, opcode];
const binary =
  (opcode: number) =>
  (a: Code, b: Code): Code => [a, b, opcode];
// The alignment is only a hint, and 0 is right for all.
const load =
  (opcode: number) =>
  ({ base, offset }: Address): Code => [base, opcode, 0, unsigned(offset)];
const store =
  (opcode: number) =>
  ({ base, offset }: Address, value: Code): Code => [base, value, opcode, 0, unsigned(offset)];

export const i32 = {
  const: (value: number): Code => [0x41, signed(value | 0)],
  load: load(0x28),
  load8S: load(0x2c),
  load8U: load(0x2d),
  load16S: load(0x2e),
  load16U: load(0x2f),
  store: store(0x36),
  store8: store(0x3a),
  store16: store(0x3b),
  eqz: unary(0x45),
  eq: binary(0x46),
  ne: binary(0x47),
  ltS: binary(0x48),
  ltU: binary(0x49),
  gtS: binary(0x4a),
  leS: binary(0x4c),
  geS: binary(0x4e),
  geU: binary(0x4f),
  clz: unary(0x67),
  add: binary(0x6a),
  sub: binary(0x6b),
  mul: binary(0x6c),
  remS: binary(0x6f),
  and: binary(0x71),
  or: binary(0x72),
  xor: binary(0x73),
  shl: binary(0x74),
  shrS: binary(0x75),
  shrU: binary(0x76),
  wrap: unary(0xa7),
  truncate: unary([0xfc, 2]),
};

export const i64 = {
  const: (value: bigint): Code => [0x42, signedLong(BigInt.asIntN(64, value))],
  load: load(0x29),
  store: store(0x37),
  eq: binary(0x51),
  ne: binary(0x52),
  ltU: binary(0x54),
  gtS: binary(0x55),
  geU: binary(0x5a),
  add: binary(0x7c),
  sub: binary(0x7d),
  mul: binary(0x7e),
  remS: binary(0x81),
  and: binary(0x83),
  or: binary(0x84),
  shrU: binary(0x88),
  extendS: unary(0xac),
  extendU: unary(0xad),
  reinterpret: unary(0xbd),
  truncate: unary([0xfc, 6]),
};

export const f64 = {
  const: (value: number): Code => [0x44, [...new Uint8Array(Float64Array.of(value).buffer)]],
  load: load(0x2b),
  store: store(0x39),
  loadSingle: (address: Address): Code => [load(0x2a)(address), 0xbb],
  storeSingle: (address: Address, value: Code): Code => store(0x38)(address, [value, 0xb6]),
  eq: binary(0x61),
  ne: binary(0x62),
  lt: binary(0x63),
  gt: binary(0x64),
  le: binary(0x65),
  ge: binary(0x66),
  abs: unary(0x99),
  neg: unary(0x9a),
  ceil: unary(0x9b),
  floor: unary(0x9c),
  trunc: unary(0x9d),
  sqrt: unary(0x9f),
  add: binary(0xa0),
  sub: binary(0xa1),
  mul: binary(0xa2),
  div: binary(0xa3),
  min: binary(0xa4),
  max: binary(0xa5),
  copySign: binary(0xa6),
  fromInt: unary(0xb7),
  fromUnsigned: unary(0xb8),
  fromLong: unary(0xb9),
  reinterpret: unary(0xbf),
};

export const local = {
  get: (index: number): Code => [0x20, unsigned(index)],
  set: (index: number, value: Code): Code => [value, 0x21, unsigned(index)],
};

/** The engine's globals, in the order in which every module imports them. */
export const GLOBALS = ["fuel", "stackPointer", "newStackBelow"] as const;
export const global = {
  get: (name: (typeof GLOBALS)[number]): Code => [0x23, GLOBALS.indexOf(name)],
  set: (name: (typeof GLOBALS)[number], value: Code): Code => [value, 0x24, GLOBALS.indexOf(name)],
};

const NO_RESULT = 0x40;
const UNLIKELY: Marker = { isUnlikely: true };
export const END: Marker = { closes: true };
export const UNREACHABLE = 0x00;
export const DROP = 0x1a;

export const openBlock = (label: Label, result: number = NO_RESULT): Code => [0x02, result, { opens: label }];
export const openLoop = (label: Label): Code => [0x03, NO_RESULT, { opens: label }];
export const br = (label: Label): Code => [0x0c, { jumpsTo: label }];
export const brIf = (label: Label, condition: Code): Code => [condition, 0x0d, { jumpsTo: label }];
export const brIfUnlikely = (label: Label, condition: Code): Code => brIf(label, [condition, UNLIKELY]);
export const returns = (value: Code): Code => [value, 0x0f];
export const select = (condition: Code, ifTrue: Code, ifFalse: Code): Code => [ifTrue, ifFalse, condition, 0x1b];
export const callOwn = (own: number, ...args: Code[]): Code => [args, 0x10, { own }];

/** A block whose code is made with its own label in hand. */
export function block(make: (label: Label) => Code, result: number = NO_RESULT): Code {
  const label = new Label();
  return [openBlock(label, result), make(label), END];
}

export function when(condition: Code, ...body: Code[]): Code {
  return [condition, 0x04, NO_RESULT, { opens: new Label() }, body, END];
}

export const whenUnlikely = (condition: Code, ...body: Code[]): Code => when([condition, UNLIKELY], body);

/** As `select`, but only one of the two is evaluated. */
export function choose(type: ValueType, condition: Code, ifTrue: Code, ifFalse: Code): Code {
  return [condition, 0x04, type, { opens: new Label() }, ifTrue, 0x05, ifFalse, END];
}
