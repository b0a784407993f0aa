import { basename, resolve } from "node:path";
import type { Plugin } from "vite";
import type { Asset } from "./assets.ts";
import { bundle, bundleKernelPart, bundleScript } from "./bundle.ts";
import { builtFileOf, type Host, isOwnEntry, isPeer, SUBPATHS } from "./subpaths.ts";

/** Vite would inline the assets if it saw `import.meta.url` here, so that goes in last. */
const BASE = "__SANDGLASS_BASE__";

/** The module that src/generated.d.ts declares. */
function generated(assets: Record<string, Asset>, scripts: Record<string, string>): Plugin {
  const files = Object.entries(assets).map(
    ([name, { file, content, unpackedBytes }]) =>
      `"${name}": { file: "${file}", bytes: ${content.length}, unpackedBytes: ${unpackedBytes}, url: () => ${BASE}("./assets/${file}") }`,
  );
  const constants = Object.entries(scripts).map(([name, code]) => `export const ${name} = ${JSON.stringify(code)};`);
  const code = `export const assetFiles = { ${files.join(", ")} }; ${constants.join(" ")}`;
  return {
    name: "generated",
    enforce: "pre",
    resolveId: (specifier: string): string | undefined => (specifier === "#generated" ? "\0generated" : undefined),
    load: (id: string): string | undefined => (id === "\0generated" ? code : undefined),
  };
}

/** Gives an import of `FILE?script` that file as a part of the kernel, and `FILE?standalone` as a worker's whole script. */
const workerScripts: Plugin = {
  name: "worker-scripts",
  enforce: "pre",
  async load(id: string): Promise<string | undefined> {
    const [, file, kind] = /^(.*)\?(script|standalone)$/.exec(id) ?? [];
    if (!file) return undefined;
    const options = file.includes("/host/node/") ? ({ external: /^node:/, output: { format: "cjs" } } as const) : {};
    const code = await (kind === "script" ? bundleKernelPart(file) : bundleScript(file, options));
    return `export default ${JSON.stringify(code)};`;
  },
};

/** A subpath throws the core's `SandboxError`, and not a copy of it. */
const coreErrors: Plugin = {
  name: "core-errors",
  enforce: "pre",
  load: (id) => (id === resolve("src/errors.ts") ? 'export { SandboxError } from "sandglass";' : undefined),
};

/** zip.js can import a codec by its address. We never give it one, and users' bundlers would warn of the `import()`. */
const withoutCodecLoading: Plugin = {
  name: "without-codec-loading",
  transform: (code, id) => (id.includes("/@zip.js/") ? code.replace(/\bimport\((?!")/g, "Promise.reject(") : undefined),
};

const CORE = "src/index.ts";

/** One bundle, with the parts that it loads later. Other entries that it imports stay files of their own. */
async function bundleEntry(specifier: string, entry: string, host: Host, plugin: Plugin): Promise<[string, string][]> {
  const name = basename(builtFileOf(specifier, host), ".js");
  const files = await bundle({
    input: { [name]: entry },
    alias: Object.fromEntries(
      ["host", "peers", "wasix", "file-cache"].map((part) => [`#${part}`, `src/host/${host}/${part}.ts`]),
    ),
    plugins: [plugin, withoutCodecLoading, ...(entry === CORE ? [] : [workerScripts, coreErrors])],
    external: (imported) => imported.startsWith("node:") || isOwnEntry(imported) || isPeer(imported),
    output: {
      format: "es",
      entryFileNames: "[name].js",
      // A part that is the same on both hosts gets one name, and so is shipped once.
      chunkFileNames: `${entry === CORE ? "core" : basename(name, ".node")}-[hash].js`,
      paths: (imported) => builtFileOf(imported, host),
      // Else all that an entry shares with its later parts is a request of its own.
      codeSplitting: entry === CORE || name === "element" ? { groups: [{ name: "first", tags: ["$initial"] }] } : true,
    },
  });
  const url = new RegExp(`${BASE}\\(["\`](.+?)["\`]\\)`, "g");
  return [...files].map(([file, code]) => [file, code.replace(url, 'new URL("$1", import.meta.url)')]);
}

/** `index.js` for browsers and `node.js` for Node, and each subpath for the hosts that package.json tells apart. */
export async function buildEntries({
  "kernel-node": nodeKernel,
  "side-worker-node": nodeSideWorker,
  ...assets
}: Record<string, Asset>): Promise<[string, string][]> {
  const frameScript = (await bundleScript("src/host/browser/frame-entry.ts")).trim();
  const previewScript = (await bundleScript("src/preview/shell.ts")).trim();
  const browser = generated(assets, { frameScript, previewScript });
  const node = generated(
    { ...assets, kernel: nodeKernel as Asset, "side-worker": nodeSideWorker as Asset },
    { frameScript: "", previewScript: "" },
  );
  const entries = Object.entries(SUBPATHS).map(([name, entry]) => [`sandglass/${name}`, entry] as const);
  const bundles = [["sandglass", CORE] as const, ...entries].flatMap(([specifier, entry]) => {
    const hasTwoFiles = builtFileOf(specifier, "node") !== builtFileOf(specifier, "browser");
    const forBrowsers = bundleEntry(specifier, entry, "browser", browser);
    return hasTwoFiles ? [forBrowsers, bundleEntry(specifier, entry, "node", node)] : [forBrowsers];
  });
  return (await Promise.all(bundles)).flat();
}
