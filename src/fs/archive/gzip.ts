import {
  Deflate,
  GZheader,
  Z_BUF_ERROR,
  Z_NO_FLUSH,
  Z_OK,
  Z_STREAM_END,
  ZStream,
  zlibDeflateSetHeader,
  zlibInflate,
  zlibInflateInit2,
  zlibInflateReset,
} from "pako";
import { pacer } from "../../pacing.ts";
import { corrupt } from "./format.ts";

/** zlib's code for a 32 KiB window with a gzip wrapper. */
const GZIP_WINDOW = 31;
const UNIX = 3;
export const PIECE_BYTES = 65536;

/** Not CompressionStream, whose bytes differ between hosts. */
export async function gzip(source: ReadableStream<Uint8Array>): Promise<Uint8Array> {
  const deflate = new Deflate({ level: 6, windowBits: GZIP_WINDOW });
  deflate.onStart = (stream): void => {
    zlibDeflateSetHeader(stream, Object.assign(new GZheader(), { os: UNIX, hcrc: true }));
  };
  const pause = pacer();
  const reader = source.getReader();
  for (let next = await reader.read(); !next.done; next = await reader.read()) {
    deflate.push(next.value);
    await pause();
  }
  deflate.push(new Uint8Array(), true);
  return deflate.result;
}

/** Inflates only as far as it is read. Each member's checksum and length are verified at its end. */
export function* gunzip(bytes: Uint8Array): Generator<Uint8Array, void, void> {
  const stream = Object.assign(new ZStream(), { input: bytes, next_in: 0, avail_in: bytes.length });
  zlibInflateInit2(stream, GZIP_WINDOW);
  for (;;) {
    Object.assign(stream, { output: new Uint8Array(PIECE_BYTES), next_out: 0, avail_out: PIECE_BYTES });
    const status = zlibInflate(stream, Z_NO_FLUSH);
    if (status === Z_BUF_ERROR) throw corrupt("it ends too early");
    if (status !== Z_OK && status !== Z_STREAM_END) throw corrupt(stream.msg);
    yield stream.output.subarray(0, stream.next_out);
    if (status !== Z_STREAM_END) continue;
    // Tape-style tools pad the file with zeros; anything else must be another member.
    if (!bytes.subarray(stream.next_in).some(Boolean)) return;
    zlibInflateReset(stream);
  }
}
