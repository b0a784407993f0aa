import { dirname } from "../../fs/paths.ts";
import type { Task } from "../../worker/syscalls.ts";
import { Failure } from "../kit/messages.ts";
import { namesIn } from "../packages/bytes.ts";
import type { Draft } from "../packages/draft.ts";
import { readInstalled } from "./load.ts";
import { type Entry, entryOf, fitsPlatform, relativePath } from "./manifest.ts";
import type { Project } from "./project.ts";
import type { Sources } from "./sources.ts";
import { manifestIn } from "./tarball.ts";
import { childOf, isInstalled, isOutside, levelsFrom, nameAt, parentOf, reachable, type Tree } from "./tree.ts";

export interface Outcome {
  added: number;
  removed: number;
  changed: number;
  /** The packages whose install scripts were not run. */
  readonly skipped: string[];
}

/** The part of a tree that belongs on the disk, each package before those inside it. */
function wantedOf(project: Project, tree: Tree): Tree {
  const omitted = project.config.omitted(project.tool.process.env.NODE_ENV) as ("dev" | "optional" | "peer")[];
  const locations = reachable(tree, (edge, entry) => {
    if (omitted.some((kind) => edge[kind])) return false;
    if (fitsPlatform(entry) || project.config.isOn("force")) return fitsPlatform(entry) || !entry.optional;
    if (entry.optional || edge.optional) return false;
    throw new Failure(`EBADPLATFORM: ${edge.name} is for ${[entry.os ?? [], entry.cpu ?? []].flat().join(", ")} only`);
  });
  const installed = [...locations].filter(isInstalled).sort();
  return new Map(installed.map((location) => [location, tree.get(location) as Entry]));
}

function* linkCommands(project: Project, tree: Tree, wanted: Tree, draft: Draft, levels: string[]): Task<void> {
  const links = new Map<string, string>();
  for (const [location, entry] of wanted) {
    const { bin = {} } = entry.link ? (tree.get(entry.resolved ?? "") ?? {}) : entry;
    for (const [command, file] of Object.entries(bin)) {
      const link = project.pathOf(childOf(parentOf(location), `.bin/${command}`));
      const path = project.pathOf(`${location}/${file}`);
      if (links.has(link) || draft.inodeAt(path)?.kind !== "file") continue;
      links.set(link, relativePath(dirname(link), path));
      yield* draft.makeExecutable(path);
    }
  }
  for (const folder of levels.map((level) => project.pathOf(childOf(level, ".bin")))) {
    for (const path of namesIn(project.tool, folder).map((name) => `${folder}/${name}`))
      if (!links.has(path) && draft.inodeAt(path)?.kind === "symlink") yield* draft.remove(path);
  }
  for (const [link, target] of links) yield* draft.link(link, target);
}

/** Drafts the changes that make node_modules match a tree. With `isClean`, nothing that is there is kept. */
export function* arrange(
  project: Project,
  sources: Sources,
  tree: Tree,
  draft: Draft,
  isClean: boolean,
): Task<Outcome> {
  const wanted = wantedOf(project, tree);
  const tops = [...tree.keys()].filter((location) => !isInstalled(location) && !isOutside(location));
  for (const top of isClean ? tops : []) yield* draft.remove(project.pathOf(childOf(top, "")));
  const present: Tree = isClean ? new Map() : yield* readInstalled(project, tops);
  const outcome: Outcome = { added: 0, removed: 0, changed: 0, skipped: [] };
  const isBundled = (location: string): boolean =>
    levelsFrom(parentOf(location)).some((level) => wanted.get(level)?.bundleDependencies);
  for (const location of present.keys()) {
    if (wanted.has(location) || isBundled(location)) continue;
    yield* draft.remove(project.pathOf(location));
    yield* draft.prune(dirname(project.pathOf(location)), project.pathOf("node_modules"));
    outcome.removed++;
  }
  const isCurrent = (location: string, entry: Entry): boolean => {
    const old = present.get(location);
    if (!old || old.link || entry.link) return old?.link === entry.link && !!old && old.resolved === entry.resolved;
    return old.version === entry.version && old.name === entry.name && !sources.isUnpacked(entry);
  };
  const due = [...wanted].filter(([location, entry]) => !entry.inBundle && !isCurrent(location, entry));
  for (const [location, entry] of due) if (!entry.link) sources.expectFiles(entry.name ?? nameAt(location), entry);
  for (const [index, [location, entry]] of due.entries()) {
    const [path, name] = [project.pathOf(location), entry.name ?? nameAt(location)];
    outcome[present.has(location) ? "changed" : "added"]++;
    if (entry.link) {
      yield* draft.link(path, relativePath(dirname(path), project.pathOf(entry.resolved ?? "")) || ".");
      continue;
    }
    const label = `${name}@${entry.version}`;
    yield* project.progress(`[${index + 1}/${due.length}] ${label}`);
    const files = yield* sources.filesOf(name, entry);
    // The packages inside it stay.
    if (draft.inodeAt(path)?.kind !== "directory") yield* draft.remove(path);
    else
      for (const old of namesIn(project.tool, path)) if (old !== "node_modules") yield* draft.remove(`${path}/${old}`);
    for (const [file, { content, mode }] of files) {
      const isAllowed = entry.bundleDependencies || !file.startsWith("node_modules/");
      if (isAllowed) yield* draft.write(`${path}/${file}`, content, mode);
    }
    const { hasInstallScript, bin, license } = entryOf(manifestIn(project.tool, files, label));
    Object.assign(entry, { bin, license: entry.license ?? license });
    if (hasInstallScript || files.has("binding.gyp")) outcome.skipped.push(label);
    if (entry.deprecated) yield* project.warn(`deprecated ${label}: ${entry.deprecated}`);
  }
  const owners = [...wanted].filter(([, entry]) => !entry.link).map(([location]) => location);
  yield* linkCommands(project, tree, wanted, draft, [...tops, ...owners]);
  return outcome;
}
