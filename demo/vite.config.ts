import { fileURLToPath } from "node:url";
import { defineConfig } from "vite";
import { builtAliases } from "../scripts/built-aliases.ts";
import { offline } from "./offline/plugin.ts";

const pages = ["index.html", "lesson.html"].map((page) => fileURLToPath(new URL(page, import.meta.url)));

export default defineConfig({
  base: "./",
  resolve: { alias: builtAliases("browser") },
  plugins: [offline()],
  build: {
    // An inlined runtime would be loaded with the page, needed or not.
    assetsInlineLimit: (file) => file.endsWith(".svg"),
    chunkSizeWarningLimit: 800,
    cssTarget: ["chrome123", "firefox120", "safari17.5"],
    license: { fileName: "licences.md" },
    reportCompressedSize: false,
    rolldownOptions: { input: pages, checks: { pluginTimings: false } },
  },
});
