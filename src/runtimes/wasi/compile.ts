import { type Content, copyContent } from "../../fs/content.ts";
import { compileMetered } from "../../limits/meter.ts";
import { Kind, ModuleSections, Section } from "../../limits/wasm/module.ts";
import { NeedsWasix, type Size } from "../../limits/wasm/types.ts";
import type { Loader, Task } from "../../worker/syscalls.ts";
import { CannotStart } from "./ending.ts";
import { buildGate, type Passage } from "./gate.ts";
import { SYSTEM_CALLS, WASI_MODULE } from "./system-calls.ts";

/** A metered program and its gate. It holds nothing of any run, so all sandboxes on a worker can share it. */
export interface Executable {
  readonly module: WebAssembly.Module;
  readonly gate: WebAssembly.Module;
  /** The system calls that it imports. */
  readonly calls: readonly string[];
  readonly memory: Size | undefined;
  readonly tables: readonly Size[];
  /** The size of its element section, which bounds the references that an instance keeps for `table.init`. */
  readonly elementBytes: number;
}

const LARGEST_MODULE_MIB = 128;
const MAX_NAMED = 10;
const LONGEST_NAME = 100;

const HOOK_PASSAGES: readonly Passage[] = [
  { name: "refuel", signature: "", answers: false },
  { name: "growMemory", signature: "i", answers: true },
  { name: "growTable", signature: "ii", answers: true },
];

function importedCalls({ imports }: ModuleSections): string[] {
  if (imports.some(({ module }) => /^wasix_(32|64)v1$/.test(module))) throw new NeedsWasix("WASIX");
  const missing = imports
    .filter(({ module, name, kind }) => module !== WASI_MODULE || kind !== Kind.function || !SYSTEM_CALLS.has(name))
    .map(({ module, name }) => `${module}.${name}`.slice(0, LONGEST_NAME));
  if (missing.length === 0) return [...new Set(imports.map(({ name }) => name))];
  const more = missing.length > MAX_NAMED ? ` and ${missing.length - MAX_NAMED} more` : "";
  throw new CannotStart(
    `it imports what WASI preview 1 does not have: ${missing.slice(0, MAX_NAMED).join(", ")}${more}`,
  );
}

function passageFor(name: string): Passage {
  return { name, signature: SYSTEM_CALLS.get(name)?.signature ?? "", answers: name !== "proc_exit" };
}

export function* compile(loader: Loader, content: Content): Task<Executable> {
  if (content.size > LARGEST_MODULE_MIB * 2 ** 20)
    throw new CannotStart(`the module is over ${LARGEST_MODULE_MIB} MiB`);
  return yield* compileBytes(loader, copyContent(content));
}

export function* compileBytes(loader: Loader, bytes: Uint8Array<ArrayBuffer>): Task<Executable> {
  const sections = new ModuleSections(bytes);
  const calls = importedCalls(sections);
  const module = yield* compileMetered(bytes, (code) => loader.compile(code));
  if (!sections.exports.some(({ name, kind }) => name === "_start" && kind === Kind.function)) {
    throw new CannotStart("it exports no _start function, so it is a library and not a program");
  }
  const gate = new WebAssembly.Module(buildGate([...HOOK_PASSAGES, ...calls.map(passageFor)]));
  const { memories, tables } = sections;
  return { module, gate, calls, memory: memories[0], tables, elementBytes: sections.sizeOf(Section.element) };
}
