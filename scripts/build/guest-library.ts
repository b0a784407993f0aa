import { readdirSync, readFileSync } from "node:fs";
import { builtinModules } from "node:module";
import { posix, resolve } from "node:path";
import type { Plugin } from "vite";
import { BootDriver } from "../../src/runtimes/javascript/engine/boot-driver.ts";
import { EvalFlag, JsArrayBuffer, JsObject, Runtime } from "../../src/runtimes/javascript/engine/layout.ts";
import { packLibrary } from "../../src/runtimes/javascript/engine/library.ts";
import { Machine } from "../../src/runtimes/javascript/engine/machine.ts";
import { pointerOf } from "../../src/runtimes/javascript/engine/value.ts";
import { bundle } from "./bundle.ts";
import { guestAliases } from "./guest-aliases.ts";
import { withOwnGlobals } from "./guest-globals.ts";

const GUEST = "src/runtimes/javascript/guest";
/** No source text and no line numbers: the library is smaller, and its frames stay out of traces. */
const STRIP_ALL = 3;
/** Most short programs need no more than these. */
const FIRST_FILES = ["boot", "main", "node:assert", "node:fs", "node:path", "node:util"];
/** Servers, other processes and key pairs are a third of the library, and come last. */
const LAST_FILES =
  /^(node:(https?|net|dns|child_process|v8|vm)\b|(threads|keys|net|child-process|test-runner)\/(?!mock|reporters)|fs\/watch)/;

function entriesIn(folder: string, prefix: string): [name: string, path: string][] {
  const files = readdirSync(`${GUEST}/${folder}`, { recursive: true, encoding: "utf8" });
  const sources = files.filter((file) => file.endsWith(".ts") && !file.endsWith(".d.ts")).sort();
  return sources.map((file) => [
    prefix + file.replaceAll("\\", "/").slice(0, -".ts".length),
    `${GUEST}/${folder}/${file}`,
  ]);
}

function lazyEntries(): [name: string, path: string][] {
  const list = readFileSync(`${GUEST}/core/lazy-files.ts`, "utf8");
  return [...list.matchAll(/"([^"]+)": typeof import/g)].map(([, name = ""]) => [name, `${GUEST}/${name}.ts`]);
}

/** A built-in's name always means our own module, which the guest loads by that name. */
const guestImports: Plugin = {
  name: "guest-imports",
  enforce: "pre",
  resolveId(specifier: string, importer = "") {
    const alias =
      importer.includes("node_modules") && Object.hasOwn(guestAliases, specifier) ? guestAliases[specifier] : undefined;
    const name = (alias ?? specifier).replace(/^node:|\/$/g, "");
    if ((alias ?? specifier).startsWith("node:") || builtinModules.includes(name))
      return { id: `node:${name}`, external: true };
    return alias && resolve(alias);
  },
};

async function bundleGuest(): Promise<Map<string, string>> {
  const entries = [
    ["boot", `${GUEST}/boot.ts`],
    ["main", `${GUEST}/main.ts`],
    ...entriesIn("modules", "builtin/"),
    ...lazyEntries(),
  ];
  const files = await bundle({
    input: Object.fromEntries(entries),
    plugins: [guestImports],
    output: {
      format: "cjs",
      entryFileNames: "[name]",
      chunkFileNames: "shared/[name]",
      esModule: false,
      strict: true,
      // Users see these names in errors and in `console.log`.
      minify: { compress: { keepNames: { function: true, class: true } }, mangle: { keepNames: true } },
    },
  });
  const nameOf = (file: string): string => file.replace(/^builtin\//, "node:");
  const link = (file: string, code: string): string =>
    code.replace(
      /require\(["`](\.[^"`]+)["`]\)/g,
      (_call, path) => `require("${nameOf(posix.join(file, "..", path))}")`,
    );
  return new Map([...files].map(([file, code]) => [nameOf(file), link(file, code)]));
}

/** Each file becomes a function that `guest/boot.ts` calls. That one becomes its own default export. */
function wrap(name: string, code: string): string {
  if (name === "boot") return `(function (module) {${code}\nreturn module.exports;})({})`;
  return `(function (module, exports, require, __natives, __globals) {${code}\n})`;
}

/** These files, and all that they require. */
function closureOf(files: ReadonlyMap<string, string>, names: readonly string[]): Set<string> {
  const core = new Set(names);
  for (const name of core) {
    for (const [, needed = ""] of files.get(name)?.matchAll(/require\(["`]([^"`]+)["`]\)/g) ?? []) core.add(needed);
  }
  return core;
}

/** The guest library as bytecode, which loads about ten times as fast as source, in three assets. */
export async function buildGuestLibrary(
  engine: Uint8Array<ArrayBuffer>,
): Promise<Record<"node-core" | "node-library" | "node-system", Uint8Array>> {
  const machine = new Machine(await WebAssembly.compile(engine), false);
  const driver = new BootDriver(machine, new Map());
  const { realm } = driver;
  const { heap, runtime, context } = realm;
  heap.bytes[runtime + Runtime.strip] = STRIP_ALL;
  const library = new Map<string, Uint8Array>();
  const files = await bundleGuest();
  for (const [name, code] of files) {
    const source = wrap(name, name === "boot" ? code : await withOwnGlobals(code));
    const compiled = driver.run(realm.evaluate(source, name, EvalFlag.compileOnly));
    const buffer = realm.unbox(
      realm.withPointer(compiled, (pointer) => machine.exports.writeBytecode(context, pointer)),
    );
    const data = heap.word(pointerOf(buffer) + JsObject.data);
    const start = heap.word(data + JsArrayBuffer.bytes);
    library.set(name, heap.bytes.slice(start, start + heap.word(data + JsArrayBuffer.length)));
  }
  const core = closureOf(files, FIRST_FILES);
  const usual = closureOf(
    files,
    [...files.keys()].filter((name) => !name.startsWith("shared/") && !LAST_FILES.test(name)),
  );
  return {
    "node-core": packLibrary(
      new Map([...library].map(([name, code]) => [name, core.has(name) ? code : new Uint8Array(0)])),
    ),
    "node-library": packLibrary(new Map([...library].filter(([name]) => usual.has(name) && !core.has(name)))),
    "node-system": packLibrary(new Map([...library].filter(([name]) => !usual.has(name) && !core.has(name)))),
  };
}
