import type { Task } from "../../../worker/syscalls.ts";
import { Options } from "../../kit/options.ts";
import { countOption } from "../arguments.ts";
import { fatal, unsupported } from "../failures.ts";
import type { Repository } from "../repository.ts";
import type { Snapshot } from "../store/formats.ts";
import { peel, treeDifference } from "../store/trees.ts";
import { findPairs, type Pair } from "./pairs.ts";
import { type PatchStyle, type Print, printPatch } from "./patch.ts";
import { spellBars, spellSummary, spellTotals, type Tally, tallyPair } from "./stat.ts";

const FORMATS = ["p", "stat", "numstat", "shortstat", "summary", "name-only", "name-status"];

export const DIFF_OPTIONS =
  "p|u|patch s|no-patch U|unified= stat=? numstat shortstat summary name-only name-status z a|text M|find-renames " +
  "no-renames diff-filter= no-prefix w|ignore-all-space b|ignore-space-change ignore-space-at-eol no-color color=? " +
  "no-ext-diff no-textconv minimal binary full-index";

const SPACE_RULES: Readonly<Record<string, (line: string) => string>> = {
  w: (line) => line.replace(/\s+/g, ""),
  b: (line) => line.trimEnd().replace(/\s+/g, " "),
  "ignore-space-at-eol": (line) => line.trimEnd(),
};

/** Shows changes in the ways that the options of `diff`, `log` and `show` ask for. */
export class DiffReport {
  readonly formats: ReadonlySet<string>;
  readonly style: PatchStyle;
  readonly #repo: Repository;
  readonly #options: Options;

  constructor(repo: Repository, options: Options, usual: readonly string[] = []) {
    this.#repo = repo;
    this.#options = options;
    if (!["never", "auto"].includes(options.get("color") ?? "never")) throw unsupported("colour");
    if (!/^[ACDMRTU]*$/i.test(options.get("diff-filter") ?? "")) throw fatal("unknown change class in --diff-filter");
    const given = FORMATS.filter((key) => options.has(key) || (key === "p" && options.has("U", "binary")));
    const names = given.filter((key) => key.startsWith("name-"));
    this.formats = new Set(options.has("s") ? [] : names.length > 0 ? names : given.length > 0 ? given : usual);
    this.style = {
      context: countOption(options, "U", 3),
      prefixes: options.has("no-prefix") ? ["", ""] : ["a/", "b/"],
      isText: options.has("a"),
      showsBinary: options.has("binary"),
      hasFullIds: options.has("full-index"),
      keyOf: Object.entries(SPACE_RULES).find(([key]) => options.has(key))?.[1],
    };
  }

  *pairs(from: Snapshot, to: Snapshot, unmerged?: readonly string[]): Task<Pair[]> {
    const filter = this.#options.get("diff-filter") ?? "";
    const findsRenames =
      this.#options.has("M") || (!this.#options.has("no-renames") && this.#repo.config.get("diff.renames") !== "false");
    const pairs: Pair[] = [];
    for (const pair of yield* findPairs(this.#repo, from, to, findsRenames, unmerged)) {
      if (filter.includes(pair.status.toLowerCase()) || (/[A-Z]/.test(filter) && !filter.includes(pair.status)))
        continue;
      if (this.style.keyOf && pair.status === "M" && pair.before?.mode === pair.after?.mode) {
        const { added, removed, sizes } = yield* tallyPair(this.#repo, pair, this.style);
        if (!(added || removed || sizes)) continue;
      }
      pairs.push(pair);
    }
    return pairs;
  }

  *print(pairs: readonly Pair[], print: Print = (line) => this.#repo.git.say(line)): Task<void> {
    const [repo, { formats }] = [this.#repo, this];
    if (pairs.length === 0) return;
    if (formats.has("name-only") || formats.has("name-status")) return yield* this.#printNames(pairs, print);
    const tallies: Tally[] = [];
    if ([...formats].some((key) => key.endsWith("stat")))
      for (const pair of pairs) tallies.push(yield* tallyPair(repo, pair, this.style));
    if (formats.has("numstat") && this.#options.has("z")) throw unsupported("--numstat with -z");
    const lines = [
      formats.has("numstat")
        ? tallies.map(({ name, added, removed, sizes }) => `${sizes ? "-\t-" : `${added}\t${removed}`}\t${name}`)
        : [],
      formats.has("stat")
        ? spellBars(tallies, countOption(this.#options, "stat", Number(repo.git.env.COLUMNS) || 80))
        : [],
      formats.has("stat") || formats.has("shortstat") ? [spellTotals(tallies)] : [],
      formats.has("summary") ? pairs.flatMap((pair) => spellSummary(repo, pair)) : [],
    ].flat();
    for (const line of lines) yield* print(line);
    if (!formats.has("p")) return;
    if (lines.length > 0) yield* print("");
    for (const pair of pairs) yield* repo.git.scoped(printPatch(repo, pair, this.style, print));
  }

  *#printNames(pairs: readonly Pair[], print: Print): Task<void> {
    for (const { path, oldPath, status, similarity } of pairs) {
      const start = status === "R" ? [`R${String(similarity).padStart(3, "0")}`, oldPath] : [status];
      const fields = this.formats.has("name-only") ? [path] : [...start, path];
      if (this.#options.has("z")) yield* this.#repo.git.tool.print(`${fields.join("\0")}\0`);
      else yield* print(fields.map((field) => this.#repo.quote(field)).join("\t"));
    }
  }
}

/** The short account that follows a commit or a merge. */
export function* printChanges(
  repo: Repository,
  from: string | undefined,
  to: string,
  formats: readonly string[],
): Task<void> {
  const report = new DiffReport(repo, new Options(), formats);
  const sides = yield* treeDifference(repo, from && (yield* peel(repo, from, "tree")), yield* peel(repo, to, "tree"));
  yield* report.print(yield* report.pairs(...sides));
}
