import { Z_NO_FLUSH, Z_OK, Z_STREAM_END, ZStream, zlibInflate, zlibInflateInit2 } from "pako";
import { crc32 } from "../../fs/archive/crc32.ts";
import type { Task } from "../../worker/syscalls.ts";
import { Failure } from "../kit/messages.ts";
import { decode } from "../kit/text.ts";
import type { Tool } from "../kit/tool.ts";
import { CHUNK_BYTES } from "../kit/writer.ts";
import { safeSegments } from "../packages/bytes.ts";

/** The signatures of a zip's last record, and of an entry in its directory. */
const [END, ENTRY] = [0x06054b50, 0x02014b50];
const RAW_DEFLATE = -15;

function* inflate(tool: Tool, input: Uint8Array, size: number): Task<Uint8Array | undefined> {
  const output = new Uint8Array(size + 1);
  const stream = new ZStream();
  zlibInflateInit2(stream, RAW_DEFLATE);
  Object.assign(stream, { input, next_in: 0, avail_in: input.length, output, next_out: 0 });
  for (;;) {
    stream.avail_out = Math.min(CHUNK_BYTES, output.length - stream.next_out);
    if (tool.spend(20_000 + 10 * stream.avail_out)) yield* tool.pause();
    const status = zlibInflate(stream, Z_NO_FLUSH);
    if (status !== Z_OK) return status === Z_STREAM_END ? output.subarray(0, stream.next_out) : undefined;
  }
}

function* crcOf(tool: Tool, bytes: Uint8Array): Task<number> {
  let crc = 0;
  for (let at = 0; at < bytes.length; at += CHUNK_BYTES) {
    const piece = bytes.subarray(at, at + CHUNK_BYTES);
    crc = crc32(piece, crc);
    if (tool.spend(4 * piece.length)) yield* tool.pause();
  }
  return crc;
}

/** The files of a wheel, or those whose names match. Their memory stays claimed. */
export function* unzip(tool: Tool, bytes: Uint8Array, label: string, only?: RegExp): Task<Map<string, Uint8Array>> {
  const damaged = new Failure(`Wheel '${label}' is invalid.`);
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const read = (at: number, size: 2 | 4): number => {
    if (at < 0 || at + size > bytes.length) throw damaged;
    return size === 2 ? view.getUint16(at, true) : view.getUint32(at, true);
  };
  let end = bytes.length - 22;
  while (read(end, 4) !== END) if (bytes.length - end-- > 2 ** 17) throw damaged;
  const files = new Map<string, Uint8Array>();
  for (let [left, at] = [read(end + 10, 2), read(end + 16, 4)]; left > 0; left--) {
    if (read(at, 4) !== ENTRY) throw damaged;
    const [size, local] = [read(at + 24, 4), read(at + 42, 4)];
    const name = decode(bytes.subarray(at + 46, at + 46 + read(at + 28, 2)));
    const start = local + 30 + read(local + 26, 2) + read(local + 28, 2);
    const packed = bytes.subarray(start, start + read(at + 20, 4));
    const crc = read(at + 16, 4);
    const isStored = read(at + 10, 2) === 0;
    at += 46 + read(at + 28, 2) + read(at + 30, 2) + read(at + 32, 2);
    if (tool.spend(1000)) yield* tool.pause();
    if (only && !only.test(name)) continue;
    tool.claim(2 * size + 200 + name.length);
    const data = isStored ? packed : yield* inflate(tool, packed, size);
    if (data?.length !== size) throw damaged;
    if ((yield* crcOf(tool, data)) !== crc)
      throw new Failure(`Wheel '${label}' is invalid: bad CRC-32 for file '${name}'`);
    if (!name.endsWith("/")) files.set(safeSegments(name, label).join("/"), data);
  }
  return files;
}

/** The values of one field of a METADATA file. */
export function fieldsOf(metadata: string, name: string): string[] {
  const lines = (metadata.split(/\r?\n\r?\n/, 1)[0] as string).split(/\n(?![ \t])/);
  const prefix = `${name.toLowerCase()}:`;
  return lines.filter((line) => line.toLowerCase().startsWith(prefix)).map((line) => line.slice(prefix.length).trim());
}
