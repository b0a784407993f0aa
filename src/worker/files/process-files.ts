import { type Content, copyContent, EMPTY_CONTENT, writeContent } from "../../fs/content.ts";
import { attempt, ErrnoError } from "../../fs/errno.ts";
import type { FileSystem } from "../../fs/file-system.ts";
import {
  type Body,
  type DirectoryInode,
  EMPTY_DIRECTORY,
  EXECUTE,
  FIFO,
  type FileInode,
  type Inode,
  isFifo,
  PERMISSIONS,
  READ,
  type Stat,
  sameLink,
  statOf,
  timesAt,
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
import { resolvePath } from "../../fs/paths.ts";
import { childOf, childrenOf, FIRST_FREE_INO, inodeAt, pathOf } from "../../fs/tree.ts";
import { binFolderOf, isStandIn, standInAt } from "./bin-folders.ts";
import { DescriptorTable } from "./descriptor-table.ts";
import { openFifo } from "./fifo.ts";
import { InodeFile, type InodeFileHost, usingDisk } from "./inode-file.ts";
import type { OpenFile } from "./open-file.ts";
import type { Pipe } from "./pipe.ts";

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
  /**
   * A snippet's source. For this process it hides whatever the tree has at that path, and its descendants see it where
   * the tree has nothing. It enters the tree only if the process moves it or changes its attributes.
   */
  readonly privateFile?: { path: string; bytes: Uint8Array } | undefined;
}

export type Attributes = Parameters<FileSystem["setAttributes"]>[1];

/** A path that, if it is relative, starts at the cwd or at the folder that is open as `fd`. */
export type PathAt = string | { readonly fd: number; readonly path: string };

const endsInSlash = (at: PathAt): boolean => (typeof at === "string" ? at : at.path).endsWith("/");

const STANDARD_STREAMS = ["stdin", "stdout", "stderr"];

/** One process's system calls on files. Failures are `ErrnoError`s. */
export class ProcessFiles {
  umask = 0o022;
  readonly fs: FileSystem;
  readonly #host: Omit<ProcessFilesOptions, "parent" | "descriptors">;
  readonly #descriptors = new DescriptorTable();
  #cwd: Handle | undefined;
  #cwdPath = "/";
  #privateFile: FileInode | undefined;
  #isPrivateFileInherited = false;

