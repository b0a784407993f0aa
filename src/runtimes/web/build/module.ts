import { ErrnoError } from "../../../fs/errno.ts";
import { childPath, isWithin } from "../../../fs/paths.ts";
import type { Task } from "../../../worker/syscalls.ts";
import { envOf } from "./env.ts";
import { expandGlobs } from "./globs.ts";
import { Inputs } from "./inputs.ts";
import { inlineScriptOf } from "./page.ts";
import { COMPONENT, SCRIPT, STYLE, urlOf } from "./paths.ts";
import { BuildError, type Place, placeOf } from "./problem.ts";
import { isPrebundled, Resolver, SCRIPT_RULES } from "./resolve.ts";
import { compileScript, type Syntax, syntaxOf } from "./scripts.ts";
import { compileCssModule, StyleLinker, scopeOf } from "./styles.ts";
import type { Compiled, Tools } from "./tools.ts";
import type { ImportSite, Transformed } from "./transform.ts";

/** A file, and how it is wanted: "" for a script, "import", "raw", "url", "inline", or "script=N" for one in a page. */
export interface Source {
  readonly file: string;
  readonly query: string;
}

export interface Import {
  readonly site: ImportSite;
  readonly source: Source;
  /** It is a package's, and comes from the bundle of dependencies. */
  readonly isPrebundled: boolean;
}

const IS_REMOTE = /^(https?:|data:|blob:|\/\/)/;
const NO_CODE: Transformed = { code: "", imports: [], globs: [] };

const exporting = (value: unknown): Transformed => ({ ...NO_CODE, code: `export default ${JSON.stringify(value)};` });

export const isScript = (file: string): boolean => SCRIPT.test(file) || COMPONENT.test(file);

export const addressOf = (root: string, { file, query }: Source): string => urlOf(root, file) + (query && `?${query}`);

/** One file as a browser's module, but for its imports, which are filled in once the dependencies are bundled. */
export class Module {
  readonly source: Source;
  readonly inputs: Inputs;
  readonly imports: Import[] = [];
  /** The files whose addresses it gives out. */
  readonly assets: string[] = [];
  code = "";
  /** Goes before the code, on its first line. */
  header = "";
  /** Kept apart from the code, so that a page can take new styles without a reload. */
  css: string | undefined;
  error: BuildError | undefined;
  readonly #tools: Tools;

  constructor(tools: Tools, source: Source) {
    this.#tools = tools;
    this.source = source;
    this.inputs = new Inputs(tools.process);
  }

