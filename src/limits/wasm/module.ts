import { Op, readInstruction } from "./instructions.ts";
import { ModuleError, Reader } from "./reader.ts";
import { EXNREF, FUNCTION_TYPE, readSize, readTable, readValueType, type Size, unsupportedFeature } from "./types.ts";
import { Writer } from "./writer.ts";

/** In the order that a module must list them. */
export const Section = {
  type: 1,
  import: 2,
  function: 3,
  table: 4,
  memory: 5,
  tag: 13,
  global: 6,
  export: 7,
  start: 8,
  element: 9,
  dataCount: 12,
  code: 10,
  data: 11,
} as const;
type SectionId = (typeof Section)[keyof typeof Section];

export const Kind = { function: 0, table: 1, memory: 2, global: 3, tag: 4 } as const;

export interface Import {
  readonly module: string;
  readonly name: string;
  readonly kind: number;
  /** The index of a function's or a tag's type. */
  readonly type?: number;
}

export interface Export {
  readonly name: string;
  readonly kind: number;
  readonly index: number;
}

const MAGIC = [0x00, 0x61, 0x73, 0x6d];
const VERSION = [1, 0, 0, 0];
const CUSTOM_SECTION = 0;
const MAX_THROWN_VALUES = 32;
/** Sections are read in one go, so these bound how long that takes. Code is read in turns, and data not at all. */
const MAX_SECTIONS = 10_000;
const LARGEST_SECTION_MIB = 16;

export function hasWasmMagic(bytes: Uint8Array): boolean {
  return MAGIC.every((byte, index) => bytes[index] === byte);
}

function readImport(reader: Reader): Import {
  const entry = { module: reader.name(), name: reader.name(), kind: reader.byte() };
  if (entry.kind === Kind.table) readTable(reader);
  else if (entry.kind === Kind.memory) readSize(reader);
  else if (entry.kind === Kind.global) reader.bytes(2);
  else {
    if (entry.kind === Kind.tag) reader.byte();
    return { ...entry, type: reader.unsigned() };
  }
  return entry;
}

interface FunctionType {
  readonly parameters: number;
  readonly takesException: boolean;
}

function readFunctionType(reader: Reader): FunctionType {
  if (reader.byte() !== FUNCTION_TYPE) throw unsupportedFeature("garbage collection");
  const parameters = reader.list(() => readValueType(reader));
  reader.each(() => readValueType(reader));
  return { parameters: parameters.length, takesException: parameters.includes(EXNREF) };
}

/** Exceptions live on the host's heap, where the memory limit cannot see them, so each must stay small. */
function checkTag(reader: Reader, types: readonly FunctionType[]): void {
  reader.byte();
  const { parameters = 0, takesException } = types[reader.unsigned()] ?? {};
  if (takesException) throw unsupportedFeature("an exception that holds another");
  if (parameters > MAX_THROWN_VALUES) throw unsupportedFeature(`an exception of over ${MAX_THROWN_VALUES} values`);
}

function skipGlobal(reader: Reader): void {
  readValueType(reader);
  reader.byte();
  while (readInstruction(reader) !== Op.end);
}

/** A module as its sections. Entries are only ever added at the end of a section, so no index changes. */
export class ModuleSections {
  readonly #sections = new Map<number, Uint8Array>();
  readonly #custom: Uint8Array[] = [];
  readonly imports: readonly Import[];
  readonly exports: readonly Export[];
  /** Those that the module defines itself. */
  readonly tables: readonly Size[];
  readonly memories: readonly Size[];
  readonly parameterCounts: readonly number[];

