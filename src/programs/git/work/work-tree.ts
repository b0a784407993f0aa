import type { Content } from "../../../fs/content.ts";
import { attempt } from "../../../fs/errno.ts";
import { EXECUTE, type Inode } from "../../../fs/inode.ts";
import { O_TRUNC } from "../../../fs/open-flags.ts";
import { childPath, dirname, isWithin } from "../../../fs/paths.ts";
import type { Task } from "../../../worker/syscalls.ts";
import { decode, encode } from "../../kit/text.ts";
import { isBinary } from "../diff/lines.ts";
import { refusal, unsupported } from "../failures.ts";
import { checkPath, entryBytes, foldersOf } from "../paths.ts";
import type { Repository } from "../repository.ts";
import { blobIdOf, digestOf, framed, sliceOf } from "../store/codec.ts";
import { parseBoolean } from "../store/config.ts";
import { type Entry, isRegular, Mode, type Snapshot } from "../store/formats.ts";
import type { Index } from "../store/index-file.ts";
import { Refs } from "../store/refs.ts";
import { Ignores } from "./ignore.ts";
import { Pathspec } from "./pathspec.ts";

export const diskPath = (repo: Repository, path: string): string => childPath(repo.root, path);

/** What is at a path of the work tree. Nothing is, beyond a link. */
export function workInode(repo: Repository, path: string): Inode | undefined {
  const [file, { git }] = [diskPath(repo, path), repo];
  const inode = git.inodeAt(file);
  return inode && git.files.realpath(dirname(file)) === dirname(file) ? inode : undefined;
}

const isNestedRepository = (repo: Repository, path: string): boolean =>
  repo.git.inodeAt(`${diskPath(repo, path)}/.git`) !== undefined;

/** A file as it would be staged, where `known` is what is staged now. */
export function* workEntry(repo: Repository, path: string, known?: Entry): Task<Entry | undefined> {
  const [inode, file] = [workInode(repo, path), diskPath(repo, path)];
  yield* repo.git.work(2000);
  if (inode?.kind === "symlink")
    return { mode: Mode.LINK, id: yield* digestOf(repo.git, framed("blob", encode(inode.target))), file };
  if (inode?.kind === "directory") {
    const head = isNestedRepository(repo, path)
      ? new Refs(repo.git, `${file}/.git`, () => undefined).get("HEAD")
      : undefined;
    return head && (!known || known.mode === Mode.MODULE)
      ? { mode: Mode.MODULE, id: head }
      : known?.mode === Mode.MODULE
        ? known
        : undefined;
  }
  if (inode?.kind !== "file") return undefined;
  const actual = inode.mode & EXECUTE ? Mode.PROGRAM : Mode.FILE;
  const mode = repo.config.isOn("core.filemode", true)
    ? actual
    : known && isRegular(known.mode)
      ? known.mode
      : Mode.FILE;
  return { mode, id: yield* blobIdOf(repo.git, repo.git.files.contentOf(file)), file };
}

/** The tracked files, as they are in the work tree. */
export function* workSnapshot(repo: Repository, pathspec = new Pathspec(repo, [])): Task<Snapshot> {
  const [index, files]: [Index, Snapshot] = [yield* repo.index(), new Map()];
  for (const path of yield* pathspec.select(index.paths())) {
    const entry = yield* workEntry(repo, path, index.stagesOf(path)[0]?.[1]);
    if (entry) files.set(path, entry);
  }
  return files;
}

function sourceOf({ git }: Repository, file: string, mode: number): Uint8Array | Content {
  return mode === Mode.LINK ? encode(git.files.readlink(file)) : git.files.contentOf(file);
}

export function* contentOfEntry(repo: Repository, entry: Entry | undefined): Task<Uint8Array> {
  if (!entry) return new Uint8Array(0);
  if (entry.mode === Mode.MODULE) return encode(`Subproject commit ${entry.id}\n`);
  if (!entry.file) return yield* repo.objects.bodyOf(entry.id, "blob");
  const source = sourceOf(repo, entry.file, entry.mode);
  return source instanceof Uint8Array ? source : yield* repo.git.bytesOf(source);
}

/** Makes sure that an entry's content is an object. */
export function* storeEntry(repo: Repository, { mode, id, file }: Entry): Task<Entry> {
  if (!file || repo.objects.has(id)) return { mode, id };
  const source = sourceOf(repo, file, mode);
  const conversion = repo.config.get("core.autocrlf") ?? "false";
  if (conversion === "input" || parseBoolean("core.autocrlf", conversion)) {
    const start = source instanceof Uint8Array ? source : sliceOf(source, 0, 8000);
    if (!isBinary(start) && start.includes(13)) throw unsupported(`converting line ends (core.autocrlf, for ${file})`);
  }
  return { mode, id: yield* repo.objects.write("blob", source) };
}

export function* stagePaths(repo: Repository, paths: readonly string[]): Task<void> {
  const index = yield* repo.index();
  for (const path of paths) {
    const entry = yield* workEntry(repo, path, index.stagesOf(path)[0]?.[1]);
    index.set(path, entry && (yield* storeEntry(repo, entry)));
  }
  index.dropClashes(new Set(paths));
}

