import type { Task } from "../../../worker/syscalls.ts";
import type { Options } from "../../kit/options.ts";
import { printChanges } from "../diff/report.ts";
import { fatal, refusal, unsupported } from "../failures.ts";
import { identityOf } from "../identity.ts";
import type { Repository } from "../repository.ts";
import { encodeCommit, type Person, type Snapshot, subjectOf } from "../store/formats.ts";
import { writeTree } from "../store/trees.ts";
import { spellDate, spellName } from "./pretty.ts";

/** Drops spaces at the ends of lines, and blank lines at the ends and in runs. */
export function tidyMessage(text: string, dropsComments = false): string {
  if (text.includes("\0")) throw refusal("a NUL byte in a message is not allowed", 128);
  const lines = text.split("\n").filter((line) => !(dropsComments && line.startsWith("#")));
  const tidy = lines
    .map((line) => line.trimEnd())
    .join("\n")
    .replace(/\n{3,}/g, "\n\n")
    .replace(/^\n+|\n+$/g, "");
  return tidy && `${tidy}\n`;
}

/** The message of `-m` or `-F`. */
export function* givenMessage({ git }: Repository, options: Options): Task<string | undefined> {
  const file = options.get("F");
  if (file !== undefined && options.has("m")) throw fatal("options '-m' and '-F' cannot be used together");
  if (file !== undefined) return tidyMessage(yield* git.tool.mustOpen(file).allText());
  return options.has("m") ? tidyMessage(options.all("m").join("\n\n")) : undefined;
}

/** Lets the user's editor change a message. With no editor, a draft stands as it is. */
export function* editMessage(repo: Repository, draft: string): Task<string> {
  const { env } = repo.git;
  const editor = env.GIT_EDITOR ?? repo.config.get("core.editor") ?? env.VISUAL ?? env.EDITOR;
  if (!editor && !draft) throw refusal("there is no editor.\nPlease supply the message using either -m or -F option.");
  yield* repo.setState("COMMIT_EDITMSG", draft);
  if (
    editor &&
    (yield* repo.git.run(["/bin/sh", "-c", `${editor} "$0"`, `${repo.folder}/COMMIT_EDITMSG`], repo.root)) !== 0
  )
    throw refusal(
      `There was a problem with the editor '${editor}'.\nPlease supply the message using either -m or -F option.`,
    );
  return tidyMessage(repo.state("COMMIT_EDITMSG") ?? "", true);
}

export function* writeCommit(
  repo: Repository,
  files: Snapshot,
  parents: readonly string[],
  message: string,
  author?: Person,
): Task<string> {
  const { git, config } = repo;
  if (config.isOn("commit.gpgSign")) throw unsupported("commit.gpgSign");
  const people = {
    author: author ?? identityOf(git, config, "author"),
    committer: identityOf(git, config, "committer"),
  };
  return yield* repo.objects.write(
    "commit",
    encodeCommit({ tree: yield* writeTree(repo, files), parents, message, ...people }),
  );
}

export function* announceCommit(repo: Repository, id: string, isRoot: boolean, showsDate: boolean): Task<void> {
  const [commit, { git }] = [yield* repo.commit(id), repo];
  yield* git.say(
    `[${repo.branch ?? "detached HEAD"}${isRoot ? " (root-commit)" : ""} ${repo.short(id)}] ${subjectOf(commit)}`,
  );
  if (spellName(commit.author) !== spellName(commit.committer)) yield* git.say(` Author: ${spellName(commit.author)}`);
  if (showsDate) yield* git.say(` Date: ${spellDate(git, commit.author)}`);
  if (commit.parents.length < 2) yield* printChanges(repo, commit.parents[0], id, ["shortstat", "summary"]);
}
