import { attempt } from "../../fs/errno.ts";
import type { Stat } from "../../fs/inode.ts";
import type { Task } from "../../worker/syscalls.ts";
import { Failure, strerror, UsageFailure } from "../kit/messages.ts";
import { type Options, parseChoice, parseCount } from "../kit/options.ts";
import type { Reader } from "../kit/reader.ts";
import { type Tool, utility } from "../kit/tool.ts";
import { Pattern } from "../pattern/pattern.ts";
import { Regex } from "../regex/regex.ts";
import { feedsItself } from "./cat.ts";
import { Search, type Settings } from "./grep-search.ts";

const SPEC = `E|extended-regexp F|fixed-strings G|basic-regexp P|perl-regexp e|regexp= f|file= i|y|ignore-case
  no-ignore-case w|word-regexp x|line-regexp z|null-data s|no-messages v|invert-match m|max-count= b|byte-offset
  n|line-number line-buffered H|with-filename h|no-filename label= o|only-matching q|quiet|silent binary-files= a|text I
  d|directories= r|recursive R|dereference-recursive include= exclude= exclude-dir= L|files-without-match
  l|files-with-matches c|count Z|null B|before-context= A|after-context= C|context= # group-separator=
  no-group-separator color|colour=? U|binary`;

const SYNTAXES = { E: "extended", F: "fixed", G: "basic", P: "perl" } as const;
const TROUBLE = 2;

function* compilePatterns(tool: Tool, options: Options): Task<Regex> {
  const given = options.has("e", "f") ? options.all("e") : options.operands.splice(0, 1);
  if (given.length === 0 && !options.has("f")) throw new UsageFailure("no pattern was given");
  const sources = given.flatMap((each) => each.split("\n"));
  for (const path of options.all("f")) yield* tool.mustOpen(path).allLines(sources);
  const [key = "G", conflicting] = (["E", "F", "G", "P"] as const).filter((each) => options.has(each));
  if (conflicting) throw new Failure("conflicting matchers specified");
  const whole = options.has("x") ? "text" : options.has("w") ? "word" : undefined;
  return yield* Regex.anyOf(
    sources,
    {
      syntax: SYNTAXES[key],
      ignoreCase: options.last("i", "no-ignore-case") === "i",
      whole,
      isBytewise: tool.isBytewise,
    },
    tool,
  );
}

function readSettings(tool: Tool, options: Options, regex: Regex): Settings {
  const report = (options.last("q") ??
    options.last("l", "L") ??
    options.last("c") ??
    options.last("o") ??
    "lines") as Settings["report"];
  const prints = report === "lines" || report === "o";
  const context = (key: string): number =>
    parseCount(options.get(key) ?? options.get("C") ?? options.get("#") ?? "0", "invalid context length argument") *
    Number(prints);
  const separates = prints && options.has("A", "B", "C", "#") && !options.has("no-group-separator");
  const most = parseCount(options.get("m") ?? "-1", "invalid max count", -Infinity);
  const color = parseChoice((options.get("color") ?? "never") || "auto", "--color", ["always", "never", "auto"]);
  const binary = options.has("a")
    ? "text"
    : options.has("I")
      ? "without-match"
      : (options.get("binary-files") ?? "binary");
  return {
    regex,
    report,
    isInverted: options.has("v"),
    most: most < 0 ? Infinity : most,
    before: context("B"),
    after: context("A"),
    separator: separates ? (options.get("group-separator") ?? "--") : undefined,
    showsNumbers: options.has("n"),
    showsOffsets: options.has("b"),
    endsNamesWithNul: options.has("Z"),
    isColored: color === "always" || (color === "auto" && tool.process.files.get(1).tty !== undefined),
    delimiter: options.has("z") ? "\0" : "\n",
    binary: parseChoice(binary, "--binary-files", ["binary", "text", "without-match"]),
  };
}

