import { ErrnoError } from "../../../fs/errno.ts";
import { O_APPEND, O_RDONLY, O_RDWR, O_WRONLY } from "../../../fs/open-flags.ts";
import { InodeFile, interruptible, type OpenFile, PipeEnd, roomIn, type Task } from "../../../worker/syscalls.ts";
import { LibraryFile, libraryStat } from "../library/library-file.ts";
import { BYTES_PER_UNIT, type CallContext, type Calls } from "./context.ts";
import { CallError } from "./errno.ts";
import { isLockCommand, lockCall } from "./locks.ts";
import { DIRECTORY_ENTRY_BYTES, type DirectoryEntry, writeDirectoryEntry, writeStat, writeStatFs } from "./structs.ts";

const O_NONBLOCK = 0o4000;
const SETTABLE_FLAGS = O_APPEND | O_NONBLOCK;
const MAX_VECTORS = 1024;
const UNITS_PER_ENTRY = 500;
const UNITS_PER_WRITE = 2000;

const Fcntl = {
  duplicate: 0,
  getDescriptorFlags: 1,
  setDescriptorFlags: 2,
  getFlags: 3,
  setFlags: 4,
  duplicateCloseOnExec: 1030,
} as const;
const FD_CLOEXEC = 1;

/** The calls on open files. */
export function descriptorCalls(context: CallContext): Calls {
  const { process, memory, flags, held, mappings } = context;
  const { files } = process;
  /** Each is taken when its folder is first read, so that changes meanwhile make it skip or repeat nothing. */
  const listings = new WeakMap<OpenFile, readonly DirectoryEntry[]>();

  /** Those of a descriptor that was inherited are a guess. */
  function flagsOf(fd: number): number {
    const file = files.get(fd);
    if (fd > 2 && file instanceof InodeFile) return flags.get(file) ?? (file.writable ? O_RDWR : O_RDONLY);
    return flags.get(file) ?? (fd === 0 ? O_RDONLY : O_WRONLY);
  }

  /** A file that is about to get another descriptor, from which its flags could not be guessed. */
  function shared(fd: number): OpenFile {
    flags.set(files.get(fd), flagsOf(fd));
    return files.get(fd);
  }

  /** Passes each of an `iovec`'s buffers to `move`, until one is not filled or emptied. */
  function* transfer(
    fd: number,
    [vectors, count, position, into]: [vectors: number, count: number, position: bigint, into: number],
    move: (fd: number, buffer: Uint8Array, position: number | null, movedSoFar: number) => Task<number>,
  ): Task<number> {
    if (count > MAX_VECTORS || position < -1n) throw new ErrnoError("EINVAL");
    let total = 0;
    mappings.synchronizeFile(files.get(fd));
    for (let index = 0; index < count; index++) {
      const buffer = memory.slice(memory.word(vectors + index * 8), memory.word(vectors + index * 8 + 4));
      if (buffer.length === 0 && count > 1) continue;
      const moved = yield* move(fd, buffer, position < 0n ? null : Number(position) + total, total);
      process.charge(moved / BYTES_PER_UNIT);
      total += moved;
      if (moved < buffer.length) break;
    }
    if (move === write) mappings.synchronizeFile(files.get(fd));
    memory.setWord(into, total);
    return 0;
  }

  function* read(fd: number, buffer: Uint8Array, position: number | null, movedSoFar: number): Task<number> {
    const file = files.get(fd);
    if (movedSoFar > 0 && (file.tty || file.stat().kind === "pipe")) return 0;
    if (flagsOf(fd) & O_NONBLOCK && !file.readable()) throw new CallError("EAGAIN");
    if (buffer.length > 0 && isOwnPipe(file) && (file as PipeEnd).reads && !file.readable())
      throw new CallError("EDEADLK");
    return yield* file.readable()
      ? file.read(buffer, position)
      : mappings.whileWaiting(interruptible(process, file.read(buffer, position)));
  }

  function* write(fd: number, buffer: Uint8Array, position: number | null): Task<number> {
    const file = files.get(fd);
    if (file instanceof InodeFile) process.charge(UNITS_PER_WRITE);
    const room = roomIn(file);
    if (room >= buffer.length || (file instanceof PipeEnd && file.reads)) return yield* file.write(buffer, position);
    const mayWait = !(flagsOf(fd) & O_NONBLOCK || isOwnPipe(file));
    if (room === 0 && !mayWait) throw new CallError(flagsOf(fd) & O_NONBLOCK ? "EAGAIN" : "EDEADLK");
    return yield* file.write(mayWait ? buffer : buffer.subarray(0, room), position);
  }

  /** True for a pipe that no other process can ever fill or empty. */
  function isOwnPipe(file: OpenFile): boolean {
    return file instanceof PipeEnd && process.processes.length === 1;
  }

  function listingOf(file: InodeFile | LibraryFile): readonly DirectoryEntry[] {
    const self = file.stat();
    if (self.kind !== "directory") throw new ErrnoError("ENOTDIR");
    const inode = file instanceof InodeFile ? file.inode : undefined;
    const children: DirectoryEntry[] =
      inode?.kind === "directory"
        ? files.entriesWithPrivateFile(inode)
        : [...((file as LibraryFile).entry.children ?? [])].map(([name, entry]) => [name, libraryStat(entry)]);
    process.charge(children.length * UNITS_PER_ENTRY);
    return children;
  }

  function seekable(fd: number): InodeFile | LibraryFile {
    const file = files.get(fd);
    if (file instanceof InodeFile || file instanceof LibraryFile) return file;
    throw new ErrnoError("ESPIPE");
  }

  return {
    read(fd: number, ...place: [number, number, bigint, number]): Task<number> {
      return transfer(fd, place, read);
    },
    *write(fd: number, ...place: [number, number, bigint, number]): Task<number> {
      yield* transfer(fd, place, write);
      held.allow(fd, files.get(fd));
      return 0;
    },
    seek(fd: number, distance: bigint, whence: number, into: number): void {
      const file = seekable(fd);
      const offset = Number(distance) + ([0, file.offset, file.stat().size][whence] ?? Number.NaN);
      if (!(Number.isSafeInteger(offset) && offset >= 0)) throw new ErrnoError("EINVAL");
      memory.struct(into, 8).setBigInt64(0, BigInt(offset), true);
      file.offset = offset;
    },
    list(fd: number, into: number, capacity: number): number {
      const file = seekable(fd);
      const listing = (file.offset > 0 && listings.get(file)) || listingOf(file);
      listings.set(file, listing);
      const entries = listing.slice(file.offset, file.offset + Math.floor(capacity / DIRECTORY_ENTRY_BYTES));
      for (const [index, entry] of entries.entries()) {
        writeDirectoryEntry(memory, into + index * DIRECTORY_ENTRY_BYTES, entry);
      }
      file.offset += entries.length;
      return entries.length * DIRECTORY_ENTRY_BYTES;
    },
    fcntl(fd: number, command: number, rest: number): number | Task<number> {
      if (isLockCommand(command)) return lockCall(context, fd, command, rest);
      const file = files.get(fd);
      switch (command) {
        case Fcntl.duplicate:
        case Fcntl.duplicateCloseOnExec:
          if (memory.word(rest) < 0) throw new ErrnoError("EINVAL");
          return files.adopt(shared(fd), memory.word(rest));
        case Fcntl.getDescriptorFlags:
          return fd > 2 ? FD_CLOEXEC : 0;
        case Fcntl.getFlags:
          return flagsOf(fd);
        case Fcntl.setFlags:
          flags.set(file, (flagsOf(fd) & ~SETTABLE_FLAGS) | (memory.word(rest) & SETTABLE_FLAGS));
          if (file instanceof InodeFile) file.appends = (flagsOf(fd) & O_APPEND) !== 0;
          return 0;
        case Fcntl.setDescriptorFlags:
          return 0;
        default:
          throw new ErrnoError("EINVAL");
      }
    },
    pipe(into: number): void {
      const [readFd, writeFd] = files.pipe();
      flags.set(files.get(readFd), O_RDONLY).set(files.get(writeFd), O_WRONLY);
      memory.setWord(into, readFd);
      memory.setWord(into + 4, writeFd);
    },
    dup: (fd: number): number => files.adopt(shared(fd)),
    dup2(fd: number, target: number): number {
      files.assign(target, shared(fd));
      return target;
    },
    close: (fd: number): void => files.close(fd),
    fstat: (fd: number, into: number): void => writeStat(memory, into, files.get(fd).stat()),
    fstatfs(fd: number, _size: number, into: number): void {
      files.get(fd);
      writeStatFs(memory, into, files.fs);
    },
    fchmod: (fd: number, mode: number): void => files.setAttributes(fd, { mode }),
    ftruncate: (fd: number, size: bigint): void => files.truncate(fd, Number(size)),
  };
}
