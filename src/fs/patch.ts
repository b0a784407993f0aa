import { atOnce, type Steps } from "../pacing.ts";
import { type ChunkEdit, type Content, diffContent, EMPTY_CONTENT, editContent } from "./content.ts";
import {
  type Body,
  type DirectoryInode,
  EMPTY_DIRECTORY,
  type Inode,
  type Link,
  sameLink,
  timesWith,
} from "./inode.ts";
import { differences, get, lastKey } from "./ordered-map.ts";
import { ensure, ensureWellFormed, type InodePatch, type Patch } from "./patch-format.ts";
import { MAX_PATH_BYTES, utf8Length } from "./paths.ts";
import {
  DEV_INO,
  directoryAt,
  FIRST_FREE_INO,
  fitsAt,
  inodeAt,
  isMountPoint,
  pathOf,
  ROOT_INO,
  type Tree,
  withEntry,
  withInode,
  withoutEntry,
} from "./tree.ts";

export type { Patch };

const LARGEST_BUFFER_BYTES = 4 * 2 ** 20;

const contentOf = (inode: Inode | undefined): Content => (inode?.kind === "file" ? inode.content : EMPTY_CONTENT);

function describe(before: Inode | undefined, after: Inode): InodePatch {
  const { ino, mode, times, links } = after;
  if (after.kind === "symlink") return { ino, mode, times, links, kind: "symlink", target: after.target };
  if (after.kind !== "file") return { ino, mode, times, links, kind: "directory" };
  const edits = diffContent(contentOf(before), after.content);
  return { ino, mode, times, links, kind: "file", size: after.content.size, edits };
}

/** Costs what differs between the trees, not what they share. */
export const diffTrees = (first: Tree, second: Tree): Patch => atOnce(diffInSteps(first, second));

export function* diffInSteps(first: Tree, second: Tree): Steps<Patch> {
  const removed: number[] = [];
  const changed: InodePatch[] = [];
  for (const { key, before, after } of differences(first.inodes, second.inodes)) {
    if (!after) removed.push(key);
    // /dev is the same in every tree, though two threads each have their own copy of it.
    else if (after.kind !== "device" && key !== DEV_INO) changed.push(describe(before, after));
    yield;
  }
  return { nextIno: second.nextIno, removed, changed: yield* inFewBuffers(changed) };
}

export const editsIn = (changed: readonly InodePatch[]): ChunkEdit[] =>
  changed.flatMap((inode) => (inode.kind === "file" ? inode.edits : []));

/** They are the patch's own, so they can be transferred. */
export const buffersOf = ({ changed }: Patch): ArrayBuffer[] => [
  ...new Set(editsIn(changed).map(({ bytes }) => bytes.buffer as ArrayBuffer)),
];

/** A message clones the whole buffer of each view in it, and pays more for each buffer than for its bytes. */
function* inFewBuffers(changed: readonly InodePatch[]): Steps<InodePatch[]> {
  let left = editsIn(changed).reduce((sum, { bytes }) => sum + bytes.length, 0);
  let room = new Uint8Array(0);
  const moved = (edit: ChunkEdit): ChunkEdit => {
    const { length } = edit.bytes;
    if (length > room.length) room = new Uint8Array(Math.min(left, LARGEST_BUFFER_BYTES));
    const bytes = room.subarray(0, length);
    bytes.set(edit.bytes);
    room = room.subarray(length);
    left -= length;
    return { ...edit, bytes };
  };
  const gathered: InodePatch[] = [];
  for (const inode of changed) {
    const edits: ChunkEdit[] = [];
    for (const edit of inode.kind === "file" ? inode.edits : []) {
      edits.push(moved(edit));
      yield;
    }
    gathered.push(inode.kind === "file" ? { ...inode, edits } : inode);
  }
  return gathered;
}

function bodyOf(old: Inode | undefined, change: InodePatch, adopts: boolean): Body {
  if (change.kind === "symlink") return { kind: "symlink", target: change.target };
  if (change.kind === "directory") {
    const { entries, subfolders } = old?.kind === "directory" ? old : EMPTY_DIRECTORY;
    return { kind: "directory", entries, subfolders };
  }
  const content = editContent(contentOf(old), change.size, change.edits, adopts);
  ensure(content, "an edit does not fit its file");
  return { kind: "file", content };
}

