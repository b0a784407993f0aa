import { readdirSync, readFileSync } from "node:fs";
import * as layout from "../../src/runtimes/javascript/engine/layout.ts";
import { OPCODES } from "../../src/runtimes/javascript/tier/bytecode/opcodes.ts";
import * as records from "../../src/runtimes/javascript/tier/support/records.ts";
import { cached } from "./cache.ts";
import { withNumber } from "./engine-patches.ts";
import { mapWords, parseWat, printWat } from "./engine-wat.ts";

const FOLDER = "src/runtimes/javascript/tier/support";
const FIRST_FILE = "imports.wat";
/** Large enough for a lookup's helpers, which a browser would otherwise call. */
const MAX_INLINED_NODES = 90;

async function assemble(text: string): Promise<Uint8Array> {
  const { default: binaryen } = await import("binaryen");
  const { MutableGlobals, SignExt, NontrappingFPToInt } = binaryen.Features;
  const module = binaryen.parseText(text);
  module.setFeatures(MutableGlobals | SignExt | NontrappingFPToInt);
  if (!module.validate()) throw new Error("The second tier's support module is not valid.");
  binaryen.setOptimizeLevel(3);
  binaryen.setShrinkLevel(0);
  binaryen.setAlwaysInlineMaxSize(MAX_INLINED_NODES);
  module.optimize();
  return module.emitBinary();
}

export function buildTierSupport(): Promise<Uint8Array> {
  const others = readdirSync(FOLDER).filter((name) => name.endsWith(".wat") && name !== FIRST_FILE);
  const forms = [FIRST_FILE, ...others.sort()].flatMap((name) => parseWat(readFileSync(`${FOLDER}/${name}`, "utf8")));
  const tables = {
    ...layout,
    ...records,
    Opcode: Object.fromEntries(OPCODES.map(({ name }, number) => [name, number])),
  };
  const text = printWat(mapWords(["module", ...forms], (word) => withNumber(word, tables)));
  return cached("tier-support", [text, readFileSync(import.meta.filename)], () => assemble(text));
}
