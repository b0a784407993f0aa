import { type Stat, USER_ID } from "../../../fs/inode.ts";
import type { Task } from "../../../worker/syscalls.ts";
import { USER_NAME } from "../../kit/identity.ts";
import { quoteIfNeeded, quoteName } from "../../kit/messages.ts";
import { spellMode } from "../../kit/mode.ts";
import { type Options, parseChoice, parseCount } from "../../kit/options.ts";
import { compareText } from "../../kit/text.ts";
import { type Tool, utility } from "../../kit/tool.ts";
import { Pattern } from "../../pattern/pattern.ts";
import { formatTime } from "../../time/format.ts";
import { DAY_MS, zoneOf } from "../../time/zone.ts";
import { aligned, type Cell, inColumns, withCommas } from "./ls-layout.ts";
import { diskBytesOf, sizeFormat } from "./sizes.ts";
import { FULL_TIME, timeOf } from "./stat.ts";
import { joinPath, namesIn, statOrNothing, tryTo } from "./walk.ts";

interface Item {
  readonly name: string;
  readonly path: string;
  readonly stat: Stat;
}

const SPEC = `a|all A|almost-all B|ignore-backups block-size= c C color=? d|directory F|classify file-type full-time g
  G|no-group group-directories-first h|human-readable si H|dereference-command-line i|inode I|ignore= k|kibibytes l
  L|dereference m n|numeric-uid-gid N|literal o p Q|quote-name r|reverse R|recursive s|size S sort= t time= time-style=
  u U v w|width= x X 1`;
const HALF_YEAR_MS = 182.62 * DAY_MS;
const ITEM_UNITS = 3000;
const SORTS: Readonly<Record<string, string>> = { none: "U", size: "S", time: "t", version: "v", extension: "X" };
/** For recent files, and for others. */
const TIME_STYLES: Readonly<Record<string, readonly string[]>> = {
  "full-iso": [FULL_TIME],
  "long-iso": ["%F %R"],
  iso: ["%m-%d %R", "%F "],
  locale: ["%b %e %R", "%b %e  %Y"],
};

const isExecutable = ({ kind, mode }: Stat): boolean => kind === "file" && (mode & 0o111) !== 0;
export const markOf = (stat: Stat): string =>
  isExecutable(stat) ? "*" : { directory: "/", symlink: "@", pipe: "|", file: "", device: "" }[stat.kind];
const colourOf = (stat: Stat): string =>
  isExecutable(stat)
    ? "01;32"
    : { directory: "01;34", symlink: "01;36", pipe: "33", file: "", device: "01;33" }[stat.kind];
const extensionOf = (name: string): string => (name.includes(".") ? name.slice(name.lastIndexOf(".")) : "");
const versionKey = (name: string): string =>
  name.replace(/\.[A-Za-z]\w*$/, "").replace(/\d+/g, (digits) => digits.padStart(24, "0"));

class Listing {
  readonly #tool: Tool;
  readonly #options: Options;
  readonly isLong: boolean;
  readonly #tty;
  readonly #hasColour: boolean;
  readonly #time: string;
  readonly #timeStyle: readonly string[];
  readonly #blocks: (bytes: number) => string;

  constructor(tool: Tool, options: Options) {
    this.#tool = tool;
    this.#options = options;
    this.#tty = tool.process.files.find(1)?.tty;
    this.isLong = /^(l|g|n|o|full-time)$/.test(options.last("l", "g", "n", "o", "full-time", "C", "x", "m") ?? "");
    const when = parseChoice(options.get("color") === "" ? "always" : (options.get("color") ?? "never"), "--color", [
      "always",
      "never",
      "auto",
      "none",
      "tty",
      "yes",
      "no",
    ]);
    this.#hasColour = /always|yes/.test(when) || (/auto|tty/.test(when) && this.#tty !== undefined);
    const time = parseChoice(options.get("time") ?? "mtime", "--time", ["atime", "access", "ctime", "mtime", "birth"]);
    this.#time = { u: "a", c: "c" }[options.last("u", "c") ?? ""] ?? time.charAt(0);
    const style = options.get("time-style") ?? (options.has("full-time") ? "full-iso" : "locale");
    this.#timeStyle = style.startsWith("+")
      ? style.slice(1).split("\n").reverse()
      : (TIME_STYLES[parseChoice(style, "time style", Object.keys(TIME_STYLES))] as string[]);
    this.#blocks = sizeFormat(options, 1024, []);
  }