  constructor({ parent, descriptors, ...options }: ProcessFilesOptions) {
    this.fs = options.fs;
    this.#host = options;
    if (parent) {
      this.umask = parent.umask;
      this.#privateFile = parent.#privateFile;
      this.#isPrivateFileInherited = true;
      this.#cwdPath = parent.cwd;
      this.#cwd = parent.#cwd;
      if (this.#cwd) this.#cwd.holders++;
    }
    try {
      for (const [fd, file] of descriptors) this.#descriptors.set(fd, file);
      if (options.privateFile) this.#privateFile = this.#makePrivate(options.privateFile);
      if (!(parent && options.cwd === ".")) this.chdir(options.cwd);
    } catch (error) {
      this.closeAll();
      throw error;
    }
  }

  /** Follows the folder when it is renamed, and keeps its last known path once it is removed. */
  get cwd(): string {
    if (this.#cwd && !this.#cwd.orphan) this.#cwdPath = pathOf(this.fs.tree, this.fs.inodeOf(this.#cwd).links[0]);
    return this.#cwdPath;
  }

  /** Who holds the process's record locks. */
  get lockOwner(): object {
    return this.#descriptors;
  }

  chdir(path: string): void {
    this.#makeBinFolder(path);
    const folder = this.#folder(path, EXECUTE);
    if (this.#cwd) this.fs.release(this.#cwd);
    this.#cwd = this.fs.hold(folder);
    this.#cwdPath = pathOf(this.fs.tree, folder.links[0]);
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
    return this.#descriptors.add((): OpenFile => this.#openInode(this.#folder(path, 0), O_RDONLY));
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
    if (this.#cwd) this.fs.release(this.#cwd);
    this.#cwd = undefined;
  }

  stat(path: PathAt, follow = true): Stat {
    const described = this.#described(path);
    if (described) return described.stat();
    const inode = this.#find(path, follow);
    return follow ? (this.#streamOf(inode)?.stat() ?? statOf(inode)) : statOf(inode);
  }

  kindOf(path: string): "file" | "directory" | undefined {
    const inode = attempt((): Inode => this.#find(path));
    const kind = inode && !isFifo(inode) ? inode.kind : undefined;
    return kind === "file" || kind === "directory" ? kind : undefined;
  }

  /** `permissions` is a sum of 4 (read), 2 (write) and 1 (execute). */
  access(path: string, permissions: number): void {
    if (this.#described(path)) return;
    this.fs.demand(this.#find(path), (permissions & 7) << 6);
  }

  realpath(path: string): string {
    if (isStandIn(this.#find(path))) return this.#standInFor(path, true)?.[0] as string;
    const at = this.#locate(path, true, this.#shadow);
    const inode = existing(at);
    return pathOf(this.fs.tree, inode.kind === "directory" ? inode.links[0] : at);
  }

  readlink(path: PathAt): string {
    const inode = this.#find(path, false);
    if (inode.kind !== "symlink") throw new ErrnoError("EINVAL");
    return inode.target;
  }

  readdir(path: string): [name: string, inode: Inode][] {
    return this.#entriesOf(this.#folder(path, READ));
  }

  /** For Python, which finds a module, its own `main` too, by listing the folder. */
  entriesWithPrivateFile(folder: DirectoryInode): [name: string, inode: Inode][] {
    const entries = new Map(this.#entriesOf(folder));
    const shadow = this.#shadow;
    if (shadow?.links[0]?.parent === folder.ino) entries.set(shadow.links[0].name, shadow);
    return [...entries];
  }

  /** Regular files only. */
  readFile(path: string): Uint8Array {
    return copyContent(this.contentOf(path));
  }

  /** The same, without a copy. */
  contentOf(path: string): Content {
    const inode = this.#find(path);
    this.fs.demand(inode, READ);
    if (inode.kind !== "file") throw new ErrnoError(inode.kind === "directory" ? "EISDIR" : "EINVAL");
    return inode.content;
  }

  mkdir(path: PathAt, mode = 0o777): void {
    this.#create(this.#locate(path, false), EMPTY_DIRECTORY, mode & PERMISSIONS & ~this.umask);
  }

  mkfifo(path: PathAt, mode = 0o666): void {
    const body: Body = { kind: "file", content: EMPTY_CONTENT };
    this.#create(this.#locate(path, false), body, FIFO | (mode & PERMISSIONS & ~this.umask));
  }

  symlink(target: string, path: PathAt): void {
    const body: Body = { kind: "symlink", target: checkedPath(target) };
    this.#makeBinFolder(path);
    this.#create(this.#locate(path, false), body, 0o777);
  }

  link(from: PathAt, to: PathAt, follow = false): void {
    const inode = existing(this.#locateToChange(from, follow || endsInSlash(from)));
    this.#makeBinFolder(to);
    const at = this.#locate(to, false);
    usingDisk(this.#host, (): void => this.fs.link(inode, at));
    this.#uncover(at);
  }

  unlink(path: PathAt): void {
    const { tree } = this.fs;
    const at = this.#locate(path, false);
    if (at.inode || !this.#isPrivate(at)) this.fs.unlink(at);
    this.#uncover(at);
    if (at.inode) this.#host.onRemove?.(at.inode.ino, () => pathOf(tree, at));
  }

  rmdir(path: PathAt): void {
    this.fs.rmdir(this.#locate(path, false));
  }

  rename(from: PathAt, to: PathAt): void {
    const source = this.#locateToChange(from, false);
    this.#makeBinFolder(to);
    const target = this.#locate(to, false);
    this.fs.rename(source, target);
    this.#uncover(target);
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

  #makePrivate({ path, bytes }: { path: string; bytes: Uint8Array }): FileInode {
    const { parent, name } = this.#locate(path, false);
    const content = writeContent(EMPTY_CONTENT, 0, bytes);
    const times = timesAt(this.fs.options.now());
    return { ino: FIRST_FREE_INO - 1, mode: 0o644, times, links: [{ parent, name }], kind: "file", content };
  }

  /** Once the process puts something at the private file's path, it must see what it put there. */
  #uncover(at: Location): void {
    if (this.#isPrivate(at)) this.#privateFile = undefined;
  }

  #isPrivate(at: Location): boolean {
    return sameLink(this.#privateFile?.links[0], at);
  }

  /** The private file, if it shows just now. */
  get #shadow(): FileInode | undefined {
    const link = this.#privateFile?.links[0];
    if (!link || !this.#isPrivateFileInherited) return this.#privateFile;
    const folder = inodeAt(this.fs.tree, link.parent);
    return folder?.kind === "directory" && childOf(this.fs.tree, folder, link.name) ? undefined : this.#privateFile;
  }

  /** Puts the private file into the tree, if the path names it and nothing else. */
  #locateToChange(path: PathAt, follow: boolean): Location {
    const at = this.#locate(path, follow);
    const file = this.#privateFile;
    if (at.inode || !file || !this.#isPrivate(at)) return at;
    return { ...at, inode: this.#create(at, { kind: "file", content: file.content }, file.mode) };
  }

  #start(at: PathAt): DirectoryInode | undefined {
    if (typeof at === "string") return this.#cwd && (this.fs.inodeOf(this.#cwd) as DirectoryInode);
    const file = this.get(at.fd);
    const inode = file instanceof InodeFile ? file.inode : undefined;
    if (inode?.kind !== "directory") throw new ErrnoError("ENOTDIR");
    return inode;
  }

  #locate(at: PathAt, follow: boolean, shadow?: Inode, createsFile = false): Location {
    return this.fs.locate(typeof at === "string" ? at : at.path, {
      follow,
      from: this.#start(at),
      shadow,
      createsFile,
    });
  }

  #find(path: PathAt, follow = true): Inode {
    try {
      return existing(this.#locate(path, follow || endsInSlash(path), this.#shadow));
    } catch (error) {
      const standIn = this.#standInFor(path, follow)?.[1];
      if (standIn) return standIn;
      throw error;
    }
  }

  /** The path from the root, if it may be in a folder of programs. */
  #binPath(path: PathAt): string | undefined {
    if (typeof path !== "string" || !(path.includes("bin") || this.#cwdPath.endsWith("/bin"))) return undefined;
    return resolvePath(this.cwd, path);
  }

  /** What is seen where the tree has nothing, if the path or a link there names a program or its folder. */
  #standInFor(path: PathAt, follow: boolean): [path: string, inode: Inode] | undefined {
    const there = attempt(() => this.#locate(path, false).inode);
    const isDangling = follow && there?.kind === "symlink" && !attempt(() => this.#locate(path, true).inode);
    const wanted = (isDangling ? there.target : !there && this.#binPath(path)) || "";
    const standIn = standInAt(wanted, this.#host.programs ?? []);
    return standIn && [wanted, standIn];
  }

  /** A folder of programs becomes a real one when a process enters it, or puts something in it. */
  #makeBinFolder(path: PathAt): void {
    const folder = binFolderOf(this.#binPath(path) ?? "");
    if (folder) attempt(() => this.mkdir(folder));
  }

  #entriesOf(folder: DirectoryInode): [name: string, inode: Inode][] {
    const own = childrenOf(this.fs.tree, folder);
    const mayBeBin = isStandIn(folder) || folder.links[0]?.name === "bin";
    if (!mayBeBin || !(isStandIn(folder) || binFolderOf(pathOf(this.fs.tree, folder.links[0])))) return own;
    const { programs = [] } = this.#host;
    const standIns = programs.map((name): [string, Inode] => [name, standInAt(`/bin/${name}`, programs) as Inode]);
    return [...new Map([...standIns, ...own])].sort(([first], [second]) => (first < second ? -1 : 1));
  }

  #folder(path: string, permissions: number): DirectoryInode {
    const inode = this.#find(path);
    if (inode.kind !== "directory") throw new ErrnoError("ENOTDIR");
    this.fs.demand(inode, permissions);
    return inode;
  }

  #create(at: Location, body: Body, mode: number): Inode {
    const inode = usingDisk(this.#host, (): Inode => this.fs.create(at, body, mode));
    this.#uncover(at);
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
    const standIn = writes || creates || !this.#binPath(path) ? undefined : this.#standInFor(path, true);
    if (standIn) return this.#openInode(standIn[1], flags);
    if (creates) this.#makeBinFolder(path);
    const exclusive = creates && (flags & O_EXCL) !== 0;
    const follow = endsInSlash(path) || !(exclusive || flags & O_NOFOLLOW);
    const at = this.#locate(path, follow, writes || creates ? undefined : this.#shadow, creates);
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
    if (writes) this.#uncover(at);
    if (isFifo(inode)) return openFifo(this.fs, statOf(inode), flags, this.#host.newPipe);
    return this.#streamOf(inode) ?? this.#openInode(inode, flags);
  }

  #openInode(inode: Inode, flags: number): InodeFile {
    // The extra holder is never released, so the private file's bytes never enter the disk's accounts.
    const handle =
      inode === this.#privateFile || isStandIn(inode)
        ? { ino: inode.ino, holders: 2, orphan: inode }
        : this.fs.hold(inode);
    if (flags & O_TRUNC && inode.kind === "file") this.fs.truncate(handle, 0);
    return new InodeFile(this.#host, handle, flags);
  }
}
