import { fileURLToPath } from "node:url";
import type { Alias } from "vite";

const DIST = fileURLToPath(new URL("../dist", import.meta.url));

/** Points `sandglass` and its subpaths at the built package, as `exports` does for a user. */
export function builtAliases(host: "browser" | "node"): Alias[] {
  return [
    { find: /^sandglass$/, replacement: `${DIST}/${host === "node" ? "node" : "index"}.js` },
    { find: /^sandglass\/(.+)$/, replacement: `${DIST}/$1${host === "node" ? ".node" : ""}.js` },
  ];
}
