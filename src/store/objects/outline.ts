import { isExported } from "../../fs/archive/format.ts";
import { namesLeadingTo } from "../../fs/changes.ts";
import type { Inode } from "../../fs/inode.ts";
import { differences, entries, get, type OrderedMap, put, remove } from "../../fs/ordered-map.ts";
import { childOf, DEV_INO, directoryAt, pathOf, ROOT_INO, type Tree } from "../../fs/tree.ts";
import { EMPTY_FOLDER, type FolderChange, type FolderNode, withChanges } from "./folder-trie.ts";

/** A tree in the shape that it is stored in. Like the tree it never changes, and the next one is made from it. */
export interface Outline {
  readonly tree: Tree;
  readonly folders: OrderedMap<number, FolderNode>;
  readonly hardLinked: OrderedMap<number, Inode>;
}

/** Costs what differs between the trees. */
export function outlineOf(tree: Tree, last: Outline | undefined): Outline {
  if (last?.tree === tree) return last;
  let { folders, hardLinked } = last ?? {};
  const changed = differences(last?.tree.inodes, tree.inodes);
  const changedNames = namesLeadingTo(changed, tree);
  for (const { key, before, after } of changed) {
    if (before?.kind === "directory" && after?.kind !== "directory") folders = remove(folders, key);
    if (after && after.links.length > 1) hardLinked = put(hardLinked, key, after);
    else if (before && before.links.length > 1) hardLinked = remove(hardLinked, key);
  }
  const changedFolders = [ROOT_INO];
  const childIn = (folder: number, name: string): Inode | undefined => {
    const child = childOf(tree, directoryAt(tree, folder), name);
    return child?.ino === DEV_INO ? undefined : child;
  };
  for (const folder of changedFolders) {
    for (const name of changedNames.get(folder) ?? []) {
      const child = childIn(folder, name);
      if (child?.kind === "directory" && changedNames.has(child.ino)) changedFolders.push(child.ino);
    }
  }
  for (const folder of changedFolders.reverse()) {
    const changes = Array.from(changedNames.get(folder) ?? [], (name): FolderChange => {
      const inode = childIn(folder, name);
      const inside = inode?.kind === "directory" ? (get(folders, inode.ino) ?? EMPTY_FOLDER) : undefined;
      return [name, inode && { name, inode, inside }];
    });
    folders = put(folders, folder, withChanges(get(folders, folder) ?? EMPTY_FOLDER, changes));
  }
  return { tree, folders, hardLinked };
}

export function topOf({ folders }: Outline, withTmp: boolean): FolderNode {
  return withChanges(get(folders, ROOT_INO) ?? EMPTY_FOLDER, withTmp ? [] : [["tmp", undefined]]);
}

/** The paths of each file that has several, in order. */
export function hardLinksOf({ tree, hardLinked }: Outline, withTmp: boolean): string[][] {
  return entries(hardLinked)
    .map(([, { links }]) =>
      links
        .map((link) => pathOf(tree, link))
        .filter((path) => withTmp || isExported(path))
        .sort(),
    )
    .filter((paths) => paths.length > 1)
    .sort(([first = ""], [second = ""]) => (first < second ? -1 : 1));
}
