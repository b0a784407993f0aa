import { FileSystem } from "../../fs/file-system.ts";
import { initialTree } from "../../fs/initial-tree.ts";
import { applyOperation, type FileOperation } from "../../fs/operations.ts";
import { applyPatch, diffTrees, type Patch } from "../../fs/patch.ts";
import { inodeAt, type Tree } from "../../fs/tree.ts";
import type { DiskLimits } from "../../protocol/limits.ts";
import { Ports } from "../net/network.ts";

/** A worker's copy of one sandbox's files, and its ports. While the sandbox has runs here, every change goes through it. */
export class Replica {
  readonly fs: FileSystem;
  readonly ports = new Ports();
  /** The tree after the page's last update. The page keeps its twin, so a related replica can start from it. */
  seed: Tree;
  /** The clock of whoever is writing. */
  now: () => number = Date.now;
  #known: Tree;

  constructor(tree: Tree, limits: DiskLimits) {
    this.fs = new FileSystem(tree, { ...limits, now: (): number => this.now() });
    this.seed = tree;
    this.#known = tree;
  }

  update(patch: Patch): void {
    this.seed = applyPatch(this.#known, patch, this.#known === initialTree());
    this.#known = this.seed;
    this.fs.tree = this.seed;
  }

  /** A change that the page will make to its own copy too, so no patch tells of it. */
  operate(operation: FileOperation, now: number): void {
    if (this.#known !== this.fs.tree) throw new Error("A job has changes that it has not reported.");
    const writersClock = this.now;
    this.now = (): number => now;
    try {
      applyOperation(this.fs, operation);
      this.#known = this.fs.tree;
    } finally {
      this.now = writersClock;
    }
  }

  /** Whether the page has heard of this inode. */
  isKnown(ino: number): boolean {
    return inodeAt(this.#known, ino) !== undefined;
  }

  /** What has changed since the page last heard. */
  takePatch(): Patch | undefined {
    const [before, after] = [this.#known, this.fs.tree];
    this.#known = after;
    return before === after ? undefined : diffTrees(before, after);
  }
}
