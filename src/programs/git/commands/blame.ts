import type { Task } from "../../../worker/syscalls.ts";
import type { Options } from "../../kit/options.ts";
import { characterCount } from "../../kit/text.ts";
import { parseArguments, plural } from "../arguments.ts";
import { fatal, unsupported, usage } from "../failures.ts";
import { findOrigins, linesOfVersion, type Origin, type Version } from "../history/origins.ts";
import { spellDate } from "../history/pretty.ts";
import { mustResolve } from "../history/revisions.ts";
import { readDate } from "../identity.ts";
import type { Repository } from "../repository.ts";
import { isRegular, Mode, NO_ID, type Person, subjectOf } from "../store/formats.ts";
import { entryAt } from "../store/trees.ts";
import { pathFromTop } from "../work/pathspec.ts";
import { workEntry } from "../work/work-tree.ts";

const SPEC = "L= l s t w e|show-email f|show-name n|show-number p|porcelain line-porcelain date= root";
const SHORT_ID = 8;

interface Row extends Origin {
  readonly final: number;
  readonly text: string;
}

function* startOf(repo: Repository, path: string, revision: string | undefined): Task<Version> {
  const commit = revision === undefined ? undefined : yield* repo.commit(yield* mustResolve(repo, revision, "commit"));
  const staged = commit ? undefined : (yield* repo.index()).files.get(path);
  const entry = commit ? yield* entryAt(repo, commit.tree, path) : staged && (yield* workEntry(repo, path, staged));
  if (entry && (isRegular(entry.mode) || entry.mode === Mode.LINK)) return { commit, path, entry };
  throw fatal(`no such path '${path}' in ${revision ?? "HEAD"}`);
}

/** From 0, in order. A range is `first,last`, `first,+count` or `last,-count`, and either end may be left out. */
function linesIn(ranges: readonly string[], count: number, path: string): number[] {
  const spans = ranges.map((range) => {
    const [whole, start, sign, end] = /^(\d*)(?:,([+-]?)(\d*))?$/.exec(range) ?? [];
    if (whole === undefined) throw unsupported("-L with a pattern or a function's name");
    const first = Number(start || 1);
    if (first < 1 || first > count) throw fatal(`file ${path} has only ${plural(count, "line")}`);
    const last = sign ? first + Number(`${sign}1`) * (Number(end) - 1) : Number(end || count);
    return [Math.min(first, last), Math.max(first, last)] as const;
  });
  const all = Array.from({ length: count }, (_, line) => line);
  return spans.length === 0
    ? all
    : all.filter((line) => spans.some(([first, last]) => line + 1 >= first && line < last));
}

function personOf(repo: Repository, { commit }: Version, role: "author" | "committer"): Person {
  return commit?.[role] ?? { name: "Not Committed Yet", email: "not.committed.yet", ...readDate(repo.git, undefined) };
}

const isBoundary = ({ commit }: Version, options: Options): boolean =>
  commit?.parents.length === 0 && !options.has("root");

function describe(repo: Repository, version: Version, options: Options): string[] {
  const { commit, path, previous } = version;
  const people = (["author", "committer"] as const).flatMap((role) => {
    const { name, email, seconds, zone } = personOf(repo, version, role);
    return [`${role} ${name}`, `${role}-mail <${email}>`, `${role}-time ${seconds}`, `${role}-tz ${zone}`];
  });
  return [
    ...people,
    `summary ${commit ? subjectOf(commit) : `Version of ${path} from ${path}`}`,
    ...(isBoundary(version, options) ? ["boundary"] : []),
    ...(previous ? [`previous ${previous.commit?.id} ${repo.quote(previous.path)}`] : []),
    `filename ${repo.quote(path)}`,
  ];
}

function* printPorcelain(repo: Repository, rows: readonly Row[], options: Options): Task<void> {
  const described = new Set<string>();
  const follows = (at: number): boolean => {
    const [row, before] = [rows[at], rows[at - 1]];
    return !!row && row.version === before?.version && row.line === before.line + 1 && row.final === before.final + 1;
  };
  for (const [at, { version, line, final, text }] of rows.entries()) {
    const id = version.commit?.id ?? NO_ID;
    let size = 1;
    while (!follows(at) && follows(at + size)) size++;
    const details = options.has("line-porcelain") || !described.has(id) ? describe(repo, version, options) : [];
    described.add(id);
    yield* repo.git.say(
      [`${id} ${line + 1} ${final + 1}${follows(at) ? "" : ` ${size}`}`, ...details, `\t${text}`].join("\n"),
    );
  }
}

function* printTable(repo: Repository, rows: readonly Row[], options: Options, path: string): Task<void> {
  const widthOf = (texts: readonly string[]): number =>
    texts.reduce((most, text) => Math.max(most, characterCount(text)), 0);
  const column = (cell: (row: Row) => string | number, isNumber = false): string[] => {
    const texts = rows.map((row) => String(cell(row)));
    const width = widthOf(texts);
    return texts.map((text) => (isNumber ? text.padStart(width) : text + " ".repeat(width - characterCount(text))));
  };
  const author = ({ version }: Row): Person => personOf(repo, version, "author");
  const showsPaths = options.has("f") || rows.some(({ version }) => version.path !== path);
  const columns = [
    column(({ version }) =>
      `${isBoundary(version, options) ? "^" : ""}${version.commit?.id ?? NO_ID}`.slice(
        0,
        options.has("l") ? 40 : SHORT_ID,
      ),
    ),
    ...(showsPaths ? [column(({ version }) => version.path)] : []),
    ...(options.has("n") ? [column(({ line }) => line + 1, true)] : []),
    ...(options.has("s")
      ? []
      : [
          column((row) => (options.has("e") ? `(<${author(row).email}>` : `(${author(row).name}`)),
          column((row) => spellDate(repo.git, author(row), options.has("t") ? "raw" : (options.get("date") ?? "iso"))),
        ]),
    column(({ final }) => final + 1, true),
  ];
  for (const [at, { text }] of rows.entries())
    yield* repo.git.say(`${columns.map((cells) => cells[at]).join(" ")}) ${text}`);
}

export function* gitBlame(repo: Repository, args: readonly string[]): Task<void> {
  const { options, operands, paths } = parseArguments(args, SPEC);
  if (operands.length < 1 || operands.length > 2) throw usage("blame [<options>] [<rev>] [--] <file>");
  const isFileFirst = !paths && repo.git.inodeAt(operands[0] as string) !== undefined;
  const [given = "", revision] = isFileFirst ? operands : operands.toReversed();
  const path = pathFromTop(repo, given);
  const start = yield* startOf(repo, path, revision);
  const lines = yield* linesOfVersion(repo, start);
  repo.git.hold(400 * lines.length);
  const wanted = linesIn(options.all("L"), lines.length, path);
  const origins = yield* findOrigins(
    repo,
    start,
    wanted,
    options.has("w") ? (line) => line.replace(/\s+/g, "") : undefined,
  );
  const rows = wanted.map((final) => ({
    ...(origins.get(final) as Origin),
    final,
    text: (lines[final] as string).replace(/\n$/, ""),
  }));
  yield* repo.git.work(5000 * rows.length);
  yield* options.has("p", "line-porcelain")
    ? printPorcelain(repo, rows, options)
    : printTable(repo, rows, options, path);
}
