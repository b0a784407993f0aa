import { resolvePath } from "../../../fs/paths.ts";
import type { Task } from "../../../worker/syscalls.ts";
import { isTypeScript } from "../typescript/compile.ts";
import type CommonJsLexer from "./modules/commonjs-lexer.ts";
import { pathOf, urlOf } from "./modules/file-url.ts";
import { hasModuleSyntax, importedNames, withCommonJsScope, withImportAttributes } from "./modules/module-text.ts";
import { codedError, Packages, readText } from "./modules/packages.ts";
import { isPath, Resolver } from "./modules/resolver.ts";
import { readSourceFile, type SourceFile } from "./modules/source-file.ts";
import { type FollowImport, withoutTypeExports } from "./modules/type-exports.ts";
import type { ProcessContext } from "./service.ts";

export interface ModulesService {
  absolute(path: string): string;
  urlOf(path: string): string;
  pathOf(location: string): string;
  resolveRequire(specifier: string, from: string): string | undefined;
  /** A URL, or the name of a built-in module. */
  resolveImport(specifier: string, parent: string): string;
  read(path: string): Task<SourceFile>;
  readText(path: string): string;
  /** From `--conditions` and `--preserve-symlinks`. */
  configure(conditions: string[], keepsLinks: boolean): void;
  readDataUrl(url: string): string;
  hasModuleSyntax(source: string): boolean;
  /** The text to give the engine for an ES module. */
  prepareModule(url: string, source: string): string;
  importedNames(parent: string, specifier: string): string[] | undefined;
  /** What an ES module can import by name from this CommonJS file. */
  exportNames(path: string): Task<string[]>;
}

function readDataUrl(url: string): string {
  const [, base64, body] = /^data:(?:text|application)\/javascript[^,]*?(;base64)?,(.*)$/s.exec(url) ?? [];
  if (body === undefined)
    throw codedError("ERR_UNKNOWN_MODULE_FORMAT", `Unknown module format for URL ${url}`, RangeError);
  if (!base64) return decodeURIComponent(body);
  return new TextDecoder().decode(Uint8Array.from(atob(body), (character) => character.charCodeAt(0)));
}

export default function createModulesService(context: ProcessContext): ModulesService {
  const { files, scripts, charge } = context;
  const packages = new Packages(context);
  const resolver = new Resolver(context, packages);
  const absolute = (path: string): string => resolvePath(files.cwd, path);
  const textOf = (name: string): string => {
    const text = scripts.textOf(name) ?? "";
    charge(text.length);
    return text;
  };

  function resolveImport(specifier: string, parent: string): string {
    const from = absolute(pathOf(parent));
    if (specifier.startsWith("data:")) return specifier;
    if (/^[a-z][a-z\d+.-]*:/i.test(specifier) && !specifier.startsWith("file:")) {
      throw codedError(
        "ERR_UNSUPPORTED_ESM_URL_SCHEME",
        `Cannot import ${specifier}: the network is off in this sandbox, so only file, data and node URLs load`,
      );
    }
    const url = isPath(specifier) || specifier.startsWith("file:") ? new URL(specifier, urlOf(from)) : undefined;
    const wanted = url ? pathOf(url.href) : specifier;
    const found = resolver.resolve(wanted, from, "import");
    if (found === undefined)
      throw codedError(
        "ERR_MODULE_NOT_FOUND",
        `Cannot find ${url ? "module" : "package"} '${wanted}' imported from ${from}`,
      );
    return isPath(found) ? urlOf(found) + (url ? url.search + url.hash : "") : found;
  }

  function followImport(specifier: string, from: string): ReturnType<FollowImport> {
    const path = isPath(specifier) ? resolver.resolve(specifier, from, "import") : undefined;
    return path && isTypeScript(path) ? { path, text: readText(context, path) } : undefined;
  }

  function* exportNames(entry: string): Task<string[]> {
    const lexCommonJs = yield* context.process.script<typeof CommonJsLexer>("commonjs-lexer");
    const names = new Set<string>();
    const paths = new Set([entry]);
    for (const path of paths) {
      const { source } = yield* readSourceFile(context, packages, resolver.configs, path);
      charge(source.length * 10);
      try {
        const { exports, reexports } = lexCommonJs(source);
        for (const name of exports) names.add(name);
        for (const found of reexports.map((specifier) => resolver.resolve(specifier, path, "require"))) {
          if (found && /\.c?[jt]s$/.test(found)) paths.add(found);
        }
      } catch (error) {
        // As in Node, a file that cannot be scanned has only its default export.
        if (!(error instanceof Error)) throw error;
      }
    }
    return [...names];
  }

  return {
    absolute,
    urlOf,
    pathOf,
    resolveImport,
    readDataUrl,
    readText: (path: string): string => readText(context, path).replace(/^#!/, "//"),
    configure(conditions, keepsLinks): void {
      resolver.settings = { conditions: conditions.map(String), keepsLinks };
    },
    hasModuleSyntax,
    exportNames,
    resolveRequire: (specifier: string, from: string): string | undefined =>
      resolver.resolve(specifier, from, "require"),
    read: (path: string): Task<SourceFile> => readSourceFile(context, packages, resolver.configs, path),
    prepareModule(url: string, source: string): string {
      charge(source.length * 4);
      const path = pathOf(url);
      return withImportAttributes(
        isTypeScript(path) ? withCommonJsScope(withoutTypeExports(source, path, followImport)) : source,
      );
    },
    importedNames: (parent: string, specifier: string): string[] | undefined =>
      importedNames(textOf(parent), specifier),
  };
}
