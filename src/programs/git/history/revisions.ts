import type { Task } from "../../../worker/syscalls.ts";
import type { Arguments } from "../arguments.ts";
import { fatal, type GitFailure } from "../failures.ts";
import { trackingRef } from "../remote/refspec.ts";
import type { Repository } from "../repository.ts";
import { isId, type ObjectType } from "../store/formats.ts";
import { entryAt, peel } from "../store/trees.ts";
import { pathFromTop } from "../work/pathspec.ts";
import { mergeBases } from "./walk.ts";

export const unknownRevision = (word: string): GitFailure =>
  fatal(
    `ambiguous argument '${word}': unknown revision or path not in the working tree.\nUse '--' to separate paths from revisions, like this:\n'git <command> [<revision>...] -- [<file>...]'`,
  );

/** The ref that a branch follows. It may no longer exist. */
export function upstreamOf(repo: Repository, branch: string | undefined): string | undefined {
  const [remote, merge] = ["remote", "merge"].map((key) => branch && repo.config.get(`branch.${branch}.${key}`));
  if (!remote || !merge) return undefined;
  return remote === "." ? merge : trackingRef(repo, remote, merge);
}

/** What was checked out so many switches ago. */
export function previousBranch(repo: Repository, count = 1): string | undefined {
  return repo.refs.history("HEAD").flatMap(({ message }) => /^checkout: moving from (\S+)/.exec(message)?.[1] ?? [])[
    count - 1
  ];
}

/** The full name of the ref that a word stands for, if it does. */
export function refOf(repo: Repository, word: string): string | undefined {
  const [, branch, selector] = /^(.*)@\{(u|upstream|-\d+)\}$/.exec(word) ?? [];
  if (!selector) return repo.refs.expand(word === "@" ? "HEAD" : word);
  if (selector.startsWith("-")) return repo.refs.expand(previousBranch(repo, -Number(selector)) ?? "");
  const name = branch && branch !== "HEAD" ? branch : repo.branch;
  const upstream = upstreamOf(repo, name);
  if (!upstream) throw fatal(`no upstream configured for branch '${name ?? "HEAD"}'`);
  return upstream;
}

function resolveName(repo: Repository, name: string): string | undefined {
  if (isId(name)) return name;
  const [, logged, count] = /^(.*)@\{(\d+)\}$/.exec(name) ?? [];
  if (count)
    return repo.refs.history((logged ? refOf(repo, logged) : repo.refs.follow("HEAD")) ?? "HEAD.")[Number(count)]?.id;
  const ref = refOf(repo, name);
  if (ref || !/^[\da-f]{4,40}$/i.test(name)) return ref && repo.refs.get(ref);
  const [id, other] = repo.objects.startingWith(name.toLowerCase());
  if (other) throw fatal(`short object ID ${name} is ambiguous`);
  return id;
}

function* resolveFile(repo: Repository, revision: string, rest: string): Task<string | undefined> {
  const [, stage = "0", given = rest] = (!revision && /^([0-3]):(.*)$/s.exec(rest)) || [];
  const path = /^\.\.?\//.test(given) ? pathFromTop(repo, given) : given;
  if (!revision) return (yield* repo.index()).stagesOf(path).find(([each]) => each === Number(stage))?.[1].id;
  const id = yield* resolve(repo, revision);
  return id && (yield* entryAt(repo, yield* peel(repo, id, "tree"), path))?.id;
}

/** The object that a word such as `main~2`, `v1^{}` or `HEAD:file` names. */
export function* resolve(repo: Repository, word: string): Task<string | undefined> {
  const colon = word.indexOf(":");
  if (colon >= 0) return yield* resolveFile(repo, word.slice(0, colon), word.slice(colon + 1));
  const [name = "", ...steps] = word.split(/(?=[~^])/);
  let id = resolveName(repo, name);
  for (const step of steps) {
    const [whole, type, digits] = /^(?:\^\{(commit|tree|blob|tag|)\}|[~^](\d*))$/.exec(step) ?? [];
    if (!id || !whole) return undefined;
    id = yield* peel(repo, id, type === undefined ? "commit" : (type as ObjectType) || undefined);
    const count = type === undefined ? Number(digits || 1) : 0;
    if (step.startsWith("^")) id = count ? (yield* repo.commit(id)).parents[count - 1] : id;
    else for (let left = count; id && left > 0; left--) id = (yield* repo.commit(id)).parents[0];
  }
  return id;
}

export function* mustResolve(repo: Repository, word: string, type?: ObjectType): Task<string> {
  const id = yield* resolve(repo, word);
  if (id) return type ? yield* peel(repo, id, type) : id;
  const [revision, path] = word.split(/:(.*)/s);
  throw path && revision ? fatal(`path '${path}' does not exist in '${revision}'`) : unknownRevision(word);
}

/** The two ends of `a..b` or `a...b`. */
export function splitRange(word: string): [from: string, to: string, isSymmetric: boolean] | undefined {
  const [, from, dots, to] = /^([^:]*?)(\.{2,3})([^:/][^:]*|)$/.exec(word) ?? [];
  return dots && (from || to) ? [from || "HEAD", to || "HEAD", dots.length === 3] : undefined;
}

/** Splits operands into revisions and paths, as git does where there is no `--`. */
export function* splitRevisions(
  repo: Repository,
  { words, paths }: Arguments,
): Task<[revisions: string[], paths: string[]]> {
  if (paths) return [words, paths];
  let count = 0;
  for (const word of words) {
    const [from = word.replace(/^\^/, ""), to = from] = splitRange(word) ?? [];
    if (!((yield* resolve(repo, from)) && (yield* resolve(repo, to)))) break;
    if (repo.top && repo.git.inodeAt(word)) throw fatal(`ambiguous argument '${word}': both revision and filename`);
    count++;
  }
  for (const word of words.slice(count)) {
    if (repo.git.inodeAt(word) || /[*?[]|^:[/!^(]/.test(word)) continue;
    yield* mustResolve(repo, word);
    throw unknownRevision(word);
  }
  return [words.slice(0, count), words.slice(count)];
}

/** The commits to start from, and those whose history to leave out. */
export function* resolveRanges(
  repo: Repository,
  revisions: readonly string[],
): Task<[shown: string[], hidden: string[]]> {
  const [shown, hidden]: [string[], string[]] = [[], []];
  for (const word of revisions) {
    const range = splitRange(word);
    if (!range) {
      (word.startsWith("^") ? hidden : shown).push(yield* mustResolve(repo, word.replace(/^\^/, ""), "commit"));
      continue;
    }
    const [from, to] = [yield* mustResolve(repo, range[0], "commit"), yield* mustResolve(repo, range[1], "commit")];
    shown.push(...(range[2] ? [from, to] : [to]));
    hidden.push(...(range[2] ? yield* mergeBases(repo, [from], to) : [from]));
  }
  return [shown, hidden];
}
