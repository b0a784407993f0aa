import { SandboxError } from "../../errors.ts";
import { CHUNK_BYTES } from "../../fs/content.ts";
import { initialTree } from "../../fs/initial-tree.ts";
import { type Link, timesAt } from "../../fs/inode.ts";
import { applyPatch } from "../../fs/patch.ts";
import type { InodePatch } from "../../fs/patch-format.ts";
import { descendants, directoryAt, FIRST_FREE_INO, inodeAt, isMountPoint, ROOT_INO, type Tree } from "../../fs/tree.ts";
import type { DiskLimits } from "../../protocol/limits.ts";
import { damaged } from "../backends/backend.ts";
import type { Hash } from "../hash.ts";
import { rememberHashes } from "./content-hashes.ts";
import { decodeStructure, type StoredEntry, type Structure } from "./format.ts";

/** Gives undefined for each object that is missing or damaged. */
export type ReadObjects = (hashes: readonly Hash[]) => Promise<(Uint8Array | undefined)[]>;

interface Item {
  readonly ino: number;
  readonly path: string;
  readonly entry: StoredEntry;
  readonly links: Link[];
}

interface Place {
  readonly hash: Hash;
  readonly ino: number;
  readonly path: string;
}

function builtInFolders(): Map<string, number> {
  const all = descendants(initialTree(), { path: "/", inode: directoryAt(initialTree(), ROOT_INO) });
  return new Map(
    [...all].filter(({ inode }) => inode.kind === "directory").map(({ path, inode }) => [path, inode.ino]),
  );
}

export function checkFits({ bytes, files }: Pick<Tree, "bytes" | "files">, { diskBytes, maxFiles }: DiskLimits): void {
  if (bytes <= diskBytes && files <= maxFiles) return;
  const limit = bytes > diskBytes ? `diskBytes (${diskBytes})` : `maxFiles (${maxFiles})`;
  throw new SandboxError("quota", `The stored files do not fit in ${limit}.`, {
    hint: "Raise that limit. Nothing was changed.",
  });
}

async function readAll(read: ReadObjects, wanted: readonly Pick<Place, "hash" | "path">[]): Promise<Uint8Array[]> {
  const objects = await read(wanted.map(({ hash }) => hash));
  const lost = wanted[objects.indexOf(undefined)];
  if (lost) throw damaged(`the content of ${JSON.stringify(lost.path || "/")} is missing or has changed`);
  return objects as Uint8Array[];
}

/** Every inode but the root, a level at a time, so that each round reads its packs together. */
async function listItems(read: ReadObjects, root: Hash, limits: DiskLimits): Promise<Item[]> {
  const [rootObject] = await readAll(read, [{ hash: root, path: "" }]);
  const top = decodeStructure(rootObject as Uint8Array) as Extract<Structure, { root: Hash }>;
  const groupOf = new Map(top.hardLinks.flatMap((paths) => paths.map((path) => [path, paths])));
  const linked = new Map<unknown, Item>();
  const builtIn = builtInFolders();
  const items: Item[] = [];
  const used = { bytes: 0, files: 0 };
  let nextIno = FIRST_FREE_INO;
  for (let level: Place[] = [{ hash: top.root, ino: ROOT_INO, path: "" }]; level.length > 0; ) {
    const objects = await readAll(read, level);
    level = level.flatMap((folder, at): Place[] => {
      const node = decodeStructure(objects[at] as Uint8Array);
      if ("branches" in node) return node.branches.map((hash) => ({ ...folder, hash }));
      return (node as Extract<Structure, { entries: unknown }>).entries.flatMap((entry): Place[] => {
        const [name, kind, , ref, size] = entry;
        const [path, link] = [`${folder.path}/${name}`, { parent: folder.ino, name }];
        const twin = linked.get(groupOf.get(path));
        const ino = twin?.ino ?? (kind === "d" ? builtIn.get(path) : undefined) ?? nextIno++;
        if (ino >= FIRST_FREE_INO) used.files++;
        if (twin) twin.links.push(link);
        else {
          used.bytes += size;
          items.push({ ino, path, entry, links: [link] });
          if (groupOf.has(path)) linked.set(groupOf.get(path), items.at(-1) as Item);
        }
        checkFits(used, limits);
        return kind === "d" ? [{ hash: ref as Hash, ino, path }] : [];
      });
    });
  }
  return items;
}

