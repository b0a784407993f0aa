import type { Task } from "../../../worker/syscalls.ts";
import type { Repository } from "../repository.ts";
import type { Session } from "../session.ts";
import type { Commit } from "../store/formats.ts";

/** Each commit that these lead to, the newest first.  */
export class Walk {
  readonly #repo: Repository;
  readonly #seen: Set<string>;
  /** The next one is last. */
  readonly #queue: Commit[] = [];

  constructor(repo: Repository, hidden: Iterable<string> = []) {
    this.#repo = repo;
    this.#seen = new Set(hidden);
  }

  *add(ids: readonly string[]): Task<void> {
    for (const id of ids) {
      if (this.#seen.has(id)) continue;
      this.#seen.add(id);
      const commit = yield* this.#repo.commit(id);
      const place = this.#queue.findLastIndex(({ committer }) => committer.seconds < commit.committer.seconds) + 1;
      this.#queue.splice(place, 0, commit);
      yield* this.#repo.git.work(200 + 5 * this.#queue.length);
    }
  }

  /** The caller adds the parents that it wants. */
  next(): Commit | undefined {
    return this.#queue.pop();
  }
}

/** These commits and all before them, but for the hidden ones. The newest comes first. */
export function* ancestry(
  repo: Repository,
  ids: readonly string[],
  hidden?: Iterable<string>,
  most = Infinity,
): Task<Set<string>> {
  const [walk, found] = [new Walk(repo, hidden), new Set<string>()];
  yield* walk.add(ids);
  for (let commit = walk.next(); commit && found.size < most; commit = walk.next()) {
    found.add(commit.id);
    yield* walk.add(commit.parents);
  }
  return found;
}

export function* isAncestor(repo: Repository, older: string, newer: string): Task<boolean> {
  return older === newer || (yield* ancestry(repo, [newer])).has(older);
}

export function* commitsBetween(repo: Repository, from: readonly string[], to: readonly string[]): Task<Set<string>> {
  return yield* ancestry(repo, to, yield* ancestry(repo, from));
}

export function* mergeBases(repo: Repository, ours: readonly string[], theirs: string): Task<string[]> {
  const known = yield* ancestry(repo, ours);
  const common = new Set([...(yield* ancestry(repo, [theirs]))].filter((id) => known.has(id)));
  for (const id of [...common]) for (const parent of (yield* repo.commit(id)).parents) common.delete(parent);
  return [...common];
}

/** Puts each commit before its parents, and keeps a line of work together. */
export function* topologically(git: Session, commits: readonly Commit[]): Task<Commit[]> {
  const waiting = new Map(commits.map((commit) => [commit.id, { commit, children: 0 }]));
  const parentsOf = ({ parents }: Commit): { commit: Commit; children: number }[] =>
    parents.flatMap((id) => waiting.get(id) ?? []);
  for (const commit of commits) for (const parent of parentsOf(commit)) parent.children++;
  const [ready, ordered]: [Commit[], Commit[]] = [
    commits.filter(({ id }) => waiting.get(id)?.children === 0).reverse(),
    [],
  ];
  for (let commit = ready.pop(); commit; commit = ready.pop()) {
    ordered.push(commit);
    for (const parent of parentsOf(commit)) if (--parent.children === 0) ready.push(parent.commit);
    yield* git.work(500);
  }
  return ordered;
}
