import { done, type Task } from "../../../worker/syscalls.ts";
import { quoteIfNeeded } from "../../kit/messages.ts";
import { parseCount } from "../../kit/options.ts";
import { utility } from "../../kit/tool.ts";
import { Pattern } from "../../pattern/pattern.ts";
import { diskBytesOf, sizeFormat } from "./sizes.ts";
import { type Entry, lastName, tryTo, walk } from "./walk.ts";

export const du = utility(function* (tool): Task<void> {
  const options = tool.options(
    `0|null a|all apparent-size block-size|B= b|bytes c|total d|max-depth= h|human-readable si inodes k m L|dereference
    l|count-links P|no-dereference S|separate-dirs s|summarize x|one-file-system exclude=`,
  );
  const format = options.has("inodes") ? String : sizeFormat(options, 1024, ["k", "m", "b"]);
  const deepest = options.has("s")
    ? 0
    : options.has("d")
      ? parseCount(options.get("d") as string, "invalid maximum depth")
      : Infinity;
  const patterns = options.all("exclude").map((source) => new Pattern(source));
  const print = (bytes: number, path: string): Task<void> =>
    tool.print(`${format(bytes)}\t${path}${options.has("0") ? "\0" : "\n"}`);
  const [seen, sizes] = [new Set<number>(), new WeakMap<Entry, number>()];
  let total = 0;
  function* enter(entry: Entry): Task<boolean> {
    const { path, stat } = entry;
    for (const pattern of patterns)
      for (const text of [path, lastName(path)]) if (yield* pattern.matches(text, tool.process)) return false;
    if (seen.has(stat.ino) && !options.has("l")) return false;
    seen.add(stat.ino);
    const own = options.has("inodes") ? 1 : options.has("b", "apparent-size") ? stat.size : diskBytesOf(stat);
    total += own;
    sizes.set(entry, own);
    return true;
  }
  function leave(entry: Entry): Task<void> {
    const { path, stat, parent, depth } = entry;
    const size = sizes.get(entry);
    if (size === undefined) return done(undefined);
    const isFolder = stat.kind === "directory";
    if (parent && !(isFolder && options.has("S"))) sizes.set(parent, (sizes.get(parent) ?? 0) + size);
    return depth <= deepest && (isFolder || !parent || options.has("a")) ? print(size, path) : done(undefined);
  }
  for (const root of options.operands.length > 0 ? options.operands : ["."]) {
    yield* walk(tool, root, { follows: options.last("L", "P") === "L" ? "all" : undefined, enter, leave });
  }
  if (options.has("c")) yield* print(total, "total");
});

/** What `df` shows for a disk that has no limit. */
const UNLIMITED = 2 ** 40;

export const df = utility(function* (tool): Task<void> {
  const { files } = tool.process;
  const { fs } = files;
  const options = tool.options(
    "a|all block-size|B= h|human-readable si|H i|inodes k m l|local P|portability T|print-type",
  );
  const isInodes = options.has("i");
  const isHuman = options.has("h", "si");
  const format = sizeFormat(options, isInodes ? 1 : 1024, isInodes ? [] : ["k", "m"]);
  const size = Math.min(isInodes ? fs.options.maxFiles : fs.options.diskBytes, UNLIMITED);
  const used = isInodes ? fs.tree.files : fs.tree.bytes;
  const unit = (options.get("block-size") ?? (options.has("m") ? "1M" : options.has("P") ? "1024" : "1K")).replace(
    /^(?=\D)|^1$/,
    (text) => (text ? "1B" : "1"),
  );
  const middle = isHuman ? ["Size", "Used", "Avail"] : [`${unit}-blocks`, "Used", "Available"];
  const head = isInodes
    ? ["Inodes", "IUsed", "IFree", "IUse%"]
    : [...middle, options.has("P") && !isHuman ? "Capacity" : "Use%"];
  const cells = [...[size, used, size - used].map(format), `${Math.ceil((100 * used) / size)}%`];
  const line = (name: string, type: string, row: string[], place: string): string => {
    const numbers = row.map((cell, index) =>
      cell.padStart(Math.max(index < 3 ? 5 : 4, head[index]?.length ?? 0, cells[index]?.length ?? 0)),
    );
    return `${name.padEnd(14)} ${options.has("T") ? `${type.padEnd(5)} ` : ""}${numbers.join(" ")} ${place}\n`;
  };
  let rows = "";
  for (const path of options.operands.length > 0 ? options.operands : ["/"]) {
    if (yield* tryTo(tool, quoteIfNeeded(path), () => files.stat(path))) rows += line("sandglass", "tmpfs", cells, "/");
  }
  if (rows) yield* tool.print(line("Filesystem", "Type", head, "Mounted on") + rows);
});
