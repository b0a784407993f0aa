import { bytesToHex, hexToBytes } from "@noble/hashes/utils.js";
import { crc32 } from "../../../fs/archive/crc32.ts";
import type { Content } from "../../../fs/content.ts";
import { joinBytes } from "../../../fs/content.ts";
import type { Task } from "../../../worker/syscalls.ts";
import { decode, encode } from "../../kit/text.ts";
import { fatal, type GitFailure } from "../failures.ts";
import type { Session } from "../session.ts";
import { type Codec, digestOf, framed, piecesOf, sealed, sliceOf } from "./codec.ts";
import { type GitObject, ID_BYTES, OBJECT_TYPES, type ObjectType, viewOf } from "./formats.ts";

const OFFSET_DELTA = 6;
const ID_DELTA = 7;
const HEAD_BYTES = 12;
const INDEX_MAGIC = Uint8Array.of(0xff, 0x74, 0x4f, 0x63, 0, 0, 0, 2);
const IDS_AT = INDEX_MAGIC.length + 4 * 256;
const CACHE_BYTES = 8 << 20;
const LONGEST_CHAIN = 10_000;

const corruptPack = (): GitFailure => fatal("a pack is corrupt");

export function* applyDelta(git: Session, base: Uint8Array, delta: Uint8Array): Task<Uint8Array> {
  let at = 0;
  const next = (): number => {
    if (at >= delta.length) throw corruptPack();
    return delta[at++] as number;
  };
  const readSize = (): number => {
    for (let [size, scale] = [0, 1]; scale < 2 ** 49; scale *= 128) {
      const byte = next();
      size += (byte & 127) * scale;
      if (byte < 128) return size;
    }
    throw corruptPack();
  };
  const readSparse = (bits: number): number => {
    let value = 0;
    for (let place = 0; place < 4; place++) if ((bits >> place) & 1) value += next() * 256 ** place;
    return value;
  };
  if (readSize() !== base.length) throw corruptPack();
  const size = readSize();
  git.hold(size);
  const result = new Uint8Array(size);
  let used = 0;
  while (at < delta.length) {
    const code = next();
    const isCopy = code >= 128;
    const start = isCopy ? readSparse(code & 15) : at;
    const length = isCopy ? readSparse((code >> 4) & 7) || 0x10000 : code;
    const piece = (isCopy ? base : delta).subarray(start, start + length);
    if (length === 0 || piece.length < length || used + length > size) throw corruptPack();
    result.set(piece, used);
    used += length;
    if (!isCopy) at += length;
    if (git.tool.spend(100 + length / 4)) yield* git.tool.pause();
  }
  if (used < size) throw corruptPack();
  return result;
}

interface PackRecord {
  readonly kind: number;
  readonly size: number;
  /** Where its zlib stream starts. */
  readonly start: number;
  /** The offset or id of the object that it is a delta of. */
  readonly base: number | string | undefined;
}

function recordAt(content: Content, offset: number): PackRecord {
  const head = sliceOf(content, offset, 32);
  let at = 0;
  let byte = head[at++] ?? 0;
  const kind = (byte >> 4) & 7;
  let size = byte & 15;
  for (let scale = 16; byte >= 128; scale *= 128) {
    byte = head[at++] ?? 0;
    size += (byte & 127) * scale;
  }
  if (kind === ID_DELTA)
    return { kind, size, start: offset + at + ID_BYTES, base: bytesToHex(head.subarray(at, at + ID_BYTES)) };
  if (OBJECT_TYPES[kind - 1]) return { kind, size, start: offset + at, base: undefined };
  let distance = -1;
  do {
    byte = head[at++] ?? 0;
    distance = (distance + 1) * 128 + (byte & 127);
  } while (byte >= 128);
  if (kind !== OFFSET_DELTA || distance < 1 || distance > offset - HEAD_BYTES) throw corruptPack();
  return { kind, size, start: offset + at, base: offset - distance };
}

/** Reads the objects of one pack by their offsets, and keeps the latest as bases for deltas. */
export class PackReader {
  readonly #git: Session;
  readonly #codec: Codec;
  readonly #content: Content;
  readonly #offsetOf: (id: string) => number | undefined;
  readonly #cache = new Map<number, GitObject>();
  #cached = 0;

  constructor(git: Session, codec: Codec, content: Content, offsetOf: (id: string) => number | undefined) {
    this.#git = git;
    this.#codec = codec;
    this.#content = content;
    this.#offsetOf = offsetOf;
  }

