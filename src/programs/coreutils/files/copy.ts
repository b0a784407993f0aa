import { attempt } from "../../../fs/errno.ts";
import type { Stat } from "../../../fs/inode.ts";
import { O_CREAT, O_RDONLY, O_TRUNC, O_WRONLY } from "../../../fs/open-flags.ts";
import { isWithin } from "../../../fs/paths.ts";
import type { Task } from "../../../worker/syscalls.ts";
import { Failure, orFail, quoteName, strerror } from "../../kit/messages.ts";
import { type Options, parseChoice } from "../../kit/options.ts";
import { Reader } from "../../kit/reader.ts";
import { type Tool, utility } from "../../kit/tool.ts";
import { writeAll } from "../../kit/writer.ts";
import { makeFolders, modeOf } from "./create.ts";
import { canonical } from "./paths.ts";
import { backUp, describeStep, mayReplace, pairsOf, TARGET_OPTIONS } from "./targets.ts";
import { type Entry, folderOf, joinPath, lastName, statOrNothing, tryTo, walk } from "./walk.ts";

const ATTRIBUTES = ["mode", "ownership", "timestamps", "links", "context", "xattr", "all"];

export const timesOf = ({ atimeMs, mtimeMs, atimeRestNs = 0, mtimeRestNs = 0 }: Stat) => ({
  atimeMs,
  mtimeMs,
  atimeRestNs,
  mtimeRestNs,
});

/** Regular files share their bytes. Failures are `Failure`s. */
function* copyBytes(tool: Tool, source: string, target: string, mode: number): Task<void> {
  const { process } = tool;
  const { files } = process;
  const fds = [orFail(`cannot open ${quoteName(source)} for reading`, () => files.open(source, O_RDONLY))];
  try {
    fds.push(
      orFail(`cannot create regular file ${quoteName(target)}`, () =>
        files.open(target, O_WRONLY | O_CREAT | O_TRUNC, mode),
      ),
    );
    const [from, to] = fds as [number, number];
    if (files.clone(from, to)) return;
    const reader = new Reader(tool, files.get(from), source);
    for (let bytes = yield* reader.bytes(); bytes; bytes = yield* reader.bytes())
      yield* writeAll(process, files.get(to), bytes);
  } catch (error) {
    throw error instanceof Failure ? error : new Failure(`error writing ${quoteName(target)}: ${strerror(error)}`);
  } finally {
    for (const fd of fds) files.close(fd);
  }
}

/** Complains of a step that fails, and returns false. */
export function* orComplain(tool: Tool, step: Task<unknown>): Task<boolean> {
  try {
    return (yield* step) !== false;
  } catch (error) {
    yield* tool.complain(error instanceof Failure ? error.message : strerror(error));
    return false;
  }
}

class Copy {
  readonly #tool: Tool;
  readonly #options: Options;
  readonly #kept = new Set<string>();
  /** Where each file that has several names was copied to first. */
  readonly #copies = new Map<number, string>();
  readonly #targets = new WeakMap<Entry, { path: string; isNew: boolean }>();

  constructor(tool: Tool, options: Options) {
    this.#tool = tool;
    this.#options = options;
    for (const [key, value] of options.list) {
      const list = {
        a: "all",
        d: "links",
        p: "mode,timestamps",
        preserve: value || "mode,timestamps",
        "no-preserve": value,
      }[key];
      for (const word of list?.split(",") ?? []) {
        const name = parseChoice(word, `--${key}`, ATTRIBUTES);
        for (const each of name === "all" ? ATTRIBUTES : [name])
          this.#kept[key === "no-preserve" ? "delete" : "add"](each);
      }
    }
  }