  *build(): Task<void> {
    const { file } = this.source;
    try {
      const { code, imports } = yield* this.#compile();
      this.code = code;
      if (code.includes("__importMetaEnv"))
        this.header = `const __importMetaEnv = ${JSON.stringify(envOf(this.#tools, this.inputs))};`;
      for (const site of imports) if (!IS_REMOTE.test(site.specifier)) this.imports.push(this.#resolve(site));
    } catch (error) {
      if (!(error instanceof BuildError || error instanceof ErrnoError || error instanceof RangeError)) throw error;
      this.error = error instanceof BuildError ? error : new BuildError(error.message);
      this.error.place ??= { file };
    }
  }

  *#compile(): Task<Transformed> {
    const { file, query } = this.source;
    if (query === "raw") return exporting(this.inputs.text(file));
    if (query === "url" || !(isScript(file) || STYLE.test(file) || /\.json$/.test(file) || query.startsWith("script=")))
      return this.#asset();
    if (file.endsWith(".json")) return this.#json();
    if (STYLE.test(file)) return yield* this.#style();
    const text = this.inputs.text(file);
    if (query.startsWith("script=")) return yield* this.#script(inlineScriptOf(text, Number(query.slice(7))), "js");
    if (!COMPONENT.test(file)) return yield* this.#script(text, syntaxOf(file));
    // Svelte takes the types out of a component by itself, but not out of a module.
    const plain = file.endsWith(".ts") ? (yield* compileScript(this.#tools, this.inputs, file, text, "ts")).code : text;
    const { code = "", css } = yield* this.#compileWithProject(plain);
    if (css !== undefined) this.css = this.#linkStyles(css);
    const [, language = "js"] = /<script\b[^<>]*\blang=["']?([jt]sx?)\b/.exec(file.endsWith(".vue") ? text : "") ?? [];
    return yield* this.#script(code, language as Syntax);
  }

  *#script(text: string, syntax: Syntax): Task<Transformed> {
    const { file } = this.source;
    const result = yield* compileScript(this.#tools, this.inputs, file, text, syntax);
    if (result.globs.length === 0) return result;
    const expanded = expandGlobs(this.inputs, this.#tools.root, file, result.code, result.globs);
    return yield* compileScript(this.#tools, this.inputs, file, expanded, "js");
  }

  #asset(): Transformed {
    const { root } = this.#tools;
    const { file } = this.source;
    const publicFolder = childPath(root, "public");
    this.assets.push(file);
    return exporting(urlOf(isWithin(publicFolder, file) ? publicFolder : root, file));
  }

  #json(): Transformed {
    const value = this.inputs.json(this.source.file) ?? null;
    const isRecord = typeof value === "object" && value !== null && !Array.isArray(value);
    const keys = isRecord ? Object.keys(value).filter((key) => key !== "default" && key.isWellFormed()) : [];
    const named = keys
      .map((key) => JSON.stringify(key))
      .map((key, index) => `const key${index} = data[${key}]; export { key${index} as ${key} };`);
    const data = `const data = JSON.parse(${JSON.stringify(JSON.stringify(value))});`;
    return { ...NO_CODE, code: [data, "export default data;", ...named].join("\n") };
  }

  *#style(): Task<Transformed> {
    const { file, query } = this.source;
    const text = this.inputs.text(file);
    const plain = file.endsWith(".css") ? text : ((yield* this.#compileWithProject(text)).css ?? "");
    const isModule = /\.module\.\w+$/.test(file);
    const { code, css } = isModule
      ? yield* compileCssModule(this.#tools, this.inputs, file, plain)
      : { code: "", css: plain };
    if (query === "inline") return exporting(this.#linkStyles(css));
    this.css = this.#linkStyles(css);
    return { ...NO_CODE, code };
  }

  #linkStyles(css: string): string {
    return new StyleLinker(this.#tools.root, this.inputs, (file) => this.assets.push(file)).link(this.source.file, css);
  }

  *#compileWithProject(text: string): Task<Compiled> {
    const { file } = this.source;
    const { root } = this.#tools;
    // So that installing a missing compiler is noticed.
    this.inputs.namesIn(childPath(root, "node_modules"));
    const result = yield* this.#tools.compile(file, text, scopeOf(root, file));
    const { error, inputs = [] } = result;
    for (const path of [...inputs, error?.file ?? file]) this.inputs.content(String(path));
    if (error)
      throw new BuildError(error.message, { file: error.file ?? file, line: error.line, column: error.column });
    return result;
  }

  #resolve(site: ImportSite): Import {
    const [path = "", asked = ""] = site.specifier.split("?");
    try {
      if (/\b(shared)?worker\b/.test(asked)) throw new BuildError("Workers are not supported.");
      const file = new Resolver(this.inputs, this.#tools.root, SCRIPT_RULES).resolve(path, this.source.file);
      const query = /\b(raw|url|inline)\b/.exec(asked)?.[1] ?? (isScript(file) ? "" : "import");
      return { site, source: { file, query }, isPrebundled: query === "" && isPrebundled(this.inputs, file) };
    } catch (error) {
      if (error instanceof BuildError) error.place ??= this.#placeOf(site);
      throw error;
    }
  }

  /** Compilers move imports, so the specifier is looked for in the file itself. */
  #placeOf({ specifier }: ImportSite): Place {
    const { file } = this.source;
    const text = this.inputs.text(file);
    const offsets = ['"', "'", "`"].map((quote) => text.indexOf(quote + specifier + quote)).filter((at) => at >= 0);
    return offsets.length > 0 ? placeOf(file, text, Math.min(...offsets)) : { file };
  }
}
