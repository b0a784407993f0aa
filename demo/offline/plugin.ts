import { createHash } from "node:crypto";
import { fileURLToPath } from "node:url";
import type { Plugin } from "vite";

const WORKER = "service-worker.js";
/** Python, its packages and the tools for web apps are most of the site by size, so only their users download them. */
const LATE = /^assets\/(python-.*\.bin$|wheels-|esbuild-|web-)/;

/** Builds the service worker, and gives it the list of the site's files. */
export function offline(): Plugin {
  return {
    name: "offline",
    apply: "build",
    enforce: "post",
    buildStart(): void {
      const id = fileURLToPath(new URL("service-worker.ts", import.meta.url));
      this.emitFile({ type: "chunk", id, fileName: WORKER });
    },
    generateBundle(_options, bundle): void {
      const files = Object.keys(bundle).sort();
      const [pages, assets] = [
        files.filter((file) => file.endsWith(".html")),
        files.filter((file) => file.startsWith("assets/")),
      ];
      const hash = createHash("sha256").update(files.join());
      for (const page of pages) hash.update(bundle[page]?.type === "asset" ? bundle[page].source : "");
      const [early, late] = [assets.filter((file) => !LATE.test(file)), assets.filter((file) => LATE.test(file))];
      const site = { version: hash.digest("hex").slice(0, 12), pages, early, late };
      const worker = bundle[WORKER];
      if (worker?.type !== "chunk") throw new Error("The service worker was not built.");
      worker.code = `const SITE = ${JSON.stringify(site)};\n${worker.code}`;
    },
  };
}
