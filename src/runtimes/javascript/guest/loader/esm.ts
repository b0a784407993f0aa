import { nodeError } from "../core/errors.ts";
import { builtinName, requireBuiltin } from "./builtins.ts";
import { Module, makeRequire } from "./commonjs.ts";
import { COMMONJS_PARAMETERS, directoryOf, evaluate, formatOf, modules, takeFile } from "./compile.ts";

// The engine links and runs ES modules itself, and asks here for names and sources. A module's name is its URL.
// Anything else that is imported gets a small module of ours, which hands on its exports.

/** A module that we make. */
interface Facade {
  readonly names: () => readonly string[];
  readonly load: () => unknown;
}

/** What TypeScript imports to have `require` and its kin, as it does under ts-node and tsx. */
const COMMONJS_SCOPE = "sandglass:commonjs";

const facades = new Map<string, Facade>();
const inlineSources = new Map<string, string>();
let mainUrl: string | undefined;

function facade(name: string, names: Facade["names"], load: Facade["load"]): string {
  if (!facades.has(name)) facades.set(name, { names, load });
  return name;
}

/** Exports only the names that the importer asks for, since reading some of them loads more of the library. */
function builtinFacade(builtin: string, specifier: string, parent: string): string {
  const wanted = modules.importedNames(parent, specifier);
  const load = (): unknown => requireBuiltin(builtin);
  const names = (): readonly string[] => {
    const exported = load() as object;
    return wanted?.filter((name) => name in exported) ?? Object.keys(exported);
  };
  const list = wanted?.join();
  return facade(`node:${builtin}${list === undefined ? "" : `?${list}`}`, names, load);
}

function commonJsScope(parent: string): string {
  const load = (): object => {
    const path = modules.pathOf(parent);
    const module = Module.at(path);
    if (parent === mainUrl) Module.main = module;
    return { exports: module.exports, require: makeRequire(module), module, __filename: path, __dirname: module.path };
  };
  return facade(`${COMMONJS_SCOPE}:${parent}`, () => COMMONJS_PARAMETERS, load);
}

function resolveUrl(specifier: string, parent: string): string {
  const builtin = builtinName(specifier);
  if (builtin) return `node:${builtin}`;
  if (specifier.startsWith("node:"))
    throw nodeError(Error, "ERR_UNKNOWN_BUILTIN_MODULE", `No such built-in module: ${specifier}`);
  const url = modules.resolveImport(specifier, parent);
  return url.startsWith("file:") || url.startsWith("data:") ? url : resolveUrl(url, parent);
}

export function resolveImport(specifier: string, importer: string): string {
  // Code from `eval` imports as the file that compiled it does.
  const parent = importer.replace(/^<input>(?=.)/, "");
  if (inlineSources.has(specifier)) return specifier;
  if (specifier === COMMONJS_SCOPE) return commonJsScope(parent);
  const url = resolveUrl(specifier, parent);
  if (url.startsWith("node:")) return builtinFacade(url.slice("node:".length), specifier, parent);
  if (url.startsWith("data:")) return url;
  const path = modules.pathOf(url);
  const format = formatOf(path);
  if (format === "module") return url;
  const names = (): readonly string[] => (format === "json" ? [] : modules.exportNames(path));
  return facade(`sandglass:${url}`, names, () => Module._load(path));
}

export function moduleSource(name: string): string {
  const made = facades.get(name);
  if (!made) {
    const inline = inlineSources.get(name) ?? (name.startsWith("data:") ? modules.readDataUrl(name) : undefined);
    const file = inline === undefined ? takeFile(modules.pathOf(name)) : { source: inline };
    return modules.prepareModule(name, "source" in file ? file.source : "");
  }
  const exports = made
    .names()
    .filter((exported) => exported !== "default")
    .map(
      (exported, index) =>
        `const _${index} = all?.[${JSON.stringify(exported)}]; export { _${index} as ${JSON.stringify(exported)} };`,
    );
  return `const all = import.meta.load(); export default all; ${exports.join(" ")}`;
}

export function importMeta(url: string): object {
  const meta = { resolve: (specifier: string): string => resolveUrl(specifier, url), url };
  if (!url.startsWith("file:")) return facades.get(url) ?? { __proto__: null, ...meta };
  const filename = modules.pathOf(url);
  return { __proto__: null, dirname: directoryOf(filename), filename, ...meta };
}

/** `import()` as if from the file at `parent`. The library's own code has no name for the engine to resolve from. */
export function importFrom(parent: string, specifier: string): Promise<unknown> {
  return evaluate(`import(${JSON.stringify(specifier)})`, `sandglass:${parent}`) as Promise<unknown>;
}

/** Runs the program's first module. `source` is for one that is no file. */
export function importMain(path: string, source?: string): Promise<unknown> {
  mainUrl = modules.urlOf(path);
  if (source !== undefined) inlineSources.set(mainUrl, source);
  return importFrom(path, mainUrl);
}
