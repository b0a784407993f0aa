import { resolve as resolveExports } from "resolve.exports";
import { childPath, dirname, resolvePath } from "../../../fs/paths.ts";
import { aliasesOf } from "../../../tsconfig-paths.ts";
import type { Inputs } from "./inputs.ts";
import { ancestorsOf, isInPackage } from "./paths.ts";
import { BuildError } from "./problem.ts";
import { compilerOptionsFor } from "./tsconfig.ts";

export interface Manifest {
  readonly name?: string;
  readonly exports?: unknown;
  readonly imports?: unknown;
  readonly dependencies?: Readonly<Record<string, string>>;
  readonly [field: string]: unknown;
}

/** How one kind of file finds another. */
export interface Rules {
  readonly extensions: readonly string[];
  /** Beside "browser", "import" and "default". */
  readonly conditions: readonly string[];
  readonly mainFields: readonly string[];
}

/** esbuild is given the same, so that a package is one module whether the project or another package imports it. */
export const SCRIPT_RULES: Rules = {
  extensions: [".mjs", ".js", ".mts", ".ts", ".jsx", ".tsx", ".json"],
  conditions: ["module", "development", "svelte"],
  mainFields: ["svelte", "browser", "module", "main"],
};
export const STYLE_RULES: Rules = { extensions: [".css"], conditions: ["style"], mainFields: ["style", "main"] };

const manifestIn = (inputs: Inputs, folder: string): Manifest | undefined =>
  inputs.json<Manifest>(childPath(folder, "package.json"));

/** The package that a file belongs to. */
function packageAround(inputs: Inputs, file: string): [folder: string, manifest: Manifest] {
  for (const folder of ancestorsOf(dirname(file))) {
    const manifest = manifestIn(inputs, folder);
    if (manifest) return [folder, manifest];
  }
  return ["/", {}];
}

export function findPackage(inputs: Inputs, name: string, from: string): string | undefined {
  return ancestorsOf(from)
    .map((folder) => resolvePath(folder, `node_modules/${name}`))
    .find((folder) => inputs.kindOf(folder) === "directory");
}

/** Finds files as Vite does without a configuration, and with the `paths` of tsconfig.json. */
export class Resolver {
  readonly #inputs: Inputs;
  readonly #root: string;
  readonly #rules: Rules;

  constructor(inputs: Inputs, root: string, rules: Rules) {
    this.#inputs = inputs;
    this.#root = root;
    this.#rules = rules;
  }

  /** The file's real path. Throws if there is none. */
  resolve(specifier: string, importer: string): string {
    const found = this.find(specifier, importer);
    if (found) return found;
    const isPackage = /^(@[\w.-]+\/)?\w/.test(specifier);
    const advice = specifier.startsWith("node:")
      ? "A browser has none of Node's modules."
      : isPackage
        ? "Is its package installed?"
        : /^[./]/.test(specifier)
          ? "Does the file exist?"
          : "Aliases come from the paths of tsconfig.json or jsconfig.json, and not from Vite's configuration.";
    throw new BuildError(`Could not resolve ${JSON.stringify(specifier)}. ${advice}`);
  }

  find(specifier: string, importer: string): string | undefined {
    const found = this.#find(specifier, importer);
    return found && this.#inputs.realpath(found);
  }

  #find(specifier: string, importer: string): string | undefined {
    if (/^\.\.?(\/|$)/.test(specifier)) return this.#path(resolvePath(dirname(importer), specifier));
    if (specifier.startsWith("/")) {
      const folders = [this.#root, childPath(this.#root, "public")];
      return this.#first([...folders.map((folder) => resolvePath(folder, `.${specifier}`)), specifier]);
    }
    const aliased = this.#first(aliasesOf(compilerOptionsFor(this.#inputs, importer), specifier));
    if (aliased) return aliased;
    if (specifier.startsWith("#")) return this.#mapped(...packageAround(this.#inputs, importer), specifier);
    const [, name = specifier, subpath = ""] = /^((?:@[^/]+\/)?[^/]+)(.*)$/s.exec(specifier) ?? [];
    const folder = findPackage(this.#inputs, name, dirname(importer));
    if (!folder) return undefined;
    const manifest = manifestIn(this.#inputs, folder);
    if (manifest?.exports) return this.#mapped(folder, manifest, `.${subpath}`);
    return this.#path(resolvePath(folder, `.${subpath}`));
  }

  #first(paths: readonly string[]): string | undefined {
    for (const path of paths) {
      const found = this.#path(path);
      if (found) return found;
    }
    return undefined;
  }

  #file(base: string): string | undefined {
    // TypeScript has its imports say .js for a file that is .ts.
    const typed = [base.replace(/\.([cm]?)js$/, ".$1ts"), base.replace(/\.jsx?$/, ".tsx")];
    const candidates = [base, ...this.#rules.extensions.map((extension) => base + extension), ...typed];
    return candidates.find((path) => this.#inputs.kindOf(path) === "file");
  }

  #path(path: string): string | undefined {
    const file = this.#file(path);
    if (file || this.#inputs.kindOf(path) !== "directory") return file;
    const manifest = manifestIn(this.#inputs, path);
    for (const field of this.#rules.mainFields) {
      const entry = manifest?.[field];
      if (typeof entry !== "string") continue;
      const main = this.#file(resolvePath(path, entry)) ?? this.#file(resolvePath(path, `${entry}/index`));
      if (main) return main;
    }
    return this.#file(childPath(path, "index"));
  }

  /** Follows a package's `exports` or `imports`. */
  #mapped(folder: string, { exports, imports }: Manifest, entry: string): string | undefined {
    let target: string | undefined;
    try {
      const fields = { name: "", exports, imports } as Parameters<typeof resolveExports>[0];
      [target] = resolveExports(fields, entry, { browser: true, conditions: this.#rules.conditions }) || [];
    } catch {
      // The library throws when nothing matches.
      throw new BuildError(
        `${childPath(folder, "package.json")} does not offer ${JSON.stringify(entry)} to a browser.`,
      );
    }
    return target?.startsWith("#") ? undefined : target && this.#find(target, childPath(folder, "package.json"));
  }
}

/** A package of Svelte components ships them uncompiled, so it is built as the project's own files are. */
export function isPrebundled(inputs: Inputs, file: string): boolean {
  if (!isInPackage(file) || !/\.([cm]?js|jsx)$/.test(file)) return false;
  const [, folder = ""] = /^(.*\/node_modules\/(?:@[^/]+\/)?[^/]+)/s.exec(file) ?? [];
  const { svelte, exports } = manifestIn(inputs, folder) ?? {};
  return !svelte && !JSON.stringify(exports ?? null).includes('"svelte":');
}
