import type { Task } from "../../../worker/syscalls.ts";
import { mergeSort } from "../../kit/merge-sort.ts";
import { compareText, encode } from "../../kit/text.ts";
import { isBinary, linesOf } from "../diff/lines.ts";
import { findPairs } from "../diff/pairs.ts";
import { refusal } from "../failures.ts";
import { mergeBases } from "../history/walk.ts";
import { foldersOf } from "../paths.ts";
import type { Repository } from "../repository.ts";
import { EMPTY_BLOB, type Entry, isRegular, isSameEntry, type Snapshot } from "../store/formats.ts";
import type { Stages } from "../store/index-file.ts";
import { snapshotOf } from "../store/trees.ts";
import { differingPaths, moveSnapshot, wouldOverwrite } from "../work/update.ts";
import { contentOfEntry, workEntry } from "../work/work-tree.ts";
import { type MergeStyle, mergeLines } from "./lines.ts";

export interface Merged {
  /** What the work tree should hold, with markers where there are conflicts. */
  readonly files: Snapshot;
  readonly conflicts: Map<string, Stages>;
  readonly notes: [path: string, text: string][];
}

/** The side that has changed, if only one has or both agree. */
const settled = <Value>(base: Value, ours: Value, theirs: Value): Value | undefined =>
  ours === theirs || base === theirs ? ours : base === ours ? theirs : undefined;

class TreeMerge implements Merged {
  readonly files: Snapshot = new Map();
  readonly conflicts = new Map<string, Stages>();
  readonly notes: [string, string][] = [];
  readonly #repo: Repository;
  readonly #style: MergeStyle;
  /** The paths that a file had on our side and theirs, where one of them renamed it. */
  readonly #origins = new Map<string, string[]>();

  constructor(repo: Repository, style: MergeStyle) {
    this.#repo = repo;
    this.#style = style;
  }

  *run(sides: readonly [Snapshot, Snapshot, Snapshot]): Task<void> {
    const [base, ours, theirs] = sides.map((side) => new Map(side)) as [Snapshot, Snapshot, Snapshot];
    yield* this.#followRenames(base, ours, theirs);
    for (const path of new Set([...ours.keys(), ...theirs.keys()])) {
      yield* this.#repo.git.work(500);
      yield* this.#mergePath(path, [base.get(path), ours.get(path), theirs.get(path)]);
    }
    for (const folder of new Set([...this.files.keys()].flatMap(foldersOf)))
      if (this.files.has(folder)) this.#moveAside(folder, ours.has(folder));
  }

  #conflict(path: string, stages: Stages, note: string): void {
    this.conflicts.set(path, stages);
    this.notes.push([path, `CONFLICT ${note}`]);
  }

  /** Gives a renamed file its new name on all three sides. */
  *#followRenames(base: Snapshot, ...sides: [Snapshot, Snapshot]): Task<void> {
    const [renames, labels]: [Map<string, string>[], string[]] = [[], [this.#style.ours, this.#style.theirs]];
    for (const side of sides) {
      const pairs = (yield* findPairs(this.#repo, base, side)).filter(
        ({ status, before }) => status === "R" && before?.id !== EMPTY_BLOB,
      );
      renames.push(new Map(pairs.map(({ oldPath, path }) => [oldPath, path])));
    }
    for (const from of new Set(renames.flatMap((each) => [...each.keys()]))) {
      const [left, right] = renames.map((each) => each.get(from));
      const [to, side, original] = [(left ?? right) as string, left ? 0 : 1, base.get(from) as Entry];
      const [other, moved] = [sides[1 - side] as Snapshot, sides[side]?.get(to) as Entry];
      const kept = other.get(from);
      if (left && right && left !== right) {
        this.#conflict(
          from,
          [original, undefined, undefined],
          `(rename/rename): ${from} renamed to ${left} in ${labels[0]} and to ${right} in ${labels[1]}.`,
        );
        this.conflicts.set(left, [undefined, moved, undefined]).set(right, [undefined, undefined, other.get(right)]);
      } else if (left && right) base.set(to, original);
      else if (!kept)
        this.#conflict(
          to,
          side ? [original, undefined, moved] : [original, moved, undefined],
          `(rename/delete): ${from} renamed to ${to} in ${labels[side]}, but deleted in ${labels[1 - side]}.`,
        );
      else if (!other.has(to)) {
        base.set(to, original);
        other.set(to, kept).delete(from);
        this.#origins.set(to, side ? [from, to] : [to, from]);
      }
    }
  }

  *#mergePath(path: string, stages: Stages): Task<void> {
    const [base, ours, theirs] = stages;
    const isOurs = isSameEntry(ours, theirs) || isSameEntry(base, theirs);
    let result = isOurs ? ours : theirs;
    if (!isOurs && !isSameEntry(base, ours)) {
      result =
        ours && theirs ? yield* this.#repo.git.scoped(this.#mergeContents(path, base, ours, theirs)) : (ours ?? theirs);
      const [keeper, remover] = ours ? [this.#style.ours, this.#style.theirs] : [this.#style.theirs, this.#style.ours];
      if (!ours || !theirs)
        this.#conflict(
          path,
          stages,
          `(modify/delete): ${path} deleted in ${remover} and modified in ${keeper}.  Version ${keeper} of ${path} left in tree.`,
        );
    }
    if (result) this.files.set(path, result);
  }

  *#mergeContents(path: string, base: Entry | undefined, ours: Entry, theirs: Entry): Task<Entry> {
    const [repo, style] = [this.#repo, this.#style];
    const areFiles = isRegular(ours.mode) && isRegular(theirs.mode);
    const mode = areFiles ? settled(base?.mode, ours.mode, theirs.mode) : undefined;
    let id = areFiles ? settled(base?.id, ours.id, theirs.id) : undefined;
    let isClean = id !== undefined;
    if (areFiles && !id) {
      const texts: Uint8Array[] = [];
      for (const entry of [base, ours, theirs]) texts.push(yield* contentOfEntry(repo, entry));
      if (texts.some(isBinary)) {
        if (!style.favours)
          this.notes.push([path, `warning: Cannot merge binary files: ${path} (${style.ours} vs. ${style.theirs})`]);
      } else {
        const lines: string[][] = [];
        for (const text of texts) lines.push(yield* linesOf(repo.git, text));
        const [left = "", right = ""] = this.#origins.get(path)?.map((origin) => `:${origin}`) ?? [];
        const labels = { ...style, ours: style.ours + left, theirs: style.theirs + right };
        const merged = yield* mergeLines(repo.git, ...(lines as [string[], string[], string[]]), labels);
        [id, isClean] = [yield* repo.objects.write("blob", encode(merged[0])), merged[1]];
      }
      this.notes.push([path, `Auto-merging ${path}`]);
    }
    if (!id && style.favours) return style.favours === "ours" ? ours : theirs;
    if (!isClean || !mode)
      this.#conflict(path, [base, ours, theirs], `(${base ? "content" : "add/add"}): Merge conflict in ${path}`);
    return { mode: mode ?? ours.mode, id: id ?? ours.id };
  }

  /** For a file where the other side has a folder. */
  #moveAside(path: string, isOurs: boolean): void {
    const [label, entry] = [isOurs ? this.#style.ours : this.#style.theirs, this.files.get(path) as Entry];
    let aside = `${path}~${label.replaceAll("/", "_")}`;
    while (this.files.has(aside)) aside += "_0";
    const stages = this.conflicts.get(path) ?? (isOurs ? [undefined, entry, undefined] : [undefined, undefined, entry]);
    this.files.set(aside, entry).delete(path);
    this.conflicts.delete(path);
    this.#conflict(
      aside,
      stages,
      `(file/directory): directory in the way of ${path} from ${label}; moving it to ${aside} instead.`,
    );
  }
}

