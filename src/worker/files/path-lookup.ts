import { attempt, ErrnoError } from "../../fs/errno.ts";
import type { FileSystem } from "../../fs/file-system.ts";
import type { DirectoryInode, FileInode, Inode } from "../../fs/inode.ts";
import { existing, type Location } from "../../fs/locate.ts";
import type { Handle } from "../../fs/open-inodes.ts";
import { resolvePath } from "../../fs/paths.ts";
import { childrenOf, pathOf } from "../../fs/tree.ts";
import { binFolderOf, isStandIn, standInAt } from "./bin-folders.ts";
import type { DescriptorTable } from "./descriptor-table.ts";
import { InodeFile } from "./inode-file.ts";
import type { PrivateFile } from "./private-file.ts";

/** A path that, if it is relative, starts at the cwd or at the folder that is open as `fd`. */
export type PathAt = string | { readonly fd: number; readonly path: string };

export const endsInSlash = (at: PathAt): boolean => (typeof at === "string" ? at : at.path).endsWith("/");

/** What a path names for one process, which sees the tree, its private file, and stand-ins for the built-in programs. */
export class PathLookup {
  privateFile: PrivateFile | undefined;
  readonly #fs: FileSystem;
  readonly #descriptors: DescriptorTable;
  readonly #programs: readonly string[];
  #cwd: Handle | undefined;
  #cwdPath = "/";

  constructor(fs: FileSystem, descriptors: DescriptorTable, programs: readonly string[], parent?: PathLookup) {
    this.#fs = fs;
    this.#descriptors = descriptors;
    this.#programs = programs;
    if (!parent) return;
    this.privateFile = parent.privateFile?.forChild();
    this.#cwdPath = parent.cwd;
    this.#cwd = parent.#cwd;
    if (this.#cwd) this.#cwd.holders++;
  }

  /** Follows the folder when it is renamed, and keeps its last known path once it is removed. */
  get cwd(): string {
    if (this.#cwd && !this.#cwd.orphan) this.#cwdPath = pathOf(this.#fs.tree, this.#fs.inodeOf(this.#cwd).links[0]);
    return this.#cwdPath;
  }

  /** The private file, if it shows just now. */
  get shadow(): FileInode | undefined {
    return this.privateFile?.shownIn(this.#fs.tree);
  }

  enter(folder: DirectoryInode): void {
    this.leave();
    this.#cwd = this.#fs.hold(folder);
    this.#cwdPath = pathOf(this.#fs.tree, folder.links[0]);
  }

  leave(): void {
    if (this.#cwd) this.#fs.release(this.#cwd);
    this.#cwd = undefined;
  }

  /** Once the process puts something at the private file's path, it must see what it put there. */
  uncover(at: Location): void {
    if (this.privateFile?.isAt(at)) this.privateFile = undefined;
  }

  /** The place in the tree, which may be empty. */
  locate(at: PathAt, follow: boolean, shadow?: Inode, createsFile = false): Location {
    const path = typeof at === "string" ? at : at.path;
    return this.#fs.locate(path, { follow, from: this.#start(at), shadow, createsFile });
  }

  /** What the process sees there. */
  find(path: PathAt, follow = true): Inode {
    try {
      return existing(this.locate(path, follow || endsInSlash(path), this.shadow));
    } catch (error) {
      const standIn = this.standInFor(path, follow)?.[1];
      if (standIn) return standIn;
      throw error;
    }
  }

  folder(path: string, permissions: number): DirectoryInode {
    const inode = this.find(path);
    if (inode.kind !== "directory") throw new ErrnoError("ENOTDIR");
    this.#fs.demand(inode, permissions);
    return inode;
  }

  entriesOf(folder: DirectoryInode): [name: string, inode: Inode][] {
    const own = childrenOf(this.#fs.tree, folder);
    const mayBeBin = isStandIn(folder) || folder.links[0]?.name === "bin";
    if (!mayBeBin || !(isStandIn(folder) || binFolderOf(pathOf(this.#fs.tree, folder.links[0])))) return own;
    const programs = this.#programs;
    const standIns = programs.map((name): [string, Inode] => [name, standInAt(`/bin/${name}`, programs) as Inode]);
    return [...new Map([...standIns, ...own])].sort(([first], [second]) => (first < second ? -1 : 1));
  }

  /** The path from the root, if it may be in a folder of programs. */
  binPath(path: PathAt): string | undefined {
    if (typeof path !== "string" || !(path.includes("bin") || this.#cwdPath.endsWith("/bin"))) return undefined;
    return resolvePath(this.cwd, path);
  }

  /** What is seen where the tree has nothing, if the path or a link there names a program or its folder. */
  standInFor(path: PathAt, follow: boolean): [path: string, inode: Inode] | undefined {
    const there = attempt(() => this.locate(path, false).inode);
    const isDangling = follow && there?.kind === "symlink" && !attempt(() => this.locate(path, true).inode);
    const wanted = (isDangling ? there.target : !there && this.binPath(path)) || "";
    const standIn = standInAt(wanted, this.#programs);
    return standIn && [wanted, standIn];
  }

  #start(at: PathAt): DirectoryInode | undefined {
    if (typeof at === "string") return this.#cwd && (this.#fs.inodeOf(this.#cwd) as DirectoryInode);
    const file = this.#descriptors.get(at.fd);
    const inode = file instanceof InodeFile ? file.inode : undefined;
    if (inode?.kind !== "directory") throw new ErrnoError("ENOTDIR");
    return inode;
  }
}