  sort(items: Item[]): Item[] {
    const options = this.#options;
    const last = options.last("sort", "U", "S", "t", "v", "X") ?? (options.has("u", "c") && !this.isLong ? "t" : "");
    const key = last === "sort" ? SORTS[parseChoice(options.get(last) as string, "--sort", Object.keys(SORTS))] : last;
    if (key === "U") return items;
    const orders: Record<string, (first: Item, second: Item) => number> = {
      S: (first, second) => second.stat.size - first.stat.size,
      t: (first, second) => timeOf(second.stat, this.#time).ms - timeOf(first.stat, this.#time).ms,
      v: (first, second) => compareText(versionKey(first.name), versionKey(second.name)),
      X: (first, second) => compareText(extensionOf(first.name), extensionOf(second.name)),
    };
    const order = orders[key ?? ""];
    items.sort((first, second) => order?.(first, second) || compareText(first.name, second.name));
    if (options.has("r")) items.reverse();
    const rank = ({ path }: Item): number => +(this.#tool.process.files.kindOf(path) !== "directory");
    return options.has("group-directories-first") ? items.sort((first, second) => rank(first) - rank(second)) : items;
  }

  quote(name: string): string {
    if (this.#options.has("Q")) return `"${name.replace(/["\\]/g, "\\$&")}"`;
    return this.#tty && !this.#options.has("N") ? quoteIfNeeded(name.replace(/\p{Cc}/gu, "?")) : name;
  }

  #name(name: string, stat: Stat | undefined, isMarked = true): Cell {
    const style = this.#options.last("F", "file-type", "p");
    const any = stat && style && isMarked ? markOf(stat) : "";
    const mark = style === "F" || (style === "p" ? any === "/" : any !== "*") ? any : "";
    const [text, colour] = [this.quote(name), this.#hasColour && stat && colourOf(stat)];
    return { plain: text + mark, text: (colour ? `\x1b[${colour}m${text}\x1b[0m` : text) + mark };
  }

  #details(stat: Stat): string[] {
    const options = this.#options;
    const { env } = this.#tool.process;
    const cells = [
      ...(options.has("i") ? [String(stat.ino)] : []),
      ...(options.has("s") ? [this.#blocks(diskBytesOf(stat))] : []),
    ];
    if (!this.isLong) return cells;
    const owners = [!options.has("g"), !options.has("o", "G")]
      .filter(Boolean)
      .map(() => (options.has("n") ? String(USER_ID) : USER_NAME));
    const instant = timeOf(stat, this.#time);
    const age = this.#tool.process.clock.nowMs() - instant.ms;
    const format = this.#timeStyle.at(age > -1000 && age < HALF_YEAR_MS ? 0 : -1) as string;
    return [
      ...cells,
      spellMode(stat),
      String(stat.nlink),
      ...owners,
      sizeFormat(options, 1, [])(stat.size),
      formatTime(format, instant, zoneOf(env.TZ)),
    ];
  }

  /** `hidden` items are not printed, but widen the columns. */
  *print(items: readonly Item[], showsTotal: boolean, hidden: readonly Item[] = []): Task<void> {
    const [tool, options] = [this.#tool, this.#options];
    const rows: string[][] = [];
    for (const { stat } of [...items, ...hidden]) {
      rows.push(this.#details(stat));
      if (tool.spend(ITEM_UNITS * (this.isLong ? 3 : 1))) yield* tool.pause();
    }
    const details = aligned(rows);
    const cells = items.map(({ name, path, stat }, index): Cell => {
      const showsTarget = this.isLong && stat.kind === "symlink";
      const { text, plain } = this.#name(name, stat, !showsTarget);
      const target = showsTarget
        ? ` -> ${this.#name(tool.process.files.readlink(path), statOrNothing(tool, path), !options.has("p")).text}`
        : "";
      return { text: details[index] + text + target, plain: details[index] + plain };
    });
    if (showsTotal && (this.isLong || options.has("s")))
      tool.out.write(`total ${this.#blocks(items.reduce((sum, { stat }) => sum + diskBytesOf(stat), 0))}\n`);
    const layout = this.isLong ? "1" : (options.last("1", "C", "x", "m") ?? (this.#tty ? "C" : "1"));
    const given = options.get("w");
    const width =
      given === undefined
        ? (this.#tty?.size.cols ?? (Number(tool.process.env.COLUMNS) || 80))
        : parseCount(given, "invalid line width") || Infinity;
    if (layout !== "1")
      yield* tool.print(layout === "m" ? withCommas(cells, width) : inColumns(cells, width, layout === "x"));
    else for (const { text } of cells) yield* tool.print(`${text}\n`);
  }
}

export const ls = utility(function* (tool): Task<void> {
  const { process } = tool;
  const options = tool.options(SPEC);
  const listing = new Listing(tool, options);
  const ignored = [...options.all("I"), ...(options.has("B") ? ["*~"] : [])].map((source) => new Pattern(source));
  const shows = options.last("a", "A");
  function* look(name: string, path: string, isNamed: boolean, into: Item[]): Task<void> {
    const entersLink =
      isNamed && !listing.isLong && !options.has("d", "F") && process.files.kindOf(path) === "directory";
    const follows = options.has("L") || entersLink || (isNamed && options.has("H"));
    yield* tryTo(tool, `cannot access ${quoteName(path)}`, () =>
      into.push({ name, path, stat: process.files.stat(path, follows) }),
    );
  }
  const named: Item[] = [];
  for (const path of options.operands.length > 0 ? options.operands : ["."]) yield* look(path, path, true, named);
  const isFolder = ({ stat }: Item): boolean => stat.kind === "directory" && !options.has("d");
  const pending = listing.sort(named).filter(isFolder).reverse();
  yield* listing.print(
    named.filter((item) => !isFolder(item)),
    false,
    pending,
  );
  let hasPrinted = pending.length < named.length;
  const seen = new Set<number>();
  for (let folder = pending.pop(); folder; folder = pending.pop()) {
    const { path, stat } = folder;
    if (options.has("L") && options.has("R") && seen.has(stat.ino)) continue;
    seen.add(stat.ino);
    let names: string[] = [];
    const list = (): void => {
      names = [...(shows === "a" ? [".", ".."] : []), ...namesIn(tool, path)];
    };
    if (!(yield* tryTo(tool, `cannot open directory ${quoteName(path)}`, list))) continue;
    if (options.operands.length > 1 || options.has("R"))
      tool.out.write(`${hasPrinted ? "\n" : ""}${listing.quote(path)}:\n`);
    hasPrinted = true;
    const items: Item[] = [];
    for (const name of names) {
      let isShown = shows !== undefined || !name.startsWith(".");
      for (const pattern of ignored) isShown &&= !(yield* pattern.matches(name, process));
      if (isShown) yield* look(name, joinPath(path, name), false, items);
    }
    yield* listing.print(listing.sort(items), true);
    if (options.has("R"))
      for (const item of items.reverse()) if (isFolder(item) && !/^\.\.?$/.test(item.name)) pending.push(item);
  }
}, 2);