export function* mergeSnapshots(
  repo: Repository,
  sides: readonly [Snapshot, Snapshot, Snapshot],
  style: MergeStyle,
): Task<Merged> {
  const merge = new TreeMerge(repo, style);
  yield* merge.run(sides);
  return merge;
}

/** The files to merge from. Several common ancestors are first merged with each other, conflicts and all. */
export function* ancestorSnapshot(repo: Repository, bases: readonly string[], depth = 0): Task<Snapshot> {
  if (depth > 100) throw repo.git.tool.tooDeep("merges");
  let files = yield* snapshotOf(repo, bases[0]);
  for (const [at, id] of bases.entries()) {
    if (at === 0) continue;
    const base = yield* ancestorSnapshot(repo, yield* mergeBases(repo, bases.slice(0, at), id), depth + 1);
    const style = { ours: "Temporary merge branch 1", theirs: "Temporary merge branch 2" };
    const merged = yield* mergeSnapshots(repo, [base, files, yield* snapshotOf(repo, id)], style);
    files = merged.files;
    // Where markers cannot show a conflict, neither side may pass for the ancestor.
    for (const [path, [original, ...sides]] of merged.conflicts) {
      if (!sides.some((side) => side && isSameEntry(side, files.get(path)))) continue;
      if (original) files.set(path, original);
      else files.delete(path);
    }
  }
  return files;
}

/** Merges into the index and work tree, which must hold `ours` wherever that changes. Returns the paths in conflict. */
export function* applyMerge(
  repo: Repository,
  sides: readonly [Snapshot, Snapshot, Snapshot],
  style: MergeStyle,
  isQuiet = false,
): Task<string[]> {
  const [index, ours] = [yield* repo.index(), sides[1]];
  const staged = yield* differingPaths(repo.git, ours, index.files);
  if (staged.length > 0) throw wouldOverwrite("merge", staged);
  const { files, conflicts, notes } = yield* mergeSnapshots(repo, sides, style);
  // Aborting would throw these changes away.
  for (const path of conflicts.keys()) {
    const work = ours.has(path) && (yield* workEntry(repo, path, ours.get(path)));
    if (work && !isSameEntry(work, ours.get(path))) throw wouldOverwrite("merge", [path]);
  }
  yield* moveSnapshot(repo, ours, files, "merge");
  for (const [path, stages] of conflicts) {
    index.set(path, undefined);
    index.conflicts.set(path, stages);
  }
  yield* repo.saveIndex();
  if (!isQuiet || conflicts.size > 0)
    for (const [, note] of yield* mergeSort(repo.git.tool, notes, ([left], [right]) => compareText(left, right)))
      yield* repo.git.say(note);
  return yield* repo.git.sorted(conflicts.keys());
}

export function* demandResolved(repo: Repository, doing: string): Task<void> {
  if ((yield* repo.index()).conflicts.size === 0) return;
  const hint =
    "hint: Fix them up in the work tree, and then use 'git add/rm <file>'\nhint: as appropriate to mark resolution and make a commit.";
  throw refusal(
    `${doing} is not possible because you have unmerged files.\n${hint}\nfatal: Exiting because of an unresolved conflict.`,
    128,
  );
}

/** The message that waits for the commit that concludes a merge. */
export const pendingMessage = (message: string, conflicts: readonly string[]): string =>
  message + (conflicts.length > 0 ? `\n# Conflicts:\n${conflicts.map((path) => `#\t${path}\n`).join("")}` : "");
