import {
  GZheader,
  Z_BUF_ERROR,
  Z_FINISH,
  Z_NO_FLUSH,
  Z_OK,
  Z_STREAM_END,
  ZStream,
  zlibDeflate,
  zlibDeflateInit2,
  zlibDeflateSetHeader,
  zlibInflate,
  zlibInflateInit2,
  zlibInflateReset,
} from "pako";
import { joinBytes } from "../../fs/content.ts";
import type { Task } from "../../worker/syscalls.ts";
import { Failure } from "../kit/messages.ts";
import type { Tool } from "../kit/tool.ts";
import { CHUNK_BYTES, type Writer } from "../kit/writer.ts";

/** Gives some bytes, which last until the next call, or undefined at the end. */
export type Source = () => Task<Uint8Array | undefined>;

/** Takes bytes, and then undefined at the end. */
export type Sink = (bytes: Uint8Array | undefined) => Task<void>;

/** zlib's code for a 32 KiB window with a gzip wrapper. */
const GZIP_WINDOW = 31;
/** The same with no wrapper, as a zip's members are. */
export const RAW_WINDOW = -15;
const DEFLATED = 8;
const UNIX = 3;
const STATE_BYTES = 400_000;
const STEP_BYTES = 8192;

/** Reads a source in pieces of any size. */
export class Input {
  readonly #source: Source;
  #rest: Uint8Array = new Uint8Array(0);

  constructor(source: Source) {
    this.#source = source;
  }

  /** At most so many bytes, or undefined at the end. */
  *some(most = CHUNK_BYTES): Task<Uint8Array | undefined> {
    const bytes = this.#rest.length > 0 ? this.#rest : yield* this.#source();
    this.#rest = bytes?.subarray(most) ?? this.#rest;
    return bytes?.subarray(0, most);
  }

  /** Fewer only at the end. */
  *exactly(count: number): Task<Uint8Array> {
    const pieces: Uint8Array[] = [];
    for (let left = count; left > 0; ) {
      const bytes = yield* this.some(left);
      if (!bytes) break;
      pieces.push(bytes.slice());
      left -= bytes.length;
    }
    return joinBytes(pieces);
  }

  *isGzip(): Task<boolean> {
    const head = yield* this.exactly(2);
    this.#rest = joinBytes([head, this.#rest]);
    return head[0] === 0x1f && head[1] === 0x8b;
  }
}

/** Inflates only as far as it is read, and checks each member's sum. */
export function inflating(tool: Tool, input: Input, name: string, window = GZIP_WINDOW): Source {
  const stream = new ZStream();
  const output = new Uint8Array(CHUNK_BYTES);
  let isBetweenMembers = false;
  tool.ensureRoom(STATE_BYTES);
  zlibInflateInit2(stream, window);
  return function* (): Task<Uint8Array | undefined> {
    for (;;) {
      if (stream.avail_in === 0) {
        const bytes = yield* input.some();
        if (!bytes && isBetweenMembers) return undefined;
        if (bytes) Object.assign(stream, { input: bytes, next_in: 0, avail_in: bytes.length });
      }
      // Tape-style tools pad the file with zeros.
      if (isBetweenMembers && stream.input[stream.next_in] === 0) return undefined;
      if (isBetweenMembers) zlibInflateReset(stream);
      Object.assign(stream, { output, next_out: 0, avail_out: output.length });
      const status = zlibInflate(stream, Z_NO_FLUSH);
      if (status === Z_BUF_ERROR) throw new Failure(`${name}: unexpected end of file`);
      if (status !== Z_OK && status !== Z_STREAM_END)
        throw new Failure(`${name}: invalid compressed data--${stream.msg}`);
      isBetweenMembers = status === Z_STREAM_END;
      if (tool.spend(5000 + 10 * stream.next_out)) yield* tool.pause();
      if (stream.next_out > 0) return output.subarray(0, stream.next_out);
    }
  };
}

export function deflating(
  tool: Tool,
  sink: Sink,
  level: number,
  header: { name?: string; time?: number } = {},
  window = GZIP_WINDOW,
): Sink {
  const stream = new ZStream();
  const output = new Uint8Array(CHUNK_BYTES);
  tool.ensureRoom(STATE_BYTES);
  zlibDeflateInit2(stream, level, DEFLATED, window, 8, 0);
  if (window === GZIP_WINDOW) zlibDeflateSetHeader(stream, Object.assign(new GZheader(), { os: UNIX, ...header }));
  function* push(input: Uint8Array, flush: typeof Z_FINISH | typeof Z_NO_FLUSH): Task<void> {
    Object.assign(stream, { input, next_in: 0, avail_in: input.length });
    do {
      Object.assign(stream, { output, next_out: 0, avail_out: output.length });
      zlibDeflate(stream, flush);
      if (stream.next_out > 0) yield* sink(output.subarray(0, stream.next_out));
    } while (stream.avail_out === 0);
    if (tool.spend(1000 + 10 * level * input.length)) yield* tool.pause();
  }
  return function* (bytes): Task<void> {
    for (let at = 0; bytes && at < bytes.length; at += STEP_BYTES)
      yield* push(bytes.subarray(at, at + STEP_BYTES), Z_NO_FLUSH);
    if (bytes) return;
    yield* push(new Uint8Array(0), Z_FINISH);
    yield* sink(undefined);
  };
}

export function* pump(source: Source, sink: Sink): Task<void> {
  for (let bytes = yield* source(); bytes; bytes = yield* source()) yield* sink(bytes);
  yield* sink(undefined);
}

export const writingTo =
  (writer: Writer): Sink =>
  (bytes) =>
    bytes ? writer.writeBytes(bytes) : writer.flush();
