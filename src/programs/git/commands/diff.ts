import type { Task } from "../../../worker/syscalls.ts";
import { parseArguments } from "../arguments.ts";
import { checkWhiteSpace } from "../diff/check.ts";
import { DIFF_OPTIONS, DiffReport } from "../diff/report.ts";
import { fatal, usage } from "../failures.ts";
import { mustResolve, splitRange, splitRevisions } from "../history/revisions.ts";
import { mergeBases } from "../history/walk.ts";
import type { Repository } from "../repository.ts";
import type { Snapshot } from "../store/formats.ts";
import { peel, snapshotOf, treeDifference } from "../store/trees.ts";
import { Pathspec } from "../work/pathspec.ts";
import { workSnapshot } from "../work/work-tree.ts";

const CHECK_FAILED = 2;

function* sidesOf(
  repo: Repository,
  revisions: readonly string[],
  isStaged: boolean,
  pathspec: Pathspec,
): Task<[Snapshot, Snapshot, string[]]> {
  const range = revisions.length === 1 ? splitRange(revisions[0] as string) : undefined;
  const [first, second] = range ?? revisions;
  if (revisions.length > 2 || (second && isStaged))
    throw usage("diff [<options>] [--cached] [<commit> [<commit>]] [--] [<path>...]");
  if (first && second) {
    const [left, right] = [yield* mustResolve(repo, first), yield* mustResolve(repo, second)];
    const base = range?.[2]
      ? (yield* mergeBases(repo, [yield* peel(repo, left, "commit")], yield* peel(repo, right, "commit")))[0]
      : left;
    if (!base) throw fatal(`${revisions[0]}: no merge base`);
    return [...(yield* treeDifference(repo, yield* peel(repo, base, "tree"), yield* peel(repo, right, "tree"))), []];
  }
  const index = yield* repo.index();
  const old =
    first || isStaged ? yield* snapshotOf(repo, first ? yield* mustResolve(repo, first) : repo.head) : index.files;
  const unmerged = first && !isStaged ? [] : yield* pathspec.select(index.conflicts.keys());
  return [old, isStaged ? index.files : yield* workSnapshot(repo, pathspec), unmerged];
}

export function* gitDiff(repo: Repository, args: readonly string[]): Task<number> {
  const parsed = parseArguments(args, `cached|staged exit-code quiet check R ${DIFF_OPTIONS}`);
  const [{ options }, [revisions, paths]] = [parsed, yield* splitRevisions(repo, parsed)];
  const [pathspec, report] = [new Pathspec(repo, paths), new DiffReport(repo, options, ["p"])];
  const [old, fresh, unmerged] = yield* sidesOf(repo, revisions, options.has("cached"), pathspec);
  const [from, to] = [yield* pathspec.filter(old), yield* pathspec.filter(fresh)];
  if (options.has("R") && !options.has("no-prefix")) report.style.prefixes.reverse();
  const pairs = yield* options.has("R") ? report.pairs(to, from, unmerged) : report.pairs(from, to, unmerged);
  if (options.has("check")) {
    const isClean = yield* checkWhiteSpace(repo, pairs, report.style);
    return (isClean ? 0 : CHECK_FAILED) + Number(options.has("exit-code") && pairs.length > 0);
  }
  if (!options.has("quiet")) yield* report.print(pairs);
  // In place of git's combined diff, a file in conflict is compared with our side.
  for (const path of report.formats.has("p") && !options.has("cached", "quiet") ? unmerged : []) {
    const [before, after] = [(yield* repo.index()).conflicts.get(path)?.[1], to.get(path)];
    if (before && after) yield* report.print([{ path, oldPath: path, before, after, status: "M" }]);
  }
  return Number(options.has("exit-code", "quiet") && pairs.length > 0);
}
