import type { Inode } from "../../fs/inode.ts";
import type { Hash } from "../hash.ts";

// A folder's entries, split by a hash of their names. Its shape depends on the names alone, so equal folders give equal
// objects, and one change in a large folder touches only a few small ones.

const MAX_IN_LEAF = 32;
const BRANCHES = 16;
/** A name's hash has this many hex digits. */
const DEEPEST = 8;

export interface FolderEntry {
  readonly name: string;
  readonly inode: Inode;
  /** A folder's own entries. */
  readonly inside?: FolderNode;
}

export interface FolderNode {
  /** Sorted by name, in a leaf. */
  readonly entries?: readonly FolderEntry[];
  readonly branches?: readonly FolderNode[];
  readonly count: number;
  /** Of all the files and links below it. */
  readonly files: number;
  readonly bytes: number;
  /** Without and with times, once they are known. */
  readonly hashes: [plain?: Hash, timed?: Hash];
}

/** A name with its new entry, or with none if it is gone. */
export type FolderChange = readonly [name: string, entry: FolderEntry | undefined];

/** 32-bit FNV-1a over UTF-16 code units. Names that collide only make a leaf larger. */
function branchOf(name: string, depth: number): number {
  let hash = 0x811c9dc5;
  for (let at = 0; at < name.length; at++) hash = Math.imul(hash ^ name.charCodeAt(at), 0x01000193);
  return (hash >>> (depth * 4)) % BRANCHES;
}

const sum = <Item>(items: readonly Item[], of: (item: Item) => number): number =>
  items.reduce((total, item) => total + of(item), 0);

function leafOf(entries: FolderEntry[]): FolderNode {
  return {
    entries: entries.sort((first, second) => (first.name < second.name ? -1 : 1)),
    count: entries.length,
    files: sum(entries, ({ inside }) => inside?.files ?? 1),
    bytes: sum(entries, ({ inside, inode }) => inside?.bytes ?? (inode.kind === "file" ? inode.content.size : 0)),
    hashes: [],
  };
}

export const EMPTY_FOLDER: FolderNode = leafOf([]);

const entriesOf = ({ entries, branches = [] }: FolderNode): FolderEntry[] => [
  ...(entries ?? branches.flatMap(entriesOf)),
];

export function withChanges(node: FolderNode, changes: readonly FolderChange[], depth = 0): FolderNode {
  if (changes.length === 0) return node;
  let spread = changes;
  if (node.entries) {
    const merged = new Map([...node.entries.map((entry): FolderChange => [entry.name, entry]), ...changes]);
    const entries = [...merged.values()].filter((entry) => entry !== undefined);
    if (entries.length <= MAX_IN_LEAF || depth === DEEPEST) return leafOf(entries);
    spread = [...merged];
  }
  const shares = Array.from({ length: BRANCHES }, (): FolderChange[] => []);
  for (const change of spread) shares[branchOf(change[0], depth)]?.push(change);
  const branches = shares.map((share, at) => withChanges(node.branches?.[at] ?? EMPTY_FOLDER, share, depth + 1));
  const total = (name: "count" | "files" | "bytes"): number => sum(branches, (branch) => branch[name]);
  if (total("count") <= MAX_IN_LEAF) return leafOf(branches.flatMap(entriesOf));
  return { branches, count: total("count"), files: total("files"), bytes: total("bytes"), hashes: [] };
}
