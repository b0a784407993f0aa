import { dirname, resolve } from "node:path";
import { build, type InlineConfig, type Plugin, type Rolldown } from "vite";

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

/** The modules that src/host/lent-modules.ts lends. */
const LENT_MODULES =
  /\/src\/(errors|fs\/errno|limits\/(budget|wasm\/reader)|runtimes\/wasi\/(wasi|compile|ending)|worker\/(process\/(ending|process|signals)|loading\/(instances|loading)|net\/socket-calls|scheduling\/scheduler|files\/(inode-file|locks|pipe|process-files)))\.ts$/;

/** A script asset that works with the kernel's own classes. */
export function bundleKernelPart(entry: string): Promise<string> {
  const external = (specifier: string, importer = ""): boolean =>
    specifier.startsWith(".") && LENT_MODULES.test(resolve(dirname(importer), specifier));
  return bundleScript(entry, { external, output: { globals: (): string => "sandglassKernel" } });
}
