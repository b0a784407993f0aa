import { editsIn, type Patch } from "./patch.ts";
import { ensure } from "./patch-format.ts";

// Receiving and copying a hundred megabytes would stall the page. So the bytes of a large patch travel ahead of it, a
// buffer at a time, and the patch then takes effect at once, with no copy left to make.

const NO_BYTES = new Uint8Array(0);

function withBytes(patch: Patch, next: () => Uint8Array): Patch {
  const changed = patch.changed.map((inode) =>
    inode.kind === "file" ? { ...inode, edits: inode.edits.map((edit) => ({ ...edit, bytes: next() })) } : inode,
  );
  return { ...patch, changed };
}

/** The bytes of each edit, in groups that share a buffer, and the patch without them. Nothing for a small patch. */
export function splitPatch(patch: Patch): { groups: Uint8Array[][]; rest: Patch } | undefined {
  const groups: Uint8Array[][] = [];
  for (const { bytes } of editsIn(patch.changed)) {
    if (bytes.buffer !== groups.at(-1)?.[0]?.buffer) groups.push([]);
    groups.at(-1)?.push(bytes);
  }
  return groups.length > 1 ? { groups, rest: withBytes(patch, () => NO_BYTES) } : undefined;
}

/** The bytes that have come ahead of a patch. */
export class Stage {
  #pieces: Uint8Array[] = [];
  #size = 0;

  get isEmpty(): boolean {
    return this.#pieces.length === 0;
  }

  add(group: readonly Uint8Array[]): void {
    for (const bytes of group) this.#pieces.push(bytes);
  }

  /** For what a worker sends. Each piece is checked, and gets a buffer of its own, which the tree can then keep. */
  addCopies(group: readonly Uint8Array[], maxBytes: number): void {
    for (const bytes of group) {
      ensure(bytes instanceof Uint8Array, "staged bytes are malformed");
      this.#size += bytes.length;
      ensure(this.#size <= maxBytes, "more bytes are staged than the disk holds");
      this.#pieces.push(bytes.slice());
    }
  }

  /** Puts the bytes back into the patch that `splitPatch` took them from. */
  complete(rest: Patch): Patch {
    const pieces = this.#pieces.values();
    this.#pieces = [];
    this.#size = 0;
    return withBytes(rest, () => pieces.next().value as Uint8Array);
  }
}
