import type { Plugin } from "vite";
import type { Asset } from "./assets.ts";
import { bundle, bundleScript } from "./bundle.ts";

/** Vite would inline the assets if it saw `import.meta.url` here, so that goes in last. */
const BASE = "__SANDGLASS_BASE__";

/** The module that src/generated.d.ts declares. */
function generated(assets: Record<string, Asset>, scripts: Record<string, string>): Plugin {
  const files = Object.entries(assets).map(
    ([name, { file, content }]) =>
      `"${name}": { file: "${file}", bytes: ${content.length}, url: () => ${BASE}("./assets/${file}") }`,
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

/** zip.js can import a codec by its address. We never give it one, and users' bundlers would warn of the `import()`. */
const withoutCodecLoading: Plugin = {
  name: "without-codec-loading",
  transform: (code, id) => (id.includes("/@zip.js/") ? code.replace(/\bimport\((?!")/g, "Promise.reject(") : undefined),
};

async function bundleEntry(name: string, host: "browser" | "node", plugin: Plugin): Promise<[string, string][]> {
  const files = await bundle({
    input: { [name]: "src/index.ts" },
    alias: { "#host": `src/host/${host}/host.ts` },
    plugins: [plugin, withoutCodecLoading],
    external: /^node:/,
    output: { format: "es", entryFileNames: "[name].js", chunkFileNames: `${name}-[hash].js` },
  });
  const url = new RegExp(`${BASE}\\(["\`](.+?)["\`]\\)`, "g");
  return [...files].map(([file, code]) => [file, code.replace(url, 'new URL("$1", import.meta.url)')]);
}

/** `index.js` for browsers and `node.js` for Node, with the parts that they load later. */
export async function buildEntries({
  "kernel-node": nodeKernel,
  ...assets
}: Record<string, Asset>): Promise<[string, string][]> {
  const frameScript = (await bundleScript("src/host/browser/frame-entry.ts")).trim();
  const previewScript = (await bundleScript("src/preview/shell.ts")).trim();
  return [
    ...(await bundleEntry("index", "browser", generated(assets, { frameScript, previewScript }))),
    ...(await bundleEntry(
      "node",
      "node",
      generated({ ...assets, kernel: nodeKernel as Asset }, { frameScript: "", previewScript: "" }),
    )),
  ];
}
