import { attempt } from "../../fs/errno.ts";
import type { Stat } from "../../fs/inode.ts";
import { InodeFile, type OpenFile, type ProcessFiles } from "../../worker/syscalls.ts";
import { Failure } from "./errno.ts";
import type { Listing } from "./listing.ts";
import { ALL_RIGHTS, Right, rightsFor, WRITING_RIGHTS } from "./rights.ts";

export const FdFlag = { append: 1, nonblock: 4, all: 31 } as const;

/** What WASI knows of one of the kernel's descriptors. */
export interface Descriptor {
  readonly file: OpenFile;
  readonly kind: Stat["kind"];
  flags: number;
  rights: number;
  /** The most rights that what is opened through it can have. */
  inheriting: number;
  /** For a folder that was open from the start: the name that the program knows it by. */
  preopen?: string;
  listing?: Listing;
}

/** A process's descriptors as WASI shows them, under the kernel's own numbers. */
export class Descriptors {
  readonly #files: ProcessFiles;
  readonly #known = new Map<number, Descriptor>();

  constructor(files: ProcessFiles) {
    this.#files = files;
    for (const fd of [0, 1, 2]) {
      const isOpen = attempt(() => files.get(fd));
      if (isOpen) this.adopt(fd, ALL_RIGHTS & ~(fd === 0 ? WRITING_RIGHTS : Right.read), 0);
    }
  }

  /** Takes in a descriptor that the kernel has opened, with those of `rights` that suit its kind. */
  adopt(fd: number, rights: number, inheriting: number): Descriptor {
    const file = this.#files.get(fd);
    const { kind } = file.stat();
    const descriptor = {
      file,
      kind,
      flags: file instanceof InodeFile && file.appends ? FdFlag.append : 0,
      rights: rights & rightsFor(kind),
      inheriting: kind === "directory" ? inheriting : 0,
    };
    this.#known.set(fd, descriptor);
    return descriptor;
  }

  get(fd: number, rights = 0): Descriptor {
    const descriptor = this.#known.get(fd);
    if (!descriptor) throw new Failure("EBADF");
    const missing = rights & ~descriptor.rights;
    if (missing === 0) return descriptor;
    // The errors that POSIX gives come first.
    if (descriptor.kind === "pipe" && missing & (Right.seek | Right.tell | Right.advise)) throw new Failure("ESPIPE");
    if (descriptor.kind === "directory" && missing & Right.read) throw new Failure("EISDIR");
    throw new Failure(missing & (Right.read | WRITING_RIGHTS) ? "EBADF" : "ENOTCAPABLE");
  }

  folder(fd: number, rights: number): Descriptor {
    if (this.get(fd).kind !== "directory") throw new Failure("ENOTDIR");
    return this.get(fd, rights);
  }

  /** A file of the tree, as opposed to a stream. */
  seekable(fd: number, rights: number): InodeFile {
    const { file } = this.get(fd, rights);
    if (!(file instanceof InodeFile)) throw new Failure("ESPIPE");
    return file;
  }

  close(fd: number): void {
    this.get(fd);
    this.#files.close(fd);
    this.#known.delete(fd);
  }

  renumber(from: number, to: number): void {
    const descriptor = this.get(from);
    this.get(to);
    this.#files.renumber(from, to);
    this.#known.delete(from);
    this.#known.set(to, descriptor);
  }
}
