import { ErrnoError } from "../../fs/errno.ts";
import type { FileSystem } from "../../fs/file-system.ts";
import { O_ACCMODE, O_CREAT, O_RDONLY, O_TRUNC } from "../../fs/open-flags.ts";
import { InodeFile, type PathAt, type Process, ProcessFiles } from "../../worker/syscalls.ts";
import type { Descriptors } from "../wasi/descriptors.ts";
import { preopenFolders } from "../wasi/preopens.ts";
import { ALL_RIGHTS } from "../wasi/rights.ts";
import { viewOf } from "../wasi/view.ts";
import { MOUNTS } from "./toolchain.ts";

/** Hears of each use of the sandbox's files: a path that is only looked at, or nothing for any other use. */
export type Observer = (path?: string) => void;

/** Where the private side holds a file that a tool names by its descriptor. */
const BORROWED_FD = 0;

/** A process's files as a tool sees them: the sandbox's, with the toolchain's folders laid over them. */
export class Mounts {
  /** The toolchain's tree and the scratch files, which cost the sandbox no disk and show in no listing. */
  readonly own: ProcessFiles;
  /** While it is set: gives the private file that a tool reads in place of one of the sandbox's, if there is one. */
  substitute: ((path: string) => string | undefined) | undefined;
  readonly #sandbox: ProcessFiles;
  readonly #observe: Observer;
  #descriptors: Descriptors | undefined;

  constructor(process: Process, fs: FileSystem, observe: Observer) {
    this.#sandbox = process.files;
    this.#observe = observe;
    this.own = new ProcessFiles({
      fs,
      cwd: "/",
      descriptors: new Map(),
      newPipe: () => process.newPipe(),
      fillRandom(): void {},
      onDiskFull(): void {
        process.refuse("memory");
      },
    });
  }

  get files(): ProcessFiles {
    const look = <Result>(at: PathAt, call: (files: ProcessFiles, at: PathAt) => Result): Result =>
      this.#route(at, true, call);
    const change = (at: PathAt, call: (files: ProcessFiles, at: PathAt) => void): void => this.#route(at, false, call);
    return viewOf(this.#sandbox, {
      open: (at, flags) => this.#open(at, flags),
      stat: (at, follow) => {
        const substitute = this.#substituteFor(at);
        return substitute ? this.own.stat(substitute) : look(at, (files, path) => files.stat(path, follow));
      },
      readlink: (at) => look(at, (files, path) => files.readlink(path)),
      mkdir: (at) => change(at, (files, path) => files.mkdir(path)),
      rmdir: (at) => change(at, (files, path) => files.rmdir(path)),
      unlink: (at) => change(at, (files, path) => files.unlink(path)),
      symlink: (target, at) => change(at, (files, path) => files.symlink(target, path)),
      link: (from, to) => this.#sandbox.link(...this.#bothOutside(from, to)),
      rename: (from, to) =>
        this.#isOwn(from) && this.#isOwn(to)
          ? this.own.rename(this.#pathOf(from), this.#pathOf(to))
          : this.#sandbox.rename(...this.#bothOutside(from, to)),
      truncate: (fd, size) => this.#onDescriptor(fd, (files, at) => files.truncate(at, size)),
      setAttributes: (target, changes, follow) =>
        typeof target === "number"
          ? this.#onDescriptor(target, (files, at) => files.setAttributes(at, changes))
          : change(target, (files, path) => files.setAttributes(path, changes, follow)),
    });
  }

  /** With `isSealed` the tool gets nothing of the sandbox, so what it makes can be shared with others. */
  preopen(descriptors: Descriptors, isSealed: boolean): number {
    this.#descriptors = descriptors;
    let fd = isSealed ? 3 : preopenFolders(this.#sandbox, descriptors);
    for (const path of isSealed ? ["/"] : MOUNTS) {
      this.#sandbox.renumber(this.#adopt(this.own.openFolder(path)), fd);
      descriptors.adopt(fd++, ALL_RIGHTS, ALL_RIGHTS).preopen = path;
    }
    return fd;
  }

  #isOwn(at: PathAt | number): boolean {
    const file = typeof at === "string" ? undefined : this.#sandbox.get(typeof at === "number" ? at : at.fd);
    return file instanceof InodeFile && file.fs === this.own.fs;
  }

  /** The tools start every path at a folder that was open from the start. */
  #pathOf(at: PathAt): string {
    if (typeof at === "string") return at;
    const folder = this.#descriptors?.get(at.fd).preopen;
    if (folder === undefined) throw new ErrnoError("EPERM");
    return folder === "/" ? at.path : `${folder}/${at.path}`;
  }

  #route<Result>(at: PathAt, onlyLooks: boolean, call: (files: ProcessFiles, at: PathAt) => Result): Result {
    if (this.#isOwn(at)) return call(this.own, this.#pathOf(at));
    this.#observe(onlyLooks ? this.#pathOf(at) : undefined);
    return call(this.#sandbox, at);
  }

  #substituteFor(at: PathAt): string | undefined {
    if (!this.substitute || this.#isOwn(at)) return undefined;
    const path = this.#pathOf(at);
    this.#observe(path);
    return this.substitute(path);
  }

  #bothOutside(from: PathAt, to: PathAt): [PathAt, PathAt] {
    if (this.#isOwn(from) || this.#isOwn(to)) throw new ErrnoError("EXDEV");
    this.#observe();
    return [from, to];
  }

  #onDescriptor(fd: number, call: (files: ProcessFiles, fd: number) => void): void {
    if (this.#isOwn(fd)) {
      this.own.assign(BORROWED_FD, this.#sandbox.get(fd));
      call(this.own, BORROWED_FD);
    } else {
      this.#observe();
      call(this.#sandbox, fd);
    }
  }

  #open(at: PathAt, flags: number): number {
    const onlyLooks = (flags & O_ACCMODE) === O_RDONLY && !(flags & (O_CREAT | O_TRUNC));
    const substitute = onlyLooks && this.#substituteFor(at);
    if (substitute) return this.#adopt(this.own.open(substitute, flags));
    const fd = this.#route(at, onlyLooks, (files, path) => files.open(path, flags));
    if (this.#isOwn(at)) return this.#adopt(fd);
    // What a folder lists or a device gives is not known again by its path.
    if (this.#sandbox.get(fd).stat().kind !== "file") this.#observe();
    return fd;
  }

  /** Moves a descriptor of the private side into the process's own table. */
  #adopt(fd: number): number {
    try {
      return this.#sandbox.adopt(this.own.get(fd));
    } finally {
      this.own.close(fd);
    }
  }
}
