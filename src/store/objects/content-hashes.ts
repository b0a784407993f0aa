import { CHUNK_BYTES, type Content, readContent } from "../../fs/content.ts";
import { get } from "../../fs/ordered-map.ts";
import type { Bytes } from "../backends/backend.ts";
import { type Hash, hashNow, hashOf } from "../hash.ts";
import { DATA, encodeStructure } from "./format.ts";

/** Hashes are worked out this many at a time, which bounds the copies that exist at once. */
const BATCH = 128;

/** Contents and chunks never change, so each is hashed once. A chunk's hash holds for one length of it. */
const contents = new WeakMap<Content, { readonly ref: Hash; readonly chunks: readonly Hash[] }>();
const chunks = new WeakMap<object, { readonly length: number; readonly hash: Hash }>();
const HOLE = {};

const chunkAt = (content: Content, index: number): object => get(content.chunks, index) ?? HOLE;
const lengthAt = ({ size }: Content, index: number): number => Math.min(CHUNK_BYTES, size - index * CHUNK_BYTES);

export function chunkObject(content: Content, index: number): Bytes {
  const bytes = new Uint8Array(1 + lengthAt(content, index));
  bytes[0] = DATA;
  readContent(content, index * CHUNK_BYTES, bytes.subarray(1));
  return bytes;
}

/** For a content that `hashContents` has seen, and that is not empty. */
export const hashesOf = (content: Content): { readonly ref: Hash; readonly chunks: readonly Hash[] } =>
  contents.get(content) as NonNullable<ReturnType<typeof contents.get>>;

export function rememberHashes(content: Content, hashes: readonly Hash[], ref?: Hash): void {
  if (hashes.length > 1) {
    for (const [index, hash] of hashes.entries())
      chunks.set(chunkAt(content, index), { length: lengthAt(content, index), hash });
  }
  const own = ref ?? (hashes.length === 1 ? (hashes[0] as Hash) : hashNow(encodeStructure({ chunks: hashes })));
  contents.set(content, { ref: own, chunks: hashes });
}

export async function hashContents(wanted: Iterable<Content>, pause: () => Promise<void>): Promise<void> {
  const found = new Map<Content, Hash[]>();
  let working: Promise<unknown>[] = [];
  for (const content of wanted) {
    if (content.size === 0 || contents.has(content) || found.has(content)) continue;
    const hashes: Hash[] = [];
    found.set(content, hashes);
    for (let index = 0; index * CHUNK_BYTES < content.size; index++) {
      const known = chunks.get(chunkAt(content, index));
      if (known?.length === lengthAt(content, index)) hashes[index] = known.hash;
      else working.push(hashOf(chunkObject(content, index)).then((hash) => Reflect.set(hashes, index, hash)));
      if (working.length < BATCH) continue;
      await Promise.all(working);
      await pause();
      working = [];
    }
  }
  await Promise.all(working);
  for (const [content, hashes] of found) rememberHashes(content, hashes);
}
