import { getBOMEncoding, legacyHookDecode } from "@exodus/bytes/encoding-browser.js";
import { readContent } from "../../fs/content.ts";
import { PipeEnd, type Task } from "../../worker/syscalls.ts";
import { type Entry, statOrNothing, walk } from "../coreutils/files/walk.ts";
import { fileOf } from "../kit/memory-file.ts";
import { Failure, strerror, UsageFailure } from "../kit/messages.ts";
import { type Options, parseChoice, parseCount, parseSize } from "../kit/options.ts";
import { Reader } from "../kit/reader.ts";
import { encode } from "../kit/text.ts";
import { type Tool, utility } from "../kit/tool.ts";
import { groupText, type Match, Regex } from "../regex/regex.ts";
import { feedsItself } from "../text/cat.ts";
import { Search, type Settings } from "../text/grep-search.ts";
import { Filter } from "./filter.ts";
import { FILE_TYPES } from "./types.ts";

const SPEC = `e|regexp= f|file= F|fixed-strings P|pcre2 i|ignore-case s|case-sensitive S|smart-case w|word-regexp x|line-regexp
  v|invert-match n|line-number N|no-line-number H|with-filename I|no-filename l|files-with-matches files-without-match c|count
  count-matches o|only-matching q|quiet m|max-count= A|after-context= B|before-context= C|context= r|replace= b|byte-offset
  column vimgrep heading no-heading p|pretty color= 0|null M|max-columns= a|text g|glob= iglob= t|type= T|type-not= type-list
  files .|hidden u|unrestricted no-ignore no-ignore-vcs no-require-git L|follow d|max-depth|maxdepth= max-filesize= sort=
  no-messages no-config j|threads= line-buffered`;
const TROUBLE = 2;
const SNIFFED_BYTES = 65_536;
const UTF8_BOM_BYTES = 3;

function* compilePatterns(tool: Tool, options: Options): Task<Regex> {
  const sources = options.has("e", "f") ? options.all("e") : options.operands.splice(0, 1);
  if (sources.length === 0 && !options.has("f")) throw new UsageFailure("no pattern was given");
  for (const path of options.all("f")) yield* tool.mustOpen(path).allLines(sources);
  const isLiteral = options.has("F");
  if (
    sources.some(
      (source) =>
        source.includes("\n") || (!isLiteral && /(^|[^\\])(\\\\)*\\n/.test(source.replace(/\[[^\]]*\]/g, ""))),
    )
  )
    throw new Failure('the literal "\\n" is not allowed in a regex, and --multiline is not supported in this sandbox');
  const hasCapital = sources.some((source) => /\p{Lu}/u.test(isLiteral ? source : source.replace(/\\./g, "")));
  const manner = options.last("i", "s", "S");
  const ignoreCase = manner === "i" || (manner === "S" && !hasCapital);
  const whole = options.has("x") ? "text" : options.has("w") ? "word" : undefined;
  return yield* Regex.anyOf(sources, { syntax: isLiteral ? "fixed" : "perl", ignoreCase, whole }, tool);
}

