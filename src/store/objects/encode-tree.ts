import type { Content } from "../../fs/content.ts";
import { pacer } from "../../pacing.ts";
import type { Bytes } from "../backends/backend.ts";
import { type Hash, hashNow } from "../hash.ts";
import { chunkObject, hashContents, hashesOf } from "./content-hashes.ts";
import type { FolderEntry, FolderNode } from "./folder-trie.ts";
import { encodeStructure, type StoredEntry } from "./format.ts";
import { hardLinksOf, type Outline, topOf } from "./outline.ts";

export type StoredObject = readonly [hash: Hash, bytes: Bytes];

/** What a store has. With `hasHoles`, having an object does not mean having all that it refers to. */
export interface Holdings {
  has(hash: Hash): boolean;
  readonly hasHoles: boolean;
}

export interface EncodedTree {
  readonly root: Hash;
  readonly files: number;
  readonly bytes: number;
  /** Data first, then structure, so that the two mostly land in different packs. */
  missingFrom(holdings: Holdings): Iterable<StoredObject>;
}

const childrenOf = ({ branches, entries = [] }: FolderNode): readonly FolderNode[] =>
  branches ?? entries.flatMap(({ inside }) => inside ?? []);

function contentsOf({ entries = [] }: FolderNode): Content[] {
  return entries.flatMap(({ inode }) => (inode.kind === "file" && inode.content.size > 0 ? inode.content : []));
}

/** Each node that is wanted and has only wanted ones above it. Children come before their parents. */
function nodesWhere(top: FolderNode, isWanted: (node: FolderNode) => boolean): FolderNode[] {
  const found = isWanted(top) ? [top] : [];
  for (const node of found) found.push(...childrenOf(node).filter(isWanted));
  return found.reverse();
}

/** A snapshot leaves out /tmp and the times. A keyed sandbox, with `isWhole`, keeps both. */
export async function encodeTree(outline: Outline, isWhole: boolean): Promise<EncodedTree> {
  const slot = Number(isWhole);
  const hashOfNode = (node: FolderNode): Hash => node.hashes[slot] as Hash;
  const describe = ({ name, inode, inside }: FolderEntry): StoredEntry => {
    const time: [number?] = isWhole ? [inode.times.mtimeMs] : [];
    if (inode.kind === "symlink") return [name, "l", 0o777, inode.target, 0, ...time];
    if (inode.kind !== "file") return [name, "d", inode.mode, hashOfNode(inside as FolderNode), 0, ...time];
    const { content } = inode;
    return [name, "f", inode.mode, content.size > 0 ? hashesOf(content).ref : null, content.size, ...time];
  };
  const encode = ({ branches, entries = [] }: FolderNode): Bytes =>
    encodeStructure(branches ? { branches: branches.map(hashOfNode) } : { entries: entries.map(describe) });

  const top = topOf(outline, isWhole);
  const pause = pacer();
  const unhashed = nodesWhere(top, (node) => node.hashes[slot] === undefined);
  await hashContents(unhashed.flatMap(contentsOf), pause);
  for (const node of unhashed) {
    node.hashes[slot] ??= hashNow(encode(node));
    await pause();
  }
  const rootObject = encodeStructure({ root: hashOfNode(top), hardLinks: hardLinksOf(outline, isWhole) });
  const root = hashNow(rootObject);

  function* missingFrom(holdings: Holdings): Generator<StoredObject> {
    const given = new Set<Hash>();
    const isNew = (hash: Hash): boolean => !holdings.has(hash) && !given.has(hash) && !!given.add(hash);
    const nodes = nodesWhere(top, (node) => holdings.hasHoles || !holdings.has(hashOfNode(node)));
    const contents = nodes.flatMap(contentsOf);
    for (const content of contents) {
      for (const [index, hash] of hashesOf(content).chunks.entries())
        if (isNew(hash)) yield [hash, chunkObject(content, index)];
    }
    for (const { ref, chunks } of contents.map(hashesOf)) if (isNew(ref)) yield [ref, encodeStructure({ chunks })];
    for (const node of nodes) if (isNew(hashOfNode(node))) yield [hashOfNode(node), encode(node)];
    if (isNew(root)) yield [root, rootObject];
  }

  return { root, files: top.files, bytes: top.bytes, missingFrom };
}
