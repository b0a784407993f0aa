import type { Task } from "../../../worker/syscalls.ts";
import { parseArguments } from "../arguments.ts";
import { findPairs } from "../diff/pairs.ts";
import { fatal, refusal, usage } from "../failures.ts";
import { mustResolve, resolve, splitRevisions } from "../history/revisions.ts";
import type { Repository } from "../repository.ts";
import type { Snapshot } from "../store/formats.ts";
import { snapshotOf } from "../store/trees.ts";
import { Pathspec } from "../work/pathspec.ts";
import { forceSnapshot, moveSnapshot, resetMerge, writeWorkFiles } from "../work/update.ts";
import { workSnapshot } from "../work/work-tree.ts";

export function demandMatches({ unused: [spec] }: Pathspec): void {
  if (spec) throw refusal(`pathspec '${spec.given}' did not match any file(s) known to git`);
}

interface Restoration {
  /** A commit or tree, or undefined for the index. */
  readonly source: string | undefined;
  readonly isStaged: boolean;
  readonly isInWorkTree: boolean;
  /** Whether files that the source lacks go. */
  readonly removes: boolean;
  /** "ours" or "theirs", for a file in conflict. */
  readonly side: string | undefined;
}

export function* restorePaths(
  repo: Repository,
  words: readonly string[],
  { source, isStaged, isInWorkTree, removes, side }: Restoration,
): Task<void> {
  const [index, pathspec] = [yield* repo.index(), new Pathspec(repo, words)];
  const files = source ? yield* snapshotOf(repo, source) : new Map(index.files);
  const paths = yield* pathspec.select([...files.keys(), ...(removes || !source ? index.paths() : [])]);
  demandMatches(pathspec);
  for (const path of source ? [] : paths.filter((each) => index.conflicts.has(each))) {
    const entry = side && index.conflicts.get(path)?.[side === "ours" ? 1 : 2];
    if (!entry) throw refusal(`path '${path}' ${side ? `does not have ${side.slice(0, -1)} version` : "is unmerged"}`);
    files.set(path, entry);
  }
  if (isInWorkTree)
    yield* writeWorkFiles(
      repo,
      paths.filter((path) => files.has(path) || !index.intents.has(path)),
      files,
    );
  if (!isStaged) return;
  for (const path of paths) index.set(path, files.get(path));
  index.dropClashes(new Set(paths));
  yield* repo.saveIndex();
}

export function* gitRestore(repo: Repository, args: readonly string[]): Task<void> {
  const { options, operands } = parseArguments(args, "s|source= S|staged W|worktree ours theirs q|quiet");
  if (operands.length === 0) throw fatal("you must specify path(s) to restore");
  const [isStaged, word] = [options.has("S"), options.get("s") ?? (options.has("S") ? "HEAD" : undefined)];
  const source = word && (yield* resolve(repo, word));
  if (word !== undefined && !source) throw fatal(`could not resolve ${word}`);
  yield* restorePaths(repo, operands, {
    source,
    isStaged,
    isInWorkTree: options.has("W") || !isStaged,
    removes: true,
    side: options.last("ours", "theirs"),
  });
}

/** Lists the files that differ between a snapshot and the work tree, as "M\tpath". */
export function* listLocalChanges(repo: Repository, files: Snapshot, title?: string): Task<void> {
  const pairs = yield* findPairs(repo, files, yield* workSnapshot(repo), false);
  if (title && pairs.length > 0) yield* repo.git.say(title);
  for (const { status, path } of pairs) yield* repo.git.say(`${status}\t${repo.quote(path)}`);
}

export function* gitReset(repo: Repository, args: readonly string[]): Task<void> {
  const parsed = parseArguments(args, "soft mixed hard merge keep q|quiet");
  const { options } = parsed;
  const isRevisionFirst = !parsed.paths && parsed.words.length > 1 && (yield* resolve(repo, parsed.words[0] as string));
  const [[word = "HEAD", extra], paths] = isRevisionFirst
    ? [parsed.words.slice(0, 1), parsed.words.slice(1)]
    : yield* splitRevisions(repo, parsed);
  const [mode, { head }] = [options.last("soft", "mixed", "hard", "merge", "keep") ?? "mixed", repo];
  if (extra) throw usage("reset [<mode>] [<commit>] [-- <path>...]");
  if (paths.length > 0 && mode !== "mixed") throw fatal(`Cannot do ${mode} reset with paths.`);
  const id =
    word === "HEAD" && !head ? undefined : yield* mustResolve(repo, word, paths.length > 0 ? "tree" : "commit");
  const [index, target] = [yield* repo.index(), mode === "soft" ? new Map() : yield* snapshotOf(repo, id)];
  if ((mode === "soft" || mode === "keep") && (repo.state("MERGE_HEAD") || index.conflicts.size > 0))
    throw fatal(`Cannot do a ${mode} reset in the middle of a merge.`);
  if (mode === "hard") yield* forceSnapshot(repo, target);
  if (mode === "merge") yield* resetMerge(repo, target);
  if (mode === "keep") yield* moveSnapshot(repo, yield* snapshotOf(repo, head), target, "merge");
  if (mode === "mixed" || mode === "keep") {
    const chosen = yield* new Pathspec(repo, paths).select([...index.paths(), ...target.keys()]);
    for (const path of chosen) index.set(path, target.get(path));
    index.dropClashes(new Set(chosen));
    yield* repo.saveIndex();
  }
  if (paths.length === 0) {
    if (head) yield* repo.refs.point("ORIG_HEAD", head);
    if (id) yield* repo.refs.set("HEAD", id, `reset: moving to ${word}`);
    yield* repo.endOperation();
  }
  if (options.has("q")) return;
  if (mode === "hard" && id) yield* repo.git.say(`HEAD is now at ${yield* repo.oneLine(id)}`);
  if (mode === "mixed") yield* listLocalChanges(repo, index.files, "Unstaged changes after reset:");
}
