import { type Content, EMPTY_CONTENT, writeContent } from "../../fs/content.ts";
import { attempt, ErrnoError } from "../../fs/errno.ts";
import { FileSystem } from "../../fs/file-system.ts";
import { type Body, EMPTY_DIRECTORY, type Inode } from "../../fs/inode.ts";
import { checkedPath } from "../../fs/locate.ts";
import { dirname } from "../../fs/paths.ts";
import { descendants, pathOf, type Tree } from "../../fs/tree.ts";
import type { Task } from "../../worker/syscalls.ts";
import { Failure, strerror } from "../kit/messages.ts";
import { encode } from "../kit/text.ts";
import type { Tool } from "../kit/tool.ts";

type Change = (fs: FileSystem) => void;

const CHANGE_UNITS = 30_000;
const CHANGE_BYTES = 500;

const contentFrom = (text: string): Content => writeContent(EMPTY_CONTENT, 0, encode(text));

function makeFolder(fs: FileSystem, path: string): void {
  if (attempt(() => fs.locate(path, { follow: true }))?.inode) return;
  makeFolder(fs, dirname(path));
  fs.create(fs.locate(path, { follow: false }), EMPTY_DIRECTORY, 0o755);
}

function removeOne(fs: FileSystem, path: string): void {
  const at = attempt(() => fs.locate(path, { follow: false }));
  if (at?.inode?.kind === "directory") fs.rmdir(at);
  else if (at?.inode) fs.unlink(at);
}

/** Changes to files that nobody sees until all are made at once, so a run that fails or is stopped leaves none. */
export class Draft {
  readonly #tool: Tool;
  readonly #base: Tree;
  readonly #fs: FileSystem;
  readonly #changes: [path: string, change: Change][] = [];

  constructor(tool: Tool) {
    this.#tool = tool;
    this.#fs = this.#fork();
    this.#base = this.#fs.tree;
  }

  /** Paths are absolute. A link is not followed. */
  inodeAt(path: string): Inode | undefined {
    return attempt(() => this.#fs.locate(path, { follow: false }))?.inode;
  }

  /** Replaces a file or link that is there. The caller has claimed the content's memory. */
  write(path: string, content: Content, mode = 0o644): Task<void> {
    return this.#create(path, { kind: "file", content }, mode);
  }

  /** Writes through a link, and leaves a file alone if nothing would change. */
  *rewrite(path: string, text: string): Task<void> {
    const { files } = this.#tool.process;
    if (attempt(() => new TextDecoder().decode(files.readFile(path))) === text) return;
    const mode = attempt(() => files.stat(path).mode & 0o777);
    this.#tool.claim(text.length);
    yield* this.write(attempt(() => files.realpath(path)) ?? path, contentFrom(text), mode);
  }

  *link(path: string, target: string): Task<void> {
    const old = this.inodeAt(path);
    if (old?.kind === "symlink" && old.target === target) return;
    yield* this.remove(path);
    yield* this.#create(path, { kind: "symlink", target: checkedPath(target) }, 0o777);
  }

  *makeExecutable(path: string): Task<void> {
    const inode = this.inodeAt(path);
    if (inode?.kind === "file" && !(inode.mode & 0o100)) yield* this.write(path, inode.content, inode.mode | 0o111);
  }

  /** With all that is below it. */
  *remove(path: string): Task<void> {
    const at = attempt(() => this.#fs.locate(path, { follow: false }));
    if (!at?.inode) return;
    const top = { path: pathOf(this.#fs.tree, at), inode: at.inode };
    for (const entry of [top, ...descendants(this.#fs.tree, top)].reverse())
      yield* this.#record(entry.path, (fs) => removeOne(fs, entry.path));
  }

  /** Removes a folder if it is empty, and so on upward until `top`, which stays. */
  *prune(folder: string, top: string): Task<void> {
    for (let path = folder; path.startsWith(`${top}/`); path = dirname(path)) {
      const inode = this.inodeAt(path);
      if (inode && (inode.kind !== "directory" || inode.entries)) return;
      yield* this.remove(path);
    }
  }

  commit(): void {
    const { process } = this.#tool;
    const { fs } = process.files;
    if (fs.tree === this.#base) {
      fs.tree = this.#fs.tree;
      return;
    }
    // Something else was written meanwhile, if only this program's own log.
    const again = this.#fork();
    process.work(CHANGE_UNITS * this.#changes.length, 0, () => {
      for (const [path, change] of this.#changes) this.#apply(again, path, change);
    });
    fs.tree = again.tree;
  }

  #fork(): FileSystem {
    const { tree, options, freeBytes } = this.#tool.process.files.fs;
    return new FileSystem(tree, { ...options, diskBytes: tree.bytes + freeBytes });
  }

  #create(path: string, body: Body, mode: number): Task<void> {
    return this.#record(path, (fs) => {
      makeFolder(fs, dirname(path));
      removeOne(fs, path);
      fs.create(fs.locate(path, { follow: false }), body, mode);
    });
  }

  *#record(path: string, change: Change): Task<void> {
    this.#tool.claim(CHANGE_BYTES + 2 * path.length);
    this.#apply(this.#fs, path, change);
    this.#changes.push([path, change]);
    if (this.#tool.spend(CHANGE_UNITS)) yield* this.#tool.pause();
  }

  #apply(fs: FileSystem, path: string, change: Change): void {
    try {
      change(fs);
    } catch (error) {
      if (error instanceof ErrnoError && error.code === "ENOSPC") this.#tool.process.refuse("disk");
      throw new Failure(`cannot write ${path}: ${strerror(error)}`);
    }
  }
}
