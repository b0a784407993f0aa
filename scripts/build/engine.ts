import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { meter } from "../../src/limits/meter.ts";
import { INITIAL_PAGES, Slot } from "../../src/runtimes/javascript/engine/layout.ts";
import { cached } from "./cache.ts";

export const ENGINE_PACKAGE = "@jitl/quickjs-wasmfile-release-sync";
const STOCK_SHA256 = "105c3bed22d457e43e3d1c3c1c6959fda62a8fe06f0fc8a985303c3a2be72232";

/** The stock binary has no names. These are its functions by index, less the imports. */
const FUNCTIONS: Readonly<Record<string, number>> = {
  initialize: 1320,
  malloc: 131,
  free: 123,
  realloc: 756,
  sbrk: 267,
  engineMalloc: 480,
  engineFree: 1041,
  engineRealloc: 1040,
  interpret: 202,
  poll: 108,
  freeValue: 0,
  evaluate: 537,
  evaluateFunction: 758,
  throwOutOfMemory: 182,
  buildBacktrace: 329,
  stringifyValue: 454,
  createFunction: 633,
  callHostFunction: 1123,
  QTS_NewRuntime: 1046,
  QTS_NewContext: 993,
  QTS_NewFunction: 1122,
  QTS_NewArrayBuffer: 1316,
  QTS_Eval: 1133,
  QTS_ExecutePendingJob: 1184,
  QTS_bjson_decode: 1110,
  QTS_bjson_encode: 1113,
};

const EXPORTED = [
  "initialize",
  "malloc",
  "free",
  "interpret",
  "freeValue",
  "evaluateFunction",
  "throwOutOfMemory",
  "stock.buildBacktrace",
  "readBytecode",
  "writeBytecode",
  "QTS_NewRuntime",
  "QTS_NewContext",
  "QTS_NewFunction",
  "QTS_NewArrayBuffer",
  "QTS_bjson_decode",
];

/** The stock imports that we serve. The rest are for printing, signals and aborting, and now trap. */
const IMPORTS: Readonly<Record<string, string>> = { k: "growHeap", p: "now", m: "localTime" };
/** These report nothing, successfully: an empty environment, a time zone, a freed reference. */
const SILENT_IMPORTS = ["e", "f", "n", "t"];
/** The download grows by a tenth at 45. */
const MOST_INLINED_NODES = 30;

function replaceOnce(text: string, find: string | RegExp, replacement: string): string {
  const count = text.split(find).length - 1;
  if (count !== 1) throw new Error(`The engine has ${count} matches for ${find}, not one.`);
  return text.replace(find, () => replacement);
}

