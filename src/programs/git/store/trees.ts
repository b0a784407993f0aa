import { hexToBytes } from "@noble/hashes/utils.js";
import { joinBytes } from "../../../fs/content.ts";
import type { Task } from "../../../worker/syscalls.ts";
import { encode } from "../../kit/text.ts";
import { fatal, refusal } from "../failures.ts";
import { entryBytes } from "../paths.ts";
import type { Repository } from "../repository.ts";
import {
  type Entry,
  isSameEntry,
  Mode,
  type ObjectType,
  parseCommit,
  parseTag,
  parseTree,
  type Snapshot,
} from "./formats.ts";

const DEEPEST_TREE = 400;

export function* readTree(repo: Repository, id: string | undefined): Task<Snapshot> {
  const entries: Snapshot = new Map();
  if (!id) return entries;
  for (const [name, entry] of parseTree(id, yield* repo.objects.bodyOf(id, "tree"))) {
    // A name that is both a link and a folder would let a check-out write through the link.
    if (entries.has(name) || name.includes("/")) throw refusal(`invalid path '${name}' in tree ${id}`, 128);
    repo.git.hold(entryBytes(name));
    entries.set(name, entry);
    if (repo.git.tool.spend(1500)) yield* repo.git.tool.pause();
  }
  return entries;
}

/** The files of two trees, but for those that are the same in both. */
export function* treeDifference(
  repo: Repository,
  left: string | undefined,
  right: string | undefined,
): Task<[Snapshot, Snapshot]> {
  const sides: [Snapshot, Snapshot] = [new Map(), new Map()];
  const pending = [{ prefix: "", depth: 0, ids: [left, right] }];
  for (let next = pending.pop(); next; next = pending.pop()) {
    const { prefix, depth, ids } = next;
    if (depth > DEEPEST_TREE) throw repo.git.tool.tooDeep("folders");
    const trees = [yield* readTree(repo, ids[0]), yield* readTree(repo, ids[1])];
    for (const name of new Set(trees.flatMap((tree) => [...tree.keys()]))) {
      const entries = trees.map((tree) => tree.get(name));
      if (isSameEntry(entries[0], entries[1])) continue;
      repo.git.hold(2 * prefix.length);
      const subtrees = entries.map((entry) => (entry?.mode === Mode.TREE ? entry.id : undefined));
      if (subtrees.some(Boolean)) pending.push({ prefix: `${prefix}${name}/`, depth: depth + 1, ids: subtrees });
      for (const [side, entry] of entries.entries())
        if (entry && !subtrees[side]) sides[side]?.set(prefix + name, entry);
    }
  }
  return sides;
}

/** All the files of a commit or tree. */
export function* snapshotOf(repo: Repository, id: string | undefined): Task<Snapshot> {
  return (yield* treeDifference(repo, id && (yield* peel(repo, id, "tree")), undefined))[0];
}

export function* entryAt(repo: Repository, tree: string, path: string): Task<Entry | undefined> {
  let entry: Entry | undefined = { mode: Mode.TREE, id: tree };
  for (const name of path.split("/").filter(Boolean))
    entry = entry?.mode === Mode.TREE ? (yield* readTree(repo, entry.id)).get(name) : undefined;
  return entry;
}

export function* writeTree(repo: Repository, files: Snapshot): Task<string> {
  const paths = yield* repo.git.sorted(files.keys());
  let at = 0;
  // The order of whole paths is also the order within each tree.
  function* writeFolder(prefix: string, depth: number): Task<string> {
    if (depth > DEEPEST_TREE) throw repo.git.tool.tooDeep("folders");
    const pieces: Uint8Array[] = [];
    for (let path = paths[at]; path?.startsWith(prefix); path = paths[at]) {
      const slash = path.indexOf("/", prefix.length);
      const own = slash < 0 ? path : path.slice(0, slash);
      if (slash >= 0 && files.has(own)) throw fatal(`'${own}' is staged as both a file and a folder`);
      const { mode, id } =
        slash < 0 ? (files.get(own) as Entry) : { mode: Mode.TREE, id: yield* writeFolder(`${own}/`, depth + 1) };
      if (slash < 0) at++;
      pieces.push(encode(`${mode.toString(8)} ${own.slice(prefix.length)}\0`), hexToBytes(id));
      yield* repo.git.work(2000);
    }
    return yield* repo.objects.write("tree", joinBytes(pieces));
  }
  return yield* writeFolder("", 0);
}

/** Follows tags, and a commit to its tree. With no type, it stops at the first object that is not a tag. */
export function* peel(repo: Repository, start: string, wanted?: ObjectType): Task<string> {
  for (let id = start; ; ) {
    const { type, body } = yield* repo.git.scoped(repo.objects.read(id));
    if (wanted ? type === wanted : type !== "tag") return id;
    if (type === "tag") id = parseTag(id, body).target;
    else if (type === "commit" && wanted === "tree") return parseCommit(id, body).tree;
    else throw fatal(`object ${id} is a ${type}, not a ${wanted}`);
  }
}
