import { readFileSync } from "node:fs";
import { meter } from "../../src/limits/meter.ts";
import { Op } from "../../src/limits/wasm/instructions.ts";
import { Kind, ModuleSections, Section } from "../../src/limits/wasm/module.ts";
import { FUNCTION_TYPE } from "../../src/limits/wasm/types.ts";
import { Writer } from "../../src/limits/wasm/writer.ts";
import { FIRST_PAGES, JQ_MODULE } from "../../src/programs/jq/layout.ts";
import { bundledFiles } from "./bundle.ts";

const PACKAGE = "node_modules/jq-wasm";
const I32_LOAD = [0x28, 2, 0];
const I32_ADD = 0x6a;

/** The binary's own names are minified. Its JavaScript half has the real ones. */
function readNames(): Map<string, string> {
  const glue = readFileSync(`${PACKAGE}/dist/index.mjs`, "utf8");
  const imports = [...(/wasmImports = \{(.*?)\}/.exec(glue)?.[1] ?? "").matchAll(/(\w+): _*(\w+)/g)];
  const exports = [...glue.matchAll(/_*(\w+) = (?:Module\["\w+"\] = )?wasmExports2\["(\w+)"\]/g)];
  const constructors = /wasmExports\["(\w+)"\]\(\)/.exec(glue)?.[1];
  return new Map([
    ...imports.map(([, short, name]) => [short, name]),
    ...exports.map(([, name, short]) => [short, name]),
    [constructors, "constructors"],
  ] as [string, string][]);
}

/** jq with readable imports, a small first heap, a `_start` that finds argc and argv on the stack, and a meter. */
export function buildJq(): Uint8Array {
  bundledFiles.add(`${PACKAGE}/package.json`);
  const names = readNames();
  const module = new ModuleSections(readFileSync(`${PACKAGE}/dist/build/jq.wasm`));
  const imports = module.entries(
    Section.import,
    (from) => [from.name(), from.name(), from.byte(), from.unsigned()] as const,
  );
  module.take(Section.import);
  for (const [, short, kind, type] of imports)
    module.append(
      Section.import,
      new Writer()
        .name(JQ_MODULE)
        .name(names.get(short) ?? short)
        .byte(kind)
        .unsigned(type)
        .view(),
    );
  const indexOf = (wanted: string): number => {
    const index =
      module.exports.find(({ name }) => names.get(name) === wanted)?.index ??
      imports.findIndex(([, short]) => names.get(short) === wanted);
    if (index < 0) throw new Error(`This build of jq has no function ${wanted}.`);
    return index;
  };
  const call = (name: string): number[] => [...new Writer().byte(Op.call).unsigned(indexOf(name)).view()];
  const stack = call("emscripten_stack_get_current");
  const body = [
    0,
    ...call("constructors"),
    ...stack,
    ...I32_LOAD,
    ...stack,
    Op.i32Const,
    4,
    I32_ADD,
    ...call("main"),
    ...call("exit"),
    Op.end,
  ];
  const type = module.append(Section.type, [FUNCTION_TYPE, 0, 0]);
  const start = imports.length + module.append(Section.function, new Writer().unsigned(type).view());
  module.append(Section.code, new Writer().sized(body).view());
  for (const [name, index] of Object.entries({ _start: start, reserveStack: indexOf("emscripten_stack_alloc") }))
    module.append(Section.export, new Writer().name(name).byte(Kind.function).unsigned(index).view());
  module.set(Section.memory, new Writer().bytes([1, 0]).unsigned(FIRST_PAGES).view());
  return meter(module.toBytes());
}
