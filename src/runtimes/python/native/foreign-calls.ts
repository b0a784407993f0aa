// libffi's two jobs, for ctypes and cffi: to call a function whose type is known only as data, and to make a function
// of such a type that calls back. Each becomes a small module, written for that type by Emscripten's C ABI.
import { Op } from "../../../limits/wasm/instructions.ts";
import { Kind } from "../../../limits/wasm/module.ts";
import { ModuleError } from "../../../limits/wasm/reader.ts";
import { FUNCREF, I32 } from "../../../limits/wasm/types.ts";
import { Writer } from "../../../limits/wasm/writer.ts";
import type { GuestMemory } from "../engine/memory.ts";
import { Joint } from "./joint.ts";
import { partsOf } from "./signatures.ts";
import type { WasmFunction } from "./supplement.ts";
import { convert, instantiateThunk, type ThunkModule } from "./thunks.ts";

interface Scalar {
  readonly letter: string;
  readonly load: number;
  readonly store: number;
  readonly bytes: number;
}

const WORD: Scalar = { letter: "i", load: 0x28, store: 0x36, bytes: 4 };
const LONG: Scalar = { letter: "j", load: 0x29, store: 0x37, bytes: 8 };

/** By libffi's codes. A number narrower than a word is read as what it is, and written as a whole word. */
const SCALARS: Readonly<Record<number, Scalar>> = {
  1: WORD,
  2: { letter: "f", load: 0x2a, store: 0x38, bytes: 4 },
  3: { letter: "d", load: 0x2b, store: 0x39, bytes: 8 },
  5: { ...WORD, load: 0x2d },
  6: { ...WORD, load: 0x2c },
  7: { ...WORD, load: 0x2f },
  8: { ...WORD, load: 0x2e },
  9: WORD,
  10: WORD,
  11: LONG,
  12: LONG,
  14: WORD,
};
/** A `long double` is passed as two halves, and a struct by its address. Both are returned through a first argument. */
const Type = { void: 0, longDouble: 4, struct: 13 } as const;

const Cif = { count: 4, types: 8, resultType: 12, fixedCount: 24 } as const;
const FfiType = { size: 0, code: 6, members: 8 } as const;
const Closure = { cif: 4, handler: 8, data: 12 } as const;
const MAX_ARGUMENTS = 256;
const MAX_NESTING = 32;
const SLOT_BYTES = 16;
const I32_ADD = 0x6a;

/** A call's type, as libffi's codes. Arguments past `fixed` are those of a `...`. */
export interface CallShape {
  readonly result: number;
  readonly parameters: readonly number[];
  readonly fixed: number;
}

/** A struct of one member is passed as that member. */
function codeOf(memory: GuestMemory, address: number): number {
  let type = address;
  for (let depth = 0; depth < MAX_NESTING; depth++) {
    const code = memory.struct(type, 12).getUint16(FfiType.code, true);
    if (code in SCALARS || code === Type.void || code === Type.longDouble) return code;
    if (code !== Type.struct) break;
    const members = memory.word(type + FfiType.members);
    if (memory.word(members) === 0) return Type.void;
    const first = memory.word(members);
    if (memory.word(members + 4) !== 0 || memory.word(first + FfiType.size) !== memory.word(type + FfiType.size))
      return code;
    type = first;
  }
  throw new ModuleError("libffi cannot pass this type in this sandbox");
}

export function readShape(memory: GuestMemory, cif: number): CallShape {
  const count = memory.word(cif + Cif.count) >>> 0;
  if (count > MAX_ARGUMENTS) throw new ModuleError(`libffi cannot pass over ${MAX_ARGUMENTS} arguments`);
  const types = memory.word(cif + Cif.types);
  return {
    result: codeOf(memory, memory.word(cif + Cif.resultType)),
    parameters: Array.from({ length: count }, (_, index) => codeOf(memory, memory.word(types + 4 * index))),
    fixed: Math.min(memory.word(cif + Cif.fixedCount) >>> 0, count),
  };
}

const returnsInMemory = ({ result }: CallShape): boolean => result === Type.struct || result === Type.longDouble;

/** The values that stand for one argument. */
function scalarsOf(code: number): Scalar[] {
  if (code === Type.void) return [];
  return code === Type.longDouble ? [LONG, LONG] : [SCALARS[code] ?? WORD];
}

/** The signature that C gives a function of this shape. */
export function signatureOf(shape: CallShape): string {
  const letters = shape.parameters.slice(0, shape.fixed).flatMap((code) => scalarsOf(code).map(({ letter }) => letter));
  if (shape.fixed < shape.parameters.length) letters.push("i");
  return `${returnsInMemory(shape) ? "i" : ""}${letters.join("")}:${SCALARS[shape.result]?.letter ?? ""}`;
}

/** Code that works on a frame of the stack in memory, whose address is in a local. */
class FrameCode extends Writer {
  readonly #local: number;
  readonly #bytes: number;

