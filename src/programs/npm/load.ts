import { attempt } from "../../fs/errno.ts";
import { basename } from "../../fs/paths.ts";
import type { Task } from "../../worker/syscalls.ts";
import { Failure } from "../kit/messages.ts";
import { isObject, type JsonObject, namesIn, objectOf } from "../packages/bytes.ts";
import { type Entry, entryOf, isPackageName, publishedEntryOf, relativePath, sortedByKey, textOf } from "./manifest.ts";
import type { Project } from "./project.ts";
import { childOf, isInstalled, isOutside, nameAt, parentOf, type Tree } from "./tree.ts";

export const lockfileOf = (project: Project): string =>
  project.tool.process.files.kindOf(project.pathOf("npm-shrinkwrap.json"))
    ? "npm-shrinkwrap.json"
    : "package-lock.json";

/** Version 1 nests its entries. */
function flatten(from: string, dependencies: unknown): [string, JsonObject][] {
  return Object.entries(objectOf(dependencies)).flatMap(([name, value]): [string, JsonObject][] => {
    const { requires, dependencies: nested, bundled, ...rest } = objectOf(value);
    const location = childOf(from, name);
    return [[location, { ...rest, inBundle: bundled, dependencies: requires }], ...flatten(location, nested)];
  });
}

/** Undefined if there is no lockfile. */
export function readLockfile(project: Project): Tree | undefined {
  const json = project.readJson(lockfileOf(project));
  if (!json) return undefined;
  const tree: Tree = new Map();
  const pairs = isObject(json.packages) ? Object.entries(json.packages) : flatten("", json.dependencies);
  for (const [location, value] of pairs) {
    const given = objectOf(value);
    const [resolved, integrity] = [textOf(given.resolved), textOf(given.integrity)];
    const isPlain = relativePath(project.root, project.pathOf(location)) === location;
    if (!isPlain || (isInstalled(location) && !isPackageName(nameAt(location))))
      throw new Failure(`${lockfileOf(project)} has an invalid location: ${location}`);
    if (isOutside(location) && isInstalled(location)) continue;
    const checked = { ...publishedEntryOf(given), resolved, integrity, inBundle: given.inBundle === true || undefined };
    tree.set(location, given.link ? { resolved, link: true } : { ...given, ...checked });
  }
  // Nothing is unpacked through a link.
  for (const location of tree.keys()) if (tree.get(parentOf(location))?.link) tree.delete(location);
  return tree;
}

export function formatLockfile(project: Project, tree: Tree): string {
  const { name = basename(project.root), version } = project.manifest;
  const packages = sortedByKey(new Map(tree).set("", entryOf(project.manifest)));
  return project.format({ name, version, lockfileVersion: 3, requires: true, packages });
}

/** What is in node_modules now, below each of the given folders. */
export function* readInstalled(project: Project, tops: readonly string[] = [""]): Task<Tree> {
  const { tool } = project;
  const tree: Tree = new Map();
  const pending = [...tops];
  for (const level of pending) {
    const folder = project.pathOf(childOf(level, ""));
    const names = namesIn(tool, folder).flatMap((name) =>
      name.startsWith("@") ? namesIn(tool, `${folder}/${name}`).map((inner) => `${name}/${inner}`) : name,
    );
    for (const location of names.filter(isPackageName).map((name) => childOf(level, name))) {
      const target = attempt(() => tool.process.files.readlink(project.pathOf(location)));
      if (target === undefined) {
        tree.set(location, installedAt(project, location));
        pending.push(location);
      } else {
        const path = project.pathOf(target.startsWith("/") ? target : `${location}/../${target}`);
        tree.set(location, { resolved: relativePath(project.root, path), link: true });
      }
      if (tool.spend(20_000)) yield* tool.pause();
    }
  }
  return tree;
}

/** A damaged package has no version, so it is installed again. */
function installedAt(project: Project, location: string): Entry {
  try {
    const entry = publishedEntryOf(project.readJson(`${location}/package.json`) ?? {});
    return { ...entry, name: entry.name === nameAt(location) ? undefined : entry.name };
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    return {};
  }
}

export function readFolder(project: Project, location: string): Entry {
  const json = project.readJson(`./${location}/package.json`);
  if (!json) throw new Failure(`ENOENT: there is no package.json in ${project.pathOf(location)}`);
  return entryOf(json);
}

/** The project's own entry, which depends on each of its workspaces. */
export function rootEntry(project: Project): Entry {
  const entry = entryOf(project.manifest);
  const folders = (entry.workspaces ?? []).flatMap((pattern) => {
    const folder = pattern.replace(/\/\*$/, "");
    if (/[*?{[!]/.test(folder)) throw new Failure(`a workspace must be a folder or end in "/*": ${pattern}`);
    if (folder === pattern) return folder;
    return namesIn(project.tool, project.pathOf(folder)).map((name) => `${folder}/${name}`);
  });
  for (const folder of folders) {
    const json = project.readJson(`${folder}/package.json`);
    if (!json) continue;
    const name = textOf(json.name) ?? basename(project.pathOf(folder));
    entry.dependencies = { ...entry.dependencies, [name]: `file:${folder}` };
    delete entry.devDependencies?.[name];
  }
  return entry;
}
