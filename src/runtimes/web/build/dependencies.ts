import { crc32 } from "../../../fs/archive/crc32.ts";
import { type Content, piecesOf } from "../../../fs/content.ts";
import { basename, childPath, resolvePath } from "../../../fs/paths.ts";
import type { Process, Task } from "../../../worker/syscalls.ts";
import { Inputs } from "./inputs.ts";
import { ASSET_EXTENSIONS, relativePath } from "./paths.ts";
import { BuildError } from "./problem.ts";
import { findPackage, SCRIPT_RULES } from "./resolve.ts";
import type { Tools } from "./tools.ts";

/** One file of a package that the project imports. */
export interface Dependency {
  /** In the bundle's folder. */
  readonly script: string;
  readonly styles?: string | undefined;
  /** Its `module.exports` is then the script's default export. */
  readonly isCommonJs: boolean;
}

/** bundle.json, beside the bundle. Paths start at the project, so that it can be moved. */
interface Manifest {
  readonly flags: string;
  readonly entries: Readonly<Record<string, Dependency>>;
  /** Of each file that went in. Times would not survive an export. */
  readonly checksums: Readonly<Record<string, string>>;
}

interface Metafile {
  readonly inputs: Record<string, { format?: string }>;
  readonly outputs: Record<string, { entryPoint?: string; cssBundle?: string }>;
}

const FLAGS: readonly string[] = [
  "--bundle",
  "--splitting",
  "--format=esm",
  "--target=es2022",
  "--tsconfig-raw={}",
  "--jsx=automatic",
  `--conditions=${SCRIPT_RULES.conditions}`,
  `--main-fields=${SCRIPT_RULES.mainFields}`,
  '--define:process.env.NODE_ENV="development"',
  // Vue leaves these to the bundler.
  "--define:__VUE_OPTIONS_API__=true",
  "--define:__VUE_PROD_DEVTOOLS__=false",
  "--define:__VUE_PROD_HYDRATION_MISMATCH_DETAILS__=false",
  ...ASSET_EXTENSIONS.map((extension) => `--loader:.${extension}=dataurl`),
];

/** Many packages ask for these on a path that no browser takes. As in Vite, they get an empty module. */
const NODE_MODULES: readonly string[] = `assert async_hooks buffer child_process cluster constants crypto dgram dns
  events fs fs/promises http http2 https module net os path perf_hooks process punycode querystring readline stream
  stream/promises stream/web string_decoder timers timers/promises tls tty url util util/types v8 vm worker_threads
  zlib`.split(/\s+/);

const checksums = new WeakMap<Content, string>();

export function* checksumOf(process: Process, content: Content): Task<string> {
  let crc = 0;
  // Billed even when it is known, so that fuel does not depend on what ran before.
  if (process.spend(content.size)) yield;
  const known = checksums.get(content);
  if (known) return known;
  for (const piece of piecesOf(content)) crc = crc32(piece, crc);
  const checksum = `${content.size.toString(36)}-${crc.toString(36)}`;
  checksums.set(content, checksum);
  return checksum;
}

/** All that the project imports from packages, bundled together so that they share what they import. */
export class Dependencies {
  /** Changes whenever the bundle does. */
  version = 0;
  folder: string;
  /** What the last try read, whether or not it succeeded. */
  inputs: Inputs;
  readonly #tools: Tools;
  #manifest: Manifest | undefined;

  constructor(tools: Tools) {
    this.#tools = tools;
    this.folder = childPath(tools.root, "node_modules/.devserver/deps");
    this.inputs = new Inputs(tools.process);
  }

  get(file: string): Dependency {
    return this.#manifest?.entries[relativePath(this.#tools.root, file)] as Dependency;
  }

  /** Bundles again only if one of these files is new to the bundle, or a package has changed. */
  *provide(files: readonly string[]): Task<void> {
    if (files.length === 0) return;
    const { process, root } = this.#tools;
    const before = this.#manifest?.entries;
    if (!this.#manifest || this.inputs.haveChanged) {
      this.version++;
      this.#manifest = yield* this.#read();
    }
    if (files.every((file) => this.get(file))) return;
    // The others may be another page's.
    const others = Object.keys(this.#manifest?.entries ?? before ?? {}).map((entry) => resolvePath(root, entry));
    const wanted = [...new Set([...files, ...others.filter((file) => process.files.kindOf(file))])].sort();
    yield* process.print("stdout", "Bundling dependencies\n");
    yield* this.#bundle(wanted);
    this.version++;
    this.#manifest = yield* this.#read();
    if (!this.#manifest) throw new BuildError("A package changed while it was being bundled.");
  }

  /** Undefined if the bundle is missing, damaged or out of date. */
  *#read(): Task<Manifest | undefined> {
    const { process, root } = this.#tools;
    this.inputs = new Inputs(process);
    let manifest: Manifest | undefined;
    try {
      manifest = this.inputs.json<Manifest>(`${this.folder}/bundle.json`);
    } catch (error) {
      if (!(error instanceof BuildError)) throw error;
    }
    if (manifest?.flags !== FLAGS.join(" ") || !manifest.entries || !manifest.checksums) return undefined;
    for (const [path, checksum] of Object.entries(manifest.checksums)) {
      const content = this.inputs.content(resolvePath(root, path));
      if (!content || (yield* checksumOf(process, content)) !== checksum) return undefined;
    }
    return manifest;
  }

  *#bundle(files: readonly string[]): Task<void> {
    const tools = this.#tools;
    const { process, root } = tools;
    const cache = tools.cacheFolder();
    const folder = `${cache}/deps`;
    const made = new Inputs(process);
    const nameOf = (file: string): string => {
      const name = file.replace(/^.*\/node_modules\/|\.\w+$/gs, "").replace(/[^\w-]+/g, "_");
      return `${name.slice(-100)}-${crc32(new TextEncoder().encode(relativePath(root, file))).toString(36)}`;
    };
    const absent = NODE_MODULES.filter((name) => !findPackage(made, name.split("/")[0] as string, root));
    const aliases = [...absent, ...NODE_MODULES.map((name) => `node:${name}`)].map(
      (name) => `--alias:${name}=${cache}/empty.cjs`,
    );
    const outputs = [`--outdir=${folder}`, `--metafile=${folder}/bundle.json`];
    this.#manifest = undefined;
    this.folder = folder;
    tools.remove(folder);
    yield* tools.esbuild([...FLAGS, ...aliases, ...outputs, ...files.map((file) => `${nameOf(file)}=${file}`)]);
    const meta = made.json<Metafile>(`${folder}/bundle.json`) as Metafile;
    const entries = files.map((file): [string, Dependency] => {
      const script = `${nameOf(file)}.js`;
      const { entryPoint = "", cssBundle } = meta.outputs[relativePath(root, `${folder}/${script}`)] ?? {};
      const isCommonJs = meta.inputs[entryPoint]?.format === "cjs";
      return [relativePath(root, file), { script, styles: cssBundle && basename(cssBundle), isCommonJs }];
    });
    const sums: Record<string, string> = {};
    for (const path of [...Object.keys(meta.inputs), ...Object.keys(meta.outputs)]) {
      const content = made.content(resolvePath(root, path));
      if (content) sums[path] = yield* checksumOf(process, content);
    }
    const manifest: Manifest = { flags: FLAGS.join(" "), entries: Object.fromEntries(entries), checksums: sums };
    yield* tools.write(`${folder}/bundle.json`, JSON.stringify(manifest));
  }
}
