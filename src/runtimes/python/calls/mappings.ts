import { ErrnoError } from "../../../fs/errno.ts";
import { O_ACCMODE, O_RDWR } from "../../../fs/open-flags.ts";
import type { Task } from "../../../worker/task.ts";
import { BYTES_PER_UNIT, type CallContext, type Calls } from "./context.ts";
import { CallError } from "./errno.ts";

const PROT_WRITE = 2;
const MAP_SHARED = 1;
/** Out of the way of the descriptors that a program expects to get. */
const FIRST_HIDDEN_FD = 768;

interface Mapping {
  /** A descriptor of its own, since a mapping outlives the one that it was made from. */
  readonly fd: number;
  readonly offset: number;
  readonly length: number;
}

/** `mmap` of a file: a copy in memory, which is written back when it is flushed or closed. */
export function mappingCalls({ process, memory, flags }: CallContext): Calls {
  const { files } = process;
  const writable = new Map<number, Mapping>();

  function writeBack(start: number, { fd, offset, length }: Mapping): void {
    const file = files.get(fd);
    const bytes = memory.slice(start, Math.max(0, Math.min(length, file.stat().size - offset)));
    process.charge(bytes.length / BYTES_PER_UNIT);
    // A write to a file never waits.
    Array.from(file.write(bytes, offset));
  }

  return {
    *mmap(start: number, length: number, protection: number, kind: number, fd: number, at: bigint): Task<number> {
      const [file, offset] = [files.get(fd), Number(at)];
      const writes = (protection & PROT_WRITE) !== 0 && (kind & MAP_SHARED) !== 0;
      if (file.stat().kind !== "file") throw new CallError("ENODEV");
      if (offset < 0) throw new ErrnoError("EINVAL");
      if (writes && ((flags.get(file) ?? 0) & O_ACCMODE) !== O_RDWR) throw new ErrnoError("EACCES");
      process.charge(length / BYTES_PER_UNIT);
      yield* file.read(memory.slice(start, length).fill(0), offset);
      if (writes) writable.set(start, { fd: files.adopt(file, FIRST_HIDDEN_FD), offset, length });
      return 0;
    },
    msync(address: number): void {
      for (const [start, mapping] of writable) {
        if (address >= start && address < start + mapping.length) writeBack(start, mapping);
      }
    },
    munmap(start: number): void {
      const mapping = writable.get(start);
      if (!mapping) return;
      writable.delete(start);
      try {
        writeBack(start, mapping);
      } finally {
        files.close(mapping.fd);
      }
    },
  };
}
