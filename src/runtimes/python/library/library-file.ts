import { ErrnoError } from "../../../fs/errno.ts";
import { type Stat, timesAt } from "../../../fs/inode.ts";
import { done, type OpenFile, type Process, type Task } from "../../../worker/syscalls.ts";
import type { LibraryEntry } from "./library.ts";
import { unpack } from "./view.ts";

const TIMES = timesAt(Date.UTC(2025, 0, 1));
const UNITS_PER_INFLATED_BYTE = 10;

export function libraryStat({ ino, size, children }: LibraryEntry): Stat {
  return { kind: children ? "directory" : "file", ino, mode: children ? 0o555 : 0o444, nlink: 1, size, ...TIMES };
}

export function inflate(entry: LibraryEntry, process: Process): Uint8Array {
  process.charge(entry.size * UNITS_PER_INFLATED_BYTE);
  return unpack(entry);
}

/** An open file or folder of the library. It is inflated when first read, and counts as memory until it is closed. */
export class LibraryFile implements OpenFile {
  readonly entry: LibraryEntry;
  offset = 0;
  readonly #process: Process;
  #bytes: Uint8Array | undefined;

  constructor(entry: LibraryEntry, process: Process) {
    this.entry = entry;
    this.#process = process;
  }

  read(into: Uint8Array, position: number | null): Task<number> {
    this.#bytes ??= this.#inflate();
    const start = position ?? this.offset;
    const piece = this.#bytes.subarray(start, start + into.length);
    into.set(piece);
    if (position === null) this.offset += piece.length;
    return done(piece.length);
  }

  write(): Task<number> {
    throw new ErrnoError("EBADF");
  }

  stat(): Stat {
    return libraryStat(this.entry);
  }

  readable(): boolean {
    return true;
  }

  close(): void {
    if (this.#bytes) this.#process.memory.release(this.entry.size);
  }

  #inflate(): Uint8Array {
    const bytes = inflate(this.entry, this.#process);
    if (!this.#process.memory.claim(bytes.length)) throw new ErrnoError("ENOMEM");
    return bytes;
  }
}
