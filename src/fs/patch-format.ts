import type { ChunkEdit } from "./content.ts";
import { FIFO, type Link, MAX_LINKS, type Metadata, PERMISSIONS } from "./inode.ts";
import { MAX_NAME_BYTES, MAX_PATH_BYTES, utf8Length } from "./paths.ts";

/** A folder's entries are left out: they follow from the links of its children. */
export type InodePatch = Metadata &
  (
    | { readonly kind: "file"; readonly size: number; readonly edits: readonly ChunkEdit[] }
    | { readonly kind: "directory" }
    | { readonly kind: "symlink"; readonly target: string }
  );

/** What turns one tree into another. It survives structured cloning. */
export interface Patch {
  readonly nextIno: number;
  readonly removed: readonly number[];
  readonly changed: readonly InodePatch[];
}

export function ensure(condition: unknown, fault: string): asserts condition {
  if (!condition) throw new Error(`Invalid file patch: ${fault}.`);
}

const isCount = (value: number): boolean => Number.isSafeInteger(value) && value >= 0;

function isText(text: string, maxBytes: number): boolean {
  if (typeof text !== "string" || text === "") return false;
  return utf8Length(text) <= maxBytes && !text.includes("\0") && text.isWellFormed();
}

function isLink(link: Link): boolean {
  return isCount(link?.parent) && isText(link.name, MAX_NAME_BYTES) && !/\/|^\.\.?$/.test(link.name);
}

function isEdit(edit: ChunkEdit): boolean {
  return isCount(edit?.index) && isCount(edit.keep) && edit.bytes instanceof Uint8Array;
}

function isList<Item>(list: readonly Item[], isItem: (item: Item) => boolean): boolean {
  // Unlike `every`, `findIndex` visits the holes of a sparse array.
  return Array.isArray(list) && list.findIndex((item): boolean => !isItem(item)) < 0;
}

function isInodePatch(inode: InodePatch): boolean {
  if (!isCount(inode?.ino) || !isCount(inode.mode) || inode.mode > (FIFO | PERMISSIONS) || !inode.times) return false;
  const { atimeMs, mtimeMs, ctimeMs, birthtimeMs, atimeRestNs = 0, mtimeRestNs = 0 } = inode.times;
  if (![atimeMs, mtimeMs, ctimeMs, birthtimeMs].every(Number.isFinite)) return false;
  if (![atimeRestNs, mtimeRestNs].every((ns): boolean => isCount(ns) && ns < 1e6)) return false;
  if (!isList(inode.links, isLink) || inode.links.length > MAX_LINKS) return false;
  if (inode.kind === "file") return isCount(inode.size) && isList(inode.edits, isEdit);
  if (inode.kind === "symlink") return isText(inode.target, MAX_PATH_BYTES);
  return inode.kind === "directory" && inode.links.length <= 1;
}

/** A patch comes from another thread, so its type is only a claim. */
export function ensureWellFormed(patch: Patch): void {
  ensure(isCount(patch?.nextIno) && patch.nextIno < 2 ** 48, "the next inode number is malformed");
  ensure(isList(patch.removed, isCount), "the removals are malformed");
  ensure(isList(patch.changed, isInodePatch), "an inode is malformed");
  const numbers = [...patch.removed, ...patch.changed.map(({ ino }): number => ino)];
  ensure(new Set(numbers).size === numbers.length, "an inode is listed twice");
}
