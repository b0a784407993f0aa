import type { Task } from "../../../worker/syscalls.ts";
import type { Options } from "../../kit/options.ts";
import { parseArguments } from "../arguments.ts";
import { DIFF_OPTIONS, DiffReport } from "../diff/report.ts";
import { GitFailure, refusal, unsupported, usage } from "../failures.ts";
import { writeCommit } from "../history/record.ts";
import { changesOf } from "../history/select.ts";
import { applyMerge, demandResolved, mergeSnapshots } from "../merge/trees.ts";
import { foldersOf } from "../paths.ts";
import type { Repository } from "../repository.ts";
import { type Commit, isSameEntry, type Snapshot } from "../store/formats.ts";
import { snapshotOf } from "../store/trees.ts";
import { Pathspec } from "../work/pathspec.ts";
import { checkOutPaths, differingPaths, wouldOverwrite, writeWorkFiles } from "../work/update.ts";
import { findStrays, storeEntry, workEntry, workInode } from "../work/work-tree.ts";
import { demandMatches } from "./restore.ts";
import { printStatus } from "./status.ts";

const STASH = "refs/stash";

function* pushStash(repo: Repository, args: readonly string[], isSave: boolean): Task<number> {
  const { options, operands } = parseArguments(args, "m|message= u|include-untracked k|keep-index q|quiet");
  const [{ head, git }, index, pathspec] = [repo, yield* repo.index(), new Pathspec(repo, isSave ? [] : operands)];
  if (!head) throw new GitFailure("You do not have the initial commit yet", 1);
  if (index.conflicts.size + index.intents.size > 0)
    throw refusal("Cannot save the current index state: it has unmerged or intent-to-add files");
  const [base, staged] = [yield* snapshotOf(repo, head), new Map(index.files)];
  const [work, extra]: [Snapshot, Snapshot] = [new Map(staged), new Map()];
  const paths = yield* pathspec.select([...base.keys(), ...staged.keys()]);
  const strays = options.has("u")
    ? (yield* findStrays(repo, pathspec)).untracked.filter((path) => !path.endsWith("/") && !base.has(path))
    : [];
  demandMatches(pathspec);
  for (const [files, chosen] of [
    [work, paths],
    [extra, strays],
  ] as const) {
    for (const path of chosen) {
      const entry = yield* workEntry(repo, path, staged.get(path));
      if (entry) files.set(path, yield* storeEntry(repo, entry));
      else files.delete(path);
    }
  }
  if (
    extra.size === 0 &&
    paths.every((path) => [staged, work].every((files) => isSameEntry(files.get(path), base.get(path))))
  ) {
    if (!options.has("q")) yield* git.say("No local changes to save");
    return 0;
  }
  const lost = paths.filter(
    (path) => base.has(path) && !work.has(path) && workInode(repo, path)?.kind === "directory" && !options.has("u"),
  );
  if (lost.length > 0) throw wouldOverwrite("checkout", lost, true);
  const [branch, note] = [repo.branch ?? "(no branch)", options.get("m") ?? (isSave ? operands.join(" ") : "")];
  const where = `on ${branch}: ${yield* repo.oneLine(head)}`;
  const message = note ? `On ${branch}: ${note}` : `WIP ${where}`;
  repo.config.settings.unshift(["user.name", "git stash"], ["user.email", "git@stash"]);
  const parents = [head, yield* writeCommit(repo, staged, [head], `index ${where}\n`)];
  if (extra.size > 0) parents.push(yield* writeCommit(repo, extra, [], `untracked files ${where}\n`));
  yield* repo.refs.set(STASH, yield* writeCommit(repo, work, parents, message), message);
  yield* checkOutPaths(repo, [...strays, ...paths], options.has("k") ? staged : base);
  yield* repo.saveIndex();
  yield* repo.endOperation();
  if (!options.has("q")) yield* git.say(`Saved working directory and index state ${message}`);
  return 0;
}

