import { sha1 } from "@noble/hashes/legacy.js";
import { bytesToHex, hexToBytes } from "@noble/hashes/utils.js";
import {
  Z_FINISH,
  Z_NO_FLUSH,
  Z_OK,
  Z_STREAM_END,
  ZStream,
  zlibDeflate,
  zlibDeflateInit,
  zlibDeflateReset,
  zlibInflate,
  zlibInflateInit,
  zlibInflateReset,
} from "pako";
import { type Content, joinBytes, readContent } from "../../../fs/content.ts";
import type { Task } from "../../../worker/syscalls.ts";
import { encode } from "../../kit/text.ts";
import { fatal } from "../failures.ts";
import type { Session } from "../session.ts";
import type { ObjectType } from "./formats.ts";

const STEP_BYTES = 16_384;
const STATE_BYTES = 400_000;
const HASH_UNITS = 8;

/** Bytes that can be read at any place, without a copy of the whole. */
export function sliceOf(content: Content, start: number, length: number): Uint8Array {
  const bytes = new Uint8Array(Math.max(0, Math.min(length, content.size - start)));
  readContent(content, start, bytes);
  return bytes;
}

export function* piecesOf(data: Content | Uint8Array, start: number, end: number): Generator<Uint8Array> {
  for (let at = start; at < end; at += STEP_BYTES) {
    const length = Math.min(STEP_BYTES, end - at);
    yield data instanceof Uint8Array ? data.subarray(at, at + length) : sliceOf(data, at, length);
  }
}

export const sizeOf = (data: Content | Uint8Array): number => (data instanceof Uint8Array ? data.length : data.size);

/** An object as it is hashed and stored. */
export function* framed(type: ObjectType, body: Content | Uint8Array): Generator<Uint8Array> {
  yield encode(`${type} ${sizeOf(body)}\0`);
  yield* piecesOf(body, 0, sizeOf(body));
}

export function* digestOf(git: Session, pieces: Iterable<Uint8Array>): Task<string> {
  const hash = sha1.create();
  for (const piece of pieces) {
    hash.update(piece);
    yield* git.work(1000 + HASH_UNITS * piece.length);
  }
  return bytesToHex(hash.digest());
}

/** The data, followed by its SHA-1. */
export function* sealed(git: Session, pieces: readonly Uint8Array[]): Task<Uint8Array> {
  git.hold(pieces.reduce((sum, piece) => sum + piece.length, 0));
  return joinBytes([...pieces, hexToBytes(yield* digestOf(git, pieces))]);
}

/** The files of the tree never change in place, so a hash of one holds for good. */
const knownIds = new WeakMap<Content, string>();

/** Bills the same whether or not the hash is known, so that fuel does not depend on earlier runs. */
export function* blobIdOf(git: Session, content: Content): Task<string> {
  const known = knownIds.get(content);
  if (known) {
    yield* git.work(1000 + HASH_UNITS * `blob ${content.size}\0`.length);
    for (let left = content.size; left > 0; left -= STEP_BYTES)
      yield* git.work(1000 + HASH_UNITS * Math.min(left, STEP_BYTES));
  }
  const id = known ?? (yield* digestOf(git, framed("blob", content)));
  knownIds.set(content, id);
  return id;
}

/** zlib, in steps. Its state is costly to set up, so it is kept from one object to the next. */
export class Codec {
  readonly #git: Session;
  readonly #inflater = new ZStream();
  readonly #deflater = new ZStream();
  #hasDeflated = false;

  constructor(git: Session) {
    this.#git = git;
    git.tool.claim(STATE_BYTES);
    zlibInflateInit(this.#inflater);
  }

  *deflate(pieces: Iterable<Uint8Array>): Task<Uint8Array[]> {
    const [stream, packed]: [ZStream, Uint8Array[]] = [this.#deflater, []];
    if (this.#hasDeflated) zlibDeflateReset(stream);
    else zlibDeflateInit(stream, 1);
    this.#hasDeflated = true;
    const push = (input: Uint8Array, flush: typeof Z_FINISH | typeof Z_NO_FLUSH): void => {
      Object.assign(stream, { input, next_in: 0, avail_in: input.length });
      do {
        const output = new Uint8Array(STEP_BYTES);
        Object.assign(stream, { output, next_out: 0, avail_out: output.length });
        zlibDeflate(stream, flush);
        this.#git.hold(stream.next_out);
        if (stream.next_out > 0) packed.push(output.slice(0, stream.next_out));
      } while (stream.avail_out === 0);
    };
    for (const piece of pieces) {
      push(piece, Z_NO_FLUSH);
      yield* this.#git.work(20_000 + 40 * piece.length);
    }
    push(new Uint8Array(0), Z_FINISH);
    return packed;
  }

  /** Inflates exactly `size` bytes, and gives the end of their stream. With `isStart`, they may be fewer or only its start. */
  *inflate(content: Content, start: number, size: number, isStart = false): Task<[bytes: Uint8Array, end: number]> {
    // No stream grows more than about a thousandfold.
    if (size > 1100 * content.size) throw fatal("an object is corrupt: its size is wrong");
    this.#git.hold(size);
    const [stream, output] = [this.#inflater, new Uint8Array(size + 1)];
    zlibInflateReset(stream);
    Object.assign(stream, { output, next_out: 0 });
    for (let at = start; ; ) {
      const [input, before] = [sliceOf(content, at, Math.min(STEP_BYTES, size + 64)), stream.next_out];
      Object.assign(stream, {
        input,
        next_in: 0,
        avail_in: input.length,
        avail_out: Math.min(4 * STEP_BYTES, output.length - before),
      });
      const status = zlibInflate(stream, Z_NO_FLUSH);
      at += stream.next_in;
      yield* this.#git.work(10_000 + 10 * (stream.next_out - before + stream.next_in));
      const isOver = status === Z_STREAM_END;
      if (isStart ? isOver || stream.next_out > size : isOver && stream.next_out === size)
        return [output.subarray(0, size), at];
      if (status !== Z_OK || stream.next_out > size)
        throw fatal(`an object is corrupt: ${stream.msg || "its size is wrong"}`);
    }
  }
}
