import { compileMetered } from "../../../limits/meter.ts";
import { Op } from "../../../limits/wasm/instructions.ts";
import { hasWasmMagic, Kind, ModuleSections, Section } from "../../../limits/wasm/module.ts";
import { ModuleError, Reader } from "../../../limits/wasm/reader.ts";
import { done, type Loader, type Task } from "../../../worker/syscalls.ts";
import { Linking } from "../engine/layout.ts";
import { Joint, TAGS } from "./joint.ts";
import { readSignature } from "./signatures.ts";

// The format is the one that WebAssembly's tool conventions call dynamic linking, as Emscripten uses it.

/** What a library's `dylink.0` section asks for. */
interface Needs {
  memoryBytes: number;
  alignment: number;
  slots: number;
  libraries: string[];
  /** Folders to look for those in. */
  searchPath: string[];
  /** Symbols that may be missing. */
  readonly weak: Set<string>;
}

export interface ExportedFunction {
  readonly signature: string;
  /** Its place among the library's own slots, if it has one. */
  readonly slot: number | undefined;
}

interface Reference {
  readonly from: string;
  readonly name: string;
}

interface Call extends Reference {
  readonly signature: string;
}

/** A metered library. It holds nothing of any process, so all on a worker can share it. */
export interface SideModule {
  readonly module: WebAssembly.Module;
  readonly needs: Readonly<Needs>;
  /** The functions that it calls, with the signature that it expects of each. */
  readonly calls: readonly Call[];
  /** The symbols whose addresses it takes. */
  readonly references: readonly Reference[];
  readonly functions: ReadonlyMap<string, ExportedFunction>;
  readonly data: ReadonlySet<string>;
  readonly slotSignatures: readonly string[];
}

const Subsection = { memory: 1, needed: 2, imports: 4, searchPath: 5 } as const;
const BINDING_MASK = 3;
const WEAK_BINDING = 1;
/** A module this small compiles in less time than it takes to hand it to another thread and hear back. pandas has 44. */
const MAX_BYTES_AT_ONCE = 4 * 2 ** 20;
const MAX_ALIGNMENT = 65_536;
const MAX_LIBRARY_NAMES = 256;

const FUNCTION_SOURCES = ["env", "wasi_snapshot_preview1"];
const ADDRESS_SOURCES = ["GOT.mem", "GOT.func"];
/** All else that a library may import from "env". */
const FIXTURES: readonly string[] = [
  "memory",
  Joint.table,
  Joint.stackPointer,
  "__memory_base",
  "__table_base",
  ...TAGS,
];

function readNeeds(section: Reader): Needs {
  const needs: Needs = { memoryBytes: 0, alignment: 1, slots: 0, libraries: [], searchPath: [], weak: new Set() };
  while (!section.done) {
    const kind = section.byte();
    const from = new Reader(section.sized());
    if (kind === Subsection.memory) {
      needs.memoryBytes = from.unsigned();
      needs.alignment = 2 ** from.unsigned();
      needs.slots = from.unsigned();
    } else if (kind === Subsection.needed) {
      needs.libraries = from.list(() => from.name());
    } else if (kind === Subsection.searchPath) {
      needs.searchPath = from.list(() => from.name());
    } else if (kind === Subsection.imports) {
      from.each(() => {
        const [, name] = [from.name(), from.name()];
        if ((from.unsigned() & BINDING_MASK) === WEAK_BINDING) needs.weak.add(name);
      });
    }
  }
  if (needs.alignment > MAX_ALIGNMENT) throw new ModuleError("its data is aligned to more than a page");
  if (needs.slots > Linking.maxSlots) throw new ModuleError("it has too many function pointers");
  if (needs.libraries.length + needs.searchPath.length > MAX_LIBRARY_NAMES)
    throw new ModuleError("it needs too many libraries");
  return needs;
}

/** The functions that the library puts in its slots. A linker writes one segment, at `__table_base`. */
function readSlots(sections: ModuleSections): number[] {
  const from = sections.read(Section.element);
  if (!from || from.unsigned() === 0 || from.byte() !== 0 || from.byte() !== Op.globalGet) return [];
  from.skipNumber();
  return from.byte() === Op.end ? from.list(() => from.unsigned()) : [];
}

function describe(bytes: Uint8Array): Omit<SideModule, "module"> {
  if (!hasWasmMagic(bytes)) {
    throw new ModuleError("it is not WebAssembly, and code for another platform is not supported in this sandbox");
  }
  const sections = new ModuleSections(bytes);
  const dylink = sections.custom("dylink.0");
  if (!dylink) throw new ModuleError("it has no dylink.0 section, so it was not linked as a side module");
  const needs = readNeeds(dylink);
  const types = sections.entries(Section.type, readSignature);
  const calls: Call[] = [];
  const references: Reference[] = [];
  for (const { module: from, name, kind, type = 0 } of sections.imports) {
    if (kind === Kind.function && FUNCTION_SOURCES.includes(from))
      calls.push({ from, name, signature: types[type] ?? ":" });
    else if (kind === Kind.global && ADDRESS_SOURCES.includes(from)) references.push({ from, name });
    else if (from !== "env" || !FIXTURES.includes(name)) throw new ModuleError(`undefined symbol: ${from}.${name}`);
  }
  const signatures = [
    ...calls.map(({ signature }) => signature),
    ...sections.entries(Section.function, (from) => types[from.unsigned()] ?? ":"),
  ];
  const slotted = readSlots(sections).slice(0, needs.slots);
  const slots = new Map(slotted.map((index, slot) => [index, slot]));
  const functions = new Map<string, ExportedFunction>();
  const data = new Set<string>();
  for (const { name, kind, index } of sections.exports) {
    if (kind === Kind.global) data.add(name);
    if (kind === Kind.function) functions.set(name, { signature: signatures[index] ?? ":", slot: slots.get(index) });
  }
  return {
    needs,
    calls,
    references,
    functions,
    data,
    slotSignatures: slotted.map((index) => signatures[index] ?? ":"),
  };
}

/** Throws a `ModuleError` for a file that cannot be loaded. */
export function* compileSideModule(loader: Loader, bytes: Uint8Array<ArrayBuffer>): Task<SideModule> {
  const description = describe(bytes);
  const compile = (code: Uint8Array<ArrayBuffer>): Task<WebAssembly.Module> =>
    code.length <= MAX_BYTES_AT_ONCE ? done(new WebAssembly.Module(code)) : loader.compile(code);
  const module = yield* compileMetered(bytes, compile, { isSideModule: true });
  return { ...description, module };
}
