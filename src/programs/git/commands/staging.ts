import { basename, isWithin } from "../../../fs/paths.ts";
import type { Task } from "../../../worker/syscalls.ts";
import { parseArguments } from "../arguments.ts";
import { fatal, GitFailure, refusal, usage } from "../failures.ts";
import { foldersOf, relativePath } from "../paths.ts";
import type { Repository } from "../repository.ts";
import { type Entry, isRegular, isSameEntry, Mode } from "../store/formats.ts";
import { snapshotOf } from "../store/trees.ts";
import { Ignores } from "../work/ignore.ts";
import { Pathspec, pathFromTop } from "../work/pathspec.ts";
import { writeWorkFiles } from "../work/update.ts";
import {
  checkWritable,
  diskPath,
  findStrays,
  stagePaths,
  workEntry,
  workInode,
  workSnapshot,
} from "../work/work-tree.ts";

const noMatch = (given: string): GitFailure => fatal(`pathspec '${given}' did not match any files`);

export function* gitAdd(repo: Repository, args: readonly string[]): Task<number> {
  const { options, operands } = parseArguments(
    args,
    "A|all u|update f|force n|dry-run v|verbose N|intent-to-add chmod=",
  );
  const [index, pathspec, { git }, chmod] = [
    yield* repo.index(),
    new Pathspec(repo, operands),
    repo,
    options.get("chmod"),
  ];
  if (chmod !== undefined && !/^[+-]x$/.test(chmod)) throw fatal(`--chmod param '${chmod}' must be either -x or +x`);
  if (operands.length === 0 && !options.has("A", "u")) throw new GitFailure("Nothing specified, nothing added.", 0);
  const work = yield* workSnapshot(repo, pathspec);
  const tracked = (yield* pathspec.select(index.paths())).filter(
    (path) => !index.files.has(path) || !isSameEntry(index.files.get(path), work.get(path)),
  );
  const strays = options.has("u")
    ? []
    : (yield* findStrays(repo, pathspec, { ignoresNothing: options.has("f") })).untracked;
  const ignored: string[] = [];
  for (const { path, given } of pathspec.unused) {
    const inode = path ? workInode(repo, path) : undefined;
    if (path && (!inode || options.has("u"))) throw noMatch(given);
    if (path && (yield* new Ignores(repo).ruleFor(path, inode?.kind === "directory"))) ignored.push(path);
  }
  for (const path of strays)
    if (path.endsWith("/") && !(yield* workEntry(repo, path.slice(0, -1))))
      throw refusal(`'${path}' does not have a commit checked out`, 128);
  const fresh = strays.map((path) => path.replace(/\/$/, ""));
  const paths = options.has("N") ? fresh : [...tracked, ...fresh];
  if (options.has("n", "v"))
    for (const path of paths) yield* git.say(`${work.has(path) || !index.has(path) ? "add" : "remove"} '${path}'`);
  if (!options.has("n")) {
    for (const path of strays)
      if (path.endsWith("/")) yield* git.warn(`warning: adding embedded git repository: ${path.slice(0, -1)}`);
    if (!options.has("N")) yield* stagePaths(repo, paths);
    else
      for (const path of paths)
        index.intents.set(path, { mode: Mode.FILE, id: yield* repo.objects.write("blob", new Uint8Array(0)) });
    for (const [path, { id, mode }] of chmod ? [...(yield* pathspec.filter(index.files))] : [])
      if (isRegular(mode)) index.set(path, { id, mode: chmod === "+x" ? Mode.PROGRAM : Mode.FILE });
    yield* repo.saveIndex();
  }
  if (ignored.length === 0) return 0;
  yield* git.warn(
    `The following paths are ignored by one of your .gitignore files:\n${ignored.join("\n")}\nhint: Use -f if you really want to add them.`,
  );
  return 1;
}

export function* gitRm(repo: Repository, args: readonly string[]): Task<void> {
  const { options, operands } = parseArguments(args, "r f|force cached q|quiet n|dry-run ignore-unmatch");
  if (operands.length === 0) throw fatal("No pathspec was given. Which files should I remove?");
  const [index, pathspec, head] = [
    yield* repo.index(),
    new Pathspec(repo, operands),
    yield* snapshotOf(repo, repo.head),
  ];
  const paths = yield* pathspec.select(index.paths());
  if (pathspec.unused[0] && !options.has("ignore-unmatch")) throw noMatch(pathspec.unused[0].given);
  const folder = pathspec.specs.find(
    (spec) => !spec.excludes && !spec.pattern && !index.has(spec.path) && !pathspec.unused.includes(spec),
  );
  if (folder && !options.has("r")) throw fatal(`not removing '${folder.given}' recursively without -r`);
  for (const path of options.has("f") ? [] : paths.filter((each) => !index.conflicts.has(each))) {
    const [staged, work] = [index.files.get(path), yield* workEntry(repo, path, index.files.get(path))];
    const [isStaged, isEdited] = [!isSameEntry(staged, head.get(path)), !isSameEntry(staged, work)];
    if (!work || !(options.has("cached") ? isStaged && isEdited : isStaged || isEdited)) continue;
    const what =
      isStaged && isEdited
        ? "staged content different from both the\nfile and the HEAD"
        : isStaged
          ? "changes staged in the index"
          : "local modifications";
    throw refusal(
      `the following file has ${what}:\n    ${path}\n(use ${isStaged && isEdited ? "" : "--cached to keep the file, or "}-f to force removal)`,
    );
  }
  if (!options.has("n")) {
    if (!options.has("cached")) yield* writeWorkFiles(repo, paths, new Map());
    for (const path of paths) index.set(path, undefined);
    yield* repo.saveIndex();
  }
  if (!options.has("q")) for (const path of paths) yield* repo.git.say(`rm '${path}'`);
}