function replacer(template: string): Settings["replace"] {
  if (/\$\{?[A-Za-z_]/.test(template.replaceAll("$$", "")))
    throw new Failure("a named group in --replace is not supported in this sandbox");
  return (text: string, match: Match): string =>
    template.replace(/\$\$|\$(\d+)|\$\{(\d+)\}/g, (whole, plain, braced) =>
      whole === "$$" ? "$" : groupText(text, match, Number(plain ?? braced)),
    );
}

function settingsOf(tool: Tool, options: Options, regex: Regex, readsStdin: boolean): Settings {
  const isPretty = options.has("p") || (tool.process.files.find(1)?.tty !== undefined && !options.has("vimgrep"));
  const reports = { q: "q", l: "l", "files-without-match": "L", c: "c", "count-matches": "c" } as const;
  const chosen = options.last("q") ?? options.last("l", "files-without-match", "c", "count-matches");
  const report = chosen ? reports[chosen as keyof typeof reports] : options.has("o") ? "o" : "lines";
  const count = (key: string, otherwise: string): number =>
    parseCount(options.get(key) ?? otherwise, `invalid value for -${key}`);
  const context = (key: string): number => (report === "lines" ? count(key, options.get("C") ?? "0") : 0);
  const color = parseChoice(options.get("color") ?? "auto", "--color", ["always", "never", "auto", "ansi"]);
  const numbering = options.last("n", "N", "column", "vimgrep", "p");
  const hasHeadings = (options.last("heading", "no-heading") ?? (isPretty && "heading")) === "heading";
  return {
    regex,
    report,
    isInverted: options.has("v"),
    most: options.has("m") ? count("m", "") : Infinity,
    before: context("B"),
    after: context("A"),
    separator: context("A") + context("B") > 0 ? "--" : undefined,
    showsNumbers: numbering ? numbering !== "N" : isPretty && !readsStdin,
    showsOffsets: options.has("b"),
    endsNamesWithNul: options.has("0"),
    isColored: color === "auto" ? isPretty : color !== "never",
    delimiter: "\n",
    binary: options.has("a") ? "text" : "binary",
    describeBinary: (name, showsName) => `${showsName ? `${name}: ` : ""}binary file matches\n`,
    omitsZeroCounts: true,
    countsMatches: report === "c" && options.has("count-matches", "o"),
    columns: options.has("vimgrep") ? "each" : options.has("column") ? "first" : undefined,
    heading: hasHeadings ? "\n" : undefined,
    maxColumns: count("M", "0"),
    replace: options.has("r") ? replacer(options.get("r") as string) : undefined,
  };
}

/** A run that was given no input has an empty stream for it. That must not hide the folder, as /dev/null does not. */
function hasInput({ process }: Tool): boolean {
  const input = process.files.find(0);
  if (!input || input.tty) return false;
  return input instanceof PipeEnd || input.stat().kind === "file" || (input.peek?.().length ?? 0) > 0;
}

/** Whether there is a NUL near the start of a regular file, which is not UTF-16. */
function looksBinary(tool: Tool, path: string): boolean {
  const content = tool.process.files.contentOf(path);
  const head = new Uint8Array(Math.min(content.size, SNIFFED_BYTES));
  tool.spend(readContent(content, 0, head) / 4);
  return head.includes(0) && !getBOMEncoding(head)?.startsWith("utf-16");
}

/** Searches what follows a byte order mark, as UTF-8. Gives how many lines were selected. */
function* searchText(tool: Tool, search: (reader: Reader) => Task<number>, reader: Reader): Task<number> {
  const encoding = getBOMEncoding(yield* reader.peek(UTF8_BOM_BYTES));
  if (encoding === "utf-8") yield* reader.bytes(UTF8_BOM_BYTES);
  if (!encoding || encoding === "utf-8") return yield* search(reader);
  const bytes = yield* reader.allBytes();
  const text = tool.process.work(10 * bytes.length, 3 * bytes.length, () => encode(legacyHookDecode(bytes)));
  tool.release(bytes.length);
  tool.claim(text.length);
  const count = yield* search(new Reader(tool, fileOf(text), reader.name));
  tool.release(text.length);
  return count;
}

/** Visits the files in order of name, until `visit` returns true. Those that were named are never filtered. */
function* eachFile(tool: Tool, options: Options, visit: (path: string, depth: number) => Task<boolean>): Task<void> {
  const filter = new Filter(tool, options);
  const maxDepth = options.has("d") ? parseCount(options.get("d") as string, "invalid --max-depth") : Infinity;
  const maxSize = options.has("max-filesize")
    ? parseSize(options.get("max-filesize") as string, "invalid --max-filesize")
    : Infinity;
  const { operands } = options;
  let isDone = false;
  function* enter(entry: Entry): Task<boolean> {
    const { stat, depth } = entry;
    const isFolder = stat.kind === "directory";
    if (isDone || (depth > 0 && !((isFolder || stat.kind === "file") && (yield* filter.admits(entry.path, isFolder)))))
      return false;
    if (!isFolder && (depth === 0 || stat.size <= maxSize))
      isDone = yield* visit(operands.length > 0 ? entry.path : entry.path.slice(2), depth);
    return depth < maxDepth;
  }
  for (const root of operands.length > 0 ? operands : ["."]) {
    if (root === "-") isDone ||= yield* visit(root, 0);
    else if (!statOrNothing(tool, root, false) && options.has("no-messages")) tool.status = TROUBLE;
    else yield* walk(tool, root, { follows: options.has("L") ? "all" : "named", enter, describe: (path) => path });
  }
}

function* listFiles(tool: Tool, options: Options): Task<number> {
  let count = 0;
  yield* eachFile(tool, options, function* (path): Task<boolean> {
    count++;
    yield* tool.print(path + (options.has("0") ? "\0" : "\n"));
    return false;
  });
  return tool.status || Number(count === 0);
}

export const rg = utility(function* (tool: Tool): Task<number> {
  const options = tool.options(SPEC);
  parseChoice(options.get("sort") ?? "path", "--sort", ["path", "none"]);
  if (options.has("files")) return yield* listFiles(tool, options);
  if (options.has("type-list")) {
    for (const [name, globs] of FILE_TYPES) yield* tool.print(`${name}: ${globs.join(", ")}\n`);
    return 0;
  }
  const regex = yield* compilePatterns(tool, options);
  const { operands } = options;
  const readsStdin = operands.length === 0 ? hasInput(tool) : operands.join() === "-";
  const settings = settingsOf(tool, options, regex, readsStdin);
  const search = new Search(tool, settings);
  const naming = options.last("H", "I", "vimgrep");
  let hasListed = false;

  function* searchFile(path: string, depth: number): Task<boolean> {
    try {
      const isStdin = path === "-" && depth === 0;
      const skipsBinary = depth > 0 && !options.has("a") && options.all("u").length < 3;
      if (skipsBinary && looksBinary(tool, path)) return false;
      const reader = tool.open(path === "-" && !isStdin ? "./-" : path);
      const showsName = naming ? naming !== "I" : operands.length > 1 || depth > 0;
      const searchIn = (input: Reader): Task<number> => search.input(input, isStdin ? "<stdin>" : path, showsName);
      const count = feedsItself(tool, reader.file) ? undefined : yield* searchText(tool, searchIn, reader);
      hasListed ||= count === 0;
      reader.close();
    } catch (error) {
      if ((error as { code?: string }).code === "EPIPE") throw error;
      yield* tool.complain(`${path}: ${strerror(error)}`);
    }
    return settings.report === "q" && search.hasSelected;
  }
  if (readsStdin) yield* searchFile("-", 0);
  else yield* eachFile(tool, options, searchFile);
  const hasFound = settings.report === "L" ? hasListed : search.hasSelected;
  return hasFound && settings.report === "q" ? 0 : tool.status || Number(!hasFound);
}, TROUBLE);
