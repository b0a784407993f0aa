import { basename, dirname, resolvePath } from "../../../fs/paths.ts";
import type { Task } from "../../../worker/syscalls.ts";
import { fatal, unsupported } from "../failures.ts";
import { Repository } from "../repository.ts";
import type { Session } from "../session.ts";
import { NO_ID } from "../store/formats.ts";
import { HEADS, TAGS } from "../store/refs.ts";
import { peel } from "../store/trees.ts";
import { type Advertisement, objectsBetween, type RefUpdate, type Transport, tipsOf } from "./transport.ts";

function* copyObjects(from: Repository, to: Repository, ids: ReadonlySet<string>): Task<void> {
  const cut = [...from.shallow].find((id) => ids.has(id) && !to.objects.has(id));
  if (cut) throw unsupported("copying from a shallow repository to another folder");
  yield* to.objects.receive((take) => from.objects.send(ids, take));
}

/** A repository in the sandbox's own files. */
export class LocalTransport implements Transport {
  readonly label: string;
  readonly #other: Repository;

  constructor(git: Session, address: string, base: string) {
    const path = resolvePath(base, address.replace(/^file:\/\//, ""));
    const other = Repository.at(git, path) ?? Repository.at(git, `${path}.git`);
    if (!other) throw fatal(`repository '${address}' does not exist`);
    this.label = address;
    this.#other = basename(other.folder) === ".git" ? (Repository.at(git, dirname(other.folder)) ?? other) : other;
  }

  *list(): Task<Advertisement> {
    const [other, { head, branch }] = [this.#other, this.#other];
    const refs = new Map(head ? [["HEAD", head]] : []);
    for (const [name, id] of yield* other.refs.list()) {
      const target = name.startsWith(TAGS) ? yield* peel(other, id) : id;
      refs.set(name, id);
      if (target !== id) refs.set(`${name}^{}`, target);
    }
    return { refs, head: branch && HEADS + branch };
  }

  *fetch(repo: Repository, wants: readonly string[], depth: number | undefined): Task<void> {
    if (depth) throw unsupported("a depth with a local path");
    yield* copyObjects(this.#other, repo, yield* objectsBetween(this.#other, yield* tipsOf(repo), wants));
  }

  *push(repo: Repository, updates: readonly RefUpdate[], objects: ReadonlySet<string>): Task<Map<string, string>> {
    const [other, refused] = [this.#other, new Map<string, string>()];
    const hook = ["pre-receive", "update", "post-receive"].find((name) => other.hookPath(name));
    if (hook) throw unsupported(`pushing to a folder that has a ${hook} hook`);
    yield* copyObjects(repo, other, objects);
    for (const { name, old, id } of updates) {
      if (name === other.refs.follow("HEAD") && (other.top || id === NO_ID))
        refused.set(name, "branch is currently checked out");
      else yield* id === NO_ID ? other.refs.delete(name) : other.refs.set(name, id, "push", old);
    }
    return refused;
  }
}
