import type { Task } from "../../../worker/syscalls.ts";
import { fatal, type GitFailure, refusal } from "../failures.ts";
import { foldersOf } from "../paths.ts";
import type { Repository } from "../repository.ts";
import type { Session } from "../session.ts";
import { isSameEntry, Mode, type Snapshot } from "../store/formats.ts";
import { Ignores } from "./ignore.ts";
import { checkWritable, diskPath, removeWorkFile, workEntry, workInode, writeWorkFile } from "./work-tree.ts";

export function* differingPaths(git: Session, left: Snapshot, right: Snapshot): Task<string[]> {
  const paths: string[] = [];
  for (const path of new Set([...left.keys(), ...right.keys()])) {
    if (!isSameEntry(left.get(path), right.get(path))) paths.push(path);
    if (git.tool.spend(200)) yield* git.tool.pause();
  }
  return yield* git.sorted(paths);
}

/** Makes these paths of the work tree what they are in `target`. Nothing changes unless every path is safe. */
export function* writeWorkFiles(repo: Repository, paths: readonly string[], target: Snapshot): Task<void> {
  for (const path of paths) {
    const entry = target.get(path);
    checkWritable(repo, path);
    if (entry && entry.mode !== Mode.MODULE && !repo.objects.has(entry.id))
      throw fatal(`unable to read ${entry.id} for '${path}'`);
    yield* repo.git.work(1000);
  }
  for (const path of paths) {
    if (!target.has(path)) removeWorkFile(repo, path);
    yield* repo.git.work(5000);
  }
  for (const path of paths) {
    const entry = target.get(path);
    if (entry && !isSameEntry(entry, yield* workEntry(repo, path, entry.mode === Mode.MODULE ? undefined : entry)))
      yield* writeWorkFile(repo, path, entry);
  }
}

/** The same, in the index too. The caller saves it. */
export function* checkOutPaths(repo: Repository, paths: readonly string[], target: Snapshot): Task<void> {
  const index = yield* repo.index();
  yield* writeWorkFiles(repo, paths, target);
  for (const path of paths) index.set(path, target.get(path));
  index.dropClashes(new Set(paths));
}

/** Throws away all changes to tracked files. */
export function* forceSnapshot(repo: Repository, target: Snapshot): Task<void> {
  yield* checkOutPaths(repo, [...new Set([...(yield* repo.index()).paths(), ...target.keys()])], target);
  yield* repo.saveIndex();
}

export type Operation = "checkout" | "merge";

export function wouldOverwrite(operation: Operation, paths: Iterable<string>, areUntracked = false): GitFailure {
  const what = areUntracked
    ? "The following untracked working tree files"
    : "Your local changes to the following files";
  const advice = areUntracked ? "move or remove them" : "commit your changes or stash them";
  const list = Array.from(paths, (path) => `\t${path}\n`).join("");
  const goal = operation === "merge" ? "merge" : "switch branches";
  return refusal(
    `${what} would be overwritten by ${operation}:\n${list}Please ${advice} before you ${goal}.\nAborting`,
  );
}

/** Goes from one snapshot to another, keeping local changes, or fails before it touches anything. The caller saves the index. */
export function* moveSnapshot(repo: Repository, from: Snapshot, to: Snapshot, operation: Operation): Task<void> {
  const [index, ignores] = [yield* repo.index(), new Ignores(repo)];
  const paths = (yield* differingPaths(repo.git, from, to)).filter(
    (path) => index.intents.has(path) || !isSameEntry(index.files.get(path), to.get(path)),
  );
  const [moving, changed, untracked] = [new Set(paths), new Set<string>(), new Set<string>()];
  function* noteObstacle(path: string): Task<void> {
    const inode = workInode(repo, path);
    if (inode?.kind === "directory")
      for (const name of repo.git.namesIn(diskPath(repo, path))) yield* noteObstacle(`${path}/${name}`);
    else if (inode && !index.has(path) && !(yield* ignores.ruleFor(path, false))) untracked.add(path);
  }
  for (const path of paths) {
    const staged = index.files.get(path);
    const work = staged && staged.mode !== Mode.MODULE ? yield* workEntry(repo, path, staged) : undefined;
    if (!isSameEntry(staged, from.get(path)) || (work && !isSameEntry(work, staged)) || (!staged && index.has(path)))
      changed.add(path);
    if (!to.has(path)) continue;
    if (to.get(path)?.mode !== Mode.MODULE || workInode(repo, path)?.kind !== "directory") yield* noteObstacle(path);
    for (const folder of foldersOf(path)) {
      if (index.has(folder) && !moving.has(folder)) changed.add(folder);
      if (workInode(repo, folder)?.kind !== "directory") yield* noteObstacle(folder);
    }
  }
  for (const path of index.paths())
    if (!moving.has(path) && foldersOf(path).some((folder) => moving.has(folder) && to.has(folder))) changed.add(path);
  if (changed.size > 0) throw wouldOverwrite(operation, changed);
  if (untracked.size > 0) throw wouldOverwrite(operation, untracked, true);
  yield* checkOutPaths(repo, paths, to);
}

/** Undoes what is staged or in conflict, and keeps the changes that are only in the work tree. */
export function* resetMerge(repo: Repository, target: Snapshot): Task<void> {
  const index = yield* repo.index();
  const paths = yield* differingPaths(repo.git, index.files, target);
  for (const path of paths.filter((each) => !index.conflicts.has(each))) {
    const work = yield* workEntry(repo, path, index.files.get(path));
    if (work && !isSameEntry(work, index.files.get(path)))
      throw refusal(`Entry '${path}' not uptodate. Cannot merge.`, 128);
  }
  yield* checkOutPaths(repo, [...new Set([...paths, ...index.conflicts.keys()])], target);
  yield* repo.saveIndex();
}
