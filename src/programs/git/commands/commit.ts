import type { Task } from "../../../worker/syscalls.ts";
import type { Options } from "../../kit/options.ts";
import { parseArguments } from "../arguments.ts";
import { fatal, GitFailure, refusal } from "../failures.ts";
import { spellName } from "../history/pretty.ts";
import { announceCommit, editMessage, givenMessage, tidyMessage, writeCommit } from "../history/record.ts";
import { mustResolve } from "../history/revisions.ts";
import { identityOf, readDate, tidyName } from "../identity.ts";
import { demandResolved } from "../merge/trees.ts";
import type { Repository } from "../repository.ts";
import { type Commit, EMPTY_TREE, isId, NO_ID, type Person, type Snapshot } from "../store/formats.ts";
import { snapshotOf, writeTree } from "../store/trees.ts";
import { Pathspec } from "../work/pathspec.ts";
import { stagePaths } from "../work/work-tree.ts";
import { demandMatches } from "./restore.ts";
import { printStatus } from "./status.ts";

const COMMIT_OPTIONS =
  "m|message= F|file= a|all amend no-edit e|edit q|quiet allow-empty allow-empty-message author= date= reset-author " +
  "s|signoff n|no-verify no-gpg-sign C|reuse-message=";

function authorOf(repo: Repository, options: Options, original: Commit | undefined): Person {
  const [given, date] = [options.get("author"), options.get("date")];
  const [, name = "", email] = /^([^<]+)<([^<>]*)>\s*$/.exec(given ?? "") ?? [];
  if (given !== undefined && !tidyName(name)) throw fatal(`--author '${given}' is not 'Name <email>'`);
  const usual =
    original && !options.has("reset-author") ? original.author : identityOf(repo.git, repo.config, "author");
  return {
    ...usual,
    ...(given && { name: tidyName(name), email: tidyName(email ?? "") }),
    ...(date && readDate(repo.git, date)),
  };
}

function* messageOf(repo: Repository, options: Options, original: Commit | undefined): Task<string> {
  const [given, pending] = [
    yield* givenMessage(repo, options),
    (repo.state("SQUASH_MSG") ?? "") + (repo.state("MERGE_MSG") ?? ""),
  ];
  let message = given ?? ((options.has("C") ? "" : pending) || original?.message) ?? "";
  if (options.has("s")) {
    const line = `Signed-off-by: ${spellName(identityOf(repo.git, repo.config, "committer"))}\n`;
    if (!message.endsWith(line)) message += (/\n\n([\w-]+: .*\n)+$/.test(message.slice(-2000)) ? "" : "\n") + line;
  }
  if (options.has("e") || (given === undefined && !options.has("no-edit", "C")))
    message = yield* editMessage(repo, message);
  yield* repo.setState("COMMIT_EDITMSG", message);
  if (!options.has("n") && !(yield* repo.hook("commit-msg", `${repo.folder}/COMMIT_EDITMSG`)))
    throw refusal("the commit-msg hook refused the commit");
  message = tidyMessage(repo.state("COMMIT_EDITMSG") ?? "");
  if (!message && !options.has("allow-empty-message"))
    throw new GitFailure("Aborting commit due to empty commit message.", 1);
  return message;
}

/** Stages what `-a` or the paths ask for, and returns the files to commit. */
function* chooseFiles(repo: Repository, isAll: boolean, operands: readonly string[]): Task<Snapshot> {
  const index = yield* repo.index();
  if (isAll) yield* stagePaths(repo, index.paths());
  if (operands.length === 0) return index.files;
  const [files, pathspec] = [yield* snapshotOf(repo, repo.head), new Pathspec(repo, operands)];
  const paths = yield* pathspec.select([...index.paths(), ...files.keys()]);
  demandMatches(pathspec);
  yield* stagePaths(repo, paths);
  for (const path of paths) {
    const entry = index.files.get(path);
    if (entry) files.set(path, entry);
    else files.delete(path);
  }
  return files;
}

export function* gitCommit(repo: Repository, args: readonly string[]): Task<number> {
  const { options, operands } = parseArguments(args, COMMIT_OPTIONS);
  const [{ head }, amends] = [repo, options.has("amend")];
  const merged = repo.state("MERGE_HEAD")?.split("\n").filter(isId) ?? [];
  if (options.has("a") && operands.length > 0) throw fatal(`paths '${operands[0]} ...' with -a does not make sense`);
  if (merged.length > 0 && operands.length > 0) throw fatal("cannot do a partial commit during a merge.");
  if (amends && (!head || merged.length > 0))
    throw fatal(head ? "You are in the middle of a merge -- cannot amend." : "You have nothing to amend.");
  if (options.has("no-gpg-sign")) repo.config.settings.push(["commit.gpgsign", "false"]);
  const source = options.get("C") ?? (amends ? head : repo.state("CHERRY_PICK_HEAD")?.trim());
  const original = source ? yield* repo.commit(yield* mustResolve(repo, source, "commit")) : undefined;
  const author = authorOf(repo, options, original);
  if (!options.has("n") && repo.hookPath("pre-commit")) {
    // The hook must see what is about to be committed.
    yield* chooseFiles(repo, options.has("a"), operands);
    yield* repo.saveIndex();
    if (!(yield* repo.hook("pre-commit"))) return 1;
  }
  const files = yield* chooseFiles(repo, options.has("a"), operands);
  yield* demandResolved(repo, "Committing");
  const parents = amends && head ? (yield* repo.commit(head)).parents : head ? [head, ...merged] : [];
  const oldTree = parents[0] ? (yield* repo.commit(parents[0])).tree : EMPTY_TREE;
  if (parents.length < 2 && !options.has("allow-empty") && (yield* writeTree(repo, files)) === oldTree) {
    if (amends)
      throw new GitFailure(
        "You asked to amend the most recent commit, but doing so would make\nit empty. You can repeat your command with --allow-empty.",
        1,
      );
    yield* printStatus(repo, "Initial commit");
    return 1;
  }
  yield* repo.saveIndex();
  const message = yield* messageOf(repo, options, original);
  const id = yield* writeCommit(repo, files, parents, message, author);
  const kind = amends ? " (amend)" : !head ? " (initial)" : merged.length > 0 ? " (merge)" : "";
  yield* repo.refs.set("HEAD", id, `commit${kind}: ${message.split("\n")[0]}`, head ?? NO_ID);
  yield* repo.endOperation();
  yield* repo.hook("post-commit");
  if (!options.has("q"))
    yield* announceCommit(
      repo,
      id,
      !head,
      options.has("date") || (original !== undefined && !options.has("reset-author")),
    );
  return 0;
}