  run(source: string, target: string): Task<void> {
    const tool = this.#tool;
    const manner = this.#options.last("L", "H", "P", "d", "a") ?? (this.#options.has("r") ? "P" : "L");
    return walk(tool, source, {
      follows: manner === "L" ? "all" : manner === "H" ? "named" : undefined,
      describe: (path, isListing) => `cannot ${isListing ? "access" : "stat"} ${quoteName(path)}`,
      enter: (entry) => {
        const folder = entry.parent && this.#targets.get(entry.parent)?.path;
        if (manner === "L" && entry.stat.kind === "symlink")
          return tryTo(tool, `cannot stat ${quoteName(entry.path)}`, () => tool.process.files.stat(entry.path));
        return orComplain(tool, this.#copy(entry, folder ? joinPath(folder, lastName(entry.path)) : target));
      },
      leave: (entry) => this.#finish(entry),
    });
  }

  *#copy(entry: Entry, target: string): Task<boolean> {
    const [tool, options, { path, stat }] = [this.#tool, this.#options, entry];
    const { files } = tool.process;
    const old = statOrNothing(tool, target, stat.kind !== "symlink");
    const [from, to] = [quoteName(path), quoteName(target)];
    const isFolder = stat.kind === "directory";
    if (isFolder && !options.has("r", "a")) throw new Failure(`-r not specified; omitting directory ${from}`);
    if (old?.ino === stat.ino && stat.kind !== "pipe") throw new Failure(`${from} and ${to} are the same file`);
    if (old && isFolder !== (old.kind === "directory")) {
      throw new Failure(
        isFolder
          ? `cannot overwrite non-directory ${to} with directory ${from}`
          : `cannot overwrite directory ${to} with non-directory`,
      );
    }
    if (isFolder && !entry.parent && isWithin(files.realpath(path), canonical(tool, target, "m"))) {
      throw new Failure(`cannot copy a directory, ${from}, into itself, ${to}`);
    }
    if (old && !isFolder && !(yield* mayReplace(tool, options, stat.mtimeMs, target))) return false;
    const backup = isFolder ? undefined : backUp(tool, options, target);
    if (options.has("v") && !(isFolder && old)) yield* tool.print(describeStep(path, target, backup));
    if (isFolder && !old) orFail(`cannot create directory ${to}`, () => files.mkdir(target, stat.mode | 0o700));
    if (!isFolder) yield* this.#copyFile(entry, target);
    if (!options.has("s", "l") || isFolder) this.#targets.set(entry, { path: target, isNew: !old });
    return true;
  }

  *#copyFile({ path, stat }: Entry, target: string): Task<void> {
    const [tool, options] = [this.#tool, this.#options];
    const { files } = tool.process;
    const twin = options.has("l") ? path : this.#copies.get(stat.ino);
    const link = options.has("s") ? path : stat.kind === "symlink" ? files.readlink(path) : undefined;
    const isInTheWay =
      options.has("f") &&
      (twin !== undefined || link !== undefined || !((statOrNothing(tool, target)?.mode ?? 0o200) & 0o200));
    if (isInTheWay || options.has("remove-destination") || (!options.has("l", "s") && (twin ?? link) !== undefined))
      attempt(() => files.unlink(target));
    if (twin !== undefined)
      orFail(`cannot create hard link ${quoteName(target)} to ${quoteName(twin)}`, () => files.link(twin, target));
    else if (link !== undefined)
      orFail(`cannot create symbolic link ${quoteName(target)} to ${quoteName(link)}`, () =>
        files.symlink(link, target),
      );
    else if (stat.kind === "pipe" && options.has("r", "a"))
      orFail(`cannot create fifo ${quoteName(target)}`, () => files.mkfifo(target, stat.mode));
    else
      yield* copyBytes(
        tool,
        path,
        target,
        options
          .all("no-preserve")
          .join()
          .match(/mode|all/)
          ? 0o666
          : stat.mode & 0o777,
      );
    if (stat.nlink > 1 && this.#kept.has("links")) this.#copies.set(stat.ino, target);
  }

  *#finish(entry: Entry): Task<void> {
    const { files } = this.#tool.process;
    const { stat } = entry;
    const target = this.#targets.get(entry);
    if (!target) return;
    const mode = this.#kept.has("mode")
      ? stat.mode
      : stat.kind === "directory" && target.isNew
        ? stat.mode & ~files.umask
        : undefined;
    const changes = { ...(this.#kept.has("timestamps") && timesOf(stat)), ...(mode !== undefined && { mode }) };
    if (Object.keys(changes).length === 0) return;
    yield* tryTo(this.#tool, `preserving attributes of ${quoteName(target.path)}`, () =>
      files.setAttributes(target.path, changes, stat.kind !== "symlink"),
    );
  }
}

export const cp = utility(function* (tool): Task<void> {
  const options = tool.options(
    `${TARGET_OPTIONS} a|archive d f|force i|interactive H l|link L|dereference n|no-clobber P|no-dereference p preserve=?
    no-preserve= parents r|R|recursive remove-destination s|symbolic-link u|update x|one-file-system`,
  );
  const copy = new Copy(tool, options);
  const keepsPath = options.has("parents");
  for (const [source, target] of pairsOf(tool, options, keepsPath ? (path) => path.replace(/^\/+/, "") : lastName)) {
    if (!keepsPath || !statOrNothing(tool, source) || (yield* makeFolders(tool, folderOf(target))))
      yield* copy.run(source, target);
  }
});

export const install = utility(function* (tool): Task<void> {
  const { files } = tool.process;
  const options = tool.options(`${TARGET_OPTIONS} c d|directory D m|mode= p|preserve-timestamps`);
  const mode = modeOf(options.get("m") ?? "755", 0, options.has("d"), 0);
  const announce = (path: string): Task<void> =>
    tool.print(options.has("v") ? `install: creating directory ${quoteName(path)}\n` : "");
  if (options.has("d")) {
    for (const path of options.expectOperands(1, Infinity))
      if (yield* makeFolders(tool, path, announce)) files.setAttributes(path, { mode });
    return;
  }
  if (
    options.has("D") &&
    !(yield* makeFolders(tool, options.get("t") ?? folderOf(options.operands.at(-1) ?? "."), announce))
  )
    return;
  function* place(source: string, target: string): Task<void> {
    const stat = orFail(`cannot stat ${quoteName(source)}`, () => files.stat(source));
    if (stat.kind === "directory") throw new Failure(`omitting directory ${quoteName(source)}`);
    if (statOrNothing(tool, target)?.ino === stat.ino)
      throw new Failure(`${quoteName(source)} and ${quoteName(target)} are the same file`);
    const backup = backUp(tool, options, target);
    attempt(() => files.unlink(target));
    yield* copyBytes(tool, source, target, 0o600);
    files.setAttributes(target, { mode, ...(options.has("p") && timesOf(stat)) });
    yield* tool.print(options.has("v") ? describeStep(source, target, backup) : "");
  }
  for (const [source, target] of pairsOf(tool, options)) yield* orComplain(tool, place(source, target));
});
