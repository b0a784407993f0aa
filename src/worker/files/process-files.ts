import { type Content, copyContent, EMPTY_CONTENT } from "../../fs/content.ts";
import { attempt, ErrnoError } from "../../fs/errno.ts";
import type { FileSystem } from "../../fs/file-system.ts";
import {
  type Body,
  type DirectoryInode,
  EMPTY_DIRECTORY,
  EXECUTE,
  FIFO,
  type Inode,
  isFifo,
  PERMISSIONS,
  READ,
  type Stat,
  statOf,
  WRITE,
} from "../../fs/inode.ts";
import { checkedPath, existing, type Location } from "../../fs/locate.ts";
import {
  O_ACCMODE,
  O_CREAT,
  O_DIRECTORY,
  O_EXCL,
  O_NOFOLLOW,
  O_RDONLY,
  O_TRUNC,
  O_WRONLY,
} from "../../fs/open-flags.ts";
import type { Handle } from "../../fs/open-inodes.ts";
import { pathOf } from "../../fs/tree.ts";
import { binFolderOf, isStandIn } from "./bin-folders.ts";
import { DescriptorTable } from "./descriptor-table.ts";
import { openFifo } from "./fifo.ts";
import { InodeFile, type InodeFileHost, usingDisk } from "./inode-file.ts";
import type { OpenFile } from "./open-file.ts";
import { endsInSlash, type PathAt, PathLookup } from "./path-lookup.ts";
import type { Pipe } from "./pipe.ts";
import { PrivateFile } from "./private-file.ts";

export interface ProcessFilesOptions extends InodeFileHost {
  readonly cwd: string;
  readonly descriptors: ReadonlyMap<number, OpenFile>;
  /** Gives the umask, and the folder in which a relative `cwd` starts. */
  readonly parent?: ProcessFiles | undefined;
  /** What /dev/tty opens. */
  readonly tty?: OpenFile | undefined;
  /** The names to show in /bin and /usr/bin. */
  readonly programs?: readonly string[];
  newPipe(): Pipe;
  onRemove?(ino: number, path: () => string): void;
  readonly privateFile?: { path: string; bytes: Uint8Array } | undefined;
}

export type Attributes = Parameters<FileSystem["setAttributes"]>[1];

const STANDARD_STREAMS = ["stdin", "stdout", "stderr"];

/** One process's system calls on files. Failures are `ErrnoError`s. */
export class ProcessFiles {
  umask = 0o022;
  readonly fs: FileSystem;
  readonly #host: Omit<ProcessFilesOptions, "parent" | "descriptors">;
  readonly #descriptors = new DescriptorTable();
  readonly #paths: PathLookup;

