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

  /** Takes the first free number from `lowest` on. `open` runs only if there is one, so a full table creates no file. */
  add(open: () => OpenFile, lowest = 0): number {
    const gap = this.#files.indexOf(undefined, lowest);
    const fd = gap < 0 ? Math.max(this.#files.length, lowest) : gap;
    if (fd >= MAX_DESCRIPTORS) throw new ErrnoError("EMFILE");
    this.set(fd, open());
    return fd;
  }

  /** Closes whatever else had that number. */
  set(fd: number, file: OpenFile): void {
    if (!(Number.isInteger(fd) && fd >= 0 && fd < MAX_DESCRIPTORS)) throw new ErrnoError("EBADF");
    if (this.#files[fd] && this.#files[fd] !== file) this.close(fd);
    // No holes, which `indexOf` would pass over.
    while (this.#files.length < fd) this.#files.push(undefined);
    this.#files[fd] = file;
  }

  close(fd: number): void {
    const file = this.get(fd);
    this.#files[fd] = undefined;
    if (!this.#files.includes(file)) file.close();
  }

  /** Gives a file another number, and closes whatever had that one. */
  move(from: number, to: number): void {
    this.set(to, this.get(from));
    if (from !== to) this.#files[from] = undefined;
  }

  closeAll(): void {
    for (const file of new Set(this.#files.splice(0))) file?.close();
  }
}
