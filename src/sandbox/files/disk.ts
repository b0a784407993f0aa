import { FileSystem } from "../../fs/file-system.ts";
import { applyOperation, type FileOperation } from "../../fs/operations.ts";
import type { Tree } from "../../fs/tree.ts";
import type { DiskRules } from "../../protocol/limits.ts";
import type { Outline } from "../../store/objects/outline.ts";

/** A sandbox and its forks. Their trees share nodes, so a worker that has one needs little to get another. */
export interface Family {
  members: number;
  /** The snapshot that they all started from, which stays loaded for as long as any of them lives. */
  readonly template?: Tree;
}

/** Orders a disk's changes while it has live processes. */
export interface Sequencer {
  operate(disk: Disk, operation: FileOperation): Promise<void>;
}

type Listener = () => void;

let lastId = 0;

/** One sandbox's files. This copy is the one that counts: a worker may die at any time. */
export class Disk {
  readonly id: number = ++lastId;
  readonly rules: DiskRules;
  readonly family: Family;
  /** True if the disk ends with its first run, so no worker need keep a copy. */
  isSingleUse = false;
  /** The worker that has the live processes. Changes go through it, so that there is one order of them. */
  sequencer: Sequencer | undefined;
  /** The last tree that was stored, from which the next save costs only what has changed. */
  outline: Outline | undefined;
  #tree: Tree;
  #listeners: Set<Listener> | undefined;

  constructor(tree: Tree, rules: DiskRules, family: Family = { members: 0 }) {
    this.#tree = tree;
    this.rules = rules;
    this.family = family;
    family.members++;
  }

  get tree(): Tree {
    return this.#tree;
  }

  set tree(after: Tree) {
    const before = this.#tree;
    this.#tree = after;
    if (before !== after) for (const listener of [...(this.#listeners ?? [])]) listener();
  }

  onChange(listener: Listener): () => void {
    this.#listeners ??= new Set();
    this.#listeners.add(listener);
    return (): void => void this.#listeners?.delete(listener);
  }

  /** The tree that the operation would give. The same tree, operation and time give the same one on a worker. */
  treeAfter(operation: FileOperation, now: number): Tree {
    const fs = new FileSystem(this.#tree, { ...this.rules, now: () => now });
    applyOperation(fs, operation);
    return fs.tree;
  }

  applyHere(operation: FileOperation): void {
    this.tree = this.treeAfter(operation, Date.now());
  }

  async mutate(operation: FileOperation): Promise<void> {
    return this.sequencer ? this.sequencer.operate(this, operation) : this.applyHere(operation);
  }
}