  constructor({ parent, descriptors, ...options }: ProcessFilesOptions) {
    this.fs = options.fs;
    this.#host = options;
    this.#paths = new PathLookup(
      this.fs,
      this.#descriptors,
      options.programs ?? [],
      parent ? parent.#paths : undefined,
    );
    if (parent) this.umask = parent.umask;
    try {
      for (const [fd, file] of descriptors) this.#descriptors.set(fd, file);
      if (options.privateFile) {
        const { path, bytes } = options.privateFile;
        this.#paths.privateFile = PrivateFile.create(this.#paths.locate(path, false), bytes, this.fs.options.now());
      }
      if (!(parent && options.cwd === ".")) this.chdir(options.cwd);
    } catch (error) {
      this.closeAll();
      throw error;
    }
  }

  get cwd(): string {
    return this.#paths.cwd;
  }

  /** Who holds the process's record locks. */
  get lockOwner(): object {
    return this.#descriptors;
  }

  chdir(path: string): void {
    this.#makeBinFolder(path);
    this.#paths.enter(this.#paths.folder(path, EXECUTE));
  }

  get(fd: number): OpenFile {
    return this.#descriptors.get(fd);
  }

  find(fd: number): OpenFile | undefined {
    return this.#descriptors.find(fd);
  }

  holds(file: OpenFile): boolean {
    return this.#descriptors.has(file);
  }

  /** A copy of the table, for a child. */
  descriptors(): Map<number, OpenFile> {
    return this.#descriptors.toMap();
  }

  /** See `DescriptorTable.save`. Children do not inherit what is saved. */
  save(fd: number): (restores?: boolean) => void {
    return this.#descriptors.save(fd);
  }

  /** Takes the first two free descriptors from `lowest` on. */
  pipe(lowest = 0): [readFd: number, writeFd: number] {
    const { reader, writer } = this.#host.newPipe();
    let readFd: number | undefined;
    try {
      readFd = this.adopt(reader, lowest);
      return [readFd, this.adopt(writer, lowest)];
    } catch (error) {
      if (readFd === undefined) reader.close();
      else this.close(readFd);
      throw error;
    }
  }

  open(path: PathAt, flags: number, mode = 0o666): number {
    return this.#descriptors.add((): OpenFile => this.#open(path, flags, mode));
  }

  /** Opens a folder to start paths from, which needs no permission on the folder itself. */
  openFolder(path: string): number {
    return this.#descriptors.add((): OpenFile => this.#openInode(this.#paths.folder(path, 0), O_RDONLY));
  }

  /** Gives a file, new or already open, the first free descriptor from `lowest` on. */
  adopt(file: OpenFile, lowest = 0): number {
    return this.#descriptors.add((): OpenFile => file, lowest);
  }

  /** As `dup2` does. */
  assign(fd: number, file: OpenFile): void {
    this.#descriptors.set(fd, file);
  }

  renumber(from: number, to: number): void {
    this.#descriptors.move(from, to);
  }

  close(fd: number): void {
    this.#descriptors.close(fd);
  }

  closeAll(): void {
    this.#descriptors.closeAll();
    this.#paths.leave();
  }

  stat(path: PathAt, follow = true): Stat {
    const described = this.#described(path);
    if (described) return described.stat();
    const inode = this.#paths.find(path, follow);
    return follow ? (this.#streamOf(inode)?.stat() ?? statOf(inode)) : statOf(inode);
  }

  kindOf(path: string): "file" | "directory" | undefined {
    const inode = attempt((): Inode => this.#paths.find(path));
    const kind = inode && !isFifo(inode) ? inode.kind : undefined;
    return kind === "file" || kind === "directory" ? kind : undefined;
  }

  /** `permissions` is a sum of 4 (read), 2 (write) and 1 (execute). */
  access(path: string, permissions: number): void {
    if (this.#described(path)) return;
    this.fs.demand(this.#paths.find(path), (permissions & 7) << 6);
  }

  realpath(path: string): string {
    if (isStandIn(this.#paths.find(path))) return this.#paths.standInFor(path, true)?.[0] as string;
    const at = this.#paths.locate(path, true, this.#paths.shadow);
    const inode = existing(at);
    return pathOf(this.fs.tree, inode.kind === "directory" ? inode.links[0] : at);
  }

  readlink(path: PathAt): string {
    const inode = this.#paths.find(path, false);
    if (inode.kind !== "symlink") throw new ErrnoError("EINVAL");
    return inode.target;
  }

  readdir(path: string): [name: string, inode: Inode][] {
    return this.#paths.entriesOf(this.#paths.folder(path, READ));
  }

  /** For Python, which finds a module, its own `main` too, by listing the folder. */
  entriesWithPrivateFile(folder: DirectoryInode): [name: string, inode: Inode][] {
    const entries = new Map(this.#paths.entriesOf(folder));
    const shadow = this.#paths.shadow;
    if (shadow?.links[0]?.parent === folder.ino) entries.set(shadow.links[0].name, shadow);
    return [...entries];
  }

  /** Regular files only. */
  readFile(path: string): Uint8Array {
    return copyContent(this.contentOf(path));
  }

  /** The same, without a copy. */
  contentOf(path: string): Content {
    const inode = this.#paths.find(path);
    this.fs.demand(inode, READ);
    if (inode.kind !== "file") throw new ErrnoError(inode.kind === "directory" ? "EISDIR" : "EINVAL");
    return inode.content;
  }

  mkdir(path: PathAt, mode = 0o777): void {
    this.#create(this.#paths.locate(path, false), EMPTY_DIRECTORY, mode & PERMISSIONS & ~this.umask);
  }

  mkfifo(path: PathAt, mode = 0o666): void {
    const body: Body = { kind: "file", content: EMPTY_CONTENT };
    this.#create(this.#paths.locate(path, false), body, FIFO | (mode & PERMISSIONS & ~this.umask));
  }

  symlink(target: string, path: PathAt): void {
    const body: Body = { kind: "symlink", target: checkedPath(target) };
    this.#makeBinFolder(path);
    this.#create(this.#paths.locate(path, false), body, 0o777);
  }

  link(from: PathAt, to: PathAt, follow = false): void {
    const inode = existing(this.#locateToChange(from, follow || endsInSlash(from)));
    this.#makeBinFolder(to);
    const at = this.#paths.locate(to, false);
    usingDisk(this.#host, (): void => this.fs.link(inode, at));
    this.#paths.uncover(at);
  }

  unlink(path: PathAt): void {
    const { tree } = this.fs;
    const at = this.#paths.locate(path, false);
    if (at.inode || !this.#paths.privateFile?.isAt(at)) this.fs.unlink(at);
    this.#paths.uncover(at);
    if (at.inode) this.#host.onRemove?.(at.inode.ino, () => pathOf(tree, at));
  }

  rmdir(path: PathAt): void {
    this.fs.rmdir(this.#paths.locate(path, false));
  }

  rename(from: PathAt, to: PathAt): void {
    const source = this.#locateToChange(from, false);
    this.#makeBinFolder(to);
    const target = this.#paths.locate(to, false);
    this.fs.rename(source, target);
    this.#paths.uncover(target);
  }

  truncate(fd: number, size: number): void {
    const file = this.get(fd);
    if (!(file instanceof InodeFile && file.writable)) throw new ErrnoError("EINVAL");
    usingDisk(this.#host, (): void => this.fs.truncate(file.handle, size));
  }

  /** Makes one open file a copy of another, sharing its chunks. False when either is not a regular file. */
  clone(fromFd: number, toFd: number): boolean {
    const [from, to] = [this.get(fromFd), this.get(toFd)];
    if (!(from instanceof InodeFile && to instanceof InodeFile && to.writable)) return false;
    const source = from.inode;
    if (source.kind !== "file" || to.inode.kind !== "file") return false;
    usingDisk(this.#host, (): void => this.fs.setContent(to.handle, source.content));
    return true;
  }

  setAttributes(target: PathAt | number, changes: Attributes, follow = true): void {
    const apply = (handle: Handle): void => this.fs.setAttributes(handle, changes);
    if (typeof target !== "number") {
      this.fs.holding(existing(this.#locateToChange(target, follow || endsInSlash(target))), apply);
      return;
    }
    const file = this.get(target);
    if (!(file instanceof InodeFile)) throw new ErrnoError("EPERM");
    apply(file.handle);
  }

  /** Puts the private file into the tree, if the path names it and nothing else. */
  #locateToChange(path: PathAt, follow: boolean): Location {
    const at = this.#paths.locate(path, follow);
    const { privateFile } = this.#paths;
    if (at.inode || !privateFile?.isAt(at)) return at;
    const { content, mode } = privateFile.inode;
    return { ...at, inode: this.#create(at, { kind: "file", content }, mode) };
  }

  /** A folder of programs becomes a real one when a process enters it, or puts something in it. */
  #makeBinFolder(path: PathAt): void {
    const folder = binFolderOf(this.#paths.binPath(path) ?? "");
    if (folder) attempt(() => this.mkdir(folder));
  }

  #create(at: Location, body: Body, mode: number): Inode {
    const inode = usingDisk(this.#host, (): Inode => this.fs.create(at, body, mode));
    this.#paths.uncover(at);
    return inode;
  }

  #streamOf(inode: Inode): OpenFile | undefined {
    const fd = inode.kind === "device" ? STANDARD_STREAMS.indexOf(inode.device) : -1;
    return fd < 0 ? undefined : this.get(fd);
  }

  /** The open file that a path such as /dev/fd/63 names. */
  #described(path: PathAt): OpenFile | undefined {
    const fd = typeof path === "string" ? /^\/(?:dev|proc\/self)\/fd\/(\d+)$/.exec(path)?.[1] : undefined;
    return fd === undefined ? undefined : this.find(Number(fd));
  }

  #open(path: PathAt, flags: number, mode: number): OpenFile {
    const described = this.#described(path);
    if (described) return described;
    const writes = (flags & O_ACCMODE) !== O_RDONLY || (flags & O_TRUNC) !== 0;
    const creates = (flags & O_CREAT) !== 0;
    const standIn = writes || creates || !this.#paths.binPath(path) ? undefined : this.#paths.standInFor(path, true);
    if (standIn) return this.#openInode(standIn[1], flags);
    if (creates) this.#makeBinFolder(path);
    const exclusive = creates && (flags & O_EXCL) !== 0;
    const follow = endsInSlash(path) || !(exclusive || flags & O_NOFOLLOW);
    const at = this.#paths.locate(path, follow, writes || creates ? undefined : this.#paths.shadow, creates);
    if (exclusive || (creates && !at.inode)) {
      const created = this.#create(at, { kind: "file", content: EMPTY_CONTENT }, mode & PERMISSIONS & ~this.umask);
      return new InodeFile(this.#host, this.fs.hold(created), flags);
    }
    const inode = existing(at);
    if (flags & O_DIRECTORY && inode.kind !== "directory") throw new ErrnoError("ENOTDIR");
    if (inode.kind === "symlink") throw new ErrnoError("ELOOP");
    if (inode.kind === "directory" && (writes || creates)) throw new ErrnoError("EISDIR");
    if (inode.kind === "device" && inode.device === "tty") {
      if (!this.#host.tty) throw new ErrnoError("ENXIO");
      return this.#host.tty;
    }
    this.fs.demand(inode, ((flags & O_ACCMODE) === O_WRONLY ? 0 : READ) | (writes ? WRITE : 0));
    if (writes) this.#paths.uncover(at);
    if (isFifo(inode)) return openFifo(this.fs, statOf(inode), flags, this.#host.newPipe);
    return this.#streamOf(inode) ?? this.#openInode(inode, flags);
  }

  #openInode(inode: Inode, flags: number): InodeFile {
    // The extra holder is never released, so the private file's bytes never enter the disk's accounts.
    const handle =
      inode === this.#paths.privateFile?.inode || isStandIn(inode)
        ? { ino: inode.ino, holders: 2, orphan: inode }
        : this.fs.hold(inode);
    if (flags & O_TRUNC && inode.kind === "file") this.fs.truncate(handle, 0);
    return new InodeFile(this.#host, handle, flags);
  }
}
