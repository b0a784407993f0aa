import type { Task } from "../../../worker/syscalls.ts";
import type { Options } from "../../kit/options.ts";
import { parseArguments } from "../arguments.ts";
import { fatal, refusal } from "../failures.ts";
import { previousBranch, resolve } from "../history/revisions.ts";
import { explainTracking, trackingOf } from "../history/tracking.ts";
import { remoteNames, trackingRef } from "../remote/refspec.ts";
import type { Repository } from "../repository.ts";
import { HEADS, shortRef } from "../store/refs.ts";
import { peel, snapshotOf } from "../store/trees.ts";
import { forceSnapshot, moveSnapshot } from "../work/update.ts";
import { checkNewBranch, createBranch } from "./branch.ts";
import { listLocalChanges, restorePaths } from "./restore.ts";

const SHARED_OPTIONS = "f|force q|quiet t|track no-track orphan= no-guess";

interface Destination {
  /** What the user named, if anything. */
  readonly word: string | undefined;
  /** The branch to create, which with `resets` may exist. */
  readonly created: string | undefined;
  readonly resets: boolean;
  readonly mayDetach: boolean;
  /** For an orphan: whether it starts with no files. */
  readonly startsEmpty: boolean;
}

/** The one remote branch of this name, for a local one to be made from. */
function guessRemote(repo: Repository, name: string): string | undefined {
  const found = remoteNames(repo)
    .flatMap((remote) => trackingRef(repo, remote, HEADS + name) ?? [])
    .filter((ref) => repo.refs.get(ref));
  return found.length === 1 ? shortRef(found[0] as string) : undefined;
}

function* switchTo(repo: Repository, options: Options, destination: Destination): Task<void> {
  const [{ git, refs, head, branch: oldBranch }, isQuiet, orphan] = [repo, options.has("q"), options.get("orphan")];
  let { word = "HEAD", created = orphan } = destination;
  if (word === "-" || word === "@{-1}") word = previousBranch(repo) ?? "@{-1}";
  const guess =
    !created && !options.has("no-guess", "detach") && !(yield* resolve(repo, word)) && guessRemote(repo, word);
  if (guess) [created, word] = [word, guess];
  else if (options.has("t")) created ??= word.replace(/^(refs\/)?(remotes\/)?[^/]*\//, "");
  const id =
    (!options.has("detach") && refs.get(HEADS + word)) || (word === "HEAD" ? head : yield* resolve(repo, word));
  if (!id && !(created && word === "HEAD")) throw fatal(`invalid reference: ${word}`);
  const target = id && (yield* peel(repo, id, "commit"));
  const branch =
    created ?? (options.has("detach") ? undefined : word === "HEAD" ? oldBranch : refs.get(HEADS + word) && word);
  if (!branch && !destination.mayDetach)
    throw fatal(
      `a branch is expected, got '${word}'\nhint: If you want to detach HEAD at the commit, try again with the --detach option.`,
    );
  const existed = created !== undefined && (yield* checkNewBranch(repo, created, destination.resets));
  const files = yield* snapshotOf(repo, orphan && destination.startsEmpty ? undefined : target);
  const staysPut = created !== undefined && destination.word === undefined && !orphan;
  if (options.has("f")) yield* forceSnapshot(repo, files);
  else if (!staysPut) {
    if ((yield* repo.index()).conflicts.size > 0) throw refusal("you need to resolve your current index first");
    yield* moveSnapshot(repo, yield* snapshotOf(repo, head), files, "checkout");
    yield* repo.saveIndex();
    if (!isQuiet) yield* listLocalChanges(repo, files);
  }
  if (created && target && !orphan) yield* createBranch(repo, created, target, word, options);
  yield* refs.point(
    "HEAD",
    branch ? HEADS + branch : (target as string),
    `checkout: moving from ${oldBranch ?? head} to ${branch ?? word}`,
  );
  yield* repo.endOperation();
  if (isQuiet || (word === "HEAD" && !created && !options.has("detach"))) return;
  if (!oldBranch && head && head !== target) yield* git.warn(`Previous HEAD position was ${yield* repo.oneLine(head)}`);
  if (!branch) return yield* git.warn(`HEAD is now at ${yield* repo.oneLine(target as string)}`);
  const verb =
    branch === oldBranch
      ? created
        ? "Reset branch"
        : "Already on"
      : `Switched to ${existed ? "and reset " : created ? "a new " : ""}branch`;
  yield* git.warn(`${verb} '${branch}'`);
  const tracking = (existed || !created) && (yield* trackingOf(repo, branch));
  if (tracking) yield* git.say(explainTracking(tracking));
}

export function* gitCheckout(repo: Repository, args: readonly string[]): Task<void> {
  const { options, words, paths, operands } = parseArguments(args, `b= B= detach|d ours theirs ${SHARED_OPTIONS}`);
  const [[first], created] = [words, options.get("b") ?? options.get("B")];
  const isRevision =
    first !== undefined &&
    (paths !== undefined ||
      first === "-" ||
      created !== undefined ||
      (yield* resolve(repo, first)) ||
      guessRemote(repo, first));
  const [word, files] = isRevision ? [first, operands.slice(1)] : [undefined, operands];
  const side = options.last("ours", "theirs");
  if (files.length === 0 && side) throw fatal("'--ours/--theirs' cannot be used with switching branches");
  if (files.length === 0)
    return yield* switchTo(repo, options, {
      word,
      created,
      resets: options.has("B"),
      mayDetach: true,
      startsEmpty: false,
    });
  if (options.has("b", "B", "orphan", "detach", "t"))
    throw fatal("Cannot update paths and switch to a branch at the same time.");
  const source = word && (yield* resolve(repo, word));
  if (word !== undefined && !source) throw fatal(`invalid reference: ${word}`);
  yield* restorePaths(repo, files, { source, isStaged: word !== undefined, isInWorkTree: true, removes: false, side });
}

export function* gitSwitch(repo: Repository, args: readonly string[]): Task<void> {
  const { options, operands } = parseArguments(
    args,
    `c|create= C|force-create= detach|d ${SHARED_OPTIONS.replace("force", "force|discard-changes")}`,
  );
  const [[word, extra], created] = [operands, options.get("c") ?? options.get("C")];
  if (extra !== undefined) throw fatal("only one reference expected");
  if (word === undefined && !options.has("c", "C", "detach", "orphan"))
    throw fatal("missing branch or commit argument");
  if (repo.state("MERGE_HEAD")) throw fatal("cannot switch branch while merging");
  yield* switchTo(repo, options, {
    word,
    created,
    resets: options.has("C"),
    mayDetach: options.has("detach"),
    startsEmpty: true,
  });
}
