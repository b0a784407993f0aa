import { bytesOf, type DirectoryInode, type Inode, type Link } from "./inode.ts";
import { entries, get, type OrderedMap, put, remove } from "./ordered-map.ts";
import { childPath, MAX_PATH_BYTES, utf8Length } from "./paths.ts";

export const ROOT_INO = 1;
/** After /workspace and /tmp, in the order that initial-tree.ts adds them. */
export const DEV_INO = 4;
/** Lower numbers belong to the entries that every sandbox starts with. */
export const FIRST_FREE_INO = 32;

/** All files of a sandbox at one moment. It never changes, so keeping it is a snapshot and sharing it a fork. */
export interface Tree {
  readonly inodes: OrderedMap<number, Inode>;
  /** The sizes of all files and symbolic links. */
  readonly bytes: number;
  /** The names of files, folders and links, less the built-in ones. */
  readonly files: number;
  readonly nextIno: number;
}

export interface Entry {
  readonly path: string;
  readonly inode: Inode;
}

/** /, /workspace, /tmp and /dev cannot be removed or moved, as if each were mounted. */
export function isMountPoint(ino: number): boolean {
  return ino <= DEV_INO;
}

export function inodeAt(tree: Tree, ino: number): Inode | undefined {
  return get(tree.inodes, ino);
}

/** For a number that the tree itself gave as a parent. */
export function directoryAt(tree: Tree, ino: number): DirectoryInode {
  const inode = inodeAt(tree, ino);
  if (inode?.kind !== "directory") throw new Error(`inode ${ino} is not a folder`);
  return inode;
}

export function childOf(tree: Tree, directory: DirectoryInode, name: string): Inode | undefined {
  const ino = get(directory.entries, name);
  return ino === undefined ? undefined : inodeAt(tree, ino);
}

/** Sorted by name. */
export function childrenOf(tree: Tree, directory: DirectoryInode): [string, Inode][] {
  return entries(directory.entries).map(([name, ino]): [string, Inode] => [name, inodeAt(tree, ino) as Inode]);
}

/** Finds what is at a resolved path, following no link. It keeps its place, so deep paths in order stay cheap. */
export function inodeFinder(tree: Tree): (path: string) => Inode | undefined {
  const root: Entry = { path: "", inode: directoryAt(tree, ROOT_INO) };
  const trail: Entry[] = [];
  const leadsTo = (path: string, { path: folder }: Entry): boolean =>
    path[folder.length] === "/" && path.slice(0, folder.length) === folder;
  return (path): Inode | undefined => {
    if (path === "/") return root.inode;
    while (trail.length > 0 && !leadsTo(path, trail.at(-1) as Entry)) trail.pop();
    let at = trail.at(-1) ?? root;
    while (at.path.length < path.length) {
      const slash = path.indexOf("/", at.path.length + 1);
      const end = slash < 0 ? path.length : slash;
      const inode = at.inode.kind === "directory" && childOf(tree, at.inode, path.slice(at.path.length + 1, end));
      if (!inode) return undefined;
      at = { path: path.slice(0, end), inode };
      trail.push(at);
    }
    return at.inode;
  };
}

/** Sets or, given no inode, deletes one row of the inode table. */
export function withInode(tree: Tree, ino: number, inode: Inode | undefined): Tree {
  const old = inodeAt(tree, ino);
  const addedNames = ino < FIRST_FREE_INO ? 0 : (inode?.links.length ?? 0) - (old?.links.length ?? 0);
  return {
    inodes: inode ? put(tree.inodes, ino, inode) : remove(tree.inodes, ino),
    bytes: tree.bytes + bytesOf(inode) - bytesOf(old),
    files: tree.files + addedNames,
    nextIno: Math.max(tree.nextIno, ino + 1),
  };
}

export function withEntry(directory: DirectoryInode, name: string, child: Inode): DirectoryInode {
  const subfolders = directory.subfolders + Number(child.kind === "directory");
  return { ...directory, entries: put(directory.entries, name, child.ino), subfolders };
}

export function withoutEntry(directory: DirectoryInode, name: string, child: Inode): DirectoryInode {
  const subfolders = directory.subfolders - Number(child.kind === "directory");
  return { ...directory, entries: remove(directory.entries, name), subfolders };
}

/**
 * The absolute path of a link, or of the root given none. A cycle gives a path that is too long.
 * `known` holds the paths of this tree's folders between calls, so many deep links stay cheap.
 */
export function pathOf(tree: Tree, link: Link | undefined, known?: Map<number, string>): string {
  const chain: Link[] = [];
  let path = "";
  for (let at = link; at && !path && chain.length <= MAX_PATH_BYTES; at = directoryAt(tree, at.parent).links[0]) {
    chain.push(at);
    path = known?.get(at.parent) ?? "";
  }
  for (const { parent, name } of chain.reverse()) {
    known?.set(parent, path);
    path += `/${name}`;
  }
  return path || "/";
}

/** Everything below a folder, each folder before its contents, in name order. */
export function* descendants(tree: Tree, top: Entry): Generator<Entry, void, void> {
  const pending: Entry[] = [];
  for (let entry: Entry | undefined = top; entry; entry = pending.pop()) {
    if (entry !== top) yield entry;
    if (entry.inode.kind !== "directory") continue;
    for (const [name, inode] of childrenOf(tree, entry.inode).reverse()) {
      pending.push({ path: childPath(entry.path, name), inode });
    }
  }
}

/** Every entry must stay reachable by its absolute path, which also bounds the depth of the tree. */
export function fitsAt(tree: Tree, entry: Entry): boolean {
  const pending = [{ inode: entry.inode, length: utf8Length(entry.path) }];
  for (let at = pending.pop(); at; at = pending.pop()) {
    if (at.length > MAX_PATH_BYTES) return false;
    if (at.inode.kind !== "directory") continue;
    for (const [name, ino] of entries(at.inode.entries)) {
      const length = at.length + 1 + utf8Length(name);
      if (length > MAX_PATH_BYTES) return false;
      if (at.inode.subfolders > 0) pending.push({ inode: inodeAt(tree, ino) as Inode, length });
    }
  }
  return true;
}
