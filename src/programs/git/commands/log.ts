import type { Task } from "../../../worker/syscalls.ts";
import type { Options } from "../../kit/options.ts";
import { countOption, parseArguments } from "../arguments.ts";
import { DIFF_OPTIONS, DiffReport } from "../diff/report.ts";
import { fatal, unsupported, usage } from "../failures.ts";
import { Graph } from "../history/graph.ts";
import { PRETTY_OPTIONS, Pretty, spellDate, spellName } from "../history/pretty.ts";
import { mustResolve, refOf, resolveRanges, splitRevisions, unknownRevision } from "../history/revisions.ts";
import { changesOf, SELECT_OPTIONS, selectCommits } from "../history/select.ts";
import { ancestry } from "../history/walk.ts";
import type { Repository } from "../repository.ts";
import { type Commit, Mode, parseTag, parseTree } from "../store/formats.ts";
import { Pathspec } from "../work/pathspec.ts";

/** Prints commits one after another, each with its changes. */
class LogWriter {
  readonly #repo: Repository;
  readonly #pretty: Pretty;
  readonly #report: DiffReport;
  readonly #pathspec: Pathspec;
  readonly #options: Options;
  readonly #graph: Graph | undefined;
  #isFirst = true;

  constructor(repo: Repository, options: Options, pathspec: Pathspec, usualFormats: readonly string[]) {
    this.#repo = repo;
    this.#pretty = new Pretty(repo, options);
    this.#report = new DiffReport(repo, options, usualFormats);
    this.#pathspec = pathspec;
    this.#options = options;
    this.#graph = options.has("graph") ? new Graph() : undefined;
  }

  *separate(): Task<void> {
    if (!this.#isFirst && !this.#pretty.isTerminated)
      yield* this.#repo.git.say((this.#pretty.layout && this.#graph?.gap()) || "");
    this.#isFirst = false;
  }

  /** `edges` are the parents that the graph leads to. */
  *write(commit: Commit, edges = commit.parents, showsMerges = this.#options.has("first-parent")): Task<void> {
    const [repo, { layout, format, isTerminated }, { formats }, graph] = [
      this.#repo,
      this.#pretty,
      this.#report,
      this.#graph,
    ];
    const print = (line: string): Task<void> => repo.git.say((graph?.row() ?? "") + line);
    const hasDiff = formats.size > 0 && (commit.parents.length < 2 || showsMerges);
    const pairs = hasDiff
      ? yield* this.#report.pairs(...(yield* changesOf(repo, commit, commit.parents[0], this.#pathspec)))
      : [];
    if (pairs.length === 0 && this.#options.has("diff-filter")) return;
    graph?.enter({ ...commit, parents: edges });
    yield* this.separate();
    const lines = (yield* this.#pretty.describe(commit)).split("\n").map((line) => (graph?.row() ?? "") + line);
    const end =
      layout || isTerminated || pairs.length > 0 ? (this.#options.has("z") && isTerminated ? "\0" : "\n") : "";
    if (format) yield* repo.git.tool.print([...lines, ...(graph?.rest() ?? [])].join("\n") + end);
    if (pairs.length > 0 && format && layout !== "oneline" && (layout || isTerminated))
      yield* print(formats.has("p") && formats.has("stat") ? "---" : "");
    yield* this.#report.print(pairs, print);
  }
}

export function* gitLog(repo: Repository, args: readonly string[]): Task<void> {
  const parsed = parseArguments(args, `graph ${SELECT_OPTIONS} ${PRETTY_OPTIONS} ${DIFF_OPTIONS}`);
  const [{ options }, [revisions, paths]] = [parsed, yield* splitRevisions(repo, parsed)];
  const pathspec = new Pathspec(repo, paths);
  if (
    options.has("graph") &&
    (paths.length > 0 || options.has("reverse", "grep", "author", "merges", "no-merges", "diff-filter"))
  )
    throw unsupported("--graph with --reverse, paths or filters");
  if (options.has("diff-filter") && options.has("n", "#", "skip")) throw unsupported("--diff-filter with a count");
  const writer = new LogWriter(repo, options, pathspec, []);
  const hidden = yield* ancestry(repo, options.has("graph") ? (yield* resolveRanges(repo, revisions))[1] : []);
  for (const commit of yield* selectCommits(repo, options, revisions, pathspec)) {
    const edges = commit.parents.slice(0, options.has("first-parent") ? 1 : undefined).filter((id) => !hidden.has(id));
    yield* repo.git.scoped(writer.write(commit, edges));
  }
}

export function* gitShow(repo: Repository, args: readonly string[]): Task<void> {
  const parsed = parseArguments(
    args,
    `first-parent ${PRETTY_OPTIONS} ${DIFF_OPTIONS.replace("no-patch", "no-patch|quiet|q")}`,
  );
  const [{ options }, [revisions, paths], { git }] = [parsed, yield* splitRevisions(repo, parsed), repo];
  const writer = new LogWriter(repo, options, new Pathspec(repo, paths), ["p"]);
  function* showObject(word: string, id: string): Task<void> {
    const { type, body } = yield* repo.objects.read(id);
    if (type === "blob") return yield* git.tool.out.writeBytes(body);
    if (type === "commit") return yield* writer.write(yield* repo.commit(id), undefined, true);
    yield* writer.separate();
    if (type === "tree") {
      yield* git.say(`tree ${word}\n`);
      for (const [name, { mode }] of parseTree(id, body)) yield* git.say(name + (mode === Mode.TREE ? "/" : ""));
      return;
    }
    const { name, tagger, message, target } = parseTag(id, body);
    const { layout } = new Pretty(repo, options);
    const date = layout === "medium" ? `Date:   ${spellDate(git, tagger, options.get("date"))}\n` : "";
    yield* git.tool.print(
      `tag ${name}\n${layout === "oneline" ? "" : `Tagger: ${spellName(tagger)}\n${date}`}\n${message}`,
    );
    yield* showObject(word, target);
  }
  if (revisions.length === 0 && !repo.head)
    throw fatal(`your current branch '${repo.branch}' does not have any commits yet`);
  for (const word of revisions.length > 0 ? revisions : ["HEAD"])
    yield* git.scoped(showObject(word, yield* mustResolve(repo, word)));
}

export function* gitRevList(repo: Repository, args: readonly string[]): Task<void> {
  const parsed = parseArguments(args, `count ${SELECT_OPTIONS}`);
  const [{ options }, [revisions, paths]] = [parsed, yield* splitRevisions(repo, parsed)];
  if (revisions.length === 0 && !options.has("all", "branches", "tags", "remotes"))
    throw usage("rev-list [<options>] <commit>... [--] [<path>...]");
  const commits = yield* selectCommits(repo, options, revisions, new Pathspec(repo, paths));
  for (const line of options.has("count") ? [commits.length] : commits.map(({ id }) => id))
    yield* repo.git.say(`${line}`);
}

export function* gitReflog(repo: Repository, args: readonly string[]): Task<void> {
  const { options, operands } = parseArguments(args[0] === "show" ? args.slice(1) : args, "# n|max-count=");
  const [word = "HEAD"] = operands;
  const ref = refOf(repo, word);
  if (!ref || operands.length > 1) throw unknownRevision(operands.join(" ") || word);
  const changes = repo.refs.history(ref).slice(0, countOption(options, options.last("#", "n") ?? "n", Infinity));
  for (const [at, { id, message }] of changes.entries())
    yield* repo.git.say(`${repo.short(id)} ${word}@{${at}}: ${message}`);
}
