import { type Content, resizeContent, writeContent } from "./content.ts";
import { ErrnoError } from "./errno.ts";
import {
  type Body,
  bytesOf,
  type DirectoryInode,
  EXECUTE,
  FIFO,
  type FileInode,
  type Inode,
  type Link,
  MAX_LINKS,
  PERMISSIONS,
  sameLink,
  type TimeChanges,
  type Times,
  timesAt,
  timesWith,
  WRITE,
} from "./inode.ts";
import { existing, type LocateOptions, type Location, locate } from "./locate.ts";
import { type Handle, OpenInodes } from "./open-inodes.ts";
import { isWithin, MAX_PATH_BYTES, utf8Length } from "./paths.ts";
import { Protection } from "./read-only.ts";
import {
  DEV_INO,
  directoryAt,
  fitsAt,
  inodeAt,
  isMountPoint,
  pathOf,
  type Tree,
  withEntry,
  withInode,
  withoutEntry,
} from "./tree.ts";

export interface FileSystemOptions {
  readonly diskBytes: number;
  readonly maxFiles: number;
  readonly now: () => number;
  /** Absolute paths that guests cannot change. */
  readonly readOnly?: readonly string[];
}

const isDots = ({ name }: Link): boolean => name === "." || name === "..";

/** A mutable cursor over immutable trees, with Linux's rules and errors. A call that throws changes nothing. */
export class FileSystem {
  readonly options: FileSystemOptions;
  readonly #open = new OpenInodes();
  #tree: Tree;
  #checkPermissions = true;
  #knownProtection: Protection | undefined;

  constructor(tree: Tree, options: FileSystemOptions) {
    this.#tree = tree;
    this.options = options;
  }

  get tree(): Tree {
    return this.#tree;
  }

