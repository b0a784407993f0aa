import type { Task } from "../../../worker/syscalls.ts";
import type { Options } from "../../kit/options.ts";
import { Regex } from "../../regex/regex.ts";
import { countOption } from "../arguments.ts";
import { fatal } from "../failures.ts";
import { readDate } from "../identity.ts";
import type { Repository } from "../repository.ts";
import type { Commit, Snapshot } from "../store/formats.ts";
import { HEADS, REMOTES, TAGS } from "../store/refs.ts";
import { peel, treeDifference } from "../store/trees.ts";
import type { Pathspec } from "../work/pathspec.ts";
import { spellName } from "./pretty.ts";
import { resolveRanges } from "./revisions.ts";
import { ancestry, topologically, Walk } from "./walk.ts";

export const SELECT_OPTIONS =
  "# n|max-count= skip= all branches tags remotes reverse first-parent merges no-merges topo-order author= grep= " +
  "i|regexp-ignore-case E|extended-regexp F|fixed-strings since|after= until|before=";

/** The files that differ between a commit and one of its parents, within the paths. */
export function* changesOf(
  repo: Repository,
  commit: Commit,
  parent: string | undefined,
  pathspec: Pathspec,
): Task<[Snapshot, Snapshot]> {
  const [before, after] = yield* treeDifference(repo, parent && (yield* repo.commit(parent)).tree, commit.tree);
  return [yield* pathspec.filter(before), yield* pathspec.filter(after)];
}

/** The parents to go on with, and whether the commit changes the paths. One that matches a parent stands for that alone. */
function* simplify(
  repo: Repository,
  commit: Commit,
  parents: readonly string[],
  pathspec: Pathspec,
): Task<[readonly string[], boolean]> {
  if (pathspec.specs.length === 0) return [parents, true];
  for (const parent of parents.length > 0 ? parents : [undefined]) {
    const sides = yield* repo.git.scoped(changesOf(repo, commit, parent, pathspec));
    if (sides.every(({ size }) => size === 0)) return [parent ? [parent] : [], false];
  }
  return [parents, true];
}

function filterOf(repo: Repository, options: Options): (commit: Commit) => Task<boolean> {
  const style = {
    syntax: options.has("F") ? "fixed" : options.has("E") ? "extended" : "basic",
    ignoreCase: options.has("i"),
    multiline: true,
  } as const;
  const [authors = [], texts = []] = ["author", "grep"].map((key) =>
    options.all(key).map((source) => new Regex(source, style, repo.git.tool)),
  );
  const [since = 0, until = Infinity] = ["since", "until"].map((key) =>
    options.has(key) ? readDate(repo.git, options.get(key)).seconds : undefined,
  );
  function* someMatch(patterns: readonly Regex[], text: string): Task<boolean> {
    for (const pattern of patterns) if (yield* pattern.test(text)) return true;
    return patterns.length === 0;
  }
  return function* ({ parents, author, committer, message }): Task<boolean> {
    if (
      options.has(parents.length > 1 ? "no-merges" : "merges") ||
      committer.seconds < since ||
      committer.seconds > until
    )
      return false;
    return (yield* someMatch(authors, spellName(author))) && (yield* someMatch(texts, message));
  };
}

/** The commits that `log` and `rev-list` show. */
export function* selectCommits(
  repo: Repository,
  options: Options,
  revisions: readonly string[],
  pathspec: Pathspec,
): Task<Commit[]> {
  const [shown, hidden] = yield* resolveRanges(repo, revisions);
  const groups = Object.entries({ all: "refs/", branches: HEADS, tags: TAGS, remotes: REMOTES }).filter(([key]) =>
    options.has(key),
  );
  for (const [, prefix] of groups)
    for (const id of (yield* repo.refs.list(prefix)).values()) shown.push(yield* peel(repo, id, "commit"));
  const needsHead = revisions.length + groups.length === 0;
  if (needsHead && !repo.head) throw fatal(`your current branch '${repo.branch}' does not have any commits yet`);
  if (repo.head && (needsHead || options.has("all"))) shown.push(repo.head);
  const [walk, isWanted] = [new Walk(repo, yield* ancestry(repo, hidden)), filterOf(repo, options)];
  const skipped = countOption(options, "skip", 0);
  const [end, isSorted] = [
    skipped + countOption(options, options.last("#", "n") ?? "n", Infinity),
    options.has("topo-order", "graph"),
  ];
  const [walked, wanted]: [Commit[], Set<Commit>] = [[], new Set()];
  yield* walk.add(shown);
  for (let commit = walk.next(); commit && (isSorted || wanted.size < end); commit = walk.next()) {
    const [parents, isRelevant] = yield* simplify(
      repo,
      commit,
      commit.parents.slice(0, options.has("first-parent") ? 1 : undefined),
      pathspec,
    );
    yield* walk.add(parents);
    walked.push(commit);
    if (isRelevant && (yield* isWanted(commit))) wanted.add(commit);
  }
  const commits = (isSorted ? yield* topologically(repo.git, walked) : walked)
    .filter((commit) => wanted.has(commit))
    .slice(skipped, end);
  return options.has("reverse") ? commits.reverse() : commits;
}
