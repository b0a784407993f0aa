import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { CATALOGUE } from "../../src/programs/catalogue.ts";
import { bundledFiles, bundleKernelPart, bundleScript } from "./bundle.ts";
import { cached, digest } from "./cache.ts";
import { buildEngine, ENGINE_PACKAGE } from "./engine.ts";
import { buildGuestLibrary } from "./guest-library.ts";
import { buildJq } from "./jq.ts";
import { buildPython } from "./python.ts";
import { buildTierSupport } from "./tier-support.ts";

export interface Asset {
  readonly file: string;
  readonly content: Uint8Array;
  readonly unpackedBytes: number;
}

const JAVASCRIPT = "src/runtimes/javascript";

/** Not .js or .wasm: dev servers and bundlers rewrite those. */
async function toAsset(name: string, plain: string | Uint8Array): Promise<Asset> {
  const content = await cached(`${name}.gz`, [plain], async () => gzipSync(plain, { level: 9 }));
  return { file: `${name}-${digest([content]).slice(0, 8)}.bin`, content, unpackedBytes: Buffer.byteLength(plain) };
}

async function buildFullCompiler(): Promise<Uint8Array> {
  const entry = `${JAVASCRIPT}/typescript/full-compiler.ts`;
  const inputs = [entry, `${JAVASCRIPT}/typescript/compiler.ts`, "scripts/build/bundle.ts", "package-lock.json"];
  bundledFiles.add("node_modules/typescript/package.json");
  // It looks for Node before it asks for these, and must never find it.
  const options = { external: /^(node:)?(fs|path|os|crypto|perf_hooks|inspector|source-map-support)$/ };
  const build = async (): Promise<Uint8Array> =>
    Buffer.from(
      `var sandglassAsset=(function(process,require){${await bundleScript(entry, options)};return sandglassAsset})();`,
    );
  return cached(
    "typescript",
    inputs.map((path) => readFileSync(path)),
    build,
  );
}

export async function buildAssets(): Promise<Record<string, Asset>> {
  const engine = await buildEngine();
  const python = await buildPython();
  bundledFiles.add(`node_modules/${ENGINE_PACKAGE}/package.json`);
  bundledFiles.add("node_modules/brotli-wasm/package.json");
  // Its default build carries WebAssembly that has to be started first.
  const alias = { "cjs-module-lexer": "node_modules/cjs-module-lexer/lexer.js" };
  const contents = {
    kernel: bundleScript("src/host/browser/worker-entry.ts", { alias }),
    "kernel-node": bundleScript("src/host/node/worker-entry.ts", {
      alias,
      external: /^node:/,
      output: { format: "cjs" },
    }),
    "side-worker": bundleScript("src/host/browser/side-worker-entry.ts"),
    "side-worker-node": bundleScript("src/host/node/side-worker-entry.ts", {
      external: /^node:/,
      output: { format: "cjs" },
    }),
    "mailbox-sender": bundleScript("src/host/browser/mailbox/sender.ts"),
    "mailbox-receiver": bundleScript("src/host/browser/mailbox/receiver.ts"),
    control: bundleScript("src/worker/serve-control.ts"),
    quickjs: engine,
    ...(await buildGuestLibrary(engine)),
    crypto: bundleScript(`${JAVASCRIPT}/services/crypto.ts`),
    zlib: bundleScript(`${JAVASCRIPT}/services/zlib.ts`),
    keys: bundleScript(`${JAVASCRIPT}/services/keys.ts`, {
      alias: { "@noble/hashes/utils.js": `${JAVASCRIPT}/services/keys/noble-utils.ts` },
    }),
    brotli: bundleScript(`${JAVASCRIPT}/services/brotli.ts`),
    "brotli-engine": readFileSync("node_modules/brotli-wasm/pkg.web/brotli_wasm_bg.wasm"),
    watch: bundleKernelPart(`${JAVASCRIPT}/services/watch.ts`),
    cells: bundleScript(`${JAVASCRIPT}/cell-source.ts`),
    sucrase: bundleScript(`${JAVASCRIPT}/typescript/sucrase-compiler.ts`),
    typescript: buildFullCompiler(),
    "commonjs-lexer": bundleScript(`${JAVASCRIPT}/services/modules/commonjs-lexer.ts`),
    tier: bundleScript(`${JAVASCRIPT}/tier/tier.ts`),
    "tier-support": buildTierSupport(),
    wasi: bundleKernelPart("src/runtimes/wasi/entry.ts"),
    jq: buildJq(),
    gateway: bundleKernelPart("src/programs/network/gateway.ts"),
    preview: bundleScript("src/preview/main.ts"),
    ...python,
    ...Object.fromEntries(
      Object.keys(CATALOGUE).map((name) => [
        `shell-${name}`,
        bundleKernelPart(name === "bash" ? "src/runtimes/bash/entry.ts" : `src/programs/entries/${name}.ts`),
      ]),
    ),
  };
  const assets = Object.entries(contents).map(async ([name, content]) => [name, await toAsset(name, await content)]);
  return Object.fromEntries(await Promise.all(assets));
}
