import { differences, get, lastKey, type OrderedMap, put, remove } from "./ordered-map.ts";

export const CHUNK_BYTES = 65536;

/** Shared by the versions of a growing chunk. Bytes below `used` never change, and those above it are zero. */
interface Storage {
  readonly bytes: Uint8Array;
  used: number;
}

interface Chunk {
  readonly storage: Storage;
  readonly length: number;
}

/** The immutable bytes of a file. Whatever no chunk covers reads as zero. */
export interface Content {
  readonly size: number;
  readonly chunks: OrderedMap<number, Chunk>;
}

/** Chunk `index` keeps its first `keep` bytes, and `bytes` follow them. */
export interface ChunkEdit {
  readonly index: number;
  readonly keep: number;
  readonly bytes: Uint8Array;
}

export const EMPTY_CONTENT: Content = { size: 0, chunks: undefined };

function viewOf(chunk: Chunk | undefined): Uint8Array {
  return chunk ? chunk.storage.bytes.subarray(0, chunk.length) : new Uint8Array();
}

function writeChunk(chunk: Chunk | undefined, offset: number, bytes: Uint8Array): Chunk {
  const length = Math.max(chunk?.length ?? 0, offset + bytes.length);
  let storage = chunk?.storage;
  // Only the newest version may grow in place, so that two forks never append into the same bytes.
  if (!storage || storage.used !== chunk?.length || offset < storage.used || length > storage.bytes.length) {
    const capacity = chunk && length > chunk.length ? Math.min(CHUNK_BYTES, length * 2) : length;
    storage = { bytes: new Uint8Array(capacity), used: 0 };
    if (chunk) storage.bytes.set(viewOf(chunk));
  }
  storage.bytes.set(bytes, offset);
  storage.used = length;
  return { storage, length };
}

/** Copies, because a short view would keep alive memory that the disk limit no longer counts. */
function shorten(chunk: Chunk | undefined, length: number): Chunk | undefined {
  if (!chunk || length === 0) return undefined;
  return length < chunk.length ? writeChunk(undefined, 0, viewOf(chunk).subarray(0, length)) : chunk;
}

/** Returns the number of bytes read. */
export function readContent(content: Content, position: number, into: Uint8Array): number {
  const total = Math.max(0, Math.min(into.length, content.size - position));
  for (let done = 0; done < total; ) {
    const offset = (position + done) % CHUNK_BYTES;
    const count = Math.min(total - done, CHUNK_BYTES - offset);
    const chunk = get(content.chunks, Math.floor((position + done) / CHUNK_BYTES));
    const stored = viewOf(chunk).subarray(offset, offset + count);
    into.set(stored, done);
    into.fill(0, done + stored.length, done + count);
    done += count;
  }
  return total;
}

export function copyContent(content: Content): Uint8Array<ArrayBuffer> {
  const bytes = new Uint8Array(content.size);
  readContent(content, 0, bytes);
  return bytes;
}

/** Copies of the bytes from `start` up to `end`, a chunk at a time. */
export function* piecesOf(content: Content, start = 0, end = content.size): Generator<Uint8Array<ArrayBuffer>, void> {
  for (let at = start; at < end; at += CHUNK_BYTES) {
    const piece = new Uint8Array(Math.min(CHUNK_BYTES, end - at));
    readContent(content, at, piece);
    yield piece;
  }
}

export function joinBytes(pieces: readonly Uint8Array[]): Uint8Array<ArrayBuffer> {
  const bytes = new Uint8Array(pieces.reduce((sum, { length }) => sum + length, 0));
  let at = 0;
  for (const piece of pieces) {
    bytes.set(piece, at);
    at += piece.length;
  }
  return bytes;
}

export function writeContent(content: Content, position: number, bytes: Uint8Array): Content {
  if (bytes.length === 0) return content;
  let { chunks } = content;
  for (let done = 0; done < bytes.length; ) {
    const index = Math.floor((position + done) / CHUNK_BYTES);
    const offset = (position + done) % CHUNK_BYTES;
    const piece = bytes.subarray(done, done + CHUNK_BYTES - offset);
    chunks = put(chunks, index, writeChunk(get(chunks, index), offset, piece));
    done += piece.length;
  }
  return { size: Math.max(content.size, position + bytes.length), chunks };
}

export function resizeContent(content: Content, size: number): Content {
  if (size === 0) return EMPTY_CONTENT;
  let { chunks } = content;
  let index = lastKey(chunks);
  while (index !== undefined && index * CHUNK_BYTES >= size) {
    chunks = remove(chunks, index);
    index = lastKey(chunks);
  }
  if (index !== undefined && size < content.size) {
    const tail = shorten(get(chunks, index), size - index * CHUNK_BYTES);
    if (tail) chunks = put(chunks, index, tail);
  }
  return { size, chunks };
}

function sharedWords(first: Uint8Array, second: Uint8Array, limit: number): number {
  if ((first.byteOffset | second.byteOffset) % 4 !== 0) return 0;
  const left = new Int32Array(first.buffer, first.byteOffset, limit);
  const right = new Int32Array(second.buffer, second.byteOffset, limit);
  let count = 0;
  while (count < limit && left[count] === right[count]) count++;
  return count;
}

function sharedPrefix(first: Chunk | undefined, second: Chunk | undefined): number {
  if (!first || !second) return 0;
  const limit = Math.min(first.length, second.length);
  if (first.storage === second.storage) return limit;
  const [left, right] = [first.storage.bytes, second.storage.bytes];
  let count = limit < 256 ? 0 : sharedWords(left, right, limit >> 2) * 4;
  while (count < limit && left[count] === right[count]) count++;
  return count;
}

export function equalContent(first: Content, second: Content): boolean {
  if (first === second) return true;
  if (first.size !== second.size) return false;
  return differences(first.chunks, second.chunks).every(({ before, after }): boolean => {
    const shared = sharedPrefix(before, after);
    return !viewOf(before).subarray(shared).some(Boolean) && !viewOf(after).subarray(shared).some(Boolean);
  });
}

/** The edits are views of the content's own bytes. */
export function diffContent(first: Content, second: Content): ChunkEdit[] {
  const edits: ChunkEdit[] = [];
  for (const { key, before, after } of differences(first.chunks, second.chunks)) {
    if (key * CHUNK_BYTES >= second.size) break;
    const keep = sharedPrefix(before, after);
    if (keep === before?.length && keep === after?.length) continue;
    edits.push({ index: key, keep, bytes: viewOf(after).subarray(keep) });
  }
  return edits;
}

/** Undefined when an edit does not fit the content or its new size. With `adopts`, their bytes are kept uncopied. */
export function editContent(
  content: Content,
  size: number,
  edits: readonly ChunkEdit[],
  adopts = false,
): Content | undefined {
  let { chunks } = resizeContent(content, size);
  for (const { index, keep, bytes } of edits) {
    const old = get(chunks, index);
    const room = Math.min(CHUNK_BYTES, size - index * CHUNK_BYTES);
    if (keep > (old?.length ?? 0) || keep + bytes.length > room) return undefined;
    const kept = shorten(old, keep);
    const { length } = bytes;
    const chunk =
      length === 0
        ? kept
        : adopts && !kept
          ? { storage: { bytes, used: length }, length }
          : writeChunk(kept, keep, bytes);
    chunks = chunk ? put(chunks, index, chunk) : remove(chunks, index);
  }
  return { size, chunks };
}
