import { ErrnoError } from "../../fs/errno.ts";
import type { OpenFile } from "./open-file.ts";

const MAX_DESCRIPTORS = 1024;

/** How many descriptors each open file has, over all processes. */
const holders = new WeakMap<OpenFile, number>();

function hold(file: OpenFile): void {
  holders.set(file, (holders.get(file) ?? 0) + 1);
}

function release(file: OpenFile, table: DescriptorTable): void {
  file.onDescriptorClosed?.(table);
  const left = (holders.get(file) ?? 0) - 1;
  holders.set(file, left);
  if (left === 0) file.close();
}

export class DescriptorTable {
  readonly #files: (OpenFile | undefined)[] = [];
  /** Files that have lost their number for a while. */
  readonly #saved = new Set<{ readonly file: OpenFile | undefined }>();

  get(fd: number): OpenFile {
    const file = this.find(fd);
    if (!file) throw new ErrnoError("EBADF");
    return file;
  }

  find(fd: number): OpenFile | undefined {
    return Number.isInteger(fd) ? this.#files[fd] : undefined;
  }

  has(file: OpenFile): boolean {
    return this.#files.includes(file);
  }

  toMap(): Map<number, OpenFile> {
    return new Map(this.#files.flatMap((file, fd) => (file ? [[fd, file] as const] : [])));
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
  set(fd: number, file: OpenFile | undefined): void {
    if (!(Number.isInteger(fd) && fd >= 0 && fd < MAX_DESCRIPTORS)) throw new ErrnoError("EBADF");
    // No holes, which `indexOf` would pass over.
    while (this.#files.length < fd) this.#files.push(undefined);
    const before = this.#files[fd];
    this.#files[fd] = file;
    if (file) hold(file);
    if (before) release(before, this);
  }

  close(fd: number): void {
    this.get(fd);
    this.set(fd, undefined);
  }

  /** Gives a file another number, and closes whatever had that one. */
  move(from: number, to: number): void {
    this.set(to, this.get(from));
    if (from !== to) this.close(from);
  }

  /** Returns the function that makes the number mean again what it does now. Called with false, it only lets go. */
  save(fd: number): (restores?: boolean) => void {
    if (this.#saved.size >= MAX_DESCRIPTORS * 8) throw new ErrnoError("EMFILE");
    const saved = { file: this.find(fd) };
    if (saved.file) hold(saved.file);
    this.#saved.add(saved);
    return (restores = true): void => {
      if (!this.#saved.delete(saved)) return;
      if (restores && this.find(fd) !== saved.file) this.set(fd, saved.file);
      if (saved.file) release(saved.file, this);
    };
  }

  closeAll(): void {
    const files = [...this.#files.splice(0), ...Array.from(this.#saved, ({ file }) => file)];
    this.#saved.clear();
    for (const file of files) if (file) release(file, this);
  }
}
