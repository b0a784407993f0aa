import { readFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import ts from "typescript";
import { build, type InlineConfig, normalizePath, type Plugin, type Rolldown } from "vite";

export interface BundleOptions {
  readonly input: Record<string, string>;
  readonly output: Rolldown.OutputOptions;
  readonly plugins?: Plugin[];
  readonly alias?: Record<string, string>;
  readonly external?: RegExp | ((specifier: string, importer?: string) => boolean);
}

/** Every file that has gone into a bundle, for the licence notices. */
export const bundledFiles = new Set<string>();

/** One Vite build, kept in memory. Gives each output file's code by its name. */
export async function bundle({
  input,
  output,
  plugins,
  alias = {},
  external,
}: BundleOptions): Promise<Map<string, string>> {
  const config: InlineConfig = {
    configFile: false,
    logLevel: "warn",
    publicDir: false,
    plugins,
    define: { "process.env": "process.env", "process.env.NODE_ENV": "process.env.NODE_ENV" },
    resolve: { alias: Object.fromEntries(Object.entries(alias).map(([name, path]) => [name, resolve(path)])) },
    build: {
      write: false,
      target: "es2022",
      minify: false,
      lib: { entry: input, name: "sandglassAsset" },
      rolldownOptions: {
        external,
        output: [{ minify: true, comments: false, ...output }],
        checks: { pluginTimings: false },
      },
    },
  };
  const [result] = (await build(config)) as Rolldown.RolldownOutput[];
  const chunks = result?.output.filter((file) => file.type === "chunk") ?? [];
  for (const { modules } of chunks) {
    for (const [id, { renderedLength }] of Object.entries(modules)) if (renderedLength > 0) bundledFiles.add(id);
  }
  return new Map(chunks.map(({ fileName, code }) => [fileName, code]));
}

/** A single classic script. If the entry has a default export, it is left in the global `sandglassAsset`. */
export async function bundleScript(entry: string, options: Partial<BundleOptions> = {}): Promise<string> {
  const output = { format: "iife", name: "sandglassAsset", codeSplitting: false, ...options.output } as const;
  const [code] = (await bundle({ ...options, input: { script: entry }, output })).values();
  if (code === undefined) throw new Error(`${entry} gave no output.`);
  return code;
}

const KERNEL = normalizePath(resolve("src/worker"));
const LENDER = "src/host/lent-modules.ts";
const lentModules = new Set(
  ts
    .preProcessFile(readFileSync(LENDER, "utf8"))
    .importedFiles.map(({ fileName }) => resolve(dirname(LENDER), fileName)),
);

/** A script asset that works with the kernel's own classes. */
export function bundleKernelPart(entry: string): Promise<string> {
  const external = (specifier: string, importer = ""): boolean =>
    specifier.startsWith(".") && lentModules.has(resolve(dirname(importer), specifier));
  const noCopies: Plugin = {
    name: "no-copy-of-the-kernel",
    moduleParsed({ id }): void {
      if (id.startsWith(KERNEL)) this.error(`${entry} would get its own copy of ${id}. Import it from syscalls.ts.`);
    },
  };
  return bundleScript(entry, { external, plugins: [noCopies], output: { globals: (): string => "sandglassKernel" } });
}
