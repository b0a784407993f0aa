import type { Inode, Link } from "./inode.ts";
import { MAX_SYMLINK_HOPS } from "./locate.ts";
import { segmentsOf } from "./paths.ts";
import { childOf, directoryAt, inodeAt, ROOT_INO, type Tree } from "./tree.ts";

const keyOf = ({ parent, name }: Link): string => `${parent}/${name}`;

/** What a list of read-only paths protects in one tree. Guests cannot move any of it, so it holds while they work. */
export class Protection {
  /** What the paths lead to. */
  readonly #targets = new Set<number>();
  /** Each name on the way there, so that no folder or link is swapped. True for one that may still be made a folder. */
  readonly #pins = new Map<string, boolean>();

  constructor(tree: Tree, paths: readonly string[]) {
    for (const path of paths) this.#follow(tree, path);
  }

  isPinned(link: Link): boolean {
    return this.#pins.has(keyOf(link));
  }

  leadsThrough(folder: number): boolean {
    return [...this.#pins.keys()].some((key) => key.startsWith(`${folder}/`));
  }

  mayBecomeFolder(link: Link): boolean {
    return this.#pins.get(keyOf(link)) ?? true;
  }

  /** True if any of its names is at or below a read-only path. */
  covers(tree: Tree, inode: Inode): boolean {
    const isInside = (link: Link | undefined): boolean => {
      for (let at = link; at; at = inodeAt(tree, at.parent)?.links[0]) if (this.#targets.has(at.parent)) return true;
      return false;
    };
    return inode.kind !== "device" && (this.#targets.has(inode.ino) || inode.links.some(isInside));
  }

  #follow(tree: Tree, path: string): void {
    const pending = segmentsOf(path).reverse();
    let at: Inode | undefined = directoryAt(tree, ROOT_INO);
    let hops = 0;
    for (let name = pending.pop(); name !== undefined; name = pending.pop()) {
      if (at?.kind !== "directory" || hops > MAX_SYMLINK_HOPS) return;
      if (name === "..") at = directoryAt(tree, at.links[0]?.parent ?? ROOT_INO);
      if (name === "." || name === "..") continue;
      const link = { parent: at.ino, name };
      const child: Inode | undefined = childOf(tree, at, name);
      this.#pins.set(keyOf(link), this.mayBecomeFolder(link) && pending.length > 0);
      if (child?.kind !== "symlink") at = child;
      else {
        hops++;
        pending.push(...segmentsOf(child.target).reverse());
        if (child.target.startsWith("/")) at = directoryAt(tree, ROOT_INO);
      }
    }
    if (at) this.#targets.add(at.ino);
  }
}
