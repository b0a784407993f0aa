import { type Body, DEVICES, EMPTY_DIRECTORY, type Inode, timesAt } from "./inode.ts";
import { DEV_INO, directoryAt, FIRST_FREE_INO, ROOT_INO, type Tree, withEntry, withInode } from "./tree.ts";

/** 2025-01-01. Fixed, so that the page and each worker build the same tree without a message. */
const BUILT_AT = 1_735_689_600_000;

let built: Tree | undefined;

function build(): Tree {
  const times = timesAt(BUILT_AT);
  const root: Inode = { ino: ROOT_INO, mode: 0o755, times, links: [], ...EMPTY_DIRECTORY };
  let tree = withInode({ inodes: undefined, bytes: 0, files: 0, nextIno: ROOT_INO }, ROOT_INO, root);
  const add = (parent: number, name: string, mode = 0o755, body: Body = EMPTY_DIRECTORY): number => {
    const inode: Inode = { ino: tree.nextIno, mode, times, links: [{ parent, name }], ...body };
    tree = withInode(withInode(tree, inode.ino, inode), parent, withEntry(directoryAt(tree, parent), name, inode));
    return inode.ino;
  };
  // The first three are in the order of their numbers in tree.ts.
  add(ROOT_INO, "workspace");
  add(ROOT_INO, "tmp", 0o1777);
  add(ROOT_INO, "dev", 0o555);
  add(add(ROOT_INO, "home"), "user");
  add(add(add(ROOT_INO, "usr"), "local"), "bin");
  for (const device of DEVICES) add(DEV_INO, device, 0o666, { kind: "device", device });
  return { ...tree, nextIno: FIRST_FREE_INO };
}

/** What every sandbox starts with. */
export function initialTree(): Tree {
  built ??= build();
  return built;
}
