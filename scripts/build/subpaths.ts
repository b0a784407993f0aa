import { existsSync, readFileSync } from "node:fs";

const manifest: { exports: Record<string, { types?: string }>; peerDependencies: Record<string, string> } = JSON.parse(
  readFileSync("package.json", "utf8"),
);

/** The source file of each subpath that package.json exports, by the subpath's name. */
export const SUBPATHS: Readonly<Record<string, string>> = Object.fromEntries(
  Object.entries(manifest.exports)
    .flatMap(([path, { types }]) =>
      path !== "." && types ? [[path.slice(2), types.replace(/^.\/dist\/types(.+)\.d\.ts$/, "src$1.ts")] as const] : [],
    )
    .filter(([, entry]) => existsSync(entry)),
);

/** Peers are the user's to install, and are never bundled. */
export function isPeer(specifier: string): boolean {
  return Object.keys(manifest.peerDependencies).some((name) => `${specifier}/`.startsWith(`${name}/`));
}
