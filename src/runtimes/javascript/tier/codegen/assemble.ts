import { BranchHints } from "../../../../limits/wasm/branch-hints.ts";
import { Writer } from "../../../../limits/wasm/writer.ts";
import { CALL_SIGNATURE, IMPORTS } from "./imports.ts";
import { type Code, GLOBALS, type Label, Type, type ValueType } from "./wasm.ts";

export interface WasmFunction {
  readonly signature: string;
  /** After its parameters. */
  readonly locals: readonly ValueType[];
  readonly code: Code;
}

const HEADER = [0x00, 0x61, 0x73, 0x6d, 1, 0, 0, 0];
const SectionId = { custom: 0, type: 1, import: 2, function: 3, export: 7, code: 10 } as const;
const LETTERS: Readonly<Record<string, number>> = { i: Type.i32, l: Type.i64, d: Type.f64 };
const END_OPCODE = 0x0b;
export const IMPORT_MODULE = "engine";
export const EXPORT_NAME = "run";

/** Adds an item to a list unless it is there, and gives its place. */
function placeOf(list: string[], item: string): number {
  const place = list.indexOf(item);
  return place < 0 ? list.push(item) - 1 : place;
}

function collectImports(code: Code, names: string[]): void {
  if (typeof code === "number") return;
  if (Array.isArray(code)) for (const part of code) collectImports(part, names);
  else if ("imported" in code) placeOf(names, code.imported);
}

/** Gives the body's bytes, and where in them the unlikely branches are. */
function flatten({ locals, code }: WasmFunction, imports: readonly string[]): [body: Uint8Array, unlikely: number[]] {
  const body = new Writer(4096).unsigned(locals.length);
  for (const type of locals) body.byte(1).byte(type);
  const unlikely: number[] = [];
  const levels = new Map<Label, number>();
  let level = 0;
  function write(part: Code): void {
    if (typeof part === "number") body.byte(part);
    else if (Array.isArray(part)) for (const inner of part) write(inner);
    else if ("opens" in part) levels.set(part.opens, ++level);
    else if ("jumpsTo" in part) body.unsigned(level - (levels.get(part.jumpsTo) as number));
    else if ("imported" in part) body.unsigned(imports.indexOf(part.imported));
    else if ("own" in part) body.unsigned(imports.length + part.own);
    else if ("isUnlikely" in part) unlikely.push(body.length);
    else {
      body.byte(END_OPCODE);
      level--;
    }
  }
  write(code);
  return [body.byte(END_OPCODE).view(), unlikely];
}

function importSection(imports: readonly string[], types: string[]): Writer {
  const section = new Writer().unsigned(imports.length + GLOBALS.length + 2);
  const entry = (name: string): Writer => section.name(IMPORT_MODULE).name(name);
  entry("table").bytes([1, 0x70, 0, 1]);
  entry("memory").bytes([2, 0, 1]);
  for (const name of GLOBALS) entry(name).bytes([3, Type.i32, 1]);
  for (const name of imports)
    entry(name)
      .byte(0)
      .unsigned(placeOf(types, IMPORTS[name as keyof typeof IMPORTS]));
  return section;
}

function typeSection(types: readonly string[]): Writer {
  const section = new Writer().unsigned(types.length);
  for (const signature of types) {
    section.byte(0x60);
    for (const list of signature.split(":")) section.sized([...list].map((letter) => LETTERS[letter] as number));
  }
  return section;
}

/** A module that exports the first of these functions. */
export function assemble(functions: readonly WasmFunction[]): Uint8Array<ArrayBuffer> {
  const imports: string[] = [];
  for (const { code } of functions) collectImports(code, imports);
  const types = [CALL_SIGNATURE];
  const imported = importSection(imports, types);
  const declared = new Writer().sized(functions.map(({ signature }) => placeOf(types, signature)));
  const hints = new BranchHints();
  const bodies = new Writer().unsigned(functions.length);
  for (const [index, each] of functions.entries()) {
    const [body, unlikely] = flatten(each, imports);
    bodies.sized(body);
    hints.addUnlikely(imports.length + index, unlikely);
  }
  const module = new Writer().bytes(HEADER);
  module.byte(SectionId.type).sized(typeSection(types).view());
  module.byte(SectionId.import).sized(imported.view());
  module.byte(SectionId.function).sized(declared.view());
  module.byte(SectionId.export).sized(new Writer().byte(1).name(EXPORT_NAME).byte(0).unsigned(imports.length).view());
  module.byte(SectionId.custom).sized(hints.toSection());
  return module.byte(SectionId.code).sized(bodies.view()).view();
}
