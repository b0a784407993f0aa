import { ErrnoError } from "../../../fs/errno.ts";
import { type Stat, timesAt } from "../../../fs/inode.ts";
import type { OpenFile, Process, Task } from "../../../worker/syscalls.ts";
import type { LibraryEntry } from "./library.ts";
import { contentsOf } from "./parts.ts";

const TIMES = timesAt(Date.UTC(2025, 0, 1));

export function libraryStat({ ino, size, children }: LibraryEntry): Stat {
  return { kind: children ? "directory" : "file", ino, mode: children ? 0o555 : 0o444, nlink: 1, size, ...TIMES };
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

  *read(into: Uint8Array, position: number | null): Task<number> {
    this.#bytes ??= yield* this.#inflate();
    const start = position ?? this.offset;
    const piece = this.#bytes.subarray(start, start + into.length);
    into.set(piece);
    if (position === null) this.offset += piece.length;
    return piece.length;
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

  *#inflate(): Task<Uint8Array> {
    const bytes = yield* contentsOf(this.entry, this.#process);
    if (!this.#process.memory.claim(bytes.length)) throw new ErrnoError("ENOMEM");
    return bytes;
  }
}
