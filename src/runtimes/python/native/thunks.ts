// Small modules that stand between a caller and a function. They are WebAssembly because a stack that has a JavaScript
// frame on it cannot be suspended. None has a loop, and none can call itself but through code that is metered.
import { Op } from "../../../limits/wasm/instructions.ts";
import { Kind, ModuleSections, Section } from "../../../limits/wasm/module.ts";
import { ModuleError } from "../../../limits/wasm/reader.ts";
import { EMPTY_BLOCK, FUNCREF } from "../../../limits/wasm/types.ts";
import { Writer } from "../../../limits/wasm/writer.ts";
import { encodeSignature, partsOf } from "./signatures.ts";
import type { WasmFunction } from "./supplement.ts";

const MAX_KEPT = 512;
const REF_IS_NULL = 0xd1;

/** The instruction that gives zero, for each kind of number. */
const ZEROS: Readonly<Record<string, readonly number[]>> = {
  i: [Op.i32Const, 0],
  j: [0x42, 0],
  f: [0x43, 0, 0, 0, 0],
  d: [0x44, 0, 0, 0, 0, 0, 0, 0, 0],
};

/** By the letters of what there is and what is wanted. Each is what a cast does in C. */
const CASTS: Readonly<Record<string, readonly number[]>> = {
  ij: [0xac],
  if: [0xb2],
  id: [0xb7],
  ji: [0xa7],
  jf: [0xb4],
  jd: [0xb9],
  fi: [0xfc, 0],
  fj: [0xfc, 4],
  fd: [0xbb],
  di: [0xfc, 2],
  dj: [0xfc, 6],
  df: [0xb6],
};

/** Turns what is on the stack into what is wanted there. Either may be nothing. */
export function convert(code: Writer, from: string | undefined, to: string | undefined): void {
  if (from === to) return;
  const instruction = to === undefined ? [Op.drop] : from === undefined ? ZEROS[to] : CASTS[from + to];
  if (!instruction) throw new ModuleError("a function is called with a type that is not its own");
  code.bytes(instruction);
}

export class ThunkModule extends ModuleSections {
  #functions = 0;

  type(signature: string): number {
    return this.append(Section.type, encodeSignature(signature));
  }

  /** From the module "env". Functions must be imported before any is defined. */
  import(name: string, kind: number, type: ArrayLike<number>): void {
    if (kind === Kind.function) this.#functions++;
    this.append(Section.import, new Writer().name("env").name(name).byte(kind).bytes(type).view());
  }

  /** `body` starts with the function's locals. */
  define(name: string, signature: string, body: Writer): void {
    this.append(Section.function, new Writer().unsigned(this.type(signature)).view());
    this.append(Section.code, new Writer().sized(body.byte(Op.end).view()).view());
    this.append(
      Section.export,
      new Writer()
        .name(name)
        .byte(Kind.function)
        .unsigned(this.#functions++)
        .view(),
    );
  }
}

/** The most recently made are last. */
const compiled = new Map<string, WebAssembly.Module>();

/** `key` must tell all modules apart that `write` could make. */
export function instantiateThunk(
  key: string,
  write: (module: ThunkModule) => void,
  env: WebAssembly.ModuleImports,
): WasmFunction {
  let module = compiled.get(key);
  if (!module) {
    const sections = new ThunkModule();
    write(sections);
    module = new WebAssembly.Module(sections.toBytes());
    compiled.set(key, module);
    if (compiled.size > MAX_KEPT) compiled.delete(compiled.keys().next().value as string);
  }
  return new WebAssembly.Instance(module, { env }).exports.thunk as WasmFunction;
}

/**
 * The function under another signature. Fortran that was turned into C is often declared with other results, or with
 * fewer arguments, than it has. Processors forgive that, and so does Emscripten between two libraries.
 */
export function adapt(target: WasmFunction, actual: string, wanted: string): WasmFunction {
  if (actual === wanted) return target;
  const write = (module: ThunkModule): void => {
    const [given, expected] = partsOf(wanted);
    const [parameters, results] = partsOf(actual);
    if (expected.length > 1 || results.length > 1)
      throw new ModuleError("a function is called with a type that is not its own");
    module.import("target", Kind.function, [module.type(actual)]);
    const code = new Writer().byte(0);
    for (const [index, parameter] of parameters.entries()) {
      if (index < given.length) code.byte(Op.localGet).unsigned(index);
      convert(code, given[index], parameter);
    }
    convert(code.bytes([Op.call, 0]), results[0], expected[0]);
    module.define("thunk", wanted, code);
  };
  return instantiateThunk(`adapt ${actual} ${wanted}`, write, { target });
}

/** Stands for a function that no instance has yet: the library's own, or one of a library that is loaded later. */
export class Forwarder {
  readonly thunk: WasmFunction;
  readonly #signature: string;
  readonly #table = new WebAssembly.Table({ element: "anyfunc", initial: 1 });

  constructor(name: string, signature: string) {
    this.#signature = signature;
    const write = (module: ThunkModule): void => {
      module.import("missing", Kind.function, [module.type(":")]);
      module.import("table", Kind.table, [FUNCREF, 0, 1]);
      const code = new Writer().bytes([0, Op.i32Const, 0, Op.tableGet, 0, REF_IS_NULL]);
      code.bytes([Op.if, EMPTY_BLOCK, Op.call, 0, Op.end]);
      for (const index of partsOf(signature)[0].keys()) code.byte(Op.localGet).unsigned(index);
      module.define("thunk", signature, code.bytes([Op.i32Const, 0, Op.callIndirect, module.type(signature), 0]));
    };
    const missing = (): never => {
      throw new Error(`it called the native function ${name}, which is not available in this sandbox`);
    };
    this.thunk = instantiateThunk(`forward ${signature}`, write, { missing, table: this.#table });
  }

  pointTo(target: WasmFunction, signature: string): void {
    this.#table.set(0, adapt(target, signature, this.#signature));
  }
}
