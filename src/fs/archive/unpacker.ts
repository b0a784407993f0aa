import { SandboxError } from "../../errors.ts";
import type { Content } from "../content.ts";
import { attempt, ErrnoError } from "../errno.ts";
import { explained, quote } from "../explain.ts";
import { FileSystem, type FileSystemOptions } from "../file-system.ts";
import { initialTree } from "../initial-tree.ts";
import { EMPTY_DIRECTORY, type Inode } from "../inode.ts";
import { checkedPath, existing, type Location } from "../locate.ts";
import { applyOperation } from "../operations.ts";
import { dirname, isWithin, resolvePath, segmentsOf } from "../paths.ts";
import { descendants, directoryAt, FIRST_FREE_INO, pathOf, ROOT_INO, type Tree } from "../tree.ts";
import { corrupt, isExported } from "./format.ts";

export type ArchiveEntry = { readonly name: string; readonly mode: number } & (
  | { readonly type: "file"; readonly content: Content }
  | { readonly type: "directory" }
  | { readonly type: "symlink" | "link"; readonly target: string }
);

/** Builds a tree from an archive's entries, none of which may land outside `root`. */
export class Unpacker {
  readonly #fs: FileSystem;
  readonly #root: string;
  readonly #seenFolders = new Set<number>();

  /** The root is "/" for an export, which then stands for the whole tree. */
  constructor(root: "/" | "/workspace", options: FileSystemOptions) {
    this.#fs = new FileSystem(initialTree(), options);
    this.#root = root;
  }

  add(entry: ArchiveEntry): void {
    const path = this.#pathOf(entry.name);
    if (path === this.#root && entry.type === "directory") return;
    explained(`unpack ${quote(entry.name)}`, (): void => {
      try {
        this.#fs.transact((fs): void => this.#place(fs, path, entry));
      } catch (error) {
        if (!(error instanceof ErrnoError) || ["ENOSPC", "EMLINK", "ENAMETOOLONG"].includes(error.code)) throw error;
        throw corrupt(`its entry ${quote(entry.name)} does not fit with the others (${error.message})`);
      }
    });
  }

  finish(): Tree {
    const { tree } = this.#fs;
    if (this.#root !== "/") return tree;
    // Built-in folders that the export lacks had been removed.
    const builtIn = [...descendants(initialTree(), { path: "/", inode: directoryAt(initialTree(), ROOT_INO) })];
    for (const { path, inode } of builtIn.reverse()) {
      if (!isExported(path) || this.#seenFolders.has(inode.ino)) continue;
      const removeIfEmpty = (fs: FileSystem): void => {
        const at = fs.locate(path, { follow: false });
        if (at.inode?.ino === inode.ino) fs.rmdir(at);
      };
      attempt((): void => this.#fs.transact(removeIfEmpty));
    }
    return this.#fs.tree;
  }

  #escapes(name: string): SandboxError {
    return new SandboxError("corrupt", `The archive's entry ${quote(name)} would land outside ${this.#root}.`, {
      hint: "Make the archive from inside the folder, so that no path has `..` or leads out through a link.",
    });
  }

  /** As with tar, a leading slash is dropped. */
  #pathOf(name: string): string {
    if (segmentsOf(name).includes("..")) throw this.#escapes(name);
    return resolvePath(this.#root, `./${name}`);
  }

  #locateInside(fs: FileSystem, path: string, follow: boolean, name: string): Location {
    const at = fs.locate(path, { follow });
    const real = pathOf(fs.tree, at.inode?.kind === "directory" ? at.inode.links[0] : at);
    if (!isWithin(this.#root, real) || !isExported(real)) throw this.#escapes(name);
    return at;
  }

  #makeFolders(fs: FileSystem, path: string, name: string): void {
    if (attempt((): Location => this.#locateInside(fs, path, true, name))?.inode) return;
    let prefix = "";
    for (const segment of segmentsOf(checkedPath(path))) {
      prefix += `/${segment}`;
      const at = this.#locateInside(fs, prefix, true, name);
      if (!at.inode) fs.create(at, EMPTY_DIRECTORY, 0o755);
    }
  }

  /** A later entry replaces an earlier one, and never writes through it. */
  #clear(fs: FileSystem, path: string, at: Location): Location {
    if (at.inode) applyOperation(fs, { type: "remove", path, recursive: at.inode.ino < FIRST_FREE_INO });
    return fs.locate(path, { follow: false });
  }

  #place(fs: FileSystem, path: string, entry: ArchiveEntry): void {
    if (path === this.#root || path === "/workspace") {
      if (entry.type !== "directory") throw new ErrnoError("EISDIR");
    }
    this.#makeFolders(fs, dirname(path), entry.name);
    const at = this.#locateInside(fs, path, false, entry.name);
    const { mode } = entry;
    if (entry.type === "directory" && at.inode?.kind === "directory") {
      this.#seenFolders.add(at.inode.ino);
      fs.holding(at.inode, (handle): void => fs.setAttributes(handle, { mode }));
    } else if (entry.type === "directory") {
      fs.create(this.#clear(fs, path, at), EMPTY_DIRECTORY, mode);
    } else if (entry.type === "file") {
      fs.create(this.#clear(fs, path, at), { kind: "file", content: entry.content }, mode);
    } else if (entry.type === "symlink") {
      fs.create(this.#clear(fs, path, at), { kind: "symlink", target: checkedPath(entry.target) }, 0o777);
    } else {
      const source = (): Inode => existing(this.#locateInside(fs, this.#pathOf(entry.target), false, entry.target));
      if (source().ino === at.inode?.ino) return;
      const cleared = this.#clear(fs, path, at);
      fs.link(source(), cleared);
    }
  }
}
