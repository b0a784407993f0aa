import { ErrnoError } from "./errno.ts";
import { type DirectoryInode, EXECUTE, type Inode, type Link, sameLink } from "./inode.ts";
import { MAX_NAME_BYTES, MAX_PATH_BYTES, segmentsOf, utf8Length } from "./paths.ts";
import { childOf, directoryAt, ROOT_INO, type Tree } from "./tree.ts";

export const MAX_SYMLINK_HOPS = 40;

/** Where a path leads, valid until the tree next changes. `name` may be "." or "..". */
export interface Location extends Link {
  /** Undefined when the folder exists and the last name does not. */
  readonly inode: Inode | undefined;
  readonly trailingSlash: boolean;
}

export interface LocateOptions {
  /** Whether a symbolic link in the last place is followed. */
  readonly follow: boolean;
  /** For opening with O_CREAT, which refuses a trailing slash before it looks at the last name. */
  readonly createsFile?: boolean;
  /** Where a relative path starts; the root if left out. */
  readonly from?: DirectoryInode;
  /** An inode outside the tree that is found in place of whatever has its name. */
  readonly shadow?: Inode;
  /** Whether folders without search permission refuse the lookup. */
  readonly checkPermissions?: boolean;
}

/** Checks a path or a link's target, and spells it as UTF-8 can. */
export function checkedPath(path: string): string {
  if (path === "") throw new ErrnoError("ENOENT");
  if (path.length > MAX_PATH_BYTES || utf8Length(path) > MAX_PATH_BYTES) throw new ErrnoError("ENAMETOOLONG");
  if (path.includes("\0")) throw new ErrnoError("EINVAL");
  return path.toWellFormed();
}

function step(tree: Tree, directory: DirectoryInode, name: string, options: LocateOptions): Inode | undefined {
  if (options.checkPermissions && !(directory.mode & EXECUTE)) throw new ErrnoError("EACCES");
  if (name === ".") return directory;
  if (name === "..") return directoryAt(tree, directory.links[0]?.parent ?? ROOT_INO);
  if (utf8Length(name) > MAX_NAME_BYTES) throw new ErrnoError("ENAMETOOLONG");
  if (sameLink(options.shadow?.links[0], { parent: directory.ino, name })) return options.shadow;
  return childOf(tree, directory, name);
}

export function locate(tree: Tree, path: string, options: LocateOptions): Location {
  const pending = segmentsOf(checkedPath(path)).reverse();
  let directory = (!path.startsWith("/") && options.from) || directoryAt(tree, ROOT_INO);
  if (directory.links.length === 0 && directory.ino !== ROOT_INO) throw new ErrnoError("ENOENT");
  let trailingSlash = path.endsWith("/");
  let hops = 0;
  for (let name = pending.pop(); name !== undefined; name = pending.pop()) {
    const inode = step(tree, directory, name, options);
    const isLast = pending.length === 0;
    if (isLast && trailingSlash && options.createsFile) throw new ErrnoError("EISDIR");
    if (inode?.kind === "symlink" && (options.follow || !isLast)) {
      if (++hops > MAX_SYMLINK_HOPS) throw new ErrnoError("ELOOP");
      if (inode.target.startsWith("/")) directory = directoryAt(tree, ROOT_INO);
      trailingSlash ||= isLast && inode.target.endsWith("/");
      pending.push(...segmentsOf(inode.target).reverse());
    } else if (isLast) {
      return { parent: directory.ino, name, inode, trailingSlash };
    } else if (inode?.kind === "directory") {
      directory = inode;
    } else {
      throw new ErrnoError(inode ? "ENOTDIR" : "ENOENT");
    }
  }
  return { parent: ROOT_INO, name: ".", inode: directory, trailingSlash };
}

export function existing({ inode, trailingSlash }: Location): Inode {
  if (!inode) throw new ErrnoError("ENOENT");
  if (trailingSlash && inode.kind !== "directory") throw new ErrnoError("ENOTDIR");
  return inode;
}
