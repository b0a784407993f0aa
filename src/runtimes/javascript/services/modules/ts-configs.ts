import { childPath, dirname, resolvePath } from "../../../../fs/paths.ts";
import type { PathSettings } from "../../../../tsconfig-paths.ts";
import type { ProcessContext } from "../service.ts";
import { ancestors, codedError, readText } from "./packages.ts";

/** A tsconfig.json, with all that it extends. */
export interface TsConfig extends PathSettings {
  readonly options: Readonly<Record<string, unknown>>;
}

const MAX_DEPTH = 16;
/** A string, which stays, or a comment. Then a string, or a comma before a bracket. */
const COMMENTS = /("(?:[^"\\\n]|\\.)*"?)|\/\/.*|\/\*[\s\S]*?(?:\*\/|$)/g;
const LAST_COMMAS = /("(?:[^"\\\n]|\\.)*"?)|,(?=\s*[}\]])/g;

/** Reads tsconfig.json files for one process, each once. */
export class TsConfigs {
  readonly #context: ProcessContext;
  readonly #resolve: (specifier: string, from: string) => string | undefined;
  readonly #known = new Map<string, TsConfig>();

  constructor(context: ProcessContext, resolve: (specifier: string, from: string) => string | undefined) {
    this.#context = context;
    this.#resolve = resolve;
  }

  around(folder: string): TsConfig {
    for (const ancestor of ancestors(folder)) {
      for (const path of ["tsconfig.json", "jsconfig.json"].map((name) => childPath(ancestor, name))) {
        if (this.#context.files.kindOf(path) === "file") return this.#read(path, 0);
      }
    }
    return { options: {} };
  }

  #read(path: string, depth: number): TsConfig {
    const known = this.#known.get(path);
    if (known) return known;
    const text = readText(this.#context, path);
    this.#context.hold(text.length);
    let fields: { extends?: unknown; references?: unknown; compilerOptions?: TsConfig["options"] };
    try {
      if (depth > MAX_DEPTH) throw new Error("it extends itself");
      fields = JSON.parse(text.replace(COMMENTS, "$1").replace(LAST_COMMAS, "$1").trim() || "{}") ?? {};
    } catch (error) {
      throw codedError("ERR_INVALID_TSCONFIG", `Invalid config ${path}: ${(error as Error).message}`);
    }
    // A file that only lists projects, as Vite's templates have, takes the settings of the first.
    const project = fields.compilerOptions ? undefined : Object(fields.references)[0]?.path;
    const bases = [fields.extends ?? project ?? []].flat().flatMap((name) => {
      // A base that is not installed only holds settings for checking types, most often.
      const found = [`${name}`, `${name}/tsconfig.json`]
        .map((each) => this.#resolve(each, path))
        .find((file) => file?.endsWith(".json"));
      return found ? this.#read(found, depth + 1) : [];
    });
    const options = { ...fields.compilerOptions };
    const own = {
      options,
      ...(typeof options.baseUrl === "string" && { baseUrl: resolvePath(dirname(path), options.baseUrl) }),
      ...(options.paths !== undefined && { paths: options.paths, pathsFolder: dirname(path) }),
    };
    const layers = [...bases, own];
    const config = Object.assign({}, ...layers, {
      options: Object.assign({}, ...layers.map((layer) => layer.options)),
    });
    this.#known.set(path, config);
    return config;
  }
}
