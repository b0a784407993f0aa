import type { FileSystem } from "../../../fs/file-system.ts";
import { type Stat, USER_ID } from "../../../fs/inode.ts";
import { MAX_NAME_BYTES } from "../../../fs/paths.ts";
import type { GuestMemory } from "../engine/memory.ts";

// The C structures of Emscripten's libc.

/** `d_type`, which is also the top four bits of `st_mode`. */
const TYPES: Readonly<Record<Stat["kind"], number>> = { pipe: 1, device: 2, directory: 4, file: 8, symlink: 10 };
const BLOCK_BYTES = 4096;
export const DIRECTORY_ENTRY_BYTES = 280;

export type DirectoryEntry = readonly [name: string, entry: Pick<Stat, "kind" | "ino">];

const encoder = new TextEncoder();

function cleared(memory: GuestMemory, address: number, length: number): DataView {
  memory.slice(address, length).fill(0);
  return memory.struct(address, length);
}

function setTime(struct: DataView, offset: number, ms: number): void {
  const seconds = Math.floor(ms / 1000);
  struct.setBigInt64(offset, BigInt(seconds), true);
  struct.setInt32(offset + 8, Math.min(Math.round((ms - seconds * 1000) * 1000), 999_999) * 1000, true);
}

export function writeStat(memory: GuestMemory, address: number, stat: Stat): void {
  const struct = cleared(memory, address, 96);
  const words = [1, (TYPES[stat.kind] << 12) | stat.mode, stat.nlink, USER_ID, USER_ID];
  for (const [index, word] of words.entries()) struct.setUint32(index * 4, word, true);
  struct.setBigInt64(24, BigInt(stat.size), true);
  struct.setInt32(32, BLOCK_BYTES, true);
  struct.setInt32(36, Math.ceil(stat.size / 512), true);
  setTime(struct, 40, stat.atimeMs);
  setTime(struct, 56, stat.mtimeMs);
  setTime(struct, 72, stat.ctimeMs);
  struct.setBigInt64(88, BigInt(stat.ino), true);
}

export function writeStatFs(memory: GuestMemory, address: number, { options, freeBytes, tree }: FileSystem): void {
  const struct = cleared(memory, address, 68);
  const free = freeBytes / BLOCK_BYTES;
  const counts = [options.diskBytes / BLOCK_BYTES, free, free, options.maxFiles, options.maxFiles - tree.files];
  for (const [index, count] of counts.entries()) {
    struct.setBigInt64(8 + index * 8, BigInt(Math.floor(Math.min(count, Number.MAX_SAFE_INTEGER))), true);
  }
  struct.setInt32(4, BLOCK_BYTES, true);
  struct.setInt32(56, MAX_NAME_BYTES, true);
  struct.setInt32(60, BLOCK_BYTES, true);
}

export function writeDirectoryEntry(memory: GuestMemory, address: number, [name, entry]: DirectoryEntry): void {
  const struct = cleared(memory, address, DIRECTORY_ENTRY_BYTES);
  struct.setBigInt64(0, BigInt(entry.ino), true);
  struct.setUint16(16, DIRECTORY_ENTRY_BYTES, true);
  struct.setUint8(18, TYPES[entry.kind]);
  encoder.encodeInto(name, memory.slice(address + 19, MAX_NAME_BYTES));
}

const UTIME_NOW = 0x3fff_ffff;
const UTIME_OMIT = 0x3fff_fffe;

/** One of the two times that `utimensat` takes. */
export function readFileTime(memory: GuestMemory, address: number, nowMs: number): number | undefined {
  const struct = memory.struct(address, 16);
  const nanoseconds = struct.getInt32(8, true);
  if (nanoseconds === UTIME_OMIT) return undefined;
  return nanoseconds === UTIME_NOW ? nowMs : Number(struct.getBigInt64(0, true)) * 1000 + nanoseconds / 1e6;
}
