import { attempt, ErrnoError } from "../../../fs/errno.ts";
import type { Stat } from "../../../fs/inode.ts";
import type { OpenFile, ProcessFiles, Task } from "../../../worker/syscalls.ts";
import type { ServiceContext } from "./service.ts";

/** The fuel for one call, or for one entry of a listing. */
const CALL_COST = 1000;
const READ_BYTES = 65536;

type Kind = Stat["kind"];
/** A `Stat` as a list, which crosses into the guest faster than an object. Times are access, modify, change, birth. */
export type StatRow = [kind: Kind, ino: number, mode: number, nlink: number, size: number, ...times: number[]];

export interface FsService {
  open(path: string, flags: number, mode: number): number;
  close(fd: number): void;
  readable(fd: number): boolean;
  read(fd: number, into: Uint8Array, position: number | null): Task<number>;
  /** Reads to the end, as UTF-8 text or as bytes. */
  readAll(fd: number, asText: boolean): Task<string | Uint8Array>;
  /** Writes all of the data, text as UTF-8, and returns its length in bytes. */
  write(fd: number, data: string | Uint8Array, position: number | null): Task<number>;
  /** False when either is not a regular file. */
  clone(fromFd: number, toFd: number): boolean;
  truncate(fd: number, size: number): void;
  stat(target: string | number, follow: boolean): StatRow;
  exists(path: string): boolean;
  access(path: string, permissions: number): void;
  chmod(target: string | number, mode: number): void;
  utimes(target: string | number, atimeMs: number, mtimeMs: number, follow: boolean): void;
  readdir(path: string): [names: string[], kinds: Kind[]];
  realpath(path: string): string;
  readlink(path: string): string;
  mkdir(path: string, mode: number): void;
  rmdir(path: string): void;
  unlink(path: string): void;
  rename(from: string, to: string): Task<void>;
  link(from: string, to: string): void;
  symlink(target: string, path: string): void;
  usage(): { bytes: number; freeBytes: number; files: number; freeFiles: number };
}

function count(value: number): number {
  if (!Number.isSafeInteger(value) || value < 0) throw new ErrnoError("EINVAL");
  return value;
}

function time(value: number): number {
  if (!Number.isFinite(value)) throw new ErrnoError("EINVAL");
  return value;
}

function bytes(value: Uint8Array): Uint8Array {
  if (!(value instanceof Uint8Array)) throw new ErrnoError("EINVAL");
  return value;
}

const offset = (position: number | null): number | null => (position === null ? null : count(position));

/** Holds what it reads against the memory limit, which is what ends a read of an endless file. */
function* readToEnd(context: ServiceContext, file: OpenFile): Task<Uint8Array> {
  let buffer = new Uint8Array();
  let length = 0;
  let release = (): void => {};
  try {
    for (;;) {
      if (length === buffer.length) {
        const capacity = length === 0 ? (file.stat().size || READ_BYTES) + 1 : length * 2;
        release();
        release = (): void => {};
        release = context.hold(capacity);
        const larger = new Uint8Array(capacity);
        larger.set(buffer);
        buffer = larger;
      }
      const read = yield* file.read(buffer.subarray(length), null);
      if (read === 0) return buffer.subarray(0, length);
      length += read;
      context.charge(read);
      if (read > READ_BYTES) yield;
    }
  } finally {
    release();
  }
}

export default function createFsService(context: ServiceContext & { files: ProcessFiles }): FsService {
  const { files } = context;
  const encoder = new TextEncoder();
  const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

  const path = (value: string): string => {
    if (typeof value !== "string") throw new ErrnoError("EINVAL");
    context.charge(CALL_COST + value.length);
    return value;
  };
  const descriptor = (value: number): number => {
    context.charge(CALL_COST);
    return value;
  };
  const file = (fd: number): OpenFile => files.get(descriptor(fd));
  const either = (target: string | number): string | number =>
    typeof target === "number" ? descriptor(target) : path(target);

  return {
    open: (name, flags, mode): number => files.open(path(name), flags | 0, count(mode)),
    close: (fd): void => files.close(descriptor(fd)),
    readable: (fd): boolean => attempt((): boolean => file(fd).readable()) ?? true,

    *read(fd, into, position): Task<number> {
      const read = yield* file(fd).read(bytes(into), offset(position));
      context.charge(read);
      return read;
    },

    *readAll(fd, asText): Task<string | Uint8Array> {
      const all = yield* readToEnd(context, file(fd));
      return asText ? decoder.decode(all) : all;
    },

    *write(fd, data, position): Task<number> {
      const target = file(fd);
      const all = typeof data === "string" ? encoder.encode(data) : bytes(data);
      const start = offset(position);
      context.charge(all.length);
      let written = 0;
      do written += yield* target.write(all.subarray(written), start === null ? null : start + written);
      while (written < all.length);
      return written;
    },

    clone: (fromFd, toFd): boolean => files.clone(descriptor(fromFd), toFd),
    truncate: (fd, size): void => files.truncate(descriptor(fd), count(size)),

    stat(target, follow): StatRow {
      const stat = typeof target === "number" ? file(target).stat() : files.stat(path(target), follow === true);
      const { kind, ino, mode, nlink, size, atimeMs, mtimeMs, ctimeMs, birthtimeMs } = stat;
      return [kind, ino, mode, nlink, size, atimeMs, mtimeMs, ctimeMs, birthtimeMs];
    },

    exists: (name): boolean => attempt((): Stat => files.stat(path(name))) !== undefined,
    access: (name, permissions): void => files.access(path(name), count(permissions)),
    chmod: (target, mode): void => files.setAttributes(either(target), { mode: count(mode) }),
    utimes: (target, atimeMs, mtimeMs, follow): void =>
      files.setAttributes(either(target), { atimeMs: time(atimeMs), mtimeMs: time(mtimeMs) }, follow === true),

    readdir(name): [string[], Kind[]] {
      const entries = files.readdir(path(name));
      context.charge(entries.length * CALL_COST);
      return [entries.map(([child]): string => child), entries.map(([, inode]): Kind => inode.kind)];
    },

    realpath: (name): string => files.realpath(path(name)),
    readlink: (name): string => files.readlink(path(name)),
    mkdir: (name, mode): void => files.mkdir(path(name), count(mode)),
    rmdir: (name): void => files.rmdir(path(name)),
    unlink: (name): void => files.unlink(path(name)),

    *rename(from, to): Task<void> {
      // Moving a folder may check the length of every path below it, so the limits are looked at first.
      if (files.kindOf(path(from)) === "directory") yield;
      files.rename(from, path(to));
    },

    link: (from, to): void => files.link(path(from), path(to)),
    symlink: (target, name): void => files.symlink(path(target), path(name)),

    usage(): ReturnType<FsService["usage"]> {
      const { options, freeBytes, tree } = files.fs;
      const freeFiles = Math.max(0, options.maxFiles - tree.files);
      return { bytes: options.diskBytes, freeBytes, files: options.maxFiles, freeFiles };
    },
  };
}
