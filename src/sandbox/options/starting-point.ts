import { initialTree } from "../../fs/initial-tree.ts";
import type { Tree } from "../../fs/tree.ts";
import type { DiskLimits, DiskRules } from "../../protocol/limits.ts";
import { repositoryOf } from "../api/store-access.ts";
import type { Store, Workspace } from "../api/types.ts";
import { treeFromArchive } from "../files/archives.ts";
import { Disk, type Family } from "../files/disk.ts";
import { writeOperation } from "../files/files.ts";
import { invalid, isBytes } from "./arguments.ts";

/** Sandboxes that start from one template are a family, as forks are. */
const families = new WeakMap<Tree, Family>();

export function checkFrom(from: unknown): string | Uint8Array {
  if (isBytes(from)) return new Uint8Array(from);
  if (typeof from === "string" && from !== "") return from;
  throw invalid("from", "a snapshot's id or tag, or the bytes of an archive as a Uint8Array", from);
}

export async function treeFrom(from: string | Uint8Array, store: Store, limits: DiskLimits): Promise<Tree> {
  return typeof from === "string"
    ? (await repositoryOf(store)).snapshots.load(from, limits)
    : treeFromArchive(from, limits);
}

/** Checks and copies `from` and `files` now. The function that it gives takes time only if there is a `from`. */
export function diskMaker({ from, files }: Workspace, store: Store, rules: DiskRules): () => Disk | Promise<Disk> {
  const source = from === undefined ? undefined : checkFrom(from);
  const write = files === undefined ? undefined : writeOperation(files);
  const fill = (tree: Tree): Disk => {
    if (typeof source === "string" && !families.has(tree)) families.set(tree, { members: 0, template: tree });
    const disk = new Disk(tree, rules, families.get(tree));
    if (write) disk.applyHere(write);
    return disk;
  };
  return () => (source === undefined ? fill(initialTree()) : treeFrom(source, store, rules).then(fill));
}
