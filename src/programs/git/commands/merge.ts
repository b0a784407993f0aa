import { done, type Task } from "../../../worker/syscalls.ts";
import { Options } from "../../kit/options.ts";
import { parseArguments } from "../arguments.ts";
import { printChanges } from "../diff/report.ts";
import { fatal, GitFailure, unsupported, usage } from "../failures.ts";
import { Pretty } from "../history/pretty.ts";
import { givenMessage, writeCommit } from "../history/record.ts";
import { mustResolve, previousBranch, refOf, resolve } from "../history/revisions.ts";
import { commitsBetween, isAncestor, mergeBases } from "../history/walk.ts";
import { identityOf } from "../identity.ts";
import { rebaseOnto } from "../merge/rebase.ts";
import { ancestorSnapshot, applyMerge, demandResolved, pendingMessage } from "../merge/trees.ts";
import type { Repository } from "../repository.ts";
import { NO_ID } from "../store/formats.ts";
import { HEADS, REMOTES, TAGS } from "../store/refs.ts";
import { peel, snapshotOf } from "../store/trees.ts";
import { moveSnapshot, resetMerge } from "../work/update.ts";
import { gitCommit } from "./commit.ts";

export const MERGE_OPTIONS =
  "ff no-ff ff-only squash no-commit commit no-edit q|quiet n|no-stat stat X|strategy-option= allow-unrelated-histories";

export function favouredSide(options: Options): string | undefined {
  const side = options.get("X");
  if (side !== undefined && side !== "ours" && side !== "theirs") throw unsupported(`-X ${side}`);
  return side;
}

export function* demandNoMerge(repo: Repository, doing: string): Task<void> {
  yield* demandResolved(repo, doing);
  const pending = ["MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD"].find((name) => repo.state(name));
  if (pending)
    throw fatal(
      `You have not concluded your merge (${pending} exists).\nPlease, commit your changes before you merge.`,
    );
}

function* squashMessage(repo: Repository, head: string, theirs: string): Task<string> {
  const [pretty, parts] = [new Pretty(repo, new Options()), ["Squashed commit of the following:"]];
  for (const id of yield* commitsBetween(repo, [head], [theirs]))
    parts.push(yield* pretty.describe(yield* repo.commit(id)));
  return `${parts.join("\n\n")}\n`;
}

/** `label` names the other side in markers, `description` in the message, and `action` in the reflog. */
export function* mergeInto(
  repo: Repository,
  theirs: string,
  names: { label: string; description: string; action: string },
  options: Options,
): Task<number> {
  const { git, head, refs, branch } = repo;
  const say = (line: string): Task<void> => (options.has("q") ? done(undefined) : git.say(line));
  const setting = repo.config.get("merge.ff");
  const policy =
    options.last("ff", "no-ff", "ff-only") ?? (setting === "only" ? "ff-only" : setting === "false" ? "no-ff" : "ff");
  const [isSquash, statFormats] = [options.has("squash"), options.has("q", "n") ? [] : ["stat", "summary"]];
  if (isSquash && options.has("no-ff")) throw fatal("options '--squash' and '--no-ff' cannot be used together");
  const bases = head ? yield* mergeBases(repo, [head], theirs) : [];
  if (head && bases.length === 0 && !options.has("allow-unrelated-histories"))
    throw fatal("refusing to merge unrelated histories");
  if (head) yield* refs.point("ORIG_HEAD", head);
  if (bases[0] === theirs) {
    yield* say("Already up to date.");
    return 0;
  }
  const [ourFiles, theirFiles] = [yield* snapshotOf(repo, head), yield* snapshotOf(repo, theirs)];
  if (!head || (bases[0] === head && policy !== "no-ff")) {
    if (head) yield* say(`Updating ${repo.short(head)}..${repo.short(theirs)}`);
    yield* moveSnapshot(repo, ourFiles, theirFiles, "merge");
    yield* repo.saveIndex();
    if (head && isSquash) yield* repo.setState("SQUASH_MSG", yield* squashMessage(repo, head, theirs));
    else yield* refs.set("HEAD", theirs, `${names.action}: Fast-forward`, head ?? NO_ID);
    if (head)
      yield* say(
        `Fast-forward${isSquash ? "\nSquash commit -- not updating HEAD" : options.has("m") ? " (no commit created; -m option ignored)" : ""}`,
      );
    if (head) yield* printChanges(repo, head, theirs, statFormats);
    return 0;
  }
  if (policy === "ff-only") throw fatal("Not possible to fast-forward, aborting.");
  const commits = !isSquash && options.last("commit", "no-commit") !== "no-commit";
  if (commits) identityOf(git, repo.config, "committer");
  const message =
    (yield* givenMessage(repo, options)) ||
    `Merge ${names.description}${branch === "master" || branch === "main" ? "" : ` into ${branch ?? "HEAD"}`}\n`;
  const style = { ours: "HEAD", theirs: names.label, favours: favouredSide(options) };
  let conflicts: string[];
  try {
    conflicts = yield* applyMerge(repo, [yield* ancestorSnapshot(repo, bases), ourFiles, theirFiles], style);
  } catch (error) {
    throw error instanceof GitFailure && error.status === 1
      ? new GitFailure(`${error.message}\nMerge with strategy ort failed.`, 2)
      : error;
  }
  if (isSquash) {
    yield* repo.setState("SQUASH_MSG", yield* squashMessage(repo, head, theirs));
    yield* git.say("Squash commit -- not updating HEAD");
  } else {
    yield* repo.setState("MERGE_MSG", pendingMessage(message, conflicts));
    yield* refs.point("MERGE_HEAD", theirs);
  }
  if (conflicts.length > 0) yield* git.say("Automatic merge failed; fix conflicts and then commit the result.");
  else if (!commits) yield* git.warn("Automatic merge went well; stopped before committing as requested");
  else {
    const id = yield* writeCommit(repo, (yield* repo.index()).files, [head, theirs], message);
    yield* refs.set("HEAD", id, `${names.action}: Merge made by the 'ort' strategy.`, head);
    yield* repo.endOperation();
    yield* say("Merge made by the 'ort' strategy.");
    yield* printChanges(repo, head, id, statFormats);
  }
  return Number(conflicts.length > 0);
}