export function* gitMv(repo: Repository, args: readonly string[]): Task<void> {
  const { options, operands } = parseArguments(args, "f|force v|verbose");
  if (operands.length < 2) throw usage("mv [-f] [-v] <source>... <destination>");
  const [index, sources] = [yield* repo.index(), operands.map((word) => pathFromTop(repo, word))];
  const target = sources.pop() as string;
  const isFolder = (path: string): boolean => path === "" || workInode(repo, path)?.kind === "directory";
  if (!isFolder(target) && sources.length > 1) throw fatal(`destination '${target}' is not a directory`);
  const taken = new Set<string>();
  const moves = sources.map((from) => {
    const to = isFolder(target) ? `${target}/${basename(from)}`.replace(/^\//, "") : target;
    const paths = index.paths().filter((path) => isWithin(from, path));
    repo.git.tool.spend(50 * index.files.size);
    const problem = [
      !(from && workInode(repo, from)) && "bad source",
      isWithin(from, to) && "can not move directory into itself",
      paths.length === 0 && "not under version control",
      paths.some((path) => index.conflicts.has(path)) && "conflicted",
      workInode(repo, to) && (!options.has("f") || isFolder(to) || isFolder(from)) && "destination exists",
      (taken.has(to) || sources.some((other) => other !== from && isWithin(other, from))) &&
        "multiple sources for the same target",
      (!isFolder(foldersOf(to).at(-1) ?? "") ||
        (operands.at(-1)?.endsWith("/") && !isFolder(target) && !isFolder(from))) &&
        "destination directory does not exist",
    ].find(Boolean);
    if (problem) throw fatal(`${problem}, source=${from}, destination=${to}`);
    checkWritable(repo, to);
    taken.add(to);
    return { from, to, paths };
  });
  for (const { from, to, paths } of moves) {
    repo.git.files.rename(diskPath(repo, from), diskPath(repo, to));
    for (const path of paths) {
      const collection = index.intents.has(path) ? index.intents : index.files;
      index.set(to + path.slice(from.length), undefined);
      collection.set(to + path.slice(from.length), collection.get(path) as Entry).delete(path);
    }
    index.dropClashes(taken);
    if (options.has("v")) yield* repo.git.say(`Renaming ${from} to ${to}`);
  }
  yield* repo.saveIndex();
}

export function* gitClean(repo: Repository, args: readonly string[]): Task<void> {
  const { options, operands } = parseArguments(args, "f|force n|dry-run d x X q|quiet");
  if (!options.has("f", "n") && repo.config.isOn("clean.requireForce", true))
    throw fatal("clean.requireForce defaults to true and neither -i, -n, nor -f given; refusing to clean");
  if (options.has("x") && options.has("X")) throw fatal("-x and -X cannot be used together");
  const pathspec = new Pathspec(repo, operands.length > 0 ? operands : ["."]);
  const strays = yield* findStrays(repo, pathspec, {
    collapses: true,
    isForRemoval: true,
    ignoresNothing: options.has("x"),
    listsIgnored: options.has("X"),
  });
  const tracked = new Set(["", repo.prefix.slice(0, -1), ...(yield* repo.index()).paths().flatMap(foldersOf)]);
  for (const path of options.has("X") ? strays.ignored : strays.untracked) {
    const isInNewFolder = path.endsWith("/") || (!options.has("X") && !tracked.has(foldersOf(path).at(-1) ?? ""));
    if (isInNewFolder && !options.has("d") && operands.length === 0) continue;
    if (path.endsWith("/") && repo.git.inodeAt(diskPath(repo, `${path}.git`))) continue;
    if (!options.has("q"))
      yield* repo.git.say(
        `${options.has("n") ? "Would remove" : "Removing"} ${repo.quote(relativePath(repo.prefix, path))}`,
      );
    if (options.has("n")) continue;
    const file = diskPath(repo, path.replace(/\/$/, ""));
    if (path !== repo.prefix) yield* repo.git.removeAll(file);
    else for (const name of repo.git.namesIn(file)) yield* repo.git.removeAll(`${file}/${name}`);
  }
}
