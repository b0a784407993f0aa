import { crc32 } from "../../fs/archive/crc32.ts";
import { joinBytes } from "../../fs/content.ts";
import { done, type Task } from "../../worker/syscalls.ts";
import { Failure } from "../kit/messages.ts";
import { decode, encode } from "../kit/text.ts";
import type { Tool } from "../kit/tool.ts";
import { Input, inflating, RAW_WINDOW, type Source } from "./streams.ts";

// The page's zip library needs promises, which a process may not. So this is PKWARE's format, without zip64 or encryption.

export const STORED = 0;
export const DEFLATED = 8;
export const FileType = { folder: 0o40000, file: 0o100000, link: 0o120000, mask: 0o170000 } as const;
/** unzip's exit codes. */
export const Status = { damaged: 2, unreadable: 9, noMatch: 11, unsupported: 81 } as const;

const Signature = { local: 0x04034b50, central: 0x02014b50, end: 0x06054b50 } as const;
const [LOCAL_BYTES, CENTRAL_BYTES, END_BYTES] = [30, 46, 22];
const UNIX = 3;
const IS_ENCRYPTED = 1;
const IS_UTF8 = 0x800;
const MAX_ENTRIES = 0xffff;

export interface ZipEntry {
  /** A folder's ends in a slash. */
  readonly name: string;
  /** With the bits of its type. */
  readonly mode: number;
  readonly seconds: number;
  readonly method: number;
  readonly crc: number;
  readonly size: number;
  readonly packed: Uint8Array;
}

/** MS-DOS's date in the high half and its time in the low, here in UTC. */
function toDosTime(seconds: number): number {
  const date = new Date(Math.min(Math.max(1000 * seconds, Date.UTC(1980, 0)), Date.UTC(2107, 0)));
  const day = ((date.getUTCFullYear() - 1980) << 9) | ((date.getUTCMonth() + 1) << 5) | date.getUTCDate();
  return ((day << 16) | (date.getUTCHours() << 11) | (date.getUTCMinutes() << 5) | (date.getUTCSeconds() >> 1)) >>> 0;
}

function fromDosTime(time: number): number {
  const field = (shift: number, bits: number): number => (time >>> shift) & (2 ** bits - 1);
  return (
    Date.UTC(1980 + field(25, 7), field(21, 4) - 1, field(16, 5), field(11, 5), field(5, 6), 2 * field(0, 5)) / 1000
  );
}

/** Little-endian fields, each as its width in bytes and its value. */
function record(...fields: readonly (readonly [bytes: 2 | 4, value: number])[]): Uint8Array {
  return Uint8Array.from(
    fields.flatMap(([bytes, value]) => Array.from({ length: bytes }, (_, at) => (value >>> (8 * at)) & 0xff)),
  );
}

/** The pieces of an archive. */
export function packZip(entries: readonly ZipEntry[]): Uint8Array[] {
  const locals: Uint8Array[] = [];
  const directory: Uint8Array[] = [];
  let offset = 0;
  for (const { name, mode, seconds, method, crc, size, packed } of entries) {
    const spelled = encode(name);
    const flags = spelled.length === name.length ? 0 : IS_UTF8;
    const common = record(
      [2, 20],
      [2, flags],
      [2, method],
      [4, toDosTime(seconds)],
      [4, crc],
      [4, packed.length],
      [4, size],
      [2, spelled.length],
      [2, 0],
    );
    const attributes = (mode << 16) | (name.endsWith("/") ? 0x10 : 0);
    locals.push(joinBytes([record([4, Signature.local]), common, spelled]), packed);
    directory.push(
      record([4, Signature.central], [2, (UNIX << 8) | 30]),
      common,
      record([2, 0], [2, 0], [2, 0], [4, attributes], [4, offset]),
      spelled,
    );
    offset += LOCAL_BYTES + spelled.length + packed.length;
  }
  if (entries.length >= MAX_ENTRIES || offset >= 2 ** 32 - 1)
    throw new Failure("an archive that needs zip64 is not supported in this sandbox");
  const listing = joinBytes(directory);
  const end = record(
    [4, Signature.end],
    [4, 0],
    [2, entries.length],
    [2, entries.length],
    [4, listing.length],
    [4, offset],
    [2, 0],
  );
  return [...locals, listing, end];
}

export function readZip(bytes: Uint8Array, archive: string): ZipEntry[] {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const damaged = (): Failure => new Failure(`${archive} is not a zip file, or is damaged`, Status.unreadable);
  const field = (at: number, width: 2 | 4): number => {
    if (at < 0 || at + width > bytes.length) throw damaged();
    return width === 2 ? view.getUint16(at, true) : view.getUint32(at, true);
  };
  // A comment of up to 64 KiB may follow the last record.
  let end = bytes.length - END_BYTES;
  while (field(end, 4) !== Signature.end) if (bytes.length - end-- > END_BYTES + 0xffff) throw damaged();
  const count = field(end + 10, 2);
  let at = field(end + 16, 4);
  if (count === MAX_ENTRIES || at === 2 ** 32 - 1)
    throw new Failure(`${archive}: zip64 is not supported in this sandbox`, Status.unsupported);
  return Array.from({ length: count }, () => {
    if (field(at, 4) !== Signature.central) throw damaged();
    const isFromUnix = field(at + 4, 2) >> 8 === UNIX;
    const spelled = decode(bytes.subarray(at + CENTRAL_BYTES, at + CENTRAL_BYTES + field(at + 28, 2)));
    const name = isFromUnix ? spelled : spelled.replaceAll("\\", "/");
    if (field(at + 8, 2) & IS_ENCRYPTED)
      throw new Failure(`${name}: encryption is not supported in this sandbox`, Status.unsupported);
    const local = field(at + 42, 4);
    const start = local + LOCAL_BYTES + field(local + 26, 2) + field(local + 28, 2);
    const usualMode = name.endsWith("/") ? FileType.folder | 0o777 : FileType.file | 0o666;
    const entry = {
      name,
      mode: (isFromUnix && field(at + 40, 2)) || usualMode,
      seconds: fromDosTime(field(at + 12, 4)),
      method: field(at + 10, 2),
      crc: field(at + 16, 4),
      size: field(at + 24, 4),
      packed: bytes.subarray(start, start + field(at + 20, 4)),
    };
    at += CENTRAL_BYTES + field(at + 28, 2) + field(at + 30, 2) + field(at + 32, 2);
    return entry;
  });
}

/** An entry's content. It fails as soon as that is longer than the entry says, and at its end if the sum is wrong. */
export function contentOf(tool: Tool, { name, method, packed, size, crc }: ZipEntry): Source {
  if (method !== STORED && method !== DEFLATED)
    throw new Failure(`${name}: compression method ${method} is not supported in this sandbox`, Status.unsupported);
  const pieces = packed.length > 0 ? [packed] : [];
  const input = new Input(() => done(pieces.pop()));
  const source: Source = method === STORED ? () => input.some() : inflating(tool, input, name, RAW_WINDOW);
  let seen = 0;
  let sum = 0;
  return function* (): Task<Uint8Array | undefined> {
    const bytes = yield* source();
    seen += bytes?.length ?? 0;
    if (bytes) sum = crc32(bytes, sum);
    if (seen > size || (!bytes && (seen < size || sum >>> 0 !== crc)))
      throw new Failure(`${name}: bad CRC or size`, Status.damaged);
    if (tool.spend(2 * (bytes?.length ?? 0))) yield* tool.pause();
    return bytes;
  };
}
