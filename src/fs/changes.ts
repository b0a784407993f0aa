import type { Steps } from "../pacing.ts";
import { equalContent } from "./content.ts";
import type { DirectoryInode, Inode, Link } from "./inode.ts";
import { type Difference, differences, entries } from "./ordered-map.ts";
import { childOf, inodeAt, inodeFinder, type Tree } from "./tree.ts";

export interface Change {
  readonly type: "added" | "modified" | "removed";
  readonly path: string;
  /** What is at the path in each tree. The two may be of different kinds. */
  readonly before: Inode | undefined;
  readonly after: Inode | undefined;
}

export interface ChangeScope {
  /** A resolved path, which need not exist. Only it and what is below it are compared. */
  readonly under: string;
  /** What reported paths start with in place of `under`. With "", they are relative to it. */
  readonly label?: string;
  /** Names that are passed over, with all that is below them. */
  readonly skips?: RegExp;
  /** Reports a moved folder alone, without the untouched files that went with it. */
  readonly foldsMoves?: boolean;
}

/** One path to compare: either the entry itself, or what is inside it. */
interface Stop {
  readonly path: string;
  readonly before: Inode | undefined;
  readonly after: Inode | undefined;
  readonly isInside: boolean;
}

/** For each folder, the names in it that are changed inodes or lead to one. `tree` is the newer of the two. */
export function namesLeadingTo(changed: readonly Difference<number, Inode>[], tree: Tree): Map<number, Set<string>> {
  const names = new Map<number, Set<string>>();
  const climb = (first: Link): void => {
    for (let link: Link | undefined = first; link; ) {
      const known = names.get(link.parent);
      names.set(link.parent, (known ?? new Set<string>()).add(link.name));
      link = known ? undefined : inodeAt(tree, link.parent)?.links[0];
    }
  };
  for (const { before, after } of changed) {
    before?.links.forEach(climb);
    after?.links.forEach(climb);
  }
  return names;
}

function looksTheSame(before: Inode, after: Inode): boolean {
  if (before.mode !== after.mode) return false;
  if (before.kind === "file" && after.kind === "file") return equalContent(before.content, after.content);
  if (before.kind === "symlink" && after.kind === "symlink") return before.target === after.target;
  return true;
}

const asFolder = (inode: Inode | undefined): DirectoryInode | undefined =>
  inode?.kind === "directory" ? inode : undefined;

const namesIn = (folder: DirectoryInode | undefined): string[] => entries(folder?.entries).map(([name]) => name);

/**
 * Visits the files, folders and links that differ, in the order of their paths. Times do not count, and a path that
 * changes kind is removed and then added.
 *
 * It enters only the folders that hold a change. Paths are only ever joined, never read, so the engine does not spell
 * them out, and a deep one costs no more than a shallow one.
 */
export function* visitChanges(
  first: Tree,
  second: Tree,
  { under, label = under, skips, foldsMoves }: ChangeScope,
  visit: (change: Change) => void,
): Steps<void> {
  if (first === second) return;
  const changed = differences(first.inodes, second.inodes);
  yield;
  const changedNames = namesLeadingTo(changed, second);

  function* stopsInside({ path, before, after }: Stop): Steps<Stop[]> {
    let old = asFolder(before);
    const next = asFolder(after);
    if (foldsMoves) {
      // Compare the folder that is here now with itself, wherever it was, and leave alone one that lives on elsewhere.
      if (old && inodeAt(second, old.ino)) old = undefined;
      old = asFolder(next && inodeAt(first, next.ino)) ?? old;
    }
    const isOneFolder = old && old.ino === next?.ino;
    const names = isOneFolder ? changedNames.get(old?.ino ?? 0) : new Set([...namesIn(old), ...namesIn(next)]);
    const prefix = path === "" || path === "/" ? path : `${path}/`;
    const stops: [key: string, stop: Stop][] = [];
    for (const name of names ?? []) {
      if (skips?.test(name)) continue;
      const stop = {
        path: prefix + name,
        before: old && childOf(first, old, name),
        after: next && childOf(second, next, name),
        isInside: false,
      };
      stops.push([name, stop]);
      // "a/b" sorts after "a.txt", so a folder's contents need not follow it directly.
      if (asFolder(stop.before) || asFolder(stop.after)) stops.push([`${name}/`, { ...stop, isInside: true }]);
      yield;
    }
    return stops.sort(([one], [other]) => (one < other ? 1 : -1)).map(([, stop]) => stop);
  }

  const top = { path: label, before: inodeFinder(first)(under), after: inodeFinder(second)(under) };
  const pending: Stop[] = [
    { ...top, isInside: true },
    { ...top, isInside: false },
  ];
  for (let stop = pending.pop(); stop; stop = pending.pop()) {
    yield;
    const { path, before, after } = stop;
    if (stop.isInside) {
      for (const inner of yield* stopsInside(stop)) pending.push(inner);
    } else if (before && before.kind === after?.kind) {
      if (!looksTheSame(before, after)) visit({ type: "modified", path, before, after });
    } else {
      if (before) visit({ type: "removed", path, before, after });
      if (after) visit({ type: "added", path, before, after });
    }
  }
}
