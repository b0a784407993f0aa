import { attempt, ErrnoError } from "../../fs/errno.ts";
import { type Stat, statOf } from "../../fs/inode.ts";
import { O_APPEND, O_CREAT, O_EXCL, O_RDONLY, O_RDWR, O_TRUNC, O_WRONLY } from "../../fs/open-flags.ts";
import type { ProcessFiles, Task } from "../../worker/syscalls.ts";
import { CHUNK_BYTES, type FileAnswer, type FileCall, MOUNTS } from "./protocol.ts";

const describe = ({ kind, size }: Stat): object => ({ kind: kind === "directory" ? kind : "file", size });

function whole(value: unknown): number {
  if (!Number.isSafeInteger(Number(value)) || Number(value) < 0) throw new ErrnoError("EINVAL");
  return Number(value);
}

function flagsOf([reads, writes, creates, isNew, truncates, appends]: readonly unknown[]): number {
  const access = writes || appends ? (reads ? O_RDWR : O_WRONLY) : O_RDONLY;
  const creation = isNew ? O_CREAT | O_EXCL : creates ? O_CREAT : 0;
  return access | creation | (truncates ? O_TRUNC : 0) | (appends ? O_APPEND : 0);
}

/** Serves the SDK's calls on the sandbox's own files, so the disk limits and `readOnly` hold as for any process. */
export class FileService {
  readonly #files: ProcessFiles;
  /** The SDK may close a file twice, so it never gets a number that is used again. */
  readonly #descriptors = new Map<number, number>();
  #lastHandle = 0;

  constructor(files: ProcessFiles) {
    this.#files = files;
  }

  *answer(call: FileCall): Task<FileAnswer> {
    try {
      return { value: (yield* this.#perform(call)) ?? null };
    } catch (error) {
      if (!(error instanceof ErrnoError)) throw error;
      // The SDK passes on only a few codes, and gives EIO for the rest.
      return { code: error.code === "EROFS" ? "EACCES" : error.code };
    }
  }

  #fdOf(handle: unknown): number {
    const fd = this.#descriptors.get(Number(handle));
    if (fd === undefined) throw new ErrnoError("EBADF");
    return fd;
  }

  *#perform({ mount, method, args: [first, ...rest] }: FileCall): Task<unknown> {
    const files = this.#files;
    const pathOf = (name: unknown): string => `${MOUNTS[mount]}/${name}`;
    switch (method) {
      case "stat":
        return describe(files.stat(pathOf(first)));
      case "readDir":
        return files.readdir(pathOf(first)).map(([name, inode]) => ({ name, ...describe(statOf(inode)) }));
      case "mkdir":
        return files.mkdir(pathOf(first));
      case "remove":
        return files.stat(pathOf(first), false).kind === "directory"
          ? files.rmdir(pathOf(first))
          : files.unlink(pathOf(first));
      case "rename":
        return files.rename(pathOf(first), pathOf(rest[0]));
      case "open":
        // A link could lead to a device or a stream, whose reads may block.
        if (files.kindOf(pathOf(first)) === undefined && attempt(() => files.stat(pathOf(first))))
          throw new ErrnoError("EACCES");
        this.#descriptors.set(++this.#lastHandle, files.open(pathOf(first), flagsOf(rest)));
        return this.#lastHandle;
      case "read": {
        const into = new Uint8Array(Math.min(whole(rest[1]), CHUNK_BYTES));
        return into.slice(0, yield* files.get(this.#fdOf(first)).read(into, whole(rest[0])));
      }
      case "write":
        return yield* files.get(this.#fdOf(first)).write(rest[1] as Uint8Array, whole(rest[0]));
      case "setLen":
        return files.truncate(this.#fdOf(first), whole(rest[0]));
      case "close":
        files.close(this.#fdOf(first));
        return void this.#descriptors.delete(Number(first));
      case "flush":
      case "sync":
        return undefined;
      default:
        throw new ErrnoError("ENOTSUP");
    }
  }
}
