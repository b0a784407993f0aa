import type { Task } from "../../../worker/syscalls.ts";
import { mergeSort } from "../../kit/merge-sort.ts";
import type { Options } from "../../kit/options.ts";
import { compareText, encode } from "../../kit/text.ts";
import { Pattern } from "../../pattern/pattern.ts";
import { type Arguments, countOption, parseArguments } from "../arguments.ts";
import { fatal, unsupported, usage } from "../failures.ts";
import { editMessage, givenMessage, tidyMessage } from "../history/record.ts";
import { mustResolve, refOf, resolve, upstreamOf } from "../history/revisions.ts";
import { setUpstream, spellDistance, trackingOf } from "../history/tracking.ts";
import { isAncestor } from "../history/walk.ts";
import { identityOf } from "../identity.ts";
import { originOf } from "../remote/refspec.ts";
import type { Repository } from "../repository.ts";
import { parseCommit, parseTag, spellPerson, subjectOf } from "../store/formats.ts";
import { HEADS, isRefName, REMOTES, shortRef, TAGS } from "../store/refs.ts";
import { peel } from "../store/trees.ts";
import { detachedAt } from "./status.ts";

const LIST_OPTIONS = "l|list contains=? merged=? no-merged=? points-at= sort= format= no-color";
const BRANCH_OPTIONS = `d|delete D m|move M f|force a|all r|remotes v|verbose q|quiet t|track no-track show-current u|set-upstream-to= unset-upstream ${LIST_OPTIONS}`;

/** Returns whether it exists already. */
export function* checkNewBranch(repo: Repository, name: string, mayExist: boolean): Task<boolean> {
  if (!isRefName(HEADS + name) || /^-|^HEAD$|^@$/.test(name)) throw fatal(`'${name}' is not a valid branch name`);
  if (!repo.refs.get(HEADS + name)) {
    yield* repo.refs.makeRoom(HEADS + name);
    return false;
  }
  if (!mayExist) throw fatal(`a branch named '${name}' already exists`);
  return true;
}

function upstreamFor(repo: Repository, word: string, mayBeLocal: boolean): [remote: string, name: string] | undefined {
  const ref = repo.refs.follow(refOf(repo, word) ?? "");
  return ref.startsWith(HEADS) ? (mayBeLocal ? [".", ref] : undefined) : originOf(repo, ref);
}

export function* createBranch(repo: Repository, name: string, id: string, start: string, options: Options): Task<void> {
  yield* repo.refs.set(
    HEADS + name,
    id,
    `branch: ${repo.refs.get(HEADS + name) ? "Reset to" : "Created from"} ${start}`,
  );
  const upstream = !options.has("no-track") && upstreamFor(repo, start, options.has("t"));
  if (upstream) yield* setUpstream(repo, name, upstream, options.has("q"));
}

const versionKey = (name: string): string => name.replace(/\d+/g, (digits) => digits.padStart(20, "0"));

/** The refs that the options of `branch` or `tag` choose, in the order that they ask for. */
function* chooseRefs(
  repo: Repository,
  refs: ReadonlyMap<string, string>,
  { options, operands }: Arguments,
): Task<[string, string][]> {
  const [filter, words] = [options.last("contains", "merged", "no-merged", "points-at"), [...operands]];
  if (options.list.filter(([key]) => /contains|merged|points-at/.test(key)).length > 1)
    throw unsupported("more than one filter");
  const pivot = filter && (yield* mustResolve(repo, options.get(filter) || (words.shift() ?? "HEAD"), "commit"));
  const [patterns, sort] = [words.map((word) => new Pattern(word)), options.get("sort") ?? "refname"];
  if (!/^-?((v:|version:)?refname|committerdate)$/.test(sort)) throw unsupported(`--sort=${sort}`);
  const chosen: [key: string, name: string, id: string][] = [];
  for (const [name, id] of refs) {
    let isMatch = patterns.length === 0;
    for (const pattern of patterns) isMatch ||= yield* pattern.matches(shortRef(name), repo.git.tool.process);
    if (isMatch && pivot) {
      const tip = yield* peel(repo, id);
      if (filter === "points-at") isMatch = tip === pivot;
      else
        isMatch =
          filter === "contains"
            ? yield* isAncestor(repo, pivot, tip)
            : (yield* isAncestor(repo, tip, pivot)) === (filter === "merged");
    }
    const key = sort.endsWith("date")
      ? versionKey(`${(yield* repo.commit(yield* peel(repo, id))).committer.seconds}`)
      : sort.includes(":")
        ? versionKey(name)
        : name;
    if (isMatch) chosen.push([key, name, id]);
  }
  const sorted = yield* mergeSort(
    repo.git.tool,
    chosen,
    ([left], [right]) => compareText(left, right) * (sort.startsWith("-") ? -1 : 1),
  );
  return sorted.map(([, name, id]) => [name, id]);
}