  /** Open files that the new tree lacks stay usable, as if they had been removed. */
  set tree(tree: Tree) {
    for (const ino of this.#open.linked()) {
      const old = inodeAt(this.#tree, ino) as Inode;
      const next = inodeAt(tree, ino);
      if (next?.kind !== old.kind || next.times.birthtimeMs !== old.times.birthtimeMs) this.#open.detach(old);
    }
    this.#tree = tree;
    this.#knownProtection = undefined;
  }

  get freeBytes(): number {
    return Math.max(0, this.options.diskBytes - this.#tree.bytes - this.#open.orphanBytes);
  }

  /** Makes all of the changes or none, with the rights of the sandbox's owner, whom permission bits do not stop. */
  transact(change: (draft: FileSystem) => void): void {
    const diskBytes = this.options.diskBytes - this.#open.orphanBytes;
    const draft = new FileSystem(this.#tree, { ...this.options, diskBytes });
    draft.#checkPermissions = false;
    change(draft);
    this.tree = draft.tree;
  }

  locate(path: string, options: LocateOptions): Location {
    return locate(this.#tree, path, { ...options, checkPermissions: this.#checkPermissions });
  }

  demand(inode: Inode, permissions: number): void {
    if (permissions & WRITE) this.#demandUnprotected(inode);
    if (this.#checkPermissions && (inode.mode & permissions) !== permissions) throw new ErrnoError("EACCES");
  }

  hold(inode: Inode): Handle {
    return this.#open.hold(inode.ino);
  }

  release(handle: Handle): void {
    this.#open.release(handle);
  }

  /** Holds an inode for the length of one call. */
  holding<Result>(inode: Inode, use: (handle: Handle) => Result): Result {
    const handle = this.hold(inode);
    try {
      return use(handle);
    } finally {
      this.release(handle);
    }
  }

  inodeOf(handle: Handle): Inode {
    return handle.orphan ?? (inodeAt(this.#tree, handle.ino) as Inode);
  }

  create(at: Location, body: Body, mode: number): Inode {
    this.#checkNewName(at, body.kind);
    this.#reserve(bytesOf(body), 1);
    const times = timesAt(this.options.now());
    if (this.#knownProtection?.isPinned(at)) this.#knownProtection = undefined;
    return this.#addLink(at, { ino: this.#tree.nextIno, mode: mode & (FIFO | PERMISSIONS), times, links: [], ...body });
  }

  link(inode: Inode, at: Location): void {
    this.#checkNewName(at, "file");
    if (inode.kind === "device") throw new ErrnoError("EXDEV");
    if (inode.kind === "directory") throw new ErrnoError("EPERM");
    this.#demandUnprotected(inode);
    if (inode.links.length >= MAX_LINKS) throw new ErrnoError("EMLINK");
    this.#reserve(0, 1);
    this.#addLink(at, inode);
  }

  unlink(at: Location): void {
    const inode = existing(at);
    if (!isDots(at)) this.#demandWritableParent(at);
    if (inode.kind === "directory") throw new ErrnoError("EISDIR");
    this.#removeLink(at, inode);
  }

  rmdir(at: Location): void {
    if (isDots(at)) throw new ErrnoError(at.name === "." ? "EINVAL" : "ENOTEMPTY");
    const inode = existing(at);
    this.#demandWritableParent(at);
    this.#checkRemovableFolder(inode);
    this.#removeLink(at, inode);
  }

  rename(from: Location, to: Location): void {
    if (isDots(from) || isDots(to)) throw new ErrnoError("EBUSY");
    const inode = existing(from);
    const isFolder = inode.kind === "directory";
    if (to.trailingSlash && !isFolder) throw new ErrnoError("ENOTDIR");
    if (to.inode?.ino === inode.ino) return;
    const [oldPath, path] = [pathOf(this.#tree, from), pathOf(this.#tree, to)];
    if (isWithin(oldPath, path)) throw new ErrnoError("EINVAL");
    if (isWithin(path, oldPath)) throw new ErrnoError("ENOTEMPTY");
    this.#demandWritableParent(from);
    this.#demandWritableParent(to);
    if (isMountPoint(inode.ino)) throw new ErrnoError("EBUSY");
    if (to.inode && isFolder) this.#checkRemovableFolder(to.inode);
    else if (to.inode?.kind === "directory") throw new ErrnoError("EISDIR");
    const grows = utf8Length(path) > utf8Length(oldPath);
    if (grows && !fitsAt(this.#tree, { path, inode })) throw new ErrnoError("ENAMETOOLONG");
    if (to.inode) this.#removeLink(to, to.inode);
    this.#removeLink(from, this.#addLink(to, inode));
  }

  write(handle: Handle, position: number, bytes: Uint8Array): void {
    if (bytes.length === 0) return;
    const { content } = this.#fileOf(handle);
    // Checked before the bytes are copied, so a refused write allocates nothing.
    this.#reserve(position + bytes.length - content.size, 0);
    this.setContent(handle, writeContent(content, position, bytes));
  }

  truncate(handle: Handle, size: number): void {
    this.setContent(handle, resizeContent(this.#fileOf(handle).content, size));
  }

  setContent(handle: Handle, content: Content): void {
    const file = this.#fileOf(handle);
    this.#demandUnprotected(file);
    this.#reserve(content.size - file.content.size, 0);
    this.#store(handle, { ...file, content, times: this.#modified(file) });
  }

  setAttributes(handle: Handle, changes: TimeChanges & { mode?: number }): void {
    const inode = this.inodeOf(handle);
    if (inode.kind === "device" || inode.ino === DEV_INO) throw new ErrnoError("EPERM");
    const { mode = inode.mode } = changes;
    this.#demandUnprotected(inode);
    // A folder that cannot be entered would hide what is below it.
    if (inode.kind === "directory" && inode.mode & ~mode & EXECUTE && this.#protection?.leadsThrough(inode.ino))
      throw new ErrnoError("EROFS");
    const times = timesWith(inode.times, changes, this.options.now());
    this.#store(handle, { ...inode, mode: (mode & PERMISSIONS) | (inode.mode & FIFO), times });
  }

  #fileOf(handle: Handle): FileInode {
    const inode = this.inodeOf(handle);
    if (inode.kind !== "file") throw new ErrnoError(inode.kind === "directory" ? "EISDIR" : "EINVAL");
    return inode;
  }

  #store(handle: Handle, inode: Inode): void {
    if (handle.orphan) this.#open.replaceOrphan(handle, inode);
    else this.#tree = withInode(this.#tree, inode.ino, inode);
  }

  #modified(inode: Inode): Times {
    const now = this.options.now();
    return timesWith(inode.times, { mtimeMs: now }, now);
  }

  #reserve(bytes: number, files: number): void {
    const tooMany = files > 0 && this.#tree.files + files > this.options.maxFiles;
    if (tooMany || bytes > this.freeBytes) throw new ErrnoError("ENOSPC");
  }

  get #protection(): Protection | undefined {
    const { readOnly } = this.options;
    if (!(readOnly?.length && this.#checkPermissions)) return undefined;
    this.#knownProtection ??= new Protection(this.#tree, readOnly);
    return this.#knownProtection;
  }

  #demandUnprotected(inode: Inode): void {
    if (this.#protection?.covers(this.#tree, inode)) throw new ErrnoError("EROFS");
  }

  /** For whatever makes, removes or replaces that name. */
  #demandWritableParent(link: Link, isNewFolder = false): void {
    const { parent } = link;
    if (parent === DEV_INO) throw new ErrnoError("EACCES");
    if (this.#protection?.isPinned(link)) {
      if (!(isNewFolder && this.#protection.mayBecomeFolder(link))) throw new ErrnoError("EROFS");
    }
    this.demand(directoryAt(this.#tree, parent), WRITE);
  }

  #checkNewName(at: Location, kind: Inode["kind"]): void {
    if (at.inode) throw new ErrnoError("EEXIST");
    if (at.trailingSlash && kind !== "directory") throw new ErrnoError("ENOENT");
    this.#demandWritableParent(at, kind === "directory");
    if (utf8Length(pathOf(this.#tree, at)) > MAX_PATH_BYTES) throw new ErrnoError("ENAMETOOLONG");
  }

  #checkRemovableFolder(inode: Inode): void {
    if (inode.kind !== "directory") throw new ErrnoError("ENOTDIR");
    if (isMountPoint(inode.ino)) throw new ErrnoError("EBUSY");
    if (inode.entries) throw new ErrnoError("ENOTEMPTY");
  }

  #storeParent(directory: DirectoryInode): void {
    this.#tree = withInode(this.#tree, directory.ino, { ...directory, times: this.#modified(directory) });
  }

  #storeLinks(inode: Inode, links: readonly Link[]): Inode {
    const next = { ...inode, links, times: { ...inode.times, ctimeMs: this.options.now() } };
    if (links.length === 0) this.#open.detach(next);
    this.#tree = withInode(this.#tree, inode.ino, links.length === 0 ? undefined : next);
    return next;
  }

  #addLink({ parent, name }: Link, inode: Inode): Inode {
    this.#storeParent(withEntry(directoryAt(this.#tree, parent), name, inode));
    return this.#storeLinks(inode, [...inode.links, { parent, name }]);
  }

  #removeLink(at: Link, inode: Inode): void {
    this.#storeParent(withoutEntry(directoryAt(this.#tree, at.parent), at.name, inode));
    this.#storeLinks(
      inode,
      inode.links.filter((link): boolean => !sameLink(link, at)),
    );
  }
}
