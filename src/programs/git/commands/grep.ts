import type { Task } from "../../../worker/syscalls.ts";
import { fileOf } from "../../kit/memory-file.ts";
import type { Options } from "../../kit/options.ts";
import { Reader } from "../../kit/reader.ts";
import { Regex } from "../../regex/regex.ts";
import { Search, type Settings } from "../../text/grep-search.ts";
import { countOption, parseArguments } from "../arguments.ts";
import { fatal } from "../failures.ts";
import { mustResolve, splitRevisions } from "../history/revisions.ts";
import { relativePath } from "../paths.ts";
import type { Repository } from "../repository.ts";
import { type Entry, isRegular } from "../store/formats.ts";
import { snapshotOf } from "../store/trees.ts";
import { Pathspec } from "../work/pathspec.ts";
import { contentOfEntry, diskPath, findStrays, workInode } from "../work/work-tree.ts";

const SPEC = `E|extended-regexp F|fixed-strings G|basic-regexp P|perl-regexp e= f= i|ignore-case w|word-regexp v|invert-match
  n|line-number column h H full-name l|files-with-matches|name-only L|files-without-match c|count o|only-matching q|quiet
  m|max-count= A|after-context= B|before-context= C|context= # a|text I heading break cached untracked r|recursive no-color
  color=?`;
const SYNTAXES = { E: "extended", F: "fixed", G: "basic", P: "perl" } as const;

function settingsOf(options: Options, regex: Regex): Settings {
  const report = (options.last("q") ??
    options.last("l", "L") ??
    options.last("c") ??
    options.last("o") ??
    "lines") as Settings["report"];
  const context = (key: string): number =>
    report === "lines" ? countOption(options, key, countOption(options, "C", countOption(options, "#", 0))) : 0;
  return {
    regex,
    report,
    isInverted: options.has("v"),
    most: countOption(options, "m", Infinity),
    before: context("B"),
    after: context("A"),
    separator: context("A") + context("B") > 0 ? "--" : undefined,
    showsNumbers: options.has("n"),
    showsOffsets: false,
    endsNamesWithNul: false,
    isColored: options.get("color") === "always" || options.get("color") === "",
    delimiter: "\n",
    binary: options.has("a") ? "text" : options.has("I") ? "without-match" : "binary",
    describeBinary: (name) => `Binary file ${name} matches\n`,
    omitsZeroCounts: true,
    columns: options.has("column") ? "first" : undefined,
    heading: options.has("heading") ? (options.has("break") ? "\n" : "") : undefined,
  };
}

export function* gitGrep(repo: Repository, args: readonly string[]): Task<number> {
  const { tool } = repo.git;
  const parsed = parseArguments(args, SPEC);
  const { options } = parsed;
  const sources = options.has("e", "f")
    ? options.all("e")
    : (parsed.words.length > 0 ? parsed.words : (parsed.paths ?? [])).splice(0, 1);
  for (const path of options.all("f")) yield* tool.mustOpen(path).allLines(sources);
  if (sources.length === 0) throw fatal("no pattern given");
  if (options.has("break") && !options.has("heading")) throw fatal("--break needs --heading in this sandbox");
  const syntax = SYNTAXES[(options.last("E", "F", "G", "P") ?? "G") as "G"];
  const how = { syntax, ignoreCase: options.has("i"), whole: options.has("w") ? "word" : undefined } as const;
  const regex = yield* Regex.anyOf(
    sources.flatMap((source) => source.split("\n")),
    how,
    tool,
  );
  const settings = settingsOf(options, regex);
  const search = new Search(tool, settings);
  let hasListed = false;
  const [revisions, paths] = yield* splitRevisions(repo, parsed);
  const pathspec = new Pathspec(repo, paths.length > 0 ? paths : ["."]);

  function* searchFile(path: string, label: string, entry: Entry | undefined): Task<void> {
    const name = label + repo.quote(options.has("full-name") ? path : relativePath(repo.prefix, path));
    if (entry ? !isRegular(entry.mode) : workInode(repo, path)?.kind !== "file") return;
    const reader = entry
      ? new Reader(tool, fileOf(yield* contentOfEntry(repo, entry)), name)
      : tool.mustOpen(diskPath(repo, path));
    const count = yield* search.input(reader, name, options.last("h", "H") !== "h");
    hasListed ||= count === 0;
    reader.close();
  }
  for (const revision of revisions) {
    const files = yield* snapshotOf(repo, yield* mustResolve(repo, revision));
    for (const path of yield* pathspec.select(files.keys()))
      yield* repo.git.scoped(searchFile(path, `${revision}:`, files.get(path)));
  }
  if (revisions.length === 0) {
    const index = yield* repo.index();
    const isCached = options.has("cached");
    const untracked = options.has("untracked") ? (yield* findStrays(repo, pathspec)).untracked : [];
    for (const path of yield* pathspec.select(isCached ? index.files.keys() : [...index.paths(), ...untracked]))
      yield* repo.git.scoped(searchFile(path, "", isCached ? index.files.get(path) : undefined));
  }
  return Number(!(settings.report === "L" ? hasListed : search.hasSelected));
}
