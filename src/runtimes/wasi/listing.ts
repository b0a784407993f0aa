import type { DirectoryInode } from "../../fs/inode.ts";
import { entryAfter } from "../../fs/ordered-map.ts";

export interface ListedName {
  readonly name: string;
  readonly ino: number;
  /** How many names come before the next one. */
  readonly next: number;
}

/** A folder's names at one moment, so that a program can remove files as it lists them and miss none. */
export class Listing {
  /** The last name that the program was given in full. It nearly always goes on from there. */
  bookmark: ListedName | undefined;
  readonly #folder: DirectoryInode;

  constructor(folder: DirectoryInode) {
    this.#folder = folder;
  }

  /** The name after `previous`, or the first. */
  after(previous: ListedName | undefined): ListedName | undefined {
    const { ino, links, entries } = this.#folder;
    if (!previous) return { name: ".", ino, next: 1 };
    if (previous.next === 1) return { name: "..", ino: links[0]?.parent ?? ino, next: 2 };
    const entry = entryAfter(entries, previous.next === 2 ? "" : previous.name);
    return entry && { name: entry.key, ino: entry.value, next: previous.next + 1 };
  }
}
