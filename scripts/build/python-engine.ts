import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { meter } from "../../src/limits/meter.ts";
import { Hook, MeterExport } from "../../src/limits/meter-exports.ts";
import { Op } from "../../src/limits/wasm/instructions.ts";
import { Section } from "../../src/limits/wasm/module.ts";
import { Reader } from "../../src/limits/wasm/reader.ts";
import { EMPTY_BLOCK } from "../../src/limits/wasm/types.ts";
import { Writer } from "../../src/limits/wasm/writer.ts";
import {
  Address,
  INTERCEPTOR_ARITIES,
  Interceptor,
  LAYOUT,
  PAGE_BYTES,
} from "../../src/runtimes/python/engine/layout.ts";
import { arityOf, NO_ARITY, readSignature } from "../../src/runtimes/python/native/signatures.ts";
import { framePadder } from "./python-frames.ts";
import { instructionsOf, link, sectionOf, Unit } from "./python-linker.ts";
import { applyPatches } from "./python-patches.ts";
import { checkMatches, probeLayout } from "./python-probes.ts";
import { splitOffSupplement } from "./python-supplement.ts";

const STOCK_SHA256 = "e14d49ceca9b4a0e274ea918f3a898de2d3880b6e5573a6cfe1a2267ecc70329";
const SOURCES = "src/runtimes/python/engine";

/** What the build calls to boot the interpreter. */
export const BOOT_EXPORTS = [
  "__wasm_call_ctors",
  "_emscripten_stack_restore",
  "malloc",
  "PyInitConfig_Create",
  "PyInitConfig_SetInt",
  "PyInitConfig_SetStr",
  "Py_InitializeFromInitConfig",
  "PyMemoryView_FromMemory",
  "PySys_SetObject",
  "PyImport_ImportModule",
  "PyObject_GetAttrString",
  "PyObject_CallNoArgs",
  "PyBytes_AsString",
  "PyErr_Print",
] as const;

/** A function with a switch this wide in a loop is an interpreter: of bytecode, patterns, SQL or pickles. */
const WIDE_SWITCH = 40;
/** About the instructions in one case of such a switch. */
const UNITS_PER_DISPATCH = 30;
/** How many functions of the pinned binary are interpreters, and how many have their frames padded. */
const INTERPRETER_COUNT = 64;
const PADDED_COUNT = 62;

export function pyodideFile(name: string): Uint8Array<ArrayBuffer> {
  return readFileSync(createRequire(import.meta.url).resolve(`pyodide/${name}`));
}

function stockBinary(): Uint8Array<ArrayBuffer> {
  const stock = pyodideFile("pyodide.asm.wasm");
  if (createHash("sha256").update(stock).digest("hex") === STOCK_SHA256) return stock;
  throw new Error(
    "pyodide is not the pinned build. Change the hash, and mend what the probes of layout.ts then report.",
  );
}

function isInterpreter(body: Uint8Array): boolean {
  const enclosing: number[] = [];
  for (const [op, start] of instructionsOf(body)) {
    if (op === Op.block || op === Op.loop || op === Op.if || op === Op.try) enclosing.push(op);
    else if (op === Op.end || op === Op.delegate) enclosing.pop();
    else if (op === Op.brTable && enclosing.includes(Op.loop)) {
      if (new Reader(body.subarray(start + 1)).unsigned() >= WIDE_SWITCH) return true;
    }
  }
  return false;
}

function burnAtLoops(body: Uint8Array, burn: Uint8Array): Uint8Array {
  const code = new Writer();
  let copied = 0;
  let isOwed = false;
  for (const [op, start] of instructionsOf(body)) {
    isOwed ||= op === Op.loop;
    // Loops that start together share the innermost one's check.
    if (!isOwed || op === Op.loop || op === Op.block) continue;
    code.bytes(body.subarray(copied, start)).bytes(burn);
    copied = start;
    isOwed = false;
  }
  return code.bytes(body.subarray(copied)).view();
}

/**
 * The meter charges each pass through a loop for its longest path, which for an interpreter is far more than the usual
 * work. Those loops get a flat price.
 */
