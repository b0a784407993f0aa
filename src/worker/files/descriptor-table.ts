import { ErrnoError } from "../../fs/errno.ts";
import type { OpenFile } from "../open-file.ts";

const MAX_DESCRIPTORS = 1024;

export class DescriptorTable {
  readonly #files: (OpenFile | undefined)[];

  constructor(files: readonly OpenFile[]) {
    this.#files = [...files];
  }

  get(fd: number): OpenFile {
    const file = Number.isInteger(fd) ? this.#files[fd] : undefined;
    if (!file) throw new ErrnoError("EBADF");
    return file;
  }

  /** Takes the lowest free number. `open` runs only if there is one, so that a full table creates no file. */
  add(open: () => OpenFile): number {
    const gap = this.#files.indexOf(undefined);
    const fd = gap < 0 ? this.#files.length : gap;
    if (fd >= MAX_DESCRIPTORS) throw new ErrnoError("EMFILE");
    this.#files[fd] = open();
    return fd;
  }

  close(fd: number): void {
    const file = this.get(fd);
    this.#files[fd] = undefined;
    if (!this.#files.includes(file)) file.close();
  }

  /** Gives a file another number, and closes whatever had that one. */
  move(from: number, to: number): void {
    const file = this.get(from);
    if (!(Number.isInteger(to) && to >= 0 && to < MAX_DESCRIPTORS)) throw new ErrnoError("EBADF");
    if (from === to) return;
    if (this.#files[to]) this.close(to);
    // No holes, which `indexOf` would pass over.
    while (this.#files.length < to) this.#files.push(undefined);
    this.#files[to] = file;
    this.#files[from] = undefined;
  }

  closeAll(): void {
    for (const file of new Set(this.#files.splice(0))) file?.close();
  }
}
