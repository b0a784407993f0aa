import { attempt, ErrnoError } from "../../../fs/errno.ts";
import { O_CREAT, O_EXCL, O_WRONLY } from "../../../fs/open-flags.ts";
import type { Task } from "../../../worker/syscalls.ts";
import { Failure, orFail, quoteName, quoteWord, UsageFailure } from "../../kit/messages.ts";
import { applyMode } from "../../kit/mode.ts";
import { type Options, parseChoice, parseSize } from "../../kit/options.ts";
import { type Tool, utility } from "../../kit/tool.ts";
import type { Instant } from "../../time/format.ts";
import { parseDate } from "../../time/parse.ts";
import { zoneOf } from "../../time/zone.ts";
import { joinPath, statOrNothing, tryTo } from "./walk.ts";

const NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";

/** Makes a folder and those above it, and tells `onMade` of each that is new. */
export function* makeFolders(tool: Tool, path: string, onMade?: (path: string) => Task<void>): Task<boolean> {
  const { files } = tool.process;
  for (const match of path.matchAll(/[^/]+|^$/g)) {
    const end = match.index + match[0].length;
    const prefix = path.slice(0, end);
    if (files.kindOf(prefix) === "directory") continue;
    const make = (): void => {
      if (/[^/]/.test(path.slice(end)) && files.kindOf(prefix)) throw new ErrnoError("ENOTDIR");
      files.mkdir(prefix);
    };
    if (!(yield* tryTo(tool, `cannot create directory ${quoteWord(prefix)}`, make))) return false;
    if (onMade) yield* onMade(prefix);
  }
  return true;
}

export function modeOf(text: string, old: number, isFolder: boolean, umask: number): number {
  const mode = applyMode(text, old, isFolder, umask);
  if (mode === undefined) throw new UsageFailure(`invalid mode: ${quoteWord(text)}`);
  return mode;
}

export const mkdir = utility(function* (tool): Task<void> {
  const { files } = tool.process;
  const options = tool.options("m|mode= p|parents v|verbose");
  const text = options.get("m");
  const mode = text === undefined ? undefined : modeOf(text, 0o777, true, files.umask);
  const announce = (path: string): Task<void> =>
    tool.print(options.has("v") ? `mkdir: created directory ${quoteName(path)}\n` : "");
  for (const path of options.expectOperands(1, Infinity)) {
    const isNew = !statOrNothing(tool, path);
    if (options.has("p")) yield* makeFolders(tool, path, announce);
    else if (yield* tryTo(tool, `cannot create directory ${quoteWord(path)}`, () => files.mkdir(path)))
      yield* announce(path);
    if (mode !== undefined && isNew && files.kindOf(path)) files.setAttributes(path, { mode });
  }
});

function timeToSet(tool: Tool, options: Options): Instant {
  const { files, env } = tool.process;
  const [reference, date, stamp] = [options.get("r"), options.get("d"), options.get("t")];
  const stat =
    reference === undefined
      ? undefined
      : orFail(`failed to get attributes of ${quoteName(reference)}`, () => files.stat(reference));
  const base = stat ? { ms: stat.mtimeMs, restNs: stat.mtimeRestNs } : { ms: tool.process.clock.nowMs() };
  const [, year, month, day, hour, minute, second = "00"] =
    /^(\d\d|\d{4})?(\d\d)(\d\d)(\d\d)(\d\d)(?:\.(\d\d))?$/.exec(stamp ?? "") ?? [];
  const text = month ? `${month}/${day}${year ? `/${year}` : ""} ${hour}:${minute}:${second}` : date;
  const instant = text === undefined ? stamp === undefined && base : parseDate(text, base, zoneOf(env.TZ));
  if (!instant) throw new Failure(`invalid date format ${quoteWord(stamp ?? date ?? "")}`);
  return instant;
}

export const touch = utility(function* (tool): Task<void> {
  const { files } = tool.process;
  const options = tool.options("a c|no-create d|date= f h|no-dereference m r|reference= t= time=");
  if (options.operands.length === 0) throw new UsageFailure("missing file operand");
  const { ms, restNs = 0 } = timeToSet(tool, options);
  const word = options.has("time")
    ? parseChoice(options.get("time") as string, "--time", ["atime", "access", "use", "mtime", "modify"])
    : "";
  const [access, change] = [options.has("a") || /^[au]/.test(word), options.has("m") || word.startsWith("m")];
  const times = {
    ...((access || !change) && { atimeMs: ms, atimeRestNs: restNs }),
    ...((change || !access) && { mtimeMs: ms, mtimeRestNs: restNs }),
  };
  for (const path of options.operands) {
    const stat = statOrNothing(tool, path, !options.has("h"));
    if (stat ? stat.kind === "device" : options.has("c")) continue;
    yield* tryTo(tool, `cannot touch ${quoteName(path)}`, () => {
      if (!stat && !options.has("h")) files.close(files.open(path, O_WRONLY | O_CREAT));
      files.setAttributes(path, times, !options.has("h"));
    });
  }
});

