import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { defineConfig, type Plugin } from "vite";
import { builtAliases } from "../scripts/built-aliases.ts";
import { packageSources } from "./offline/package-sources.ts";
import { offline } from "./offline/plugin.ts";

const path = (relative: string): string => fileURLToPath(new URL(relative, import.meta.url));
const pages = ["index.html", "lesson.html"].map(path);

/** Those that Vite's own list, of the scripts that it bundled, does not have. */
const LICENCES = {
  "sandglass.txt": "../LICENSE",
  "runtimes.txt": "../dist/THIRD_PARTY_NOTICES.txt",
  // The WASI build's package has no copy of it. This one comes with tsx.
  "esbuild.txt": "../node_modules/esbuild/LICENSE.md",
  "inter.txt": "../node_modules/@fontsource-variable/inter/LICENSE",
  "jetbrains-mono.txt": "../node_modules/@fontsource-variable/jetbrains-mono/LICENSE",
};

const licences: Plugin = {
  name: "licences",
  generateBundle(): void {
    for (const [name, file] of Object.entries(LICENCES)) {
      this.emitFile({ type: "asset", fileName: `licences/${name}`, source: readFileSync(path(file)) });
    }
  },
};

export default defineConfig({
  base: "./",
  resolve: { alias: builtAliases("browser") },
  plugins: [packageSources(process.env), offline(), licences],
  build: {
    // An inlined runtime would be loaded with the page, needed or not.
    assetsInlineLimit: (file) => file.endsWith(".svg"),
    chunkSizeWarningLimit: 800,
    cssTarget: ["chrome123", "firefox120", "safari17.5"],
    license: { fileName: "licences/playground.md" },
    reportCompressedSize: false,
    rolldownOptions: {
      input: pages,
      checks: { pluginTimings: false },
      output: {
        // `web({ url })` takes a folder, in which the file must have its own name.
        assetFileNames: ({ names }) =>
          names.includes("esbuild.wasm") ? "assets/esbuild-[hash]/esbuild.wasm" : "assets/[name]-[hash][extname]",
      },
    },
  },
});