  *read(offset: number): Task<GitObject> {
    const chain: [offset: number, record: PackRecord][] = [];
    let object = this.#cache.get(offset);
    for (let at: number | undefined = offset; !object; ) {
      const record = recordAt(this.#content, at);
      if (chain.push([at, record]) > LONGEST_CHAIN) throw corruptPack();
      if (record.base === undefined) break;
      at = typeof record.base === "string" ? this.#offsetOf(record.base) : record.base;
      if (at === undefined) throw corruptPack();
      object = this.#cache.get(at);
    }
    for (const [at, record] of chain.reverse()) {
      object = yield* this.#git.scoped(this.#expand(record, object));
      this.#remember(at, object);
    }
    this.#git.hold((object as GitObject).body.length);
    return object as GitObject;
  }

  forget(): void {
    this.#git.tool.release(this.#cached);
    this.#cached = 0;
    this.#cache.clear();
  }

  *#expand({ kind, start, size }: PackRecord, base: GitObject | undefined): Task<GitObject> {
    const [body] = yield* this.#codec.inflate(this.#content, start, size);
    if (!base) return { type: OBJECT_TYPES[kind - 1] as ObjectType, body };
    this.#git.hold(base.body.length);
    return { type: base.type, body: yield* applyDelta(this.#git, base.body, body) };
  }

  #remember(offset: number, object: GitObject): void {
    const bytes = object.body.length + 200;
    if (bytes > CACHE_BYTES / 4) return;
    if (this.#cached + bytes > CACHE_BYTES) this.forget();
    this.#cached += this.#git.tool.claim(bytes);
    this.#cache.set(offset, object);
  }
}

/** The ids and offsets in a pack's `.idx` file. */
export class PackIndex {
  readonly #bytes: Uint8Array;
  readonly #count: number;

  constructor(bytes: Uint8Array) {
    if (bytes.length < IDS_AT || INDEX_MAGIC.some((byte, at) => bytes[at] !== byte)) throw corruptPack();
    this.#bytes = bytes;
    this.#count = viewOf(bytes).getUint32(IDS_AT - 4);
    if (bytes.length < IDS_AT + 28 * this.#count) throw corruptPack();
  }

  offsetOf(id: string): number | undefined {
    const place = this.#firstFrom(id);
    return this.#idAt(place) === id ? viewOf(this.#bytes).getUint32(IDS_AT + 24 * this.#count + 4 * place) : undefined;
  }

  /** Two at most, which is enough to tell that a prefix is ambiguous. */
  startingWith(prefix: string): string[] {
    const place = this.#firstFrom(prefix);
    return [this.#idAt(place), this.#idAt(place + 1)].filter((id) => id.startsWith(prefix));
  }

  #idAt(place: number): string {
    const at = IDS_AT + ID_BYTES * place;
    return place < this.#count ? bytesToHex(this.#bytes.subarray(at, at + ID_BYTES)) : "";
  }

  #firstFrom(prefix: string): number {
    let [low, high] = [0, this.#count];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (this.#idAt(middle) < prefix) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}

function* crcOf(git: Session, pieces: Iterable<Uint8Array>): Task<number> {
  let crc = 0;
  for (const piece of pieces) {
    crc = crc32(piece, crc);
    yield* git.work(8 * piece.length);
  }
  return crc;
}

function words(values: readonly number[]): Uint8Array {
  const bytes = new Uint8Array(4 * values.length);
  const view = viewOf(bytes);
  for (const [at, value] of values.entries()) view.setUint32(4 * at, value);
  return bytes;
}

/** Checks a pack that has arrived, hashes each of its objects, and returns its name and `.idx` file. */
export function* indexPack(git: Session, codec: Codec, content: Content): Task<[name: string, index: Uint8Array]> {
  const [head, end] = [sliceOf(content, 0, HEAD_BYTES), content.size - ID_BYTES];
  if (end < HEAD_BYTES || end >= 2 ** 31 || decode(head.subarray(0, 8)) !== "PACK\0\0\0\x02") throw corruptPack();
  const name = yield* digestOf(git, piecesOf(content, 0, end));
  if (name !== bytesToHex(sliceOf(content, end, ID_BYTES))) throw corruptPack();
  const crcs = new Map<number, number>();
  const deltas = new Map<number | string | undefined, number[]>();
  let offset = HEAD_BYTES;
  for (let left = viewOf(head).getUint32(8); left > 0; left--) {
    const { start, size, base } = recordAt(content, offset);
    const [, next] = yield* git.scoped(codec.inflate(content, start, size));
    git.hold(400);
    crcs.set(offset, yield* crcOf(git, piecesOf(content, offset, next)));
    if (!deltas.get(base)?.push(offset)) deltas.set(base, [offset]);
    offset = next;
  }
  const offsets = new Map<string, number>();
  const reader = new PackReader(git, codec, content, (id) => offsets.get(id));
  // Each delta comes straight after its base, while that is still at hand.
  for (const pending = deltas.get(undefined) ?? []; pending.length > 0; ) {
    const at = pending.pop() as number;
    const { type, body } = yield* git.scoped(reader.read(at));
    const id = yield* digestOf(git, framed(type, body));
    if (offsets.has(id)) throw corruptPack();
    offsets.set(id, at);
    for (const delta of [deltas.get(at) ?? [], deltas.get(id) ?? []].flat()) pending.push(delta);
  }
  reader.forget();
  if (offset !== end || offsets.size !== crcs.size) throw corruptPack();
  const ids = yield* git.sorted(offsets.keys());
  const counts = new Array<number>(256).fill(0);
  for (const [at, id] of ids.entries()) counts[Number.parseInt(id.slice(0, 2), 16)] = at + 1;
  for (let at = 1; at < 256; at++) counts[at] ||= counts[at - 1] as number;
  const places = ids.map((id) => offsets.get(id) as number);
  const columns = [hexToBytes(ids.join("")), words(places.map((at) => crcs.get(at) as number)), words(places)];
  return [name, yield* sealed(git, [INDEX_MAGIC, words(counts), ...columns, hexToBytes(name)])];
}

export const packHead = (count: number): Uint8Array => joinBytes([encode("PACK"), words([2, count])]);

export function recordHead({ type, body }: GitObject): Uint8Array {
  const bytes = [((OBJECT_TYPES.indexOf(type) + 1) << 4) | (body.length & 15)];
  for (let rest = Math.floor(body.length / 16); rest > 0; rest >>>= 7) bytes.push(rest & 127);
  return Uint8Array.from(bytes, (byte, at) => (at < bytes.length - 1 ? byte | 128 : byte));
}