/** The last of `--include` and `--exclude` that matches decides. If none does, the first decides the other way. */
function* isExcluded(tool: Tool, filters: readonly (readonly [string, Pattern])[], path: string): Task<boolean> {
  const name = path.slice(path.lastIndexOf("/") + 1);
  for (const [key, pattern] of filters.toReversed())
    if ((yield* pattern.matches(name, tool.process)) || (name !== path && (yield* pattern.matches(path, tool.process))))
      return key !== "include";
  return filters[0]?.[0] === "include";
}

function* grepWith(tool: Tool, implied: string[]): Task<number> {
  const { files } = tool.process;
  tool.followLocale();
  const options = tool.options(SPEC, [...implied, ...tool.args]);
  const settings = readSettings(tool, options, yield* compilePatterns(tool, options));
  const search = new Search(tool, settings);
  const folders = parseChoice(options.has("r", "R") ? "recurse" : (options.get("d") ?? "read"), "--directories", [
    "read",
    "recurse",
    "skip",
  ]);
  const filtersOf = (...keys: string[]): [string, Pattern][] =>
    options.list
      .filter(([key]) => keys.includes(key))
      .map(([key, glob]) => [key, new Pattern(glob.replace(/\/$/, ""))]);
  const [fileFilters, folderFilters] = [filtersOf("include", "exclude"), filtersOf("exclude-dir")];
  const naming = options.last("H", "h");
  const { operands } = options;
  let hasTrouble = false;
  const complain = function* (name: string, reason: string): Task<void> {
    hasTrouble = true;
    if (!options.has("s")) yield* tool.warn(`${name}: ${reason}`);
  };
  // Each entry has the folders that it is inside of, to notice a loop of links.
  const roots = operands.length > 0 ? operands : [folders === "recurse" ? "." : "-"];
  const pending = roots.map((path) => ({ path, above: [] as number[] })).reverse();
  for (let entry = pending.pop(); entry; entry = pending.pop()) {
    const { path, above } = entry;
    const isStdin = path === "-" && above.length === 0;
    if (tool.spend(5000 + 20 * path.length)) yield* tool.pause();
    const stat: Stat | undefined = isStdin
      ? undefined
      : attempt(() => files.stat(path, above.length === 0 || options.has("R")));
    const isFolder = stat?.kind === "directory";
    if (above.length > 0 && stat && !isFolder && stat.kind !== "file") continue;
    if (stat && path !== "." && (yield* isExcluded(tool, isFolder ? folderFilters : fileFilters, path))) continue;
    if (isFolder && (folders === "skip" || above.includes(stat.ino))) continue;
    let reader: Reader;
    try {
      if (isFolder && folders === "recurse") {
        const prefix = path === "." && operands.length === 0 ? "" : path.replace(/\/*$/, "/");
        const inside = [...above, stat.ino];
        for (const [name] of files.readdir(path).reverse()) pending.push({ path: prefix + name, above: inside });
        continue;
      }
      reader = tool.open(path === "-" && !isStdin ? "./-" : path);
    } catch (error) {
      yield* complain(path, strerror(error));
      continue;
    }
    const name = isStdin ? (options.get("label") ?? "(standard input)") : path;
    if (isFolder) yield* complain(name, "Is a directory");
    else if (["lines", "o"].includes(settings.report) && feedsItself(tool, reader.file))
      yield* complain(name, "input file is also the output");
    else yield* search.input(reader, name, naming ? naming === "H" : operands.length > 1 || above.length > 0);
    reader.close();
    if (settings.report === "q" && search.hasSelected) return 0;
  }
  return hasTrouble ? TROUBLE : Number(!search.hasSelected);
}

export const grep = utility((tool: Tool) => grepWith(tool, []), TROUBLE);
export const egrep = utility((tool: Tool) => grepWith(tool, ["-E"]), TROUBLE);
export const fgrep = utility((tool: Tool) => grepWith(tool, ["-F"]), TROUBLE);
