import { readContent } from "../../fs/content.ts";
import { ErrnoError } from "../../fs/errno.ts";
import type { FileSystem } from "../../fs/file-system.ts";
import { bytesOf, type Device, type Inode, type Stat, statOf } from "../../fs/inode.ts";
import { O_ACCMODE, O_APPEND, O_RDONLY, O_WRONLY } from "../../fs/open-flags.ts";
import type { Handle } from "../../fs/open-inodes.ts";
import type { Task } from "../scheduling/task.ts";
import { releaseLocks } from "./locks.ts";
import type { OpenFile } from "./open-file.ts";

/** After this much work the kernel gets a turn. A read of random bytes stops short there. */
const SLICE_BYTES = 1 << 20;

export interface InodeFileHost {
  readonly fs: FileSystem;
  fillRandom(bytes: Uint8Array): void;
  onDiskFull(): void;
}

/** Tells the host when a call is refused for lack of space. */
export function usingDisk<Result>(host: InodeFileHost, call: () => Result): Result {
  try {
    return call();
  } catch (error) {
    if (error instanceof ErrnoError && error.code === "ENOSPC") host.onDiskFull();
    throw error;
  }
}

/** An open file, folder or device of the tree. Descriptors that share it share its offset. */
export class InodeFile implements OpenFile {
  readonly handle: Handle;
  offset = 0;
  appends: boolean;
  readonly #host: InodeFileHost;
  readonly #flags: number;

  constructor(host: InodeFileHost, handle: Handle, flags: number) {
    this.#host = host;
    this.handle = handle;
    this.#flags = flags;
    this.appends = (flags & O_APPEND) !== 0;
  }

  get fs(): FileSystem {
    return this.#host.fs;
  }

  get inode(): Inode {
    return this.#host.fs.inodeOf(this.handle);
  }

  get writable(): boolean {
    return (this.#flags & O_ACCMODE) !== O_RDONLY;
  }

  get isOpenForReading(): boolean {
    return (this.#flags & O_ACCMODE) !== O_WRONLY;
  }

  /** The same inode, with an offset and locks of its own. */
  reopen(flags: number): InodeFile {
    this.handle.holders++;
    return new InodeFile(this.#host, this.handle, flags);
  }

  *read(into: Uint8Array, position: number | null): Task<number> {
    if (!this.isOpenForReading) throw new ErrnoError("EBADF");
    const { inode } = this;
    if (inode.kind === "device") return yield* this.#readDevice(inode.device, into);
    if (inode.kind !== "file") throw new ErrnoError("EISDIR");
    const count = readContent(inode.content, position ?? this.offset, into);
    if (position === null) this.offset += count;
    return count;
  }

  *write(bytes: Uint8Array, position: number | null): Task<number> {
    if (!this.writable) throw new ErrnoError("EBADF");
    const { inode } = this;
    if (inode.kind === "device") {
      if (inode.device === "full") throw new ErrnoError("ENOSPC");
      return bytes.length;
    }
    // As on Linux, O_APPEND wins over a given position.
    const start = this.appends ? bytesOf(inode) : (position ?? this.offset);
    usingDisk(this.#host, (): void => this.#host.fs.write(this.handle, start, bytes));
    if (position === null && bytes.length > 0) this.offset = start + bytes.length;
    if (bytes.length >= SLICE_BYTES) yield;
    return bytes.length;
  }

  stat(): Stat {
    return statOf(this.inode);
  }

  readable(): boolean {
    return true;
  }

  /** As POSIX has it, closing any descriptor of a file drops all of the process's record locks on it. */
  onDescriptorClosed(table: object): void {
    releaseLocks(this.handle, table);
  }

  close(): void {
    releaseLocks(this.handle, this);
    this.#host.fs.release(this.handle);
  }

  *#readDevice(device: Device, into: Uint8Array): Task<number> {
    if (device === "null") return 0;
    if (device === "zero" || device === "full") return into.fill(0).length;
    const slice = into.subarray(0, SLICE_BYTES);
    const count = slice.length;
    this.#host.fillRandom(slice);
    if (count === SLICE_BYTES) yield;
    return count;
  }
}
