import { CHUNK_BYTES, type Content, piecesOf, readContent } from "../../../fs/content.ts";
import { attempt, ErrnoError } from "../../../fs/errno.ts";
import type { FileInode } from "../../../fs/inode.ts";
import { O_ACCMODE, O_RDONLY, O_RDWR } from "../../../fs/open-flags.ts";
import { InodeFile, type OpenFile, type Process, type Task } from "../../../worker/syscalls.ts";
import type { GuestMemory } from "../engine/memory.ts";
import { BYTES_PER_UNIT, type CallContext, type Calls } from "./context.ts";
import { CallError } from "./errno.ts";

const PROT_WRITE = 2;
const MAP_SHARED = 1;

interface Mapping {
  /** Opened anew, since a mapping outlives its descriptor, and closing one of those would drop the process's locks. */
  readonly file: InodeFile;
  readonly offset: number;
  readonly length: number;
  /** The file as the memory last matched it. Where they differ now, the program has written. */
  seen: Content;
}

const contentOf = (file: InodeFile): Content => (file.inode as FileInode).content;

/**
 * A process's shared mappings. WebAssembly cannot map a file, so each is a copy in memory. It is brought in step with
 * its file whenever something could tell the difference: when it is flushed or closed, when the process reads or writes
 * that file, takes or drops a lock, starts a program or waits. So processes that share a mapping under locks, as with
 * SQLite's write-ahead log, see all of each other's writes.
 */
export class Mappings {
  readonly #process: Process;
  readonly #memory: GuestMemory;
  readonly #byAddress = new Map<number, Mapping>();

  constructor(process: Process, memory: GuestMemory) {
    this.#process = process;
    this.#memory = memory;
  }

  add(start: number, file: InodeFile, offset: number, length: number): void {
    this.remove(start);
    this.#byAddress.set(start, { file, offset, length, seen: contentOf(file) });
  }

  remove(start: number): void {
    const mapping = this.#byAddress.get(start);
    if (!mapping) return;
    this.#byAddress.delete(start);
    try {
      this.#writeBack(start, mapping);
    } finally {
      mapping.file.close();
    }
  }

  /** All of them, or the one that holds an address. */
  synchronize(address?: number): void {
    for (const [start, mapping] of this.#byAddress) {
      if (address !== undefined && (address < start || address >= start + mapping.length)) continue;
      if (!mapping.file.writable && contentOf(mapping.file) === mapping.seen) continue;
      this.#process.charge(mapping.length);
      this.#writeBack(start, mapping);
      const content = contentOf(mapping.file);
      if (content !== mapping.seen) readContent(content, mapping.offset, this.#memory.slice(start, mapping.length));
      mapping.seen = content;
    }
  }

  /** Those of a file that is being read or written. */
  synchronizeFile(file: OpenFile): void {
    if (this.#byAddress.size === 0 || !(file instanceof InodeFile)) return;
    for (const [start, mapping] of this.#byAddress)
      if (mapping.file.inode.ino === file.inode.ino) this.synchronize(start);
  }

  /** Around a wait, during which other processes may use the files. */
  *whileWaiting<Result>(task: Task<Result>): Task<Result> {
    this.synchronize();
    const result = yield* task;
    this.synchronize();
    return result;
  }

  /** For when the process ends, however it does: what it wrote to a mapping is in the file, as on Linux. */
  closeAll(): void {
    for (const start of this.#byAddress.keys()) attempt(() => this.remove(start));
  }

  /** Writes only the bytes that the program changed, so that it does not undo what others have written. */
  #writeBack(start: number, { file, offset, length, seen }: Mapping): void {
    if (!file.writable) return;
    const bytes = this.#memory.slice(start, Math.max(0, Math.min(length, file.stat().size - offset)));
    const merged = new Uint8Array(Math.min(CHUNK_BYTES, bytes.length));
    let at = 0;
    for (const old of piecesOf(seen, offset, offset + bytes.length)) {
      let isChanged = false;
      for (let index = 0; index < old.length; index++) {
        if (bytes[at + index] === old[index]) continue;
        if (!isChanged) readContent(contentOf(file), offset + at, merged);
        isChanged = true;
        merged[index] = bytes[at + index] as number;
      }
      // A write to a file never waits.
      if (isChanged) Array.from(file.write(merged.subarray(0, old.length), offset + at));
      at += old.length;
    }
  }
}

export function mappingCalls({ process, memory, flags, mappings }: CallContext): Calls {
  return {
    *mmap(start: number, length: number, protection: number, kind: number, fd: number, at: bigint): Task<number> {
      const file = process.files.get(fd);
      const offset = Number(at);
      const isShared = (kind & MAP_SHARED) !== 0;
      const writes = isShared && (protection & PROT_WRITE) !== 0;
      if (file.stat().kind !== "file") throw new CallError("ENODEV");
      if (offset < 0) throw new ErrnoError("EINVAL");
      // A descriptor that was inherited has no flags on record.
      const isReadWrite =
        file instanceof InodeFile && file.writable && ((flags.get(file) ?? O_RDWR) & O_ACCMODE) === O_RDWR;
      if (writes && !isReadWrite) throw new ErrnoError("EACCES");
      // With the comparison that its end will take.
      process.charge(writes ? length : length / BYTES_PER_UNIT);
      mappings.synchronizeFile(file);
      yield* file.read(memory.slice(start, length).fill(0), offset);
      if (isShared && file instanceof InodeFile)
        mappings.add(start, file.reopen(writes ? O_RDWR : O_RDONLY), offset, length);
      return 0;
    },
    msync: (address: number): void => mappings.synchronize(address),
    munmap: (start: number): void => mappings.remove(start),
  };
}
