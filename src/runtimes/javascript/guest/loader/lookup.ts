// Finding a module by the lists that a program can change: `module.paths`, NODE_PATH and `require.extensions`.

import { validateString } from "../core/validate.ts";
import { builtinName } from "./builtins.ts";
import { lookupPaths, Module } from "./commonjs.ts";
import { directoryOf, modules } from "./compile.ts";

const isRelative = (specifier: string): boolean => /^\.\.?(\/|$)/.test(specifier);

export function globalPaths(): string[] {
  const { HOME, NODE_PATH = "" } = process.env;
  const inHome = HOME ? [`${HOME}/.node_modules`, `${HOME}/.node_libraries`] : [];
  return Module._globalPaths ?? [...NODE_PATH.split(":").filter(Boolean), ...inHome, "/usr/lib/node"];
}

export function resolveLookupPaths(specifier: unknown, parent?: Module | null): string[] | null {
  validateString(specifier, "request");
  if (builtinName(specifier)) return null;
  if (isRelative(specifier)) return [parent?.filename ? directoryOf(parent.filename) : "."];
  return [...(parent?.paths ?? []), ...globalPaths()];
}

export function findPath(specifier: string, folders: readonly string[] | null): string | false {
  const added = Object.keys(Module._extensions);
  const endings = ["", ...added, ...added.map((ending) => `/index${ending}`)];
  for (const folder of specifier.startsWith("/") ? [""] : (folders ?? [])) {
    const base = modules.absolute(folder ? `${folder}/${specifier}` : specifier);
    for (const ending of endings) {
      const path = modules.resolveRequire(base + ending, "/");
      if (path) return path;
    }
  }
  return false;
}

/** For when the usual places have nothing. */
export function findElsewhere(
  specifier: string,
  parent: Module | undefined,
  from: string[] | undefined,
): string | false {
  const roots = from?.map((folder) => modules.absolute(folder));
  const given = isRelative(specifier) ? roots : roots && [...roots.flatMap(lookupPaths), ...globalPaths()];
  return findPath(specifier, given ?? resolveLookupPaths(specifier, parent));
}
