import { invalidArgValue, nodeError } from "../core/errors.ts";
import { natives } from "../core/natives.ts";
import { type AnyFunction, validateString } from "../core/validate.ts";
import { builtinName, requireBuiltin } from "./builtins.ts";
import { compileCommonJs, directoryOf, evaluate, modules, takeFile } from "./compile.ts";

type Loader = (module: Module, filename: string) => void;

export interface Require {
  (specifier: string): unknown;
  resolve: ((specifier: string, options?: { paths?: string[] }) => string) & {
    paths(specifier: string): string[] | null;
  };
  main: Module | undefined;
  cache: Record<string, Module | undefined>;
  extensions: Record<string, Loader>;
}

function lookupPaths(directory: string): string[] {
  const paths: string[] = [];
  for (let folder = directory; folder !== "/"; folder = directoryOf(folder)) {
    if (!folder.endsWith("/node_modules")) paths.push(`${folder}/node_modules`);
  }
  return [...paths, "/node_modules"];
}

function notFound(specifier: string, parent: Module | undefined): Error {
  const requireStack: string[] = [];
  for (let module = parent; module; module = module.parent ?? undefined)
    requireStack.push(module.filename ?? module.id);
  const trail = requireStack.length > 0 ? `\nRequire stack:\n- ${requireStack.join("\n- ")}` : "";
  return Object.assign(new Error(`Cannot find module '${specifier}'${trail}`), {
    code: "MODULE_NOT_FOUND",
    requireStack,
  });
}

/** Node 20.19 and later can require an ES module that does not await. */
function requireModule(path: string): unknown {
  const name = JSON.stringify(modules.urlOf(path));
  const holder = evaluate(`export * as namespace from ${name};`, `sandglass:require:${path}`, {
    kind: "module",
  }) as object;
  if (natives.classOf(holder) === "Promise") {
    const message = `require() cannot be used on an ESM graph with top-level await. Use import() instead.\n  Requiring ${path}`;
    throw nodeError(Error, "ERR_REQUIRE_ASYNC_MODULE", message);
  }
  const { namespace } = holder as { namespace: Record<string, unknown> };
  if ("module.exports" in namespace) return namespace["module.exports"];
  if (!("default" in namespace) || "__esModule" in namespace) return namespace;
  // Code that was compiled from `import` looks for this mark before it takes `default`.
  const facade = `export * from ${name}; export { default } from ${name}; export const __esModule = true;`;
  return evaluate(facade, `sandglass:facade:${path}`, { kind: "module" });
}

function parseJson(source: string, filename: string): unknown {
  try {
    return JSON.parse(source);
  } catch (error) {
    (error as Error).message = `${filename}: ${(error as Error).message}`;
    throw error;
  }
}

function loadFile(module: Module, filename: string): void {
  const file = takeFile(filename);
  if (file.format === "commonjs") module.run(file.body, filename);
  else module.exports = file.format === "json" ? parseJson(file.source, filename) : requireModule(filename);
}

export class Module {
  static _cache: Require["cache"] = Object.create(null);
  static _extensions: Require["extensions"] = Object.assign(Object.create(null), {
    ".js": loadFile,
    ".json": loadFile,
  });
  static main: Module | undefined;

  id: string;
  path: string;
  exports: unknown = {};
  filename: string | null = null;
  loaded = false;
  children: Module[] = [];
  paths: string[] = [];
  declare parent: Module | null | undefined;

  constructor(id = "", parent?: Module | null) {
    this.id = id;
    this.path = id.includes("/") ? directoryOf(id) : ".";
    Object.defineProperty(this, "parent", { value: parent, writable: true, configurable: true });
    parent?.children.push(this);
  }

  /** A module that is no file's, for code that wants a `require`. */
  static at(filename: string): Module {
    const module = new Module(filename);
    module.filename = filename;
    module.paths = lookupPaths(module.path);
    return module;
  }

  static _resolveFilename(
    specifier: string,
    parent?: Module,
    _isMain?: boolean,
    options?: { paths?: string[] },
  ): string {
    if (builtinName(specifier)) return specifier;
    if (specifier.startsWith("node:"))
      throw nodeError(Error, "ERR_UNKNOWN_BUILTIN_MODULE", `No such built-in module: ${specifier}`);
    for (const from of options?.paths?.map((folder) => `${folder}/`) ?? [parent?.filename ?? "./"]) {
      const path = modules.resolveRequire(specifier, from);
      if (path !== undefined) return path;
    }
    throw notFound(specifier, parent);
  }

  static _load(specifier: string, parent?: Module, isMain = false): unknown {
    const filename = Module._resolveFilename(specifier, parent, isMain);
    const builtin = builtinName(filename);
    if (builtin) return requireBuiltin(builtin);
    const known = Module._cache[filename];
    if (known) return known.exports;
    const module = new Module(filename, isMain ? null : parent);
    if (isMain) {
      module.id = ".";
      Module.main = module;
    }
    Module._cache[filename] = module;
    try {
      module.load(filename);
    } finally {
      if (!module.loaded) delete Module._cache[filename];
    }
    return module.exports;
  }

  load(filename: string): void {
    this.filename = filename;
    this.paths = lookupPaths(directoryOf(filename));
    (Module._extensions[filename.slice(filename.lastIndexOf("."))] ?? loadFile)(this, filename);
    this.loaded = true;
  }

  require(specifier: string): unknown {
    validateString(specifier, "id");
    if (specifier === "") throw invalidArgValue("id", specifier, "must be a non-empty string");
    return Module._load(specifier, this);
  }

  _compile(source: string, filename: string): unknown {
    return this.run(compileCommonJs(source, filename), filename);
  }

  run(body: AnyFunction, filename: string): unknown {
    return Reflect.apply(body, this.exports, [this.exports, makeRequire(this), this, filename, directoryOf(filename)]);
  }
}

export function makeRequire(module: Module): Require {
  const require = (specifier: string): unknown => module.require(specifier);
  const resolve = (specifier: string, options?: { paths?: string[] }): string =>
    Module._resolveFilename(specifier, module, false, options);
  resolve.paths = (specifier: string): string[] | null =>
    builtinName(specifier) ? null : specifier.startsWith(".") ? [module.path] : module.paths;
  return Object.assign(require, { resolve, main: Module.main, extensions: Module._extensions, cache: Module._cache });
}