function formatRef(repo: Repository, format: string, name: string, id: string): string {
  const fields = new Map([
    ["refname", name],
    ["refname:short", shortRef(name)],
    ["objectname", id],
    ["objectname:short", repo.short(id)],
    ["HEAD", repo.refs.follow("HEAD") === name ? "*" : " "],
  ]);
  return format.replace(/%\(([^()]*)\)/g, (_, field: string) => {
    if (!fields.has(field)) throw unsupported(`the field %(${field})`);
    return fields.get(field) as string;
  });
}

function* listBranches(repo: Repository, parsed: Arguments): Task<void> {
  const [{ options }, current] = [parsed, repo.refs.follow("HEAD")];
  const all = new Map([
    ...(options.has("r") ? [] : yield* repo.refs.list(HEADS)),
    ...(options.has("r", "a") ? yield* repo.refs.list(REMOTES) : []),
  ]);
  if (current === "HEAD" && repo.head && !options.has("r")) all.set(current, repo.head);
  const [refs, format] = [yield* chooseRefs(repo, all, parsed), options.get("format")];
  const labelOf = (name: string): string =>
    name === "HEAD"
      ? `(${detachedAt(repo) ? `HEAD detached ${detachedAt(repo)}` : "no branch"})`
      : options.has("a") && name.startsWith(REMOTES)
        ? name.slice("refs/".length)
        : shortRef(name);
  const width = options.has("v") ? refs.reduce((most, [name]) => Math.max(most, labelOf(name).length), 0) : 0;
  for (const [name, id] of refs) {
    let line = `${name === current ? "*" : " "} ${labelOf(name).padEnd(width)}`;
    if (repo.refs.follow(name) !== name) line += ` -> ${shortRef(repo.refs.follow(name))}`;
    else if (options.has("v")) {
      const tracking = name.startsWith(HEADS) ? yield* trackingOf(repo, shortRef(name)) : undefined;
      const note = tracking
        ? [options.all("v").length > 1 && tracking.name, spellDistance(tracking)].filter(Boolean).join(": ")
        : "";
      line += ` ${repo.short(id)} ${note && `[${note}] `}${subjectOf(yield* repo.commit(id))}`;
    }
    yield* repo.git.say(format === undefined ? line : formatRef(repo, format, name, id));
  }
}

function* deleteBranch(repo: Repository, name: string, options: Options): Task<string | undefined> {
  const [ref, kind] = options.has("r") ? [REMOTES + name, "remote-tracking branch"] : [HEADS + name, "branch"];
  const [id, into] = [repo.refs.get(ref), repo.refs.get(upstreamOf(repo, name) ?? "HEAD") ?? repo.head];
  if (!id) return `${kind} '${name}' not found.`;
  if (repo.top && ref === repo.refs.follow("HEAD"))
    return `Cannot delete branch '${name}' checked out at '${repo.top}'`;
  if (!options.has("D", "f", "r") && !(into && (yield* isAncestor(repo, id, into))))
    return `The branch '${name}' is not fully merged.\nIf you are sure you want to delete it, run 'git branch -D ${name}'.`;
  yield* repo.refs.delete(ref);
  yield* repo.config.moveSection(`branch.${name}`, undefined);
  if (!options.has("q")) yield* repo.git.say(`Deleted ${kind} ${name} (was ${repo.short(id)}).`);
  return undefined;
}

function* renameBranch(repo: Repository, from: string | undefined, to: string, isForced: boolean): Task<void> {
  const [isCurrent, exists] = [from === repo.branch, repo.refs.get(HEADS + from)];
  if (!from || !(exists || isCurrent)) throw fatal(`No branch named '${from ?? "HEAD"}'.`);
  if (from === to) return;
  if (!to.startsWith(`${from}/`) && !from.startsWith(`${to}/`))
    yield* checkNewBranch(repo, to, isForced && to !== repo.branch);
  if (exists) yield* repo.refs.rename(HEADS + from, HEADS + to);
  if (isCurrent) yield* repo.refs.point("HEAD", HEADS + to);
  yield* repo.config.moveSection(`branch.${from}`, `branch.${to}`);
}

