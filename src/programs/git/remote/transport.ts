import type { Task } from "../../../worker/syscalls.ts";
import { fatal } from "../failures.ts";
import { commitsBetween } from "../history/walk.ts";
import type { Repository } from "../repository.ts";
import { Mode, parseTag } from "../store/formats.ts";
import { peel, readTree } from "../store/trees.ts";

export interface Advertisement {
  /** With HEAD, and with `NAME^{}` for what a tag points to. */
  readonly refs: ReadonlyMap<string, string>;
  /** The branch that HEAD stands for. */
  readonly head: string | undefined;
}

export interface RefUpdate {
  readonly name: string;
  readonly old: string;
  readonly id: string;
}

/** The way to another repository. */
export interface Transport {
  /** Its address without credentials, fit to print and store. */
  readonly label: string;
  list(purpose: "upload-pack" | "receive-pack"): Task<Advertisement>;
  fetch(repo: Repository, wants: readonly string[], depth: number | undefined): Task<void>;
  /** Returns the reason for each ref that was refused. */
  push(repo: Repository, updates: readonly RefUpdate[], objects: ReadonlySet<string>): Task<Map<string, string>>;
}

/** The objects that `wants` need, less most of those that `haves` lead to. It fails if one is missing. */
export function* objectsBetween(
  repo: Repository,
  haves: readonly string[],
  wants: readonly string[],
): Task<Set<string>> {
  const [known, needed] = [new Set<string>(), new Set<string>()];
  function* collect(start: string, into: Set<string>): Task<void> {
    for (const pending = [start]; pending.length > 0; ) {
      const id = pending.pop() as string;
      if (known.has(id) || into.has(id)) continue;
      into.add(id);
      repo.git.hold(150);
      for (const entry of (yield* repo.git.scoped(readTree(repo, id))).values()) {
        if (entry.mode === Mode.TREE) pending.push(entry.id);
        else if (entry.mode !== Mode.MODULE && !known.has(entry.id) && !into.has(entry.id)) {
          if (!repo.objects.has(entry.id)) throw fatal(`missing blob object '${entry.id}'`);
          into.add(entry.id);
          repo.git.hold(150);
          yield* repo.git.work(0);
        }
      }
    }
  }
  const [theirs, tips]: [string[], string[]] = [[], []];
  for (const have of haves.filter((id) => repo.objects.has(id))) {
    const id = yield* peel(repo, have);
    if ((yield* repo.git.scoped(repo.objects.read(id))).type === "commit") theirs.push(id);
  }
  for (const pending = [...wants]; pending.length > 0; ) {
    const id = pending.pop() as string;
    const { type, body } = yield* repo.git.scoped(repo.objects.read(id));
    if (type === "commit") tips.push(id);
    else if (type === "tree") yield* collect(id, needed);
    else if (!needed.has(id) && needed.add(id) && type === "tag") pending.push(parseTag(id, body).target);
  }
  const commits = yield* commitsBetween(repo, theirs, tips);
  for (const id of commits)
    for (const parent of (yield* repo.commit(id)).parents)
      if (!commits.has(parent)) yield* collect((yield* repo.commit(parent)).tree, known);
  for (const id of commits) {
    needed.add(id);
    yield* collect((yield* repo.commit(id)).tree, needed);
  }
  return needed;
}

export function* tipsOf(repo: Repository): Task<string[]> {
  return [...new Set((yield* repo.refs.list()).values())];
}
