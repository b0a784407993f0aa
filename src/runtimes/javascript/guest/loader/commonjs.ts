import { invalidArgValue, nodeError } from "../core/errors.ts";
import { loadLazy } from "../core/lazy.ts";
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

export function lookupPaths(directory: string): string[] {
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
  // Tools such as ts-node and @babel/register replace `_compile`, and want the text as it was written.
  if ((module._compile !== ownCompile || Module._wrap) && !/\.(json|mjs|node)$/.test(filename)) {
    module._compile(modules.readText(filename), filename);
    return;
  }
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
  /** From NODE_PATH and the home folder, once a program has asked for them. */
  static _globalPaths: string[] | undefined;
  /** Set once a program has put its own text around every module. */
  static _wrap: ((source: string) => string) | undefined;
  static _keepParent = (module: Module, parent: unknown): void =>
    void Object.defineProperty(module, "parent", { value: parent, writable: true, configurable: true });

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
    Module._keepParent(this, parent);
    parent?.children?.push(this);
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
    if (options?.paths !== undefined && !Array.isArray(options.paths))
      throw invalidArgValue("options.paths", options.paths);
    for (const from of options?.paths?.map((folder) => `${folder}/`) ?? [parent?.filename ?? "./"]) {
      const path = modules.resolveRequire(specifier, from);
      if (path !== undefined) return path;
    }
    // The program may have added folders to look in, or kinds of file.
    const isUsual =
      Object.keys(Module._extensions).length === 2 &&
      !process.env.NODE_PATH &&
      !Module._globalPaths &&
      `${parent?.paths}` === `${lookupPaths(parent?.path ?? "/")}`;
    const path =
      isUsual && parent ? undefined : loadLazy("loader/lookup").findElsewhere(specifier, parent, options?.paths);
    if (path) return path;
    throw notFound(specifier, parent);
  }

  static _load(specifier: string, parent?: Module, isMain = false): unknown {
    if (specifier.startsWith("node:") && !builtinName(specifier))
      throw nodeError(Error, "ERR_UNKNOWN_BUILTIN_MODULE", `No such built-in module: ${specifier}`);
    const filename = Module._resolveFilename(specifier, parent, isMain);
    const known = Module._cache[filename];
    if (known && parent?.children && !parent.children.includes(known)) parent.children.push(known);
    if (known) return known.exports;
    const builtin = builtinName(filename);
    if (builtin) return requireBuiltin(builtin);
    const module = new Module(filename, isMain ? null : parent);
    if (isMain) {
      module.id = ".";
      Module.main = module;
      Object.assign(process, { mainModule: module });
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
    // The longest ending that has a loader. A first dot starts a name, not an ending.
    const [, ...parts] = filename.slice(filename.lastIndexOf("/") + 2).split(".");
    const ending = parts.map((_part, at) => `.${parts.slice(at).join(".")}`).find((each) => Module._extensions[each]);
    (Module._extensions[ending ?? ".js"] ?? loadFile)(this, filename);
    this.loaded = true;
  }

  require(specifier: string): unknown {
    validateString(specifier, "id");
    if (specifier === "") throw invalidArgValue("id", specifier, "must be a non-empty string");
    return Module._load(specifier, this);
  }

  _compile(source: string, filename: string): unknown {
    return this.run(
      Module._wrap ? (evaluate(Module._wrap(source), filename) as AnyFunction) : compileCommonJs(source, filename),
      filename,
    );
  }

  run(body: AnyFunction, filename: string): unknown {
    return Reflect.apply(body, this.exports, [this.exports, makeRequire(this), this, filename, directoryOf(filename)]);
  }
}

const ownCompile = Module.prototype._compile;

export function makeRequire(module: Module): Require {
  const require = (specifier: string): unknown => module.require(specifier);
  const resolve = (specifier: unknown, options?: { paths?: string[] }): string => {
    validateString(specifier, "request");
    return Module._resolveFilename(specifier, module, false, options);
  };
  resolve.paths = (specifier: string): string[] | null =>
    loadLazy("loader/lookup").resolveLookupPaths(specifier, module);
  return Object.assign(require, { resolve, main: Module.main, extensions: Module._extensions, cache: Module._cache });
}
