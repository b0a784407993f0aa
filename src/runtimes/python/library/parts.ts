import type { Process, Task } from "../../../worker/syscalls.ts";
import { type LibraryEntry, type PackedFile, readArchive } from "./library.ts";
import { unpack } from "./view.ts";

const UNITS_PER_INFLATED_BYTE = 10;

/** The files of each part that this worker has, by path. */
const parts = new Map<string, Map<string, PackedFile>>();

/**
 * A library file's bytes. Most programs read none, so most of the standard library comes in parts, each fetched when a
 * file of it is first read. That is off the clock and costs no fuel, and every name and size is known from the start,
 * so a guest cannot tell which parts were at hand.
 */
export function* contentsOf(entry: LibraryEntry, process: Process): Task<Uint8Array<ArrayBuffer>> {
  const { part, path, size } = entry;
  process.charge(size * UNITS_PER_INFLATED_BYTE);
  if (!part) return unpack(entry);
  if (!parts.has(part)) {
    const files = readArchive(yield* process.load(process.loader.assets.load(part)));
    parts.set(part, new Map(files.map((file) => [file.path, file])));
  }
  return unpack(parts.get(part)?.get(path) as PackedFile);
}