  constructor(local: number, bytes: number) {
    super();
    this.#local = local;
    this.#bytes = bytes;
    this.bytes([1, 1, I32, Op.globalGet, 0, Op.i32Const]).signed(bytes);
    this.bytes([Op.i32Sub, Op.localTee]).unsigned(local).bytes([Op.globalSet, 0]);
  }

  get(local: number): this {
    return this.byte(Op.localGet).unsigned(local);
  }

  /** Pushes the address of a place in the frame. */
  place(offset: number): this {
    return this.get(this.#local).byte(Op.i32Const).signed(offset).byte(I32_ADD);
  }

  access(op: number, offset = 0): this {
    return this.bytes([op, 0]).unsigned(offset);
  }

  leave(): this {
    return this.place(this.#bytes).bytes([Op.globalSet, 0]);
  }
}

function importEngine(module: ThunkModule): void {
  module.import("memory", Kind.memory, [0, 0]);
  module.import(Joint.table, Kind.table, [FUNCREF, 0, 0]);
  module.import(Joint.stackPointer, Kind.global, [I32, 1]);
}

/**
 * A function of a slot, the address for a result, and the address of the arguments' addresses. `actual` is the type of
 * the function in that slot, which ctypes often does not know: by default it takes every result for an `int`.
 */
export function makeCaller(shape: CallShape, actual: string, fixtures: WebAssembly.ModuleImports): WasmFunction {
  const [SLOT, RESULT, VALUES, FRAME] = [0, 1, 2, 3];
  const write = (module: ThunkModule): void => {
    const code = new FrameCode(FRAME, (shape.parameters.length + 1) * SLOT_BYTES);
    const valuesOf = (type: number, index: number): [Scalar, () => unknown][] =>
      scalarsOf(type).map((scalar, half) => [
        scalar,
        (): unknown => {
          code.get(VALUES).access(WORD.load, 4 * index);
          return type === Type.struct || code.access(scalar.load, half * LONG.bytes);
        },
      ]);
    const values = shape.parameters.map(valuesOf);
    const given = values.slice(0, shape.fixed).flat();
    if (returnsInMemory(shape)) given.unshift([WORD, (): unknown => code.get(RESULT)]);
    if (shape.fixed < values.length) given.push([WORD, (): unknown => code.place(0)]);
    let offset = 0;
    for (const [scalar, push] of values.slice(shape.fixed).flat()) {
      offset = Math.ceil(offset / scalar.bytes) * scalar.bytes;
      code.place(offset);
      push();
      code.access(scalar.store);
      offset += scalar.bytes;
    }

    const [parameters, results] = partsOf(actual);
    if (results.length > 1) throw new ModuleError("libffi cannot take several results");
    const result = SCALARS[shape.result];
    if (result) code.get(RESULT);
    for (const [index, parameter] of parameters.entries()) {
      given[index]?.[1]();
      convert(code, given[index]?.[0].letter, parameter);
    }
    importEngine(module);
    code.get(SLOT).bytes([Op.callIndirect, module.type(actual), 0]);
    convert(code, results[0], result?.letter);
    if (result) code.access(result.store);
    module.define("thunk", "iii:", code.leave());
  };
  return instantiateThunk(`call ${JSON.stringify(shape)} ${actual}`, write, fixtures);
}

/** A function of this shape, which hands its arguments to the handler of a closure as libffi would. */
export function makeCallback(shape: CallShape, closure: number, fixtures: WebAssembly.ModuleImports): WasmFunction {
  if (shape.fixed < shape.parameters.length)
    throw new ModuleError("a callback cannot take a varying number of arguments");
  const write = (module: ThunkModule): void => {
    const signature = signatureOf(shape);
    const { length } = shape.parameters;
    // The frame holds the result, then each argument, and then the address of each.
    const addresses = (length + 1) * SLOT_BYTES;
    const code = new FrameCode(partsOf(signature)[0].length, 2 * addresses);
    let local = returnsInMemory(shape) ? 1 : 0;
    for (const [index, type] of shape.parameters.entries()) {
      const offset = (index + 1) * SLOT_BYTES;
      code.place(addresses + 4 * index);
      (type === Type.struct ? code.get(local) : code.place(offset)).access(WORD.store);
      for (const [half, { store }] of scalarsOf(type).entries())
        code
          .place(offset + half * LONG.bytes)
          .get(local++)
          .access(store);
    }
    importEngine(module);
    module.import("closure", Kind.global, [I32, 0]);
    const field = (offset: number): FrameCode => code.bytes([Op.globalGet, 1]).access(WORD.load, offset);
    field(Closure.cif);
    (returnsInMemory(shape) ? code.get(0) : code.place(0)).place(addresses);
    field(Closure.data);
    field(Closure.handler).bytes([Op.callIndirect, module.type("iiii:"), 0]);
    const result = SCALARS[shape.result];
    if (result) code.place(0).access(result.load);
    module.define("thunk", signature, code.leave());
  };
  return instantiateThunk(`callback ${JSON.stringify(shape)}`, write, { ...fixtures, closure });
}
