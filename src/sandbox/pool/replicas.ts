import { initialTree } from "../../fs/initial-tree.ts";
import { diffInSteps } from "../../fs/patch.ts";
import type { Tree } from "../../fs/tree.ts";
import type { Steps } from "../../pacing.ts";
import type { StartRequest } from "../../protocol/messages.ts";
import type { Disk, Family } from "../files/disk.ts";

/** The page's twins of a worker's `Replica.fs.tree` and `Replica.seed`. */
interface Mirror {
  readonly family: Family;
  tree: Tree;
  seed: Tree;
  /** Runs and file operations in flight. */
  users: number;
}

export type Opening = Pick<StartRequest, "replica" | "update" | "forget">;

const MAX_IDLE = 8;

/** Which sandboxes' files one worker holds, so that it is sent only what it lacks. Least recently used first. */
export class Replicas {
  readonly #mirrors = new Map<number, Mirror>();

  knows(family: Family): boolean {
    return this.#relativeIn(family) !== undefined;
  }

  #relativeIn(family: Family): [id: number, mirror: Mirror] | undefined {
    return [...this.#mirrors].findLast(([, mirror]) => mirror.family === family);
  }

  /** Counts a run in, and returns what its worker must be told. */
  open(disk: Disk): Steps<Opening> {
    const { id, tree, family, rules } = disk;
    const known = this.#mirrors.get(id);
    const [relative, relativeMirror] = (known ? undefined : this.#relativeIn(family)) ?? [];
    const base = known?.tree ?? relativeMirror?.seed ?? initialTree();
    const isCurrent = known?.tree === tree;
    // A guest may have made all of it, so the difference is worked out in steps. Both trees are immutable.
    function* opening(forget: number[]): Steps<Opening> {
      const update = isCurrent ? undefined : { patch: yield* diffInSteps(base, tree), relative, rules };
      return { replica: id, update, forget };
    }
    this.#mirrors.delete(id);
    this.#mirrors.set(id, { family, tree, seed: isCurrent ? known.seed : tree, users: (known?.users ?? 0) + 1 });
    if (disk.isSingleUse) return opening([id]);
    const idle = [...this.#mirrors].filter(([, mirror]) => mirror.users === 0);
    // One sandbox's many forks must not push out the only copy of another's files.
    const isLastOfKin = ([own, mirror]: [number, Mirror]): number =>
      Number(this.#relativeIn(mirror.family)?.[0] === own);
    if (idle.length > MAX_IDLE) idle.sort((first, second) => isLastOfKin(first) - isLastOfKin(second));
    return opening(this.#drop(idle.slice(0, -MAX_IDLE)));
  }

  use(disk: Disk): void {
    const mirror = this.#mirrors.get(disk.id);
    if (mirror) mirror.users++;
  }

  /** The worker's copy has become `tree`. */
  advance(disk: Disk, tree: Tree): void {
    const mirror = this.#mirrors.get(disk.id);
    if (mirror) mirror.tree = tree;
  }

  /** Returns whether that was the last user. */
  release(disk: Disk): boolean {
    const mirror = this.#mirrors.get(disk.id);
    if (mirror && --mirror.users > 0) return false;
    if (disk.isSingleUse) this.#mirrors.delete(disk.id);
    return true;
  }

  /** Returns the replicas that the worker can now forget. */
  drop(what: Family | Disk): number[] {
    const isMeant = (id: number, { family }: Mirror): boolean => family === what || id === (what as Disk).id;
    return this.#drop([...this.#mirrors].filter(([id, mirror]) => mirror.users === 0 && isMeant(id, mirror)));
  }

  #drop(mirrors: readonly [number, Mirror][]): number[] {
    for (const [id] of mirrors) this.#mirrors.delete(id);
    return mirrors.map(([id]) => id);
  }
}
