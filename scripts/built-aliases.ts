import { fileURLToPath } from "node:url";
import type { Alias } from "vite";
import { builtFileOf, type Host, SUBPATHS } from "./build/subpaths.ts";

const DIST = new URL("../dist/", import.meta.url);

/** Points `sandglass` and its subpaths at the built package, as `exports` does for a user. */
export function builtAliases(host: Host): Alias[] {
  return ["sandglass", ...Object.keys(SUBPATHS).map((name) => `sandglass/${name}`)].map((specifier) => ({
    find: new RegExp(`^${specifier}$`),
    replacement: fileURLToPath(new URL(builtFileOf(specifier, host), DIST)),
  }));
}
