import { readFileSync } from "node:fs";

interface Manifest {
  readonly exports: Record<string, { types?: string; node?: string; default?: string }>;
  readonly peerDependencies: Record<string, string>;
}

export type Host = "browser" | "node";

const manifest: Manifest = JSON.parse(readFileSync(new URL("../../package.json", import.meta.url), "utf8"));

/** The source file of each subpath that package.json exports, by the subpath's name. */
export const SUBPATHS: Readonly<Record<string, string>> = Object.fromEntries(
  Object.entries(manifest.exports).flatMap(([path, { types }]) =>
    path !== "." && types ? [[path.slice(2), types.replace(/^.\/dist\/types(.+)\.d\.ts$/, "src$1.ts")] as const] : [],
  ),
);

export const isOwnEntry = (specifier: string): boolean => /^sandglass(\/|$)/.test(specifier);

/** The file in dist that `sandglass` or one of its subpaths means on a host. Any other specifier stays as it is. */
export function builtFileOf(specifier: string, host: Host): string {
  const files = isOwnEntry(specifier) ? manifest.exports[specifier.replace("sandglass", ".")] : undefined;
  return ((host === "node" && files?.node) || files?.default)?.replace("/dist", "") ?? specifier;
}

/** Peers are the user's to install, and are never bundled. */
export function isPeer(specifier: string): boolean {
  return Object.keys(manifest.peerDependencies).some((name) => `${specifier}/`.startsWith(`${name}/`));
}