export function* abortOperation(repo: Repository): Task<number> {
  yield* resetMerge(repo, yield* snapshotOf(repo, repo.head));
  yield* repo.endOperation();
  return 0;
}

export function* gitMerge(repo: Repository, args: readonly string[]): Task<number> {
  const { options, operands } = parseArguments(args, `abort continue m|message= F|file= ${MERGE_OPTIONS}`);
  if (options.has("abort", "continue")) {
    if (!repo.state("MERGE_HEAD"))
      throw fatal(`There is no merge ${options.has("abort") ? "to abort" : "in progress"} (MERGE_HEAD missing).`);
    return yield* options.has("abort") ? abortOperation(repo) : gitCommit(repo, []);
  }
  if (operands.length > 1) throw unsupported("merging several branches at once");
  yield* demandNoMerge(repo, "Merging");
  const label = operands[0] === "-" ? (previousBranch(repo) ?? "-") : (operands[0] ?? (refOf(repo, "@{u}") as string));
  const [id, ref = ""] = [yield* resolve(repo, label), refOf(repo, label)];
  if (!id) throw new GitFailure(`merge: ${label} - not something we can merge`, 1);
  const kind = ref.startsWith(HEADS)
    ? "branch"
    : ref.startsWith(TAGS)
      ? "tag"
      : ref.startsWith(REMOTES)
        ? "remote-tracking branch"
        : "commit";
  return yield* mergeInto(
    repo,
    yield* peel(repo, id, "commit"),
    { label, description: `${kind} '${label}'`, action: `merge ${label}` },
    options,
  );
}

export function* gitRebase(repo: Repository, args: readonly string[]): Task<void> {
  const { options, operands } = parseArguments(args, "q|quiet");
  if (operands.length > 1) throw usage("rebase [-q] [<upstream>]");
  yield* demandNoMerge(repo, "Rebasing");
  const [head, onto] = [
    yield* mustResolve(repo, "HEAD", "commit"),
    yield* mustResolve(repo, operands[0] ?? "@{u}", "commit"),
  ];
  if (!(yield* isAncestor(repo, onto, head))) yield* rebaseOnto(repo, head, onto, [], options.has("q"));
  else if (!options.has("q")) yield* repo.git.say(`Current branch ${repo.branch ?? "HEAD"} is up to date.`);
}
