import { Failure } from "../kit/messages.ts";
import { objectOf } from "../packages/bytes.ts";
import { type Entry, isPackageName, SECTIONS } from "./manifest.ts";

/** Packages by their location, such as `node_modules/a/node_modules/b`. The project itself is at "". */
export type Tree = Map<string, Entry>;

export interface Edge {
  readonly from: string;
  readonly name: string;
  readonly spec: string;
  readonly dev: boolean;
  readonly optional: boolean;
  readonly peer: boolean;
}

const MODULES = "node_modules/";

export const childOf = (location: string, name: string): string => `${location && `${location}/`}${MODULES}${name}`;

/** False for the project, and for a folder that is linked to. */
export const isInstalled = (location: string): boolean => `/${location}`.includes(`/${MODULES}`);

export const isOutside = (location: string): boolean => location.split("/")[0] === "..";

export const nameAt = (location: string): string =>
  location.slice(`/${location}`.lastIndexOf(`/${MODULES}`) + MODULES.length);

/** Where Node looks next for a package. */
export function parentOf(location: string): string {
  const end = isInstalled(location) ? location.lastIndexOf(`/${MODULES}`) : location.lastIndexOf("/");
  return location.slice(0, Math.max(0, end));
}

export const levelsFrom = (location: string): string[] =>
  location ? [location, ...levelsFrom(parentOf(location))] : [""];

export const isBelow = (level: string, location: string): boolean => !level || `${location}/`.startsWith(`${level}/`);

/** The location that `require(name)` finds. */
export const lookUp = (tree: Tree, from: string, name: string): string | undefined =>
  levelsFrom(from)
    .map((level) => childOf(level, name))
    .find((location) => tree.has(location));

/** What a package needs, in name order. A later section wins over an earlier one. */
export function edgesOf(from: string, entry: Entry): Edge[] {
  const edges = new Map<string, Edge>();
  for (const section of isOutside(from) || entry.link ? [] : SECTIONS) {
    for (const [name, spec] of Object.entries(entry[section] ?? {})) {
      if (!isPackageName(name)) throw new Failure(`${from || "package.json"} depends on an invalid name: ${name}`);
      if (isInstalled(from) && entry.bundleDependencies?.includes(name)) continue;
      const peer = section === "peerDependencies";
      const optional = peer
        ? objectOf(entry.peerDependenciesMeta?.[name]).optional === true
        : section === "optionalDependencies";
      edges.set(name, { from, name, spec, dev: section === "devDependencies", optional, peer });
    }
  }
  return [...edges.values()].sort((a, b) => a.name.localeCompare(b.name, "en"));
}

/** The locations that the project reaches over the edges that `follows` accepts. */
export function reachable(tree: Tree, follows: (edge: Edge, target: Entry) => boolean): Set<string> {
  const found = new Set([""]);
  for (const location of found) {
    const entry = tree.get(location) ?? {};
    if (entry.link) found.add(entry.resolved ?? "");
    for (const edge of edgesOf(location, entry)) {
      const target = lookUp(tree, location, edge.name);
      if (target && !(edge.peer && edge.optional) && follows(edge, tree.get(target) as Entry)) found.add(target);
    }
  }
  for (const [location, { inBundle }] of tree) if (inBundle && found.has(parentOf(location))) found.add(location);
  return found;
}

/** Drops what nothing needs, and marks what only development, optional or peer dependencies need. */
export function tidy(tree: Tree): void {
  const without = (...kinds: ("dev" | "optional" | "peer")[]): Set<string> =>
    reachable(tree, (edge) => !kinds.some((kind) => edge[kind]));
  const [all, notDev, notOptional, notPeer] = [without(), without("dev"), without("optional"), without("peer")];
  const essential = without("dev", "optional");
  for (const [location, entry] of tree) {
    if (!all.has(location)) tree.delete(location);
    if (entry.link) continue;
    entry.dev = !notDev.has(location) || undefined;
    entry.optional = !notOptional.has(location) || undefined;
    entry.devOptional = !(essential.has(location) || entry.dev || entry.optional) || undefined;
    entry.peer = !notPeer.has(location) || undefined;
  }
}
