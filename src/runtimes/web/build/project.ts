import { ErrnoError } from "../../../fs/errno.ts";
import { childPath, dirname, resolvePath } from "../../../fs/paths.ts";
import type { Task } from "../../../worker/syscalls.ts";
import { Dependencies } from "./dependencies.ts";
import { envOf } from "./env.ts";
import { Inputs } from "./inputs.ts";
import { link } from "./link.ts";
import { addressOf, Module, type Source } from "./module.ts";
import { tagsOf } from "./page.ts";
import { relativePath, STYLE } from "./paths.ts";
import { BuildError, excerptOf, placeOf } from "./problem.ts";
import { Resolver, SCRIPT_RULES } from "./resolve.ts";
import type { Tools } from "./tools.ts";

/** A build error, as the log and the page show it. */
export interface Problem {
  /** Such as "src/App.tsx:3:14". */
  readonly place: string;
  readonly message: string;
  readonly excerpt: string;
}

/** A page, or a module that was asked for by itself, with all that it imports. */
export interface Build {
  readonly html: string;
  /** By address. */
  readonly scripts: ReadonlyMap<string, string>;
  readonly styles: ReadonlyMap<string, string>;
  /** The files whose addresses it gives out. */
  readonly assets: ReadonlySet<string>;
  readonly problems: readonly Problem[];
  readonly dependencyVersion: number;
  readonly inputs: Inputs;
}

const MAX_PROBLEMS = 10;

/** Builds what a browser asks for. A module is built again only when something that it read has changed. */
export class Project {
  readonly dependencies: Dependencies;
  readonly #tools: Tools;
  readonly #modules = new Map<string, { module: Module; release(): void }>();

  constructor(tools: Tools) {
    this.#tools = tools;
    this.dependencies = new Dependencies(tools);
  }

  *buildPage(file: string): Task<Build> {
    const { process, root } = this.#tools;
    const inputs = new Inputs(process);
    const text = inputs.content(file) ? inputs.text(file) : "";
    const entries: Source[] = [];
    const errors: BuildError[] = [];
    let html = text;
    for (const [index, tag] of [...tagsOf(text).entries()].reverse()) {
      try {
        const source =
          tag.address === undefined ? { file, query: `script=${index}` } : this.#sourceOf(inputs, tag.address, file);
        if (!source || STYLE.test(source.file) !== (tag.kind === "stylesheet")) continue;
        entries.unshift(source);
        // A style sheet stays a link, so that it keeps its place in the cascade and the page is never seen without it.
        const address = addressOf(root, tag.kind === "module" ? source : { ...source, query: "" });
        const attributes = tag.attributes.replace(/\s(src|href)\s*=\s*("[^"]*"|'[^']*'|\S+)|\/$/gi, "");
        const markup =
          tag.kind === "module"
            ? `<script${attributes} src="${address}"></script>`
            : `<link${attributes} href="${address}">`;
        html = html.slice(0, tag.start) + markup + html.slice(tag.end);
      } catch (error) {
        if (!(error instanceof BuildError)) throw error;
        error.place ??= placeOf(file, text, tag.start);
        // A browser does without a style sheet that it cannot find.
        if (tag.kind === "module") errors.push(error);
      }
    }
    if (/%\w+%/.test(html)) {
      const env = envOf(this.#tools, inputs);
      html = html.replace(/%(\w+)%/g, (all, name) => (Object.hasOwn(env, name) ? String(env[name]) : all));
    }
    return { ...(yield* this.build(entries, inputs, errors)), html };
  }

  *build(entries: readonly Source[], inputs = new Inputs(this.#tools.process), errors: BuildError[] = []): Task<Build> {
    const { root } = this.#tools;
    const reached = new Map(entries.map((source) => [addressOf(root, source), source]));
    const modules = new Map<string, Module>();
    for (const [address, source] of reached) {
      const module = yield* this.#moduleAt(address, source);
      modules.set(address, module);
      inputs.include(module.inputs);
      if (module.error) errors.push(module.error);
      for (const { source, isPrebundled } of module.imports)
        if (!isPrebundled) reached.set(addressOf(root, source), source);
    }
    const scripts = new Map<string, string>();
    const styles = new Map<string, string>();
    // A broken module hides some of what is imported, and bundling twice is slow.
    if (errors.length === 0 && (yield* this.#bundle([...modules.values()], inputs, errors))) {
      for (const [address, module] of modules) {
        try {
          scripts.set(address, link(root, module, this.dependencies));
          if (module.css !== undefined) styles.set(address, module.css);
        } catch (error) {
          if (!(error instanceof BuildError)) throw error;
          errors.push(new BuildError(error.message, { file: module.source.file }));
        }
      }
    }
    const assets = new Set([...modules.values()].flatMap((module) => module.assets));
    const problems = errors.slice(0, MAX_PROBLEMS).map((error) => this.#describe(error));
    return { html: "", scripts, styles, assets, problems, inputs, dependencyVersion: this.dependencies.version };
  }

  /** Undefined for what is not the project's to build: another host's file, or one in public/. */
  #sourceOf(inputs: Inputs, address: string, page: string): Source | undefined {
    const { root } = this.#tools;
    if (/^([a-z][a-z\d+.-]*:|\/\/)/i.test(address)) return undefined;
    const path = address.replace(/[?#].*/s, "").replaceAll("%20", " ");
    const fromRoot = resolvePath(`/${relativePath(root, dirname(page))}`, path);
    if (inputs.kindOf(childPath(root, `public${fromRoot}`)) === "file") return undefined;
    const file = new Resolver(inputs, root, SCRIPT_RULES).resolve(fromRoot, page);
    return { file, query: STYLE.test(file) ? "import" : "" };
  }

  *#moduleAt(address: string, source: Source): Task<Module> {
    const known = this.#modules.get(address);
    if (known && !known.module.inputs.haveChanged) return known.module;
    known?.release();
    const module = new Module(this.#tools, source);
    yield* module.build();
    const release = this.#tools.process.memory.hold(module.code.length + (module.css?.length ?? 0));
    this.#modules.set(address, { module, release });
    return module;
  }

  *#bundle(modules: readonly Module[], inputs: Inputs, errors: BuildError[]): Task<boolean> {
    const imports = modules.flatMap((module) => module.imports).filter(({ isPrebundled }) => isPrebundled);
    try {
      yield* this.dependencies.provide(imports.map(({ source }) => source.file));
      if (imports.length > 0) inputs.include(this.dependencies.inputs);
      return true;
    } catch (error) {
      if (!(error instanceof BuildError || error instanceof ErrnoError)) throw error;
      const failure =
        error instanceof BuildError ? error : new BuildError(`Could not bundle the dependencies: ${error.message}`);
      errors.push(failure);
      // Either may mend it.
      inputs.namesIn(childPath(this.#tools.root, "node_modules"));
      if (failure.place) inputs.content(failure.place.file);
      return false;
    }
  }

  #describe({ message, place }: BuildError): Problem {
    if (!place) return { place: "", message, excerpt: "" };
    const inputs = new Inputs(this.#tools.process);
    const excerpt = place.line && inputs.content(place.file) ? excerptOf(inputs.text(place.file), place) : "";
    const parts = [relativePath(this.#tools.root, place.file), place.line, place.line && place.column];
    return { place: parts.filter(Boolean).join(":"), message, excerpt };
  }
}
