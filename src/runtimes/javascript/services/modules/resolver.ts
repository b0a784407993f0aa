import { resolve as resolveExports } from "resolve.exports";
import { childPath, resolvePath } from "../../../../fs/paths.ts";
import { aliasesOf } from "../../../../tsconfig-paths.ts";
import { isTypeScript } from "../../typescript/compile.ts";
import type { ProcessContext } from "../service.ts";
import { ancestors, codedError, type Package, type Packages } from "./packages.ts";
import { TsConfigs } from "./ts-configs.ts";

export type Mode = "require" | "import";

/** A file, or the name of a built-in module that a package's `imports` point to. */
export type Resolved = string | undefined;

const EXTENSIONS = [".js", ".json", ".ts", ".tsx", ".jsx"];
const TYPESCRIPT_FIRST = [".ts", ".tsx", ".js", ".jsx", ".json"];

export const isPath = (specifier: string): boolean => /^(\/|\.\.?(\/|$))/.test(specifier);

/** Node's rules for finding a module. From TypeScript, `import` may also leave out the extension or say .js for .ts. */
export class Resolver {
  readonly #context: ProcessContext;
  readonly #packages: Packages;
  readonly configs: TsConfigs;
  settings = { conditions: [] as string[], keepsLinks: false };

  constructor(context: ProcessContext, packages: Packages) {
    this.#context = context;
    this.#packages = packages;
    this.configs = new TsConfigs(context, (specifier, from) => this.resolve(specifier, from, "require"));
  }

  /** `from` is the importing file, or a folder with a slash at its end. */
  resolve(specifier: string, from: string, mode: Mode): Resolved {
    const folder = resolvePath(this.#context.files.cwd, from.slice(0, from.lastIndexOf("/") + 1) || ".");
    const extensions = isTypeScript(from) ? TYPESCRIPT_FIRST : mode === "require" ? EXTENSIONS : undefined;
    if (isPath(specifier))
      return this.#path(resolvePath(folder, specifier), extensions, /(^|\/)\.{0,2}$/.test(specifier));
    if (extensions === TYPESCRIPT_FIRST && !folder.includes("/node_modules/")) {
      for (const alias of aliasesOf(this.configs.around(folder), specifier)) {
        const file = this.#path(alias, extensions, false);
        if (file) return file;
      }
    }
    const scope = this.#packages.around(folder);
    if (specifier.startsWith("#")) return this.#mapped(scope, specifier, mode, from);
    const [, name = specifier, subpath = ""] = /^((?:@[^/]+\/)?[^/]+)(.*)$/s.exec(specifier) ?? [];
    if (scope?.name === name && scope.exports) return this.#mapped(scope, `.${subpath}`, mode, from);
    for (const ancestor of ancestors(folder)) {
      const store = childPath(ancestor, "node_modules");
      // Most folders have none, and each file that is looked for in vain costs an exception.
      if (ancestor.endsWith("/node_modules") || this.#context.files.kindOf(store) !== "directory") continue;
      const root = resolvePath(store, name);
      const found = this.#packages.at(root);
      if (found?.exports) return this.#mapped(found, `.${subpath}`, mode, from);
      const file = this.#path(
        resolvePath(root, `.${subpath}`),
        subpath ? extensions : EXTENSIONS,
        specifier.endsWith("/"),
      );
      if (file) return file;
    }
    return undefined;
  }

  #file(...candidates: string[]): Resolved {
    const { files, charge } = this.#context;
    charge(candidates.length * 1000);
    const path = [...new Set(candidates)].find((candidate) => files.kindOf(candidate) === "file");
    return path && (this.settings.keepsLinks ? path : files.realpath(path));
  }

  /** Without `extensions`, only the very file will do. */
  #path(path: string, extensions: readonly string[] | undefined, isFolder: boolean): Resolved {
    if (!extensions) {
      if (this.#context.files.kindOf(path) !== "directory") return this.#file(path);
      throw codedError(
        "ERR_UNSUPPORTED_DIR_IMPORT",
        `Directory import '${path}' is not supported resolving ES modules`,
      );
    }
    const withExtensions = (base: string): string[] => extensions.map((extension) => base + extension);
    const asFile = (base: string): string[] => [
      base,
      ...withExtensions(base),
      base.replace(/\.([cm]?)js$/, ".$1ts"),
      base.replace(/\.jsx?$/, ".tsx"),
    ];
    const file = isFolder ? undefined : this.#file(...asFile(path));
    if (file || this.#context.files.kindOf(path) !== "directory") return file;
    const { main } = this.#packages.at(path) ?? {};
    const entry = typeof main === "string" ? resolvePath(path, main) : undefined;
    const entries = entry ? [...asFile(entry), ...withExtensions(childPath(entry, "index"))] : [];
    return this.#file(...entries, ...withExtensions(childPath(path, "index")));
  }

  /** Follows a package's `exports` or `imports`. */
  #mapped(scope: Package | undefined, entry: string, mode: Mode, from: string): Resolved {
    const manifest = `${scope?.folder}/package.json`;
    let target: string | undefined;
    try {
      const fields = { name: "", exports: scope?.exports, imports: scope?.imports } as Parameters<
        typeof resolveExports
      >[0];
      [target] =
        resolveExports(fields, entry, {
          require: mode === "require",
          conditions: ["module-sync", ...this.settings.conditions],
        }) || [];
    } catch {
      // The library throws when nothing matches, which is reported below.
    }
    if (!scope || target === undefined) {
      if (entry.startsWith("#")) {
        const where = scope ? ` in package ${manifest}` : "";
        throw codedError(
          "ERR_PACKAGE_IMPORT_NOT_DEFINED",
          `Package import specifier "${entry}" is not defined${where} imported from ${from}`,
          TypeError,
        );
      }
      const problem =
        entry === "." ? 'No "exports" main defined' : `Package subpath '${entry}' is not defined by "exports"`;
      throw codedError("ERR_PACKAGE_PATH_NOT_EXPORTED", `${problem} in ${manifest}`);
    }
    if (target.startsWith("./") && !target.split("/").includes(".."))
      return this.#file(resolvePath(scope.folder, target));
    if (entry.startsWith("#") && !isPath(target) && !target.startsWith("#"))
      return this.resolve(target, manifest, mode) ?? target;
    throw codedError(
      "ERR_INVALID_PACKAGE_TARGET",
      `Invalid target "${target}" defined for '${entry}' in the package config ${manifest}`,
    );
  }
}