export const mktemp = utility(function* (tool): Task<void> {
  const { files, env } = tool.process;
  const options = tool.options("d|directory u|dry-run q|quiet suffix= p= tmpdir=? t");
  const [given] = options.expectOperands(0, 1);
  const template = given ?? "tmp.XXXXXXXXXX";
  const end = template.lastIndexOf("X") + 1;
  let start = end;
  while (template[start - 1] === "X") start--;
  if (end - start < 3) throw new Failure(`too few X's in template ${quoteWord(template)}`);
  const isPlaced = given === undefined || options.has("p", "tmpdir", "t");
  const folder = (options.has("t") && env.TMPDIR) || options.get("p") || options.get("tmpdir") || env.TMPDIR || "/tmp";
  const pathOf = (middle: string): string => {
    const name = template.slice(0, start) + middle + template.slice(end) + (options.get("suffix") ?? "");
    return isPlaced ? joinPath(folder, name) : name;
  };
  const bytes = new Uint8Array(Math.min(end - start, 256));
  let path: string;
  do {
    tool.process.fillRandom(bytes);
    path = pathOf(Array.from(bytes, (byte) => NAME_CHARACTERS[byte % NAME_CHARACTERS.length]).join(""));
    yield* tool.pause();
  } while (statOrNothing(tool, path, false));
  const context = `failed to create ${options.has("d") ? "directory" : "file"} via template ${quoteWord(pathOf(template.slice(start, end)))}`;
  const make = (): void =>
    options.has("d") ? files.mkdir(path, 0o700) : files.close(files.open(path, O_WRONLY | O_CREAT | O_EXCL, 0o600));
  if (options.has("q") && !options.has("u") && attempt(() => make() ?? true) === undefined) tool.status = 1;
  else {
    if (!options.has("u", "q")) orFail(context, make);
    yield* tool.print(`${path}\n`);
  }
});

export const truncate = utility(function* (tool): Task<void> {
  const { files } = tool.process;
  const options = tool.options("c|no-create r|reference= s|size=");
  const reference = options.get("r");
  if (!options.has("s", "r")) throw new UsageFailure("you must specify either ‘--size’ or ‘--reference’");
  if (options.operands.length === 0) throw new UsageFailure("missing file operand");
  const [, operator = "", amount = ""] = /^([-+<>/%]?)(.*)$/s.exec(options.get("s") ?? "+0") ?? [];
  const size = parseSize(amount, "Invalid number");
  if (size === 0 && /[/%]/.test(operator)) throw new Failure("division by zero");
  const base =
    reference === undefined
      ? undefined
      : orFail(`cannot stat ${quoteName(reference)}`, () => files.stat(reference).size);
  for (const path of options.operands) {
    if (options.has("c") && !statOrNothing(tool, path)) continue;
    let fd = -1;
    const open = (): void => {
      fd = files.open(path, O_WRONLY | O_CREAT);
    };
    if (!(yield* tryTo(tool, `cannot open ${quoteName(path)} for writing`, open))) continue;
    const old = base ?? files.get(fd).stat().size;
    const sizes = {
      "+": old + size,
      "-": Math.max(0, old - size),
      "<": Math.min(old, size),
      ">": Math.max(old, size),
      "/": old - (old % size),
      "%": Math.ceil(old / size) * size,
    };
    const wanted = sizes[operator as keyof typeof sizes] ?? size;
    yield* tryTo(tool, `failed to truncate ${quoteName(path)} at ${wanted} bytes`, () => files.truncate(fd, wanted));
    files.close(fd);
  }
});

export const mkfifo = utility(function* (tool: Tool): Task<void> {
  const { files } = tool.process;
  const options = tool.options("m|mode=");
  const given = options.get("m");
  const mode = given === undefined ? undefined : applyMode(given, 0o666, false, files.umask);
  if (given !== undefined && mode === undefined) throw new Failure("invalid mode");
  for (const path of options.expectOperands(1, Infinity)) {
    yield* tryTo(tool, `cannot create fifo ${quoteName(path)}`, () => {
      files.mkfifo(path);
      if (mode !== undefined) files.setAttributes(path, { mode });
    });
  }
});