/** Copies field by field, so that nothing unchecked is kept. */
function rebuild(old: Inode | undefined, change: InodePatch, adopts: boolean): Inode {
  return {
    ino: change.ino,
    mode: change.mode,
    times: timesWith(change.times, {}, change.times.ctimeMs),
    links: change.links.map(({ parent, name }): Link => ({ parent, name })),
    ...bodyOf(old, change, adopts),
  };
}

function staysInPlace(old: Inode | undefined, change: InodePatch): boolean {
  if (old?.kind !== change.kind || old.links.length !== change.links.length) return false;
  return old.links.every((link, index): boolean => sameLink(link, change.links[index]));
}

function unlinkEverywhere(start: Tree, inode: Inode): Tree {
  ensure(!isMountPoint(inode.ino) && inode.kind !== "device", "a built-in entry is moved or removed");
  let tree = start;
  for (const { parent, name } of inode.links) {
    tree = withInode(tree, parent, withoutEntry(directoryAt(tree, parent), name, inode));
  }
  return tree;
}

/** Each folder is stored once, however many names it gains. */
function linkAll(start: Tree, inodes: readonly Inode[]): Tree {
  const folders = new Map<number, DirectoryInode>();
  for (const inode of inodes) {
    ensure(inode.links.length > 0, "an inode has no name");
    ensure(inode.ino >= FIRST_FREE_INO || inode.kind === "directory", "a file has a built-in number");
    for (const { parent, name } of inode.links) {
      const folder = folders.get(parent) ?? inodeAt(start, parent);
      ensure(folder?.kind === "directory" && parent !== DEV_INO, "a parent is not a writable folder");
      ensure(get(folder.entries, name) === undefined, "a name is taken twice");
      folders.set(parent, withEntry(folder, name, inode));
    }
  }
  let tree = start;
  for (const [ino, folder] of folders) tree = withInode(tree, ino, folder);
  return tree;
}

function replaceInode(tree: Tree, ino: number, change?: InodePatch, adopts = false): Tree {
  const old = inodeAt(tree, ino);
  ensure(old?.kind !== "directory" || !old.entries || change?.kind === "directory", "a removed folder has entries");
  return withInode(tree, ino, change && rebuild(old, change, adopts));
}

function ensurePathsFit(base: Tree, tree: Tree, placed: readonly InodePatch[]): void {
  const folderPaths = new Map<number, string>();
  for (const { ino, links, kind } of placed) {
    const old = inodeAt(base, ino);
    for (const link of links) {
      const path = pathOf(tree, link, folderPaths);
      ensure(utf8Length(path) <= MAX_PATH_BYTES, "a path is too long or has a cycle");
      // The contents of a new folder are all new or moved, and so are checked for themselves.
      if (kind !== "directory" || old?.kind !== "directory") continue;
      // A move that made no path longer cost the guest nothing, so it must not cost a walk here.
      const hasGrown = utf8Length(path) > utf8Length(pathOf(base, old.links[0]));
      ensure(!hasGrown || fitsAt(tree, { path, inode: directoryAt(tree, ino) }), "a path is too long");
    }
  }
}

/**
 * Throws on a patch that is malformed or that would give anything but a proper tree. With `adopts` the tree keeps the
 * patch's buffers, each for as long as any file in it: that is for a whole tree at once, or for edits that have a buffer each.
 */
export function applyPatch(base: Tree, patch: Patch, adopts = false): Tree {
  ensureWellFormed(patch);
  const placed = patch.changed.filter((change): boolean => !staysInPlace(inodeAt(base, change.ino), change));
  let tree = base;
  // Old names go first and new ones last, so that entries can trade places.
  for (const ino of patch.removed) {
    const old = inodeAt(base, ino);
    ensure(old, "a removed inode does not exist");
    tree = unlinkEverywhere(tree, old);
  }
  for (const { ino } of placed) {
    const old = inodeAt(base, ino);
    if (old) tree = unlinkEverywhere(tree, old);
  }
  for (const ino of patch.removed) tree = replaceInode(tree, ino);
  for (const change of patch.changed) {
    ensure(change.ino >= ROOT_INO && change.ino !== DEV_INO, "a reserved inode is changed");
    tree = replaceInode(tree, change.ino, change, adopts);
  }
  tree = linkAll(
    tree,
    placed.map(({ ino }): Inode => inodeAt(tree, ino) as Inode),
  );
  ensurePathsFit(base, tree, placed);
  ensure(patch.nextIno >= FIRST_FREE_INO && patch.nextIno > (lastKey(tree.inodes) ?? 0), "a number would be reused");
  return { ...tree, nextIno: patch.nextIno };
}