export function* gitBranch(repo: Repository, args: readonly string[]): Task<void> {
  const parsed = parseArguments(args, BRANCH_OPTIONS);
  const { options, operands } = parsed;
  const [name, start, extra] = operands;
  if (options.has("d", "D", "m", "M") && name === undefined) throw fatal("branch name required");
  if (options.has("show-current")) return repo.branch ? yield* repo.git.say(repo.branch) : undefined;
  if (options.has("d", "D")) {
    for (const each of operands) {
      const problem = yield* deleteBranch(repo, each, options);
      if (problem) yield* repo.git.complain(problem);
    }
  } else if (options.has("u", "unset-upstream")) {
    const [branch = repo.branch, word] = [name, options.get("u")];
    const upstream = word && upstreamFor(repo, word, true);
    if (!branch || !repo.refs.get(HEADS + branch)) throw fatal(`branch '${branch ?? "HEAD"}' does not exist`);
    if (upstream) return yield* setUpstream(repo, branch, upstream, options.has("q"));
    if (word !== undefined) throw fatal(`the requested upstream branch '${word}' does not exist`);
    for (const key of ["remote", "merge"]) yield* repo.config.set(`branch.${branch}.${key}`, undefined);
  } else if (name === undefined || options.has("l", "contains", "merged", "no-merged", "points-at"))
    yield* listBranches(repo, parsed);
  else if (extra !== undefined || options.has("a", "r")) throw usage("branch [<options>] <name> [<start>]");
  else if (options.has("m", "M"))
    yield* renameBranch(repo, start ? name : repo.branch, start ?? name, options.has("M", "f"));
  else {
    if ((yield* checkNewBranch(repo, name, options.has("f"))) && name === repo.branch && repo.top)
      throw fatal(`cannot force update the branch '${name}' checked out at '${repo.top}'`);
    const word = start ?? repo.branch ?? "HEAD";
    const id = start ? yield* resolve(repo, start) : repo.head;
    if (!id) throw fatal(`not a valid object name: '${word}'`);
    yield* createBranch(repo, name, yield* peel(repo, id, "commit"), word, options);
  }
}

function* listTags(repo: Repository, parsed: Arguments): Task<void> {
  const [format, count] = [
    parsed.options.get("format"),
    parsed.options.has("n") ? countOption(parsed.options, "n", 1) : 0,
  ];
  for (const [name, id] of yield* chooseRefs(repo, yield* repo.refs.list(TAGS), parsed)) {
    let line = shortRef(name);
    if (count > 0) {
      const { type, body } = yield* repo.git.scoped(repo.objects.read(id));
      const message =
        type === "tag" ? parseTag(id, body).message : type === "commit" ? parseCommit(id, body).message : "";
      line = `${line.padEnd(15)} ${message.trimEnd().split("\n", count).join("\n    ")}`;
    }
    yield* repo.git.say(format === undefined ? line : formatRef(repo, format, name, id));
  }
}

export function* gitTag(repo: Repository, args: readonly string[]): Task<void> {
  const parsed = parseArguments(args, `a|annotate m|message= F|file= d|delete f|force n=? ${LIST_OPTIONS}`);
  const [{ options, operands }, { git, refs }] = [parsed, repo];
  const [name, word = "HEAD", extra] = operands;
  if (options.has("d")) {
    for (const each of operands) {
      const id = refs.get(TAGS + each);
      if (id) yield* refs.delete(TAGS + each);
      yield* id ? git.say(`Deleted tag '${each}' (was ${repo.short(id)})`) : git.complain(`tag '${each}' not found.`);
    }
    return;
  }
  if (extra !== undefined && !options.has("l")) throw fatal("too many arguments");
  if (name === undefined && options.has("a", "m", "F", "f"))
    throw usage("tag [-a] [-f] [-m <message>] <name> [<commit>]");
  if (name === undefined || options.has("l", "n", "contains", "merged", "no-merged", "points-at"))
    return yield* listTags(repo, parsed);
  if (!isRefName(TAGS + name) || name.startsWith("-")) throw fatal(`'${name}' is not a valid tag name.`);
  const old = refs.get(TAGS + name);
  if (old && !options.has("f")) throw fatal(`tag '${name}' already exists`);
  let id = yield* resolve(repo, word);
  if (!id) throw fatal(`Failed to resolve '${word}' as a valid ref.`);
  const { type } = yield* repo.objects.read(id);
  if (options.has("a", "m", "F")) {
    const message = tidyMessage((yield* givenMessage(repo, options)) ?? (yield* editMessage(repo, "")), true);
    const tagger = spellPerson(identityOf(git, repo.config, "committer"));
    id = yield* repo.objects.write(
      "tag",
      encode(`object ${id}\ntype ${type}\ntag ${name}\ntagger ${tagger}\n\n${message}`),
    );
  }
  yield* refs.set(TAGS + name, id);
  if (old && old !== id) yield* git.say(`Updated tag '${name}' (was ${repo.short(old)})`);
}
