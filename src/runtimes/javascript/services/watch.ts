import { type Inode, type Link, sameLink } from "../../../fs/inode.ts";
import { differences } from "../../../fs/ordered-map.ts";
import { pathOf, type Tree } from "../../../fs/tree.ts";
import { eventFile } from "../../../worker/syscalls.ts";
import { FIRST_HIDDEN_FD, type ProcessContext } from "./service.ts";

/** As inotify has it: "rename" is a name that came or went. */
export type Change = [event: "rename" | "change", ino: number, parentIno: number, path: string];

export interface WatchService {
  /** A descriptor that is readable while the files differ from what `take` last saw. */
  open(): number;
  take(): Change[];
  close(fd: number): void;
}

const CHANGE_COST = 1000;

function wasWritten(before: Inode | undefined, after: Inode): boolean {
  if (!before) return after.kind === "file" && after.content.size > 0;
  if (before.mode !== after.mode) return true;
  if (before.kind !== "file" || after.kind !== "file") return false;
  return before.content !== after.content || before.times.mtimeMs !== after.times.mtimeMs;
}

/** The tree is immutable, so the changes of every writer, the page too, are the difference of two trees. */
function changesBetween(first: Tree, second: Tree): Change[] {
  const [gone, rest]: [Change[], Change[]] = [[], []];
  for (const { key, before, after } of differences(first.inodes, second.inodes)) {
    const only = (own: Inode | undefined, other: Inode | undefined): Link[] =>
      own?.links.filter((link) => !other?.links.some((each) => sameLink(link, each))) ?? [];
    for (const link of only(before, after)) gone.push(["rename", key, link.parent, pathOf(first, link)]);
    for (const link of only(after, before)) rest.push(["rename", key, link.parent, pathOf(second, link)]);
    if (!after || !wasWritten(before, after)) continue;
    for (const link of after.links) rest.push(["change", key, link.parent, pathOf(second, link)]);
  }
  return [...gone, ...rest];
}

export default function createWatchService({ files, charge }: ProcessContext): WatchService {
  let seen: Tree | undefined;
  return {
    open(): number {
      seen = files.fs.tree;
      return files.adopt(
        eventFile(() => files.fs.tree !== seen),
        FIRST_HIDDEN_FD,
      );
    },
    take(): Change[] {
      const changes = seen ? changesBetween(seen, files.fs.tree) : [];
      seen &&= files.fs.tree;
      charge(changes.length * CHANGE_COST);
      return changes;
    },
    close(fd: number): void {
      seen = undefined;
      files.close(fd);
    },
  };
}
