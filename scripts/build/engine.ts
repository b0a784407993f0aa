import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { meter } from "../../src/limits/meter.ts";
import { INITIAL_PAGES, Slot, StockFunction } from "../../src/runtimes/javascript/engine/layout.ts";
import { cached } from "./cache.ts";
import { withoutAssertionTexts } from "./engine-assertions.ts";
import { PatchedCode } from "./engine-patches.ts";
import { probeLayout } from "./engine-probes.ts";

export const ENGINE_PACKAGE = "@jitl/quickjs-wasmfile-release-sync";
const STOCK_SHA256 = "105c3bed22d457e43e3d1c3c1c6959fda62a8fe06f0fc8a985303c3a2be72232";

const FOLDER = "src/runtimes/javascript/engine";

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
  // For the second tier
  "engineRealloc",
  "destroyValue",
  "closeVariables",
  "construct",
  "callNative",
  "makeFunction",
  "newPlainObject",
  "newArray",
  "getProperty",
  "setProperty",
  "defineValue",
  "getElement",
  "setElement",
  "toBoolean",
  "typeOf",
  "isInstance",
  "compareStrictly",
  "concatenate",
  "remainder",
];

/** The stock imports that we serve. The rest are for printing, signals and aborting, and now trap. */
const IMPORTS: Readonly<Record<string, string>> = { k: "growHeap", p: "now", m: "localTime" };
/** These report nothing, successfully: an empty environment, a time zone, a freed reference. */
const SILENT_IMPORTS = ["e", "f", "n", "t"];
/** The download grows by a tenth at 45. */
const MAX_INLINED_NODES = 30;

function nameFunctions(text: string): string {
  const names = new Map(Object.entries(StockFunction).map(([name, index]) => [String(index), name]));
  return text.replace(/(?<=\((?:func|call) \$|\(elem \$0 .* \$)\d+\b/g, (index) => names.get(index) ?? index);
}

function closeImport(line: string): string {
  const [, letter = "", declaration = ""] = /^\(import "a" "(\w)" (.*)\)$/.exec(line) ?? [];
  if (letter === "a") return `(import "host" "memory" (memory ${INITIAL_PAGES}))`;
  if (IMPORTS[letter]) return `(import "host" "${IMPORTS[letter]}" ${declaration})`;
  const silence = declaration.includes("result") ? "(i32.const 0)" : "(nop)";
  return `${declaration.slice(0, -1)} ${SILENT_IMPORTS.includes(letter) ? silence : "(unreachable)"})`;
}

/** Joins the stock module's text to our own files, which are given by name. */
function patch(stockText: string, files: ReadonlyMap<string, string>): string {
  const fields = nameFunctions(stockText)
    .replace(/^\(module|\)\s*$/g, "")
    .split(/\n (?=\()/)
    .map((field) => field.replace(/\s*\n\s*/g, " ").trim());
  const functions = new Map<string, string>();
  const others: string[] = [];
  for (const field of fields) {
    const name = /^\(func (\S+)/.exec(field)?.[1];
    if (name) functions.set(name, field);
    else if (field.startsWith("(import")) others.push(closeImport(field));
    else if (field.startsWith("(table")) others.push(`(table $0 ${Math.max(...Object.values(Slot)) + 1} funcref)`);
    else if (!field.startsWith("(export")) others.push(field);
  }
  const code = new PatchedCode(functions);
  for (const [file, text] of files) code.apply(file, text);
  others.push(...code.fields);

  const isImport = (field: string): boolean => field.startsWith("(import");
  return [
    "(module",
    ...others.filter(isImport),
    ...others.filter((field) => !isImport(field)),
    ...code.functions(),
    ...EXPORTED.map((name) => `(export "${name}" (func $${name}))`),
    '(export "stackPointer" (global $global$0)))',
  ].join("\n");
}

async function assemble(stock: Uint8Array, files: ReadonlyMap<string, string>): Promise<Uint8Array> {
  const { default: binaryen } = await import("binaryen");
  const { MutableGlobals, SignExt, NontrappingFPToInt, BulkMemory, BulkMemoryOpt } = binaryen.Features;
  const textOf = (binary: Uint8Array): string => binaryen.readBinary(binary).emitText();
  const module = binaryen.parseText(patch(textOf(withoutAssertionTexts(stock, textOf(stock))), files));
  module.setFeatures(MutableGlobals | SignExt | NontrappingFPToInt | BulkMemory | BulkMemoryOpt);
  if (!module.validate()) throw new Error("The patched engine is not valid.");
  // The stock build is made for size, and calls a function to free each value.
  binaryen.setOptimizeLevel(3);
  binaryen.setShrinkLevel(0);
  binaryen.setAlwaysInlineMaxSize(MAX_INLINED_NODES);
  binaryen.setFlexibleInlineMaxSize(MAX_INLINED_NODES);
  binaryen.setOneCallerInlineMaxSize(0);
  module.runPasses(["inlining-optimizing", "remove-unused-module-elements", "reorder-functions"]);
  return module.emitBinary();
}

/** QuickJS from quickjs-emscripten, with our hooks and patches added, and then metered. */
export async function buildEngine(): Promise<Uint8Array<ArrayBuffer>> {
  const stock = readFileSync(createRequire(import.meta.url).resolve(`${ENGINE_PACKAGE}/wasm`));
  if (createHash("sha256").update(stock).digest("hex") !== STOCK_SHA256) {
    throw new Error(`${ENGINE_PACKAGE} is not the pinned build. Check layout.ts and each patch against it.`);
  }
  const patches = readdirSync(`${FOLDER}/patches`).map((name) => `patches/${name}`);
  const read = (name: string): string => readFileSync(`${FOLDER}/${name}`, "utf8");
  const files = new Map(["additions.wat", ...patches.sort()].map((name) => [name, read(name)]));
  files.set("wipe.wat", readFileSync("src/limits/wipe.wat", "utf8"));
  const tools = ["engine", "engine-assertions", "engine-patches", "engine-wat"].map((name) =>
    readFileSync(`scripts/build/${name}.ts`),
  );
  const inputs = [stock, read("layout.ts"), ...files.values(), ...tools];
  const patched = await cached("engine", inputs, () => assemble(stock, files));
  // The interpreter's loop has its own poll, which is cheaper; how often `serve` loops depends on timing.
  const engine = meter(new Uint8Array(patched), {
    loopsOnly: true,
    interpreters: ["interpret"],
    exempt: ["serve", "wipe"],
  });
  await probeLayout(engine);
  return engine;
}
