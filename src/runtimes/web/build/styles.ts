import { crc32 } from "../../../fs/archive/crc32.ts";
import { basename, resolvePath } from "../../../fs/paths.ts";
import type { Task } from "../../../worker/syscalls.ts";
import { Inputs } from "./inputs.ts";
import { ASSET_EXTENSIONS, urlOf } from "./paths.ts";
import { BuildError, placeOf } from "./problem.ts";
import { Resolver, STYLE_RULES } from "./resolve.ts";
import type { Tools } from "./tools.ts";

const STRING = String.raw`"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'`;
const URL_TOKEN = String.raw`url\(\s*(?:${STRING}|[^\s"'()]+)\s*\)`;
/** Comments and strings are matched only to be passed over. */
const REFERENCE = new RegExp(
  String.raw`/\*[^]*?(?:\*/|$)|@import\s*(${URL_TOKEN}|${STRING})([^;{}@]*);?|(${URL_TOKEN})|${STRING}`,
  "gi",
);
const IS_REMOTE = /^([a-z][a-z\d+.-]*:|\/\/|#|$)/i;
const CONDITIONS = /^\s*(layer(?:\(([^)]*)\))?)?\s*(?:supports(\((?:[^()]|\([^()]*\))*\)))?(.*)$/is;
const MAX_IMPORTS = 1000;

/** A short name for a file, which its scoped styles go by. */
export const scopeOf = (root: string, file: string): string =>
  crc32(new TextEncoder().encode(urlOf(root, file))).toString(36);

const addressIn = (token: string): string =>
  token
    .replace(/^url\(|\)$/gi, "")
    .trim()
    .replace(/^["']|["']$/g, "");

function underConditions(css: string, conditions: string): string {
  const [, layer, layerName = "", supports, media = ""] = CONDITIONS.exec(conditions) ?? [];
  const rules = [
    layer && `@layer ${layerName}`,
    supports && `@supports ${supports}`,
    media.trim() && `@media ${media}`,
  ];
  return rules.reduce((inner: string, rule) => (rule ? `${rule} {\n${inner}\n}` : inner), css);
}

/** Makes a style sheet that works from any page: its imports are put in their place, and its addresses made absolute. */
export class StyleLinker {
  readonly #root: string;
  readonly #inputs: Inputs;
  readonly #resolver: Resolver;
  readonly #expose: (file: string) => void;
  readonly #open = new Set<string>();
  #imports = 0;

  constructor(root: string, inputs: Inputs, expose: (file: string) => void) {
    this.#root = root;
    this.#inputs = inputs;
    this.#resolver = new Resolver(inputs, root, STYLE_RULES);
    this.#expose = expose;
  }

  link(file: string, css: string): string {
    this.#open.add(file);
    const replace = (all: string, imported = "", conditions = "", url = "", offset = 0): string => {
      const address = addressIn(imported || url);
      if (IS_REMOTE.test(address)) return all;
      if (url) return this.#url(address, file) ?? all;
      try {
        return underConditions(this.#import(address, file), conditions);
      } catch (error) {
        if (error instanceof BuildError) error.place ??= placeOf(file, css, offset);
        throw error;
      }
    };
    const linked = css.replace(REFERENCE, replace);
    this.#open.delete(file);
    return linked;
  }

  #import(address: string, importer: string): string {
    if (address === "tailwindcss") throw new BuildError("Tailwind needs its Vite plugin, and devserver runs none.");
    const file = this.#resolver.find(`./${address}`, importer) ?? this.#resolver.resolve(address, importer);
    if (++this.#imports > MAX_IMPORTS) throw new BuildError(`A style sheet has over ${MAX_IMPORTS} imports.`);
    return this.#open.has(file) ? "" : this.link(file, this.#inputs.text(file));
  }

  #url(address: string, importer: string): string | undefined {
    if (address.startsWith("/")) return undefined;
    const [, written = "", suffix = ""] = /^([^?#]*)(.*)$/s.exec(address) ?? [];
    const path = written.replace(/%20|\\ /g, " ");
    const file = this.#resolver.find(`./${path}`, importer) ?? this.#resolver.find(path, importer);
    if (!file) return undefined;
    this.#expose(file);
    return `url(${JSON.stringify(urlOf(this.#root, file) + suffix)})`;
  }
}

/** A CSS module: its styles, and a script that exports their class names. `text` is plain CSS, whatever the file is. */
export function* compileCssModule(
  tools: Tools,
  inputs: Inputs,
  file: string,
  text: string,
): Task<{ code: string; css: string }> {
  const folder = `${tools.cacheFolder()}/styles`;
  const sheet = file.endsWith(".css") ? file : `${folder}/${basename(file).replace(/\w+$/, "css")}`;
  const entry = `export { default } from ${JSON.stringify(sheet)}; export * from ${JSON.stringify(sheet)};`;
  const externals = ASSET_EXTENSIONS.map((extension) => `--external:*.${extension}`);
  const outputs = [`--outfile=${folder}/out.js`, `--metafile=${folder}/meta.json`];
  try {
    tools.process.files.mkdir(folder);
    if (sheet !== file) yield* tools.write(sheet, text);
    yield* tools.esbuild(["--bundle", "--format=esm", ...externals, ...outputs], entry);
    const made = new Inputs(tools.process);
    for (const path of Object.keys(made.json<{ inputs: object }>(`${folder}/meta.json`)?.inputs ?? {}))
      if (resolvePath(tools.root, path) !== sheet) inputs.content(resolvePath(tools.root, path));
    const code = made.text(`${folder}/out.js`);
    const css = made.kindOf(`${folder}/out.css`) ? made.text(`${folder}/out.css`) : "";
    // esbuild starts each name with that of its file, which is unique only within one build.
    const names = new Set(Array.from(code.matchAll(/[:=] "([^"]+)"/g), ([, list = ""]) => list.split(" ")).flat());
    const scope = scopeOf(tools.root, file);
    const rename = (text: string): string =>
      text.replace(/[\p{L}\d_-]+/gu, (word) => (names.has(word) ? `${word}_${scope}` : word));
    return { code: code.replace(/[:=] "[^"]+"/g, rename), css: rename(css) };
  } finally {
    tools.remove(folder);
  }
}
