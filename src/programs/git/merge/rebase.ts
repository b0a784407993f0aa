import type { Task } from "../../../worker/syscalls.ts";
import { refusal } from "../failures.ts";
import { writeCommit } from "../history/record.ts";
import { commitsBetween, topologically } from "../history/walk.ts";
import type { Repository } from "../repository.ts";
import type { Commit } from "../store/formats.ts";
import { snapshotOf } from "../store/trees.ts";
import { differingPaths, moveSnapshot } from "../work/update.ts";
import { mergeSnapshots } from "./trees.ts";

/** Moves the current branch's own commits on top of another. At a conflict it fails, with nothing changed. */
export function* rebaseOnto(
  repo: Repository,
  head: string,
  onto: string,
  alreadyUpstream: readonly string[],
  isQuiet: boolean,
): Task<void> {
  const own: Commit[] = [];
  for (const id of yield* commitsBetween(repo, [onto, ...alreadyUpstream], [head])) own.push(yield* repo.commit(id));
  let tip = onto;
  function* append(commit: Commit): Task<void> {
    const [base, ours, theirs] = [
      yield* snapshotOf(repo, commit.parents[0]),
      yield* snapshotOf(repo, tip),
      yield* snapshotOf(repo, commit.id),
    ];
    const { files, conflicts } = yield* mergeSnapshots(repo, [base, ours, theirs], { ours: "HEAD", theirs: commit.id });
    if (conflicts.size > 0)
      throw refusal(
        `could not apply ${yield* repo.oneLine(commit.id)}: it conflicts in ${[...conflicts.keys()].join(", ")}.\nThe branch is as it was. Merge instead ('git merge' or 'git pull --no-rebase') to resolve the conflict.`,
      );
    const isRedundant =
      (yield* differingPaths(repo.git, files, ours)).length === 0 &&
      (yield* differingPaths(repo.git, base, theirs)).length > 0;
    if (!isRedundant) tip = yield* writeCommit(repo, files, [tip], commit.message, commit.author);
  }
  for (const commit of (yield* topologically(repo.git, own)).reverse())
    if (commit.parents.length < 2) yield* repo.git.scoped(append(commit));
  yield* moveSnapshot(repo, yield* snapshotOf(repo, head), yield* snapshotOf(repo, tip), "merge");
  yield* repo.saveIndex();
  yield* repo.refs.point("ORIG_HEAD", head);
  yield* repo.refs.set("HEAD", tip, `rebase (finish): onto ${onto}`, head);
  if (!isQuiet) yield* repo.git.warn(`Successfully rebased and updated ${repo.refs.follow("HEAD")}.`);
}