function* applyStash(repo: Repository, { id, parents: [base, staged, extra] }: Commit, options: Options): Task<number> {
  yield* demandResolved(repo, "Applying a stash");
  const [index, untracked] = [yield* repo.index(), yield* snapshotOf(repo, extra)];
  const taken = [...untracked.keys()].find(
    (path) =>
      workInode(repo, path) ||
      foldersOf(path).some((folder) => (workInode(repo, folder)?.kind ?? "directory") !== "directory"),
  );
  if (taken)
    throw new GitFailure(
      `${taken} already exists, no checkout\nerror: could not restore untracked files from stash`,
      1,
    );
  const [ours, original, style] = [
    new Map(index.files),
    yield* snapshotOf(repo, base),
    { ours: "Updated upstream", theirs: "Stashed changes" },
  ];
  const restaged = options.has("index")
    ? yield* mergeSnapshots(repo, [original, ours, yield* snapshotOf(repo, staged)], style)
    : undefined;
  if (restaged?.conflicts.size) throw refusal("conflicts in index. Try without --index.");
  const theirs = yield* snapshotOf(repo, id);
  if (!options.has("q") && (yield* differingPaths(repo.git, original, theirs)).length === 0)
    yield* repo.git.say("Already up to date.");
  const conflicts = yield* applyMerge(repo, [original, ours, theirs], style, options.has("q"));
  yield* writeWorkFiles(repo, [...untracked.keys()], untracked);
  if (conflicts.length === 0) {
    // New files stay staged, or git would lose track of them.
    const added = [...index.files.keys()].filter((path) => !ours.has(path));
    index.files = restaged?.files ?? new Map([...index.files, ...ours]);
    index.dropClashes(new Set(added));
    yield* repo.saveIndex();
  }
  if (!options.has("q")) yield* printStatus(repo);
  return Number(conflicts.length > 0);
}

export function* gitStash(repo: Repository, args: readonly string[]): Task<number> {
  const [verb = "push", ...rest] = args[0]?.startsWith("-") ? ["push", ...args] : args;
  if (verb === "push" || verb === "save") return yield* pushStash(repo, rest, verb === "save");
  if (!["list", "clear", "show", "apply", "pop", "drop"].includes(verb)) throw unsupported(`git stash ${verb}`);
  const { options, operands } = parseArguments(
    rest,
    verb === "show" ? DIFF_OPTIONS : verb === "list" ? "" : "q|quiet index",
  );
  const [{ git, refs }, entries, [word]] = [repo, repo.refs.history(STASH), operands];
  if (operands.length > (verb === "list" || verb === "clear" ? 0 : 1)) throw usage(`stash ${verb}: too many arguments`);
  if (verb === "clear") yield* refs.delete(STASH);
  if (verb === "list") for (const [at, { message }] of entries.entries()) yield* git.say(`stash@{${at}}: ${message}`);
  if (verb === "clear" || verb === "list") return 0;
  const place = Number(word?.replace(/^(?:refs\/)?stash@\{(\d+)\}$/, "$1") ?? 0);
  const entry = entries[place];
  if (!entry) throw new GitFailure(word ? `error: ${word} is not a valid reference` : "No stash entries found.", 1);
  const commit = yield* repo.commit(entry.id);
  if (verb === "show") {
    const report = new DiffReport(repo, options, ["stat"]);
    yield* report.print(
      yield* report.pairs(...(yield* changesOf(repo, commit, commit.parents[0], new Pathspec(repo, [])))),
    );
  }
  const status = verb === "apply" || verb === "pop" ? yield* applyStash(repo, commit, options) : 0;
  if (verb === "pop" && status !== 0) yield* git.say("The stash entry is kept in case you need it again.");
  if (status !== 0 || verb === "apply" || verb === "show") return status;
  const left = entries.toSpliced(place, 1);
  yield* left[0] ? refs.set(STASH, left[0].id) : refs.delete(STASH);
  if (left[0]) yield* refs.setHistory(STASH, left);
  if (!options.has("q"))
    yield* git.say(`Dropped ${word?.includes("@") ? word : `refs/stash@{${place}}`} (${entry.id})`);
  return 0;
}
