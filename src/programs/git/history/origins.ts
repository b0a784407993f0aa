import type { Task } from "../../../worker/syscalls.ts";
import { alignChanges, diffLines, linesOf } from "../diff/lines.ts";
import { findPairs } from "../diff/pairs.ts";
import type { Repository } from "../repository.ts";
import type { Commit, Entry } from "../store/formats.ts";
import { entryAt, treeDifference } from "../store/trees.ts";
import { contentOfEntry } from "../work/work-tree.ts";

/** A file as one commit has it. With no commit, as the work tree has it. */
export interface Version {
  readonly commit: Commit | undefined;
  readonly path: string;
  readonly entry: Entry;
  /** The same file in the first parent that has it. */
  previous?: Version;
}

/** Where a line was last changed, and its place there from 0. */
export interface Origin {
  readonly version: Version;
  readonly line: number;
}

/** Lines that are not yet accounted for: each one's place in this version, and in the file that was asked about. */
interface Suspect {
  readonly version: Version;
  lines: [own: number, final: number][];
}

export function* linesOfVersion(repo: Repository, { entry }: Version): Task<string[]> {
  return yield* linesOf(repo.git, yield* contentOfEntry(repo, entry));
}

/** The file in a parent, by its name or as what it was renamed from. */
function* versionIn(repo: Repository, parent: Commit, { commit, path }: Version): Task<Version | undefined> {
  const entry = yield* entryAt(repo, parent.tree, path);
  if (entry) return { commit: parent, path, entry };
  const [from, to] = yield* treeDifference(repo, parent.tree, commit?.tree ?? parent.tree);
  const renamed = (yield* findPairs(repo, from, to)).find((pair) => pair.path === path && pair.status === "R");
  return renamed?.before && { commit: parent, path: renamed.oldPath, entry: renamed.before };
}

/** Takes from the suspect the lines that the older version has too. */
function* takeUnchanged(
  repo: Repository,
  suspect: Suspect,
  older: Version,
  keyOf?: (line: string) => string,
): Task<Suspect["lines"]> {
  if (older.entry.id === suspect.version.entry.id) return suspect.lines.splice(0);
  const before = yield* linesOfVersion(repo, older);
  const after = yield* linesOfVersion(repo, suspect.version);
  const changes = yield* alignChanges(repo.git, yield* diffLines(repo.git, before, after, keyOf), before, after);
  const places = new Int32Array(after.length).fill(-1);
  let oldAt = 0;
  let newAt = 0;
  for (const [[, oldEnd], [newStart, newEnd]] of [
    ...changes,
    [
      [0, 0],
      [after.length, 0],
    ] as const,
  ]) {
    while (newAt < newStart) places[newAt++] = oldAt++;
    oldAt = oldEnd;
    newAt = newEnd;
  }
  const unchanged = suspect.lines.filter(([own]) => places[own] !== -1);
  suspect.lines = suspect.lines.filter(([own]) => places[own] === -1);
  return unchanged.map(([own, final]) => [places[own] as number, final]);
}

/** Hands each line back through the parents, newest commit first, until it reaches one whose parents lack it. */
export function* findOrigins(
  repo: Repository,
  start: Version,
  wanted: readonly number[],
  keyOf?: (line: string) => string,
): Task<Map<number, Origin>> {
  const origins = new Map<number, Origin>();
  const suspects: Suspect[] = [{ version: start, lines: wanted.map((line) => [line, line]) }];
  for (let suspect = suspects.pop(); suspect; suspect = suspects.pop()) {
    const { version } = suspect;
    const olders: Version[] = [];
    for (const id of version.commit?.parents ?? [repo.head ?? []].flat()) {
      const older = yield* repo.git.scoped(versionIn(repo, yield* repo.commit(id), version));
      if (older) olders.push(older);
    }
    version.previous = olders[0];
    // A merge that took one side's file whole owes all of it to that side.
    const same = olders.find(({ entry }) => entry.id === version.entry.id);
    for (const older of same ? [same] : olders) {
      const lines = yield* repo.git.scoped(takeUnchanged(repo, suspect, older, keyOf));
      const known = suspects.find(
        ({ version }) => version.commit?.id === older.commit?.id && version.path === older.path,
      );
      if (known) known.lines = [...known.lines, ...lines];
      else if (lines.length > 0) suspects.push({ version: older, lines });
    }
    for (const [line, final] of suspect.lines) origins.set(final, { version, line });
    suspects.sort(
      (first, second) =>
        (first.version.commit?.committer.seconds ?? 0) - (second.version.commit?.committer.seconds ?? 0),
    );
    yield* repo.git.work(2000 + 50 * wanted.length);
  }
  return origins;
}