  /** An empty module, if given no bytes. */
  constructor(bytes: Uint8Array = Uint8Array.of(...MAGIC, ...VERSION)) {
    if (!hasWasmMagic(bytes)) throw new ModuleError("this is not a WebAssembly module");
    const reader = new Reader(bytes);
    const version = reader.bytes(8).subarray(4);
    if (version[2] === 1) throw unsupportedFeature("the component model (WASI preview 2)");
    if (VERSION.some((byte, index) => version[index] !== byte)) throw unsupportedFeature("an unknown binary version");
    for (let count = 0; !reader.done; count++) {
      if (count === MAX_SECTIONS) throw new ModuleError(`the module has over ${MAX_SECTIONS} sections`);
      this.#readSection(reader);
    }
    const types = this.entries(Section.type, readFunctionType);
    this.entries(Section.tag, (from) => checkTag(from, types));
    this.parameterCounts = this.entries(Section.function, (from) => types[from.unsigned()]?.parameters ?? 0);
    this.entries(Section.global, skipGlobal);
    this.imports = this.entries(Section.import, readImport);
    this.exports = this.entries(Section.export, (from) => ({
      name: from.name(),
      kind: from.byte(),
      index: from.unsigned(),
    }));
    this.tables = this.entries(Section.table, readTable);
    this.memories = this.entries(Section.memory, readSize);
  }

  #readSection(reader: Reader): void {
    const id = reader.byte();
    const contents = reader.sized();
    // Custom sections are not written back: they do not run, and many hold offsets that metering moves.
    if (id === CUSTOM_SECTION) {
      this.#custom.push(contents);
      return;
    }
    if (id > Section.tag) throw unsupportedFeature(`the unknown section ${id}`);
    if (this.#sections.has(id)) throw new ModuleError(`the module has section ${id} twice`);
    if (id !== Section.code && id !== Section.data && contents.length > LARGEST_SECTION_MIB * 2 ** 20) {
      throw new ModuleError(`the module's section ${id} is over ${LARGEST_SECTION_MIB} MiB`);
    }
    this.#sections.set(id, contents);
  }

  /** A reader of what follows the name of the first such custom section. */
  custom(name: string): Reader | undefined {
    return this.#custom.map((contents) => new Reader(contents)).find((reader) => reader.name() === name);
  }

  sizeOf(id: SectionId): number {
    return this.#sections.get(id)?.length ?? 0;
  }

  read(id: SectionId): Reader | undefined {
    const section = this.#sections.get(id);
    return section && new Reader(section);
  }

  entries<Entry>(id: SectionId, readEntry: (reader: Reader) => Entry): Entry[] {
    const reader = this.read(id);
    return reader?.list(() => readEntry(reader)) ?? [];
  }

  imported(kind: number): number {
    return this.imports.filter((entry) => entry.kind === kind).length;
  }

  /** Returns the new entry's place in its section. */
  append(id: SectionId, entry: ArrayLike<number>): number {
    const reader = new Reader(this.#sections.get(id) ?? Uint8Array.of(0));
    const count = reader.unsigned();
    this.set(
      id,
      new Writer()
        .unsigned(count + 1)
        .bytes(reader.rest())
        .bytes(entry)
        .view(),
    );
    return count;
  }

  set(id: SectionId, contents: Uint8Array): void {
    this.#sections.set(id, contents);
  }

  /** Removes a section and returns what it held. */
  take(id: SectionId): Uint8Array | undefined {
    const section = this.#sections.get(id);
    this.#sections.delete(id);
    return section;
  }

  /** `aboutCode` is a custom section that must come before the code. */
  toBytes(aboutCode?: Uint8Array): Uint8Array<ArrayBuffer> {
    const size = [...this.#sections.values()].reduce((sum, section) => sum + section.length + 6, 8);
    const writer = new Writer(size + (aboutCode?.length ?? 0) + 6).bytes(MAGIC).bytes(VERSION);
    for (const id of Object.values(Section)) {
      const section = this.#sections.get(id);
      if (aboutCode && id === Section.code) writer.byte(CUSTOM_SECTION).sized(aboutCode);
      if (section) writer.byte(id).sized(section);
    }
    return writer.view();
  }
}