export function checkWritable(repo: Repository, path: string): void {
  checkPath(path);
  if (isWithin(repo.folder, diskPath(repo, path))) throw refusal(`invalid path '${path}'`, 128);
}

/** Replaces whatever is in the way, and never follows a link. */
export function* writeWorkFile(repo: Repository, path: string, entry: Entry): Task<void> {
  const [file, { git }] = [diskPath(repo, path), repo];
  checkWritable(repo, path);
  const bytes = yield* git.scoped(contentOfEntry(repo, entry));
  if (git.inodeAt(file)?.kind === "directory" && entry.mode !== Mode.MODULE) {
    if (isWithin(file, repo.folder)) throw refusal(`invalid path '${path}'`, 128);
    if (workInode(repo, path)) yield* git.removeAll(file);
  }
  for (const folder of foldersOf(path).map((above) => diskPath(repo, above))) {
    if (git.inodeAt(folder)?.kind === "directory") continue;
    git.remove(folder);
    git.files.mkdir(folder);
  }
  if (git.inodeAt(file)?.kind !== "directory") git.remove(file);
  if (entry.mode === Mode.MODULE) git.makeFolder(file);
  else if (entry.mode === Mode.LINK) git.files.symlink(decode(bytes), file);
  else yield* git.write(file, bytes, O_TRUNC, entry.mode === Mode.PROGRAM ? 0o777 : 0o666);
}

export function removeWorkFile(repo: Repository, path: string): void {
  const [inode, file] = [workInode(repo, path), diskPath(repo, path)];
  checkWritable(repo, path);
  if (!inode) return;
  if (inode.kind === "directory") attempt(() => repo.git.files.rmdir(file));
  else repo.git.files.unlink(file);
  repo.git.prune(file, repo.root);
}

export interface Strays {
  readonly untracked: string[];
  readonly ignored: string[];
}

export interface StrayOptions {
  /** Gives "folder/" for a folder with nothing tracked in it. A nested repository is always given so. */
  readonly collapses?: boolean;
  /** Collapses only a folder whose files are all untracked or all ignored, an empty one too. */
  readonly isForRemoval?: boolean;
  readonly listsIgnored?: boolean;
  readonly ignoresNothing?: boolean;
}

/** The files that are not in the index. */
export function* findStrays(repo: Repository, pathspec: Pathspec, options: StrayOptions = {}): Task<Strays> {
  const [index, ignores, { git }] = [yield* repo.index(), new Ignores(repo), repo];
  const tracked = new Set(index.paths().flatMap(foldersOf));
  const [untracked, ignored]: [string[], string[]] = [[], []];
  /** Returns whether everything in the folder was listed. */
  function* visit(prefix: string, isInIgnored: boolean): Task<boolean> {
    let isWhole = true;
    if (foldersOf(prefix).length > 400) throw git.tool.tooDeep("folders");
    for (const [name, { kind }] of git.files.readdir(diskPath(repo, prefix))) {
      const [path, isFolder] = [prefix + name, kind === "directory"];
      yield* git.work(1000);
      const isTracked = isFolder ? index.files.get(path)?.mode === Mode.MODULE : index.has(path);
      if (name === ".git" || isTracked || diskPath(repo, path) === repo.folder) continue;
      const isIgnored =
        isInIgnored || (!options.ignoresNothing && (yield* ignores.ownRule(path, isFolder)) !== undefined);
      const isNested = isFolder && !tracked.has(path) && isNestedRepository(repo, path);
      const isChosen = (!isIgnored || options.listsIgnored === true) && (yield* pathspec.matches(path));
      isWhole &&= isChosen && !isNested;
      if (isIgnored && !options.listsIgnored) continue;
      git.hold(entryBytes(path));
      if (!isFolder || isNested) {
        if (isChosen) (isIgnored ? ignored : untracked).push(isNested ? `${path}/` : path);
        continue;
      }
      const [untrackedBefore, ignoredBefore] = [untracked.length, ignored.length];
      const isAllListed = yield* visit(`${path}/`, isIgnored);
      isWhole &&= isAllListed;
      if (!options.collapses || tracked.has(path) || !isChosen || pathspec.reachesInto(path)) continue;
      const [hasUntracked, hasIgnored] = [untracked.length > untrackedBefore, ignored.length > ignoredBefore];
      if (options.isForRemoval && (!isAllListed || (hasUntracked && hasIgnored))) continue;
      if (hasUntracked || (options.isForRemoval && !hasIgnored && !isIgnored))
        untracked.splice(untrackedBefore, Infinity, `${path}/`);
      else if (hasIgnored || options.isForRemoval) ignored.splice(ignoredBefore, Infinity, `${path}/`);
    }
    return isWhole;
  }
  yield* visit("", false);
  return { untracked: yield* git.sorted(untracked), ignored: yield* git.sorted(ignored) };
}
