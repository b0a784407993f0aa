import { resolvePath, segmentsOf } from "../../fs/paths.ts";
import { isObject, type JsonObject, objectOf } from "../packages/bytes.ts";

export type Table = Record<string, string>;

/** A package as a lockfile has it. Fields that a lockfile has besides these are kept. */
export interface Entry {
  name?: string;
  version?: string;
  resolved?: string;
  integrity?: string;
  link?: boolean;
  inBundle?: boolean;
  bundleDependencies?: string[];
  dev?: boolean;
  optional?: boolean;
  devOptional?: boolean;
  peer?: boolean;
  hasInstallScript?: boolean;
  deprecated?: string;
  license?: string;
  workspaces?: string[];
  os?: string[];
  cpu?: string[];
  dependencies?: Table;
  devDependencies?: Table;
  optionalDependencies?: Table;
  peerDependencies?: Table;
  peerDependenciesMeta?: JsonObject;
  bin?: Table;
  engines?: Table;
}

export const SECTIONS = ["peerDependencies", "dependencies", "optionalDependencies", "devDependencies"] as const;
export type Section = (typeof SECTIONS)[number];

export const INSTALL_SCRIPTS = ["preinstall", "install", "postinstall"];

export const isPackageName = (name: string): boolean =>
  name.length <= 214 && name !== "node_modules" && /^(@[\w~-][\w.~-]*\/)?[\w~-][\w.~!*'()-]*$/.test(name);

export const unscoped = (name: string): string => name.slice(name.indexOf("/") + 1);

export const textOf = (value: unknown): string | undefined => (typeof value === "string" ? value : undefined);

export function tableOf(value: unknown): Table | undefined {
  const pairs = Object.entries(objectOf(value)).filter((pair): pair is [string, string] => typeof pair[1] === "string");
  return pairs.length > 0 ? Object.fromEntries(pairs) : undefined;
}

function listOf(value: unknown): string[] | undefined {
  const list = [value].flat().filter((item) => typeof item === "string");
  return list.length > 0 ? list : undefined;
}

export const sortedByKey = <Value>(pairs: Iterable<[string, Value]>): Record<string, Value> =>
  Object.fromEntries([...pairs].sort(([a], [b]) => a.localeCompare(b, "en")));

/** A command's name has no folder, and its file is inside the package. */
function binsOf({ name, bin }: JsonObject): Table | undefined {
  const given = typeof bin === "string" ? { [String(name)]: bin } : tableOf(bin);
  const pairs = Object.entries(given ?? {}).map(([command, file]) => [
    command.split(/[/\\:]/).at(-1),
    resolvePath("/", file.replaceAll("\\", "/")).slice(1),
  ]);
  return tableOf(Object.fromEntries(pairs.filter((pair) => pair.every((text) => text && !/^\.\.?$|\0/.test(text)))));
}

/** What matters of a package.json, a registry's copy of one or a lockfile's entry, with every type checked. */
export function entryOf(json: JsonObject): Entry {
  const bundled = json.bundleDependencies ?? json.bundledDependencies;
  const scripts = objectOf(json.scripts);
  return {
    name: textOf(json.name),
    version: textOf(json.version),
    resolved: undefined,
    integrity: undefined,
    bundleDependencies: listOf(bundled === true ? Object.keys(objectOf(json.dependencies)) : bundled),
    cpu: listOf(json.cpu),
    deprecated: textOf(json.deprecated),
    hasInstallScript: json.hasInstallScript === true || INSTALL_SCRIPTS.some((name) => scripts[name]) || undefined,
    license: textOf(json.license),
    os: listOf(json.os),
    workspaces: listOf(isObject(json.workspaces) ? json.workspaces.packages : json.workspaces),
    dependencies: tableOf(json.dependencies),
    bin: binsOf(json),
    devDependencies: tableOf(json.devDependencies),
    engines: tableOf(json.engines),
    optionalDependencies: tableOf(json.optionalDependencies),
    peerDependencies: tableOf(json.peerDependencies),
    peerDependenciesMeta: isObject(json.peerDependenciesMeta) ? json.peerDependenciesMeta : undefined,
  };
}

/** The same for a package that is installed rather than worked on. */
export const publishedEntryOf = (json: JsonObject): Entry => ({
  ...entryOf(json),
  devDependencies: undefined,
  workspaces: undefined,
});

function admits(list: readonly string[] | undefined, value: string): boolean {
  if (!list || list.includes("any")) return true;
  return !list.includes(`!${value}`) && (list.includes(value) || list.every((item) => item.startsWith("!")));
}

/** A package for a real processor holds native code, which cannot run here. */
export const fitsPlatform = ({ os, cpu }: Entry): boolean => admits(os, "linux") && admits(cpu, "wasm32");

/** Both are absolute and resolved. */
export function relativePath(from: string, to: string): string {
  const [ups, downs] = [segmentsOf(from), segmentsOf(to)];
  let shared = 0;
  while (shared < ups.length && ups[shared] === downs[shared]) shared++;
  return [...ups.slice(shared).fill(".."), ...downs.slice(shared)].join("/");
}
