import { bundle } from "./bundle.ts";
import { builtFileOf, isOwnEntry } from "./subpaths.ts";

/** `cli.js`, with the parts that it loads later. It imports the package's Node entries as they are built. */
export async function buildCli(): Promise<[string, string][]> {
  const files = await bundle({
    input: { cli: "src/cli/main.ts" },
    external: (specifier) => specifier.startsWith("node:") || isOwnEntry(specifier),
    output: {
      format: "es",
      entryFileNames: "cli.js",
      chunkFileNames: "cli-[hash].js",
      paths: (specifier) => builtFileOf(specifier, "node"),
    },
  });
  return [...files].map(([file, code]) => [file, file === "cli.js" ? `#!/usr/bin/env node\n${code}` : code]);
}
