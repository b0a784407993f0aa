import type { Task } from "../../../worker/syscalls.ts";
import type { Options } from "../../kit/options.ts";
import { countOption, parseArguments } from "../arguments.ts";
import { refusal, usage } from "../failures.ts";
import { spellDate } from "../history/pretty.ts";
import { resolveRanges } from "../history/revisions.ts";
import { commitsBetween } from "../history/walk.ts";
import { identityOf } from "../identity.ts";
import { applyMerge, demandResolved, pendingMessage } from "../merge/trees.ts";
import type { Repository } from "../repository.ts";
import { type Commit, subjectOf } from "../store/formats.ts";
import { snapshotOf } from "../store/trees.ts";
import { differingPaths } from "../work/update.ts";
import { gitCommit } from "./commit.ts";
import { abortOperation, demandNoMerge, favouredSide } from "./merge.ts";
import { gitReset } from "./restore.ts";

/** Merges what a commit changed into the index and work tree, or takes it out. Returns the paths in conflict. */
export function* replay(
  repo: Repository,
  commit: Commit,
  undoes: boolean,
  favours?: string,
  parent = commit.parents[0],
): Task<string[]> {
  const [before, after] = [yield* snapshotOf(repo, parent), yield* snapshotOf(repo, commit.id)];
  const [ours, theirs] = [
    new Map((yield* repo.index()).files),
    `${undoes ? "parent of " : ""}${repo.short(commit.id)} (${subjectOf(commit)})`,
  ];
  return yield* applyMerge(repo, undoes ? [after, ours, before] : [before, ours, after], {
    ours: "HEAD",
    theirs,
    favours,
  });
}

function* pickOne(repo: Repository, name: string, commit: Commit, options: Options): Task<number> {
  const [undoes, { head }] = [name === "revert", repo];
  const parent = commit.parents[countOption(options, "m", 1) - 1];
  if (commit.parents.length > 1 && !(options.has("m") && parent))
    throw refusal(`commit ${commit.id} is a merge: choose a parent with -m.`, 128);
  const ours = yield* snapshotOf(repo, head);
  if (!options.has("n") && (yield* differingPaths(repo.git, ours, (yield* repo.index()).files)).length > 0)
    throw refusal(
      `your local changes would be overwritten by ${name}.\nhint: commit your changes or stash them to proceed.`,
      128,
    );
  const conflicts = yield* replay(repo, commit, undoes, favouredSide(options), parent);
  const reason = `This reverts commit ${commit.id}${commit.parents.length > 1 ? `, reversing\nchanges made to ${parent}` : ""}.`;
  const message = undoes
    ? `Revert "${subjectOf(commit)}"\n\n${reason}\n`
    : commit.message + (options.has("x") ? `\n(cherry picked from commit ${commit.id})\n` : "");
  yield* repo.setState("MERGE_MSG", pendingMessage(message, conflicts));
  if (undoes || !options.has("n")) yield* repo.refs.point(undoes ? "REVERT_HEAD" : "CHERRY_PICK_HEAD", commit.id);
  if (conflicts.length > 0)
    throw refusal(
      `could not ${undoes ? "revert" : "apply"} ${repo.short(commit.id)}... ${subjectOf(commit)}\nhint: After resolving the conflicts, mark them with "git add/rm <pathspec>", then run "git ${name} --continue".`,
    );
  return options.has("n")
    ? 0
    : yield* gitCommit(repo, [
        "--no-edit",
        "--no-verify",
        ...(undoes ? [`--date=${spellDate(repo.git, identityOf(repo.git, repo.config, "author"), "raw")}`] : []),
      ]);
}

/** What is left to pick is kept in a file of our own, with the commit to go back to on its first line. */
const PLAN = "SANDGLASS_PICKS";

export const picking = (name: "cherry-pick" | "revert") =>
  function* (repo: Repository, args: readonly string[]): Task<number> {
    const spec = `abort continue skip n|no-commit no-edit m|mainline= X|strategy-option= ${name === "revert" ? "" : "x"}`;
    let { options, operands } = parseArguments(args, spec);
    let [start, ids]: [string, string[]] = [repo.head ?? "", []];
    if (options.has("abort", "continue", "skip")) {
      const [plan, isPending] = [repo.state(PLAN), repo.state(name === "revert" ? "REVERT_HEAD" : "CHERRY_PICK_HEAD")];
      if (!plan && !isPending) throw refusal("no cherry-pick or revert in progress", 128);
      const [origin = repo.head ?? "", flags = "", ...rest] = plan?.split("\n") ?? [];
      const status = !options.has("continue")
        ? yield* abortOperation(repo)
        : isPending
          ? yield* gitCommit(repo, [])
          : 0;
      if (status !== 0) return status;
      if (options.has("abort") && isPending && origin !== repo.head) yield* gitReset(repo, ["--merge", "-q", origin]);
      [start, ids] = [origin, options.has("abort") ? [] : rest];
      options = parseArguments(flags.split(" "), spec).options;
    } else {
      if (operands.length === 0) throw usage(`${name} [<options>] <commit>...`);
      yield* options.has("n") ? demandResolved(repo, `${name}ing`) : demandNoMerge(repo, `${name}ing`);
      const [shown, hidden] = yield* resolveRanges(repo, operands);
      ids = hidden.length > 0 ? [...(yield* commitsBetween(repo, hidden, shown))] : shown;
      if (hidden.length > 0 && name !== "revert") ids.reverse();
    }
    const flags = options.list.filter(([key]) => key.length === 1).map(([key, value]) => `-${key}${value}`);
    for (const [at, id = ""] of ids.entries()) {
      if (ids.length > 1) yield* repo.setState(PLAN, [start, flags.join(" "), ...ids.slice(at + 1)].join("\n"));
      const status = yield* repo.git.scoped(pickOne(repo, name, yield* repo.commit(id), options));
      if (status !== 0) return status;
    }
    yield* repo.setState(PLAN, undefined);
    return 0;
  };