async function listChunks(read: ReadObjects, files: readonly Item[]): Promise<Map<Item, readonly Hash[]>> {
  const refOf = ({ entry, path }: Item): Pick<Place, "hash" | "path"> => ({ hash: entry[3] as Hash, path });
  const chunks = new Map<Item, readonly Hash[]>(files.map((file) => [file, [refOf(file).hash]]));
  const large = files.filter(({ entry }) => entry[4] > CHUNK_BYTES);
  for (const [at, list] of (await readAll(read, large.map(refOf))).entries()) {
    chunks.set(large[at] as Item, (decodeStructure(list) as Extract<Structure, { chunks: unknown }>).chunks);
  }
  return chunks;
}

async function decode(read: ReadObjects, root: Hash, limits: DiskLimits): Promise<Tree> {
  const items = await listItems(read, root, limits);
  const chunks = await listChunks(
    read,
    items.filter(({ entry }) => entry[4] > 0),
  );
  const data = await readAll(
    read,
    [...chunks].flatMap(([{ path }, hashes]) => hashes.map((hash) => ({ hash, path }))),
  );
  const now = Date.now();
  let nextData = 0;
  const changed = items.map((item): InodePatch => {
    const { ino, links, entry } = item;
    const [, kind, mode, ref, size, modifiedAt = now] = entry;
    const times = timesAt(modifiedAt);
    if (kind === "d") return { ino, mode, times, links, kind: "directory" };
    if (kind === "l") return { ino, mode, times, links, kind: "symlink", target: ref as string };
    const edits = (chunks.get(item) ?? []).map((_, index) => ({
      index,
      keep: 0,
      bytes: (data[nextData++] as Uint8Array).subarray(1),
    }));
    return { ino, mode, times, links, kind: "file", size, edits };
  });
  const present = new Set(items.map(({ ino }) => ino));
  const removed = [...builtInFolders().values()].filter((ino) => !isMountPoint(ino) && !present.has(ino));
  // Packs that hold little else need not be copied out of.
  const packBytes = [...new Set(data.map(({ buffer }) => buffer))].reduce((sum, { byteLength }) => sum + byteLength, 0);
  const adopts = packBytes < 1.25 * data.reduce((sum, { length }) => sum + length, 0);
  const tree = applyPatch(initialTree(), { nextIno: FIRST_FREE_INO + items.length, removed, changed }, adopts);
  checkFits(tree, limits);
  for (const [{ ino, entry }, hashes] of chunks) {
    const inode = inodeAt(tree, ino);
    if (inode?.kind === "file") rememberHashes(inode.content, hashes, entry[3] as Hash);
  }
  return tree;
}

/** Throws `quota` before it reads any file's bytes. */
export async function decodeTree(read: ReadObjects, root: Hash, limits: DiskLimits): Promise<Tree> {
  try {
    return await decode(read, root, limits);
  } catch (error) {
    throw error instanceof SandboxError
      ? error
      : damaged(`what it holds is no tree of files (${(error as Error).message})`);
  }
}

/** All that these roots refer to. No file's bytes are read. */
export async function reachableFrom(read: ReadObjects, roots: readonly Hash[]): Promise<Set<Hash>> {
  const found = new Set(roots);
  for (let level = [...found]; level.length > 0; ) {
    const objects = await read(level);
    level = [];
    const add = (hash: Hash, isStructure: boolean): void => {
      if (isStructure && !found.has(hash)) level.push(hash);
      found.add(hash);
    };
    for (const node of objects.flatMap((bytes) => (bytes ? decodeStructure(bytes) : []))) {
      if ("root" in node) add(node.root, true);
      else if ("branches" in node) for (const hash of node.branches) add(hash, true);
      else if ("chunks" in node) for (const hash of node.chunks) add(hash, false);
      else
        for (const [, kind, , ref, size] of node.entries)
          if (ref && kind !== "l") add(ref, kind === "d" || size > CHUNK_BYTES);
    }
  }
  return found;
}