function nameFunctions(text: string): string {
  const names = new Map(Object.entries(FUNCTIONS).map(([name, index]) => [String(index), name]));
  return text.replace(/(?<=\((?:func|call) \$|\(elem \$0 .* \$)\d+\b/g, (index) => names.get(index) ?? index);
}

function closeImport(line: string): string {
  const [, letter = "", declaration = ""] = /^\(import "a" "(\w)" (.*)\)$/.exec(line) ?? [];
  if (letter === "a") return `(import "host" "memory" ${replaceOnce(declaration, " 256 ", ` ${INITIAL_PAGES} `)})`;
  if (IMPORTS[letter]) return `(import "host" "${IMPORTS[letter]}" ${declaration})`;
  const silence = declaration.includes("result") ? "(i32.const 0)" : "(nop)";
  return `${declaration.slice(0, -1)} ${SILENT_IMPORTS.includes(letter) ? silence : "(unreachable)"})`;
}

/** Joins the stock module's text to additions.wat. */
function patch(stockText: string, additions: string): string {
  const fields = nameFunctions(stockText)
    .replace(/^\(module|\)\s*$/g, "")
    .split(/\n (?=\()/)
    .map((field) => field.replace(/\s*\n\s*/g, " ").trim());
  const functions = new Map<string, string>();
  const others: string[] = [];
  for (const field of fields) {
    const name = /^\(func \$(\S+)/.exec(field)?.[1];
    if (name) functions.set(name, field);
    else if (field.startsWith("(import")) others.push(closeImport(field));
    else if (field.startsWith("(table")) others.push(`(table $0 ${Slot.interrupt + 1} funcref)`);
    else if (!field.startsWith("(export")) others.push(field);
  }
  const edit = (name: string, find: string | RegExp, replacement: string): void => {
    functions.set(name, replaceOnce(functions.get(name) ?? "", find, replacement));
  };
  const copy = (from: string, to: string): void => {
    functions.set(to, replaceOnce(functions.get(from) ?? "", `(func $${from} `, `(func $${to} `));
  };

  edit("sbrk", "(memory.size)", "(global.get $heapPages)");
  const operands = Array.from({ length: 7 }, (_, index) => `(local.get $${index})`).join(" ");
  const firstStatement = "(local.set $24 (local.tee $21 (i32.sub (global.get $global$0)";
  edit(
    "interpret",
    firstStatement,
    `(if (i32.lt_u (global.get $global$0) (global.get $newStackBelow))
       (then (return (call $host.interpretOnNewStack ${operands})))) ${firstStatement}`,
  );
  for (const name of ["buildBacktrace", "stringifyValue", "createFunction", "poll"]) copy(name, `stock.${name}`);
  // The same serializers with `allow_bytecode` set, for the guest library alone.
  copy("QTS_bjson_decode", "readBytecode");
  const readerFlags = "(i64.store offset=40 align=4 (local.get $2) (i64.const";
  edit("readBytecode", `${readerFlags} 0)`, `${readerFlags} 0x10000000000)`);
  copy("QTS_bjson_encode", "writeBytecode");
  edit("writeBytecode", "(i64.const 4295032832)", "(i64.const 0x100000001)");
  for (const [, name = ""] of additions.matchAll(/^\(func \$(\S+)/gm)) functions.delete(name);

  const isImport = (field: string): boolean => field.startsWith("(import");
  const addedLines = additions.split("\n");
  return [
    "(module",
    ...[...others, ...addedLines].filter(isImport),
    ...others.filter((field) => !isImport(field)),
    ...functions.values(),
    ...addedLines.filter((line) => !isImport(line)),
    ...EXPORTED.map((name) => `(export "${name}" (func $${name}))`),
    '(export "stackPointer" (global $global$0)))',
  ].join("\n");
}

async function assemble(stock: Uint8Array, additions: string): Promise<Uint8Array> {
  const { default: binaryen } = await import("binaryen");
  const { MutableGlobals, SignExt, NontrappingFPToInt, BulkMemory, BulkMemoryOpt } = binaryen.Features;
  const module = binaryen.parseText(patch(binaryen.readBinary(stock).emitText(), additions));
  module.setFeatures(MutableGlobals | SignExt | NontrappingFPToInt | BulkMemory | BulkMemoryOpt);
  if (!module.validate()) throw new Error("The patched engine is not valid.");
  // The stock build is made for size, and calls a function to free each value.
  binaryen.setOptimizeLevel(3);
  binaryen.setShrinkLevel(0);
  binaryen.setAlwaysInlineMaxSize(MOST_INLINED_NODES);
  binaryen.setFlexibleInlineMaxSize(MOST_INLINED_NODES);
  binaryen.setOneCallerInlineMaxSize(0);
  module.runPasses(["inlining-optimizing", "remove-unused-module-elements", "reorder-functions"]);
  return module.emitBinary();
}

/** QuickJS from quickjs-emscripten, with our hooks added and then metered. */
export async function buildEngine(): Promise<Uint8Array<ArrayBuffer>> {
  const stock = readFileSync(createRequire(import.meta.url).resolve(`${ENGINE_PACKAGE}/wasm`));
  if (createHash("sha256").update(stock).digest("hex") !== STOCK_SHA256) {
    throw new Error(`${ENGINE_PACKAGE} is not the pinned build. Check FUNCTIONS here and all of layout.ts against it.`);
  }
  const additions = readFileSync("src/runtimes/javascript/engine/additions.wat", "utf8");
  const inputs = [stock, additions, readFileSync(import.meta.filename), JSON.stringify([INITIAL_PAGES, Slot])];
  const patched = await cached("engine", inputs, () => assemble(stock, additions));
  // The interpreter's loop has its own poll, which is cheaper; how often `serve` loops depends on timing.
  return meter(new Uint8Array(patched), { loopsOnly: true, interpreters: ["interpret"], exempt: ["serve"] });
}
