import { childPath, dirname, isWithin, resolvePath } from "../../../fs/paths.ts";
import type { PathSettings } from "../../../tsconfig-paths.ts";
import type { Inputs } from "./inputs.ts";
import { ancestorsOf, isInPackage } from "./paths.ts";

/** Those of `compilerOptions` that change what runs. */
export interface CompilerOptions extends PathSettings {
  readonly jsx?: string;
  readonly jsxFactory?: string;
  readonly jsxFragmentFactory?: string;
  readonly jsxImportSource?: string;
  readonly verbatimModuleSyntax?: boolean;
  readonly experimentalDecorators?: boolean;
  readonly useDefineForClassFields?: boolean;
}

interface ConfigFile {
  readonly extends?: unknown;
  readonly compilerOptions?: CompilerOptions;
  readonly include?: unknown;
  readonly references?: unknown;
}

const MAX_EXTENDS = 8;

const stringsIn = (value: unknown): string[] => [value].flat().filter((item) => typeof item === "string");

function findConfig(inputs: Inputs, name: string, folder: string): string | undefined {
  const bases = /^\.{0,2}(\/|$)/.test(name)
    ? [resolvePath(folder, name)]
    : ancestorsOf(folder).map((above) => resolvePath(above, `node_modules/${name}`));
  return bases
    .flatMap((base) => [base, `${base}.json`, `${base}/tsconfig.json`])
    .find((path) => inputs.kindOf(path) === "file");
}

function optionsIn(inputs: Inputs, path: string, depth = 0): CompilerOptions {
  const folder = dirname(path);
  const config = inputs.json<ConfigFile>(path);
  const own = config?.compilerOptions;
  const parents = depth < MAX_EXTENDS ? stringsIn(config?.extends) : [];
  const inherited = parents
    .flatMap((name) => findConfig(inputs, name, folder) ?? [])
    .map((parent) => optionsIn(inputs, parent, depth + 1));
  const baseUrl = typeof own?.baseUrl === "string" ? { baseUrl: resolvePath(folder, own.baseUrl) } : {};
  return Object.assign({}, ...inherited, own, baseUrl, own?.paths ? { pathsFolder: folder } : {});
}

/** Judges by the folders in which the patterns start. */
function includes(inputs: Inputs, config: string, file: string): boolean {
  const patterns = stringsIn(inputs.json<ConfigFile>(config)?.include ?? ".");
  return patterns.some((pattern) => isWithin(resolvePath(dirname(config), pattern.replace(/[^/]*\*.*/s, "")), file));
}

/** From the nearest tsconfig.json or jsconfig.json, and the one among its references that has the file. */
export function compilerOptionsFor(inputs: Inputs, file: string): CompilerOptions {
  if (isInPackage(file)) return {};
  const nearest = ancestorsOf(dirname(file))
    .flatMap((folder) => [childPath(folder, "tsconfig.json"), childPath(folder, "jsconfig.json")])
    .find((path) => inputs.kindOf(path) === "file");
  if (!nearest) return {};
  const references = [inputs.json<ConfigFile>(nearest)?.references].flat() as ({ path?: unknown } | undefined)[];
  const referenced = stringsIn(references.map((reference) => reference?.path))
    .flatMap((name) => findConfig(inputs, resolvePath(dirname(nearest), name), "/") ?? [])
    .find((config) => includes(inputs, config, file));
  return { ...optionsIn(inputs, nearest), ...(referenced ? optionsIn(inputs, referenced) : {}) };
}
