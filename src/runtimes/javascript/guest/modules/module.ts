import { invalidArgValue, missing } from "../core/errors.ts";
import { statSync } from "../fs/metadata.ts";
import { builtinModules, builtinName } from "../loader/builtins.ts";
import { lookupPaths, Module, makeRequire, type Require } from "../loader/commonjs.ts";
import { COMMONJS_PARAMETERS, modules } from "../loader/compile.ts";
import { startFile } from "../loader/entry.ts";
import { findPath, globalPaths, resolveLookupPaths } from "../loader/lookup.ts";

function createRequire(location: unknown): Require {
  const text = String(location);
  if (!text.startsWith("file:") && !text.startsWith("/")) {
    throw invalidArgValue("filename", location, "must be a file URL object, file URL string, or absolute path string");
  }
  const path = modules.pathOf(text);
  return makeRequire(Module.at(text.endsWith("/") ? `${path}/noop.js` : path));
}

const wrapper = [`(function (${COMMONJS_PARAMETERS.join(", ")}) { `, "\n});"];
const original = wrapper.join();
const wrapping = { wrapper, wrap: (source: string): string => wrapping.wrapper.join(source) };
const { wrap: ownWrap } = wrapping;

for (const name of ["wrap", "wrapper"] as const) {
  Object.defineProperty(Module, name, {
    get: () => wrapping[name],
    set: (value) => Reflect.set(wrapping, name, value),
  });
}
Object.defineProperty(Module, "_wrap", {
  // jest copies what is enumerable by assignment.
  enumerable: false,
  get: () => (wrapping.wrap === ownWrap && wrapping.wrapper.join() === original ? undefined : wrapping.wrap),
});

export default Object.assign(Module, {
  Module,
  createRequire,
  builtinModules,
  globalPaths: [...globalPaths()],
  isBuiltin: (specifier: unknown): boolean => typeof specifier === "string" && builtinName(specifier) !== undefined,
  runMain: (path = process.argv[1] as string): void => startFile(modules.absolute(path)),
  // No source maps are read.
  findSourceMap: (): undefined => undefined,
  _pathCache: Object.create(null),
  _findPath: findPath,
  _nodeModulePaths: (folder: string): string[] => lookupPaths(modules.absolute(folder)),
  _resolveLookupPaths: resolveLookupPaths,
  _initPaths(): void {
    Module._globalPaths = undefined;
    Module._globalPaths = globalPaths();
    Object.assign(Module, { globalPaths: [...globalPaths()] });
  },
  _preloadModules(specifiers: string[] = []): void {
    for (const specifier of specifiers) Module._load(specifier);
  },
  _stat(path: string): number {
    const stats = statSync(path, { throwIfNoEntry: false });
    return stats ? Number(stats.isDirectory()) : -2;
  },
  register: missing("module.register"),
  syncBuiltinESMExports: missing("module.syncBuiltinESMExports"),
});
