import { EMPTY_CONTENT, writeContent } from "../../fs/content.ts";
import { type FileInode, type Link, sameLink, timesAt } from "../../fs/inode.ts";
import { childOf, FIRST_FREE_INO, inodeAt, type Tree } from "../../fs/tree.ts";

/**
 * A snippet's source. For its process it hides whatever the tree has at that path, and the process's descendants see it
 * where the tree has nothing. It enters the tree only if a process moves it or changes its attributes.
 */
export class PrivateFile {
  readonly inode: FileInode;
  readonly #isInherited: boolean;

  private constructor(inode: FileInode, isInherited: boolean) {
    this.inode = inode;
    this.#isInherited = isInherited;
  }

  static create({ parent, name }: Link, bytes: Uint8Array, now: number): PrivateFile {
    const content = writeContent(EMPTY_CONTENT, 0, bytes);
    const metadata = { ino: FIRST_FREE_INO - 1, mode: 0o644, times: timesAt(now), links: [{ parent, name }] };
    return new PrivateFile({ ...metadata, kind: "file", content }, false);
  }

  forChild(): PrivateFile {
    return new PrivateFile(this.inode, true);
  }

  isAt(place: Link): boolean {
    return sameLink(this.inode.links[0], place);
  }

  /** Its inode, if it shows just now. */
  shownIn(tree: Tree): FileInode | undefined {
    if (!this.#isInherited) return this.inode;
    const { parent, name } = this.inode.links[0] as Link;
    const folder = inodeAt(tree, parent);
    return folder?.kind === "directory" && childOf(tree, folder, name) ? undefined : this.inode;
  }
}
