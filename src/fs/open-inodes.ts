import { bytesOf, type Inode } from "./inode.ts";

/** Keeps an inode alive while it is open. */
export interface Handle {
  readonly ino: number;
  holders: number;
  /** The inode, once it has left the tree. */
  orphan: Inode | undefined;
}

/** The inodes that processes hold open. */
export class OpenInodes {
  /** Held by removed files, which still count toward the disk limit. */
  orphanBytes = 0;
  readonly #linked = new Map<number, Handle>();

  /** The numbers of those that are still in the tree. */
  linked(): number[] {
    return [...this.#linked.keys()];
  }

  hold(ino: number): Handle {
    const handle = this.#linked.get(ino) ?? { ino, holders: 0, orphan: undefined };
    this.#linked.set(ino, handle);
    handle.holders++;
    return handle;
  }

  release(handle: Handle): void {
    if (--handle.holders > 0) return;
    if (handle.orphan) this.orphanBytes -= bytesOf(handle.orphan);
    else this.#linked.delete(handle.ino);
  }

  /** Hands an inode that is leaving the tree to whoever has it open. */
  detach(inode: Inode): void {
    const handle = this.#linked.get(inode.ino);
    this.#linked.delete(inode.ino);
    if (handle) this.replaceOrphan(handle, { ...inode, links: [] });
  }

  replaceOrphan(handle: Handle, inode: Inode): void {
    this.orphanBytes += bytesOf(inode) - bytesOf(handle.orphan);
    handle.orphan = inode;
  }
}