function meterInterpreter(stock: Uint8Array<ArrayBuffer>): Unit {
  const metered = new Unit(meter(stock, { loopsOnly: true }));
  const fuel = metered.exported(MeterExport.fuel).index;
  const hooks = metered.exported(MeterExport.hooks).index;
  const padFrame = framePadder(metered);
  const action = metered.types.findIndex((type) => type.length === 3);
  const burn = new Writer().byte(Op.globalGet).unsigned(fuel).bytes([Op.i32Const, UNITS_PER_DISPATCH, Op.i32Sub]);
  burn.byte(Op.globalSet).unsigned(fuel).byte(Op.globalGet).unsigned(fuel);
  burn.bytes([Op.i32Const, 0, Op.i32LtS, Op.if, EMPTY_BLOCK, Op.i32Const, Hook.refuel, Op.callIndirect]);
  burn.unsigned(action).unsigned(hooks).byte(Op.end);
  const originals = new Unit(stock).routines;
  let interpreters = 0;
  let padded = 0;
  const bodies = metered.routines.flatMap(({ body }, index) => {
    const original = originals[index]?.body;
    const chosen = original && isInterpreter(original) ? burnAtLoops(original, burn.view()) : body;
    if (!chosen) return [];
    const final = padFrame(chosen, index);
    if (chosen !== body) interpreters++;
    if (final !== chosen) padded++;
    return [new Writer().sized(final).view()];
  });
  checkMatches("an interpreter's loop", interpreters, INTERPRETER_COUNT);
  checkMatches("a recursive function with a small frame", padded, PADDED_COUNT);
  metered.sections.set(Section.code, sectionOf(bodies));
  return new Unit(metered.sections.toBytes());
}

/** Puts the numbers of layout.ts in place of their names. */
function withNumbers(text: string): string {
  const groups: Readonly<Record<string, Readonly<Record<string, number>>>> = LAYOUT;
  return text.replace(/@(\w+)\.(\w+)/g, (whole, group: string, name: string) => {
    const value = groups[group]?.[name];
    if (value === undefined) throw new Error(`layout.ts has no entry for ${whole}.`);
    return String(value);
  });
}

/** A function that can stand in for one of CPython's. It knows nothing but its own record: see interception.wat. */
function interceptor(arity: number, index: number): string {
  const record = Address.interceptors + index * Interceptor.size;
  const values = [0, 1, 2, 3, 4].map((at) => (at < arity ? `(local.get ${at})` : "(i32.const 0)"));
  return `(func (export "append ${index}") (param ${"i32 ".repeat(arity)}) (result i32)
    (call $intercept (i32.const ${record}) (i32.const ${arity}) ${values.join(" ")}))`;
}

async function assembleAdditions(): Promise<Unit> {
  const wabt = await (await import("wabt")).default();
  const sources = ["imports", "additions", "hashing", "interception", "linking", "preemption", "shortcuts"].map(
    (name) => readFileSync(`${SOURCES}/${name}.wat`, "utf8"),
  );
  sources.push(readFileSync("src/limits/wipe.wat", "utf8"));
  const text = withNumbers(["(module", ...sources, ...INTERCEPTOR_ARITIES.map(interceptor), ")"].join("\n"));
  return new Unit(wabt.parseWat("python.wat", text).toBinary({}).buffer);
}

/** CPython from Pyodide, metered, with our additions in the place of all its JavaScript. */
export async function buildPythonEngine(): Promise<Record<"engine" | "supplement", Uint8Array<ArrayBuffer>>> {
  const data = new Uint8Array(Address.stackBottom);
  loadStockData(data);
  probeLayout(new Unit(stockBinary()), data);
  const stock = meterInterpreter(stockBinary());
  const additions = await assembleAdditions();
  applyPatches(stock, additions);
  const linked = link(stock, additions, {
    keep: ["memory", MeterExport.fuel, MeterExport.hooks, ...BOOT_EXPORTS],
    pages: Address.heapBase / PAGE_BYTES,
  });
  const modules = splitOffSupplement(stock, linked, additions.routine("closedDoor"));
  for (const bytes of Object.values(modules)) await WebAssembly.compile(bytes);
  return modules;
}

/** Writes what the linked module needs in its memory before it can boot. */
export function loadStockData(memory: Uint8Array): void {
  const stock = new Unit(stockBinary());
  stock.sections.entries(Section.data, (from) => {
    from.bytes(2);
    const address = from.unsigned();
    from.byte();
    memory.set(from.sized(), address);
  });
  const arities = stock.slots().map(({ type }) => arityOf(readSignature(new Reader(type))));
  memory.set([NO_ARITY, ...arities, ...INTERCEPTOR_ARITIES], Address.arities);
}
