import { copyContent, equalContent } from "./content.ts";
import { type Inode, sameLink } from "./inode.ts";
import { differences } from "./ordered-map.ts";
import { descendants, inodeFinder, pathOf, type Tree } from "./tree.ts";

export interface PathChange {
  type: "added" | "modified" | "removed";
  path: string;
}

function looksTheSame(before: Inode, after: Inode): boolean {
  if (before.mode !== after.mode) return false;
  if (before.kind === "file" && after.kind === "file") return equalContent(before.content, after.content);
  if (before.kind === "symlink" && after.kind === "symlink") return before.target === after.target;
  return true;
}

function pathCollector(tree: Tree, paths: Set<string>): (inode: Inode, withContents: boolean) => void {
  const folderPaths = new Map<number, string>();
  const walked = new Set<number>();
  return (inode, withContents): void => {
    for (const link of inode.links) {
      const path = pathOf(tree, link, folderPaths);
      paths.add(path);
      if (!withContents || walked.has(inode.ino)) continue;
      for (const entry of descendants(tree, { path, inode })) {
        paths.add(entry.path);
        walked.add(entry.inode.ino);
      }
    }
  };
}

/**
 * The files, folders and links that differ, sorted by absolute path. Times do not count.
 * A path that changes kind is removed and then added.
 */
export function changedPaths(first: Tree, second: Tree): PathChange[] {
  const suspects = new Set<string>();
  const [addOld, addNew] = [pathCollector(first, suspects), pathCollector(second, suspects)];
  for (const { before, after } of differences(first.inodes, second.inodes)) {
    // Moving a folder changes the path of inodes that are themselves untouched.
    const moved = before?.kind === "directory" && !!after && !sameLink(before.links[0], after.links[0]);
    if (before) addOld(before, moved);
    if (after) addNew(after, moved);
  }
  const changes: PathChange[] = [];
  const [findOld, findNew] = [inodeFinder(first), inodeFinder(second)];
  for (const path of [...suspects].sort()) {
    const [before, after] = [findOld(path), findNew(path)];
    if (before && before.kind === after?.kind) {
      if (!looksTheSame(before, after)) changes.push({ type: "modified", path });
      continue;
    }
    if (before) changes.push({ type: "removed", path });
    if (after) changes.push({ type: "added", path });
  }
  return changes;
}

const finders = new WeakMap<Tree, ReturnType<typeof inodeFinder>>();

/** The regular file at a resolved path, following no link. `read` copies. */
export function fileAt(tree: Tree, path: string): { read(): Uint8Array } | undefined {
  const find = finders.get(tree) ?? inodeFinder(tree);
  finders.set(tree, find);
  const inode = find(path);
  if (inode?.kind !== "file") return undefined;
  const { content } = inode;
  return { read: (): Uint8Array => copyContent(content) };
}
