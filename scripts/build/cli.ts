import { bundle } from "./bundle.ts";

/** `cli.js`, with the parts that it loads later. It imports the package's Node entries as they are built. */
export async function buildCli(): Promise<[string, string][]> {
  const files = await bundle({
    input: { cli: "src/cli/main.ts" },
    external: /^(node:|sandglass(\/|$))/,
    output: {
      format: "es",
      entryFileNames: "cli.js",
      chunkFileNames: "cli-[hash].js",
      paths: (specifier) => specifier.replace(/^sandglass$/, "./node.js").replace(/^sandglass\/(.+)/, "./$1.node.js"),
    },
  });
  return [...files].map(([file, code]) => [file, file === "cli.js" ? `#!/usr/bin/env node\n${code}` : code]);
}
