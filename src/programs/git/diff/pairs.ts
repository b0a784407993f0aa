import { basename } from "../../../fs/paths.ts";
import type { Task } from "../../../worker/syscalls.ts";
import { mergeSort } from "../../kit/merge-sort.ts";
import type { Repository } from "../repository.ts";
import type { Session } from "../session.ts";
import { type Entry, isRegular, type Snapshot } from "../store/formats.ts";
import { differingPaths } from "../work/update.ts";
import { contentOfEntry } from "../work/work-tree.ts";
import { isBinary } from "./lines.ts";

/** A file that differs between two snapshots. */
export interface Pair {
  readonly path: string;
  readonly oldPath: string;
  readonly before: Entry | undefined;
  readonly after: Entry | undefined;
  readonly status: "A" | "D" | "M" | "R" | "T" | "U";
  /** For a rename, in percent. */
  readonly similarity?: number;
}

const MIN_SIMILARITY = 0.5;
/** Beyond so many pairs to compare, only exact renames are found. */
const MAX_COMPARISONS = 1000 * 1000;

interface Fingerprint {
  readonly size: number;
  /** How many bytes lie in pieces with each hash. A piece is a line, or 64 bytes of one. */
  readonly pieces: Map<number, number>;
}

function* fingerprintOf(repo: Repository, entry: Entry): Task<Fingerprint> {
  const bytes = yield* repo.git.scoped(contentOfEntry(repo, entry));
  const [pieces, isText] = [new Map<number, number>(), !isBinary(bytes)];
  for (let at = 0; at < bytes.length; ) {
    let [hash, length, byte] = [0, 0, 0];
    while (at < bytes.length && length < 64 && byte !== 10) {
      byte = bytes[at++] as number;
      if (isText && byte === 13 && bytes[at] === 10) continue;
      hash = (Math.imul(hash, 16_777_619) ^ byte) | 0;
      length++;
    }
    if (!pieces.has(hash)) repo.git.hold(40);
    pieces.set(hash, (pieces.get(hash) ?? 0) + length);
    if (repo.git.tool.spend(100 + 5 * length)) yield* repo.git.tool.pause();
  }
  return { size: bytes.length, pieces };
}

function similarityOf(git: Session, left: Fingerprint, right: Fingerprint): number {
  const larger = Math.max(left.size, right.size);
  if (Math.min(left.size, right.size) < MIN_SIMILARITY * larger) return 0;
  let shared = 0;
  for (const [hash, length] of left.pieces) shared += Math.min(length, right.pieces.get(hash) ?? 0);
  git.tool.spend(30 * left.pieces.size);
  return shared / larger;
}

function* joinRenames(repo: Repository, pairs: readonly Pair[]): Task<Pair[]> {
  const [removed, added] = ["D", "A"].map((status) => new Set(pairs.filter((pair) => pair.status === status))) as [
    Set<Pair>,
    Set<Pair>,
  ];
  const renames = new Map<Pair, Pair>();
  const join = (from: Pair, to: Pair, score: number): void => {
    if (!removed.has(from) || !added.delete(to)) return;
    removed.delete(from);
    renames.set(to, {
      ...to,
      oldPath: from.path,
      before: from.before,
      status: "R",
      similarity: Math.floor(100 * score),
    });
  };
  const keyOf = (entry?: Entry): string => `${entry?.id}${isRegular(entry?.mode ?? 0)}`;
  const byContent = new Map<string, Pair[]>();
  for (const pair of removed)
    if (!byContent.get(keyOf(pair.before))?.push(pair)) byContent.set(keyOf(pair.before), [pair]);
  for (const to of added) {
    const same = byContent.get(keyOf(to.after)) ?? [];
    yield* repo.git.work(500 + 100 * same.length);
    const [from] = same.splice(
      Math.max(
        0,
        same.findIndex(({ path }) => basename(path) === basename(to.path)),
      ),
      1,
    );
    if (from) join(from, to, 1);
  }
  if (removed.size * added.size > 0 && removed.size * added.size <= MAX_COMPARISONS) {
    const prints = new Map<Pair, Fingerprint>();
    for (const pair of [...removed, ...added]) {
      const entry = (pair.before ?? pair.after) as Entry;
      if (isRegular(entry.mode)) prints.set(pair, yield* fingerprintOf(repo, entry));
    }
    const candidates: [Pair, Pair, number][] = [];
    for (const to of added) {
      for (const from of removed) {
        const [left, right] = [prints.get(from), prints.get(to)];
        const score = left && right ? similarityOf(repo.git, left, right) : 0;
        if (score >= MIN_SIMILARITY && candidates.push([from, to, score])) repo.git.hold(64);
        if (repo.git.tool.spend(100)) yield* repo.git.tool.pause();
      }
    }
    for (const candidate of yield* mergeSort(repo.git.tool, candidates, (left, right) => right[2] - left[2]))
      join(...candidate);
  }
  return pairs.filter((pair) => pair.status !== "D" || removed.has(pair)).map((pair) => renames.get(pair) ?? pair);
}

/** In order of path. Those in `unmerged` are given as such, whatever the snapshots hold. */
export function* findPairs(
  repo: Repository,
  from: Snapshot,
  to: Snapshot,
  findsRenames = true,
  unmerged: readonly string[] = [],
): Task<Pair[]> {
  const [differing, conflicts] = [yield* differingPaths(repo.git, from, to), new Set(unmerged)];
  const paths = conflicts.size > 0 ? yield* repo.git.sorted(new Set([...differing, ...unmerged])) : differing;
  const pairs = paths.map((path): Pair => {
    if (conflicts.has(path)) return { path, oldPath: path, before: undefined, after: undefined, status: "U" };
    const [before, after] = [from.get(path), to.get(path)];
    const status = !before ? "A" : !after ? "D" : before.mode >> 12 === after.mode >> 12 ? "M" : "T";
    return { path, oldPath: path, before, after, status };
  });
  return findsRenames ? yield* repo.git.scoped(joinRenames(repo, pairs)) : pairs;
}
