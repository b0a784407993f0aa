import { decode } from "../../../programs/kit/text.ts";
import { InodeFile, type OpenFile, type Task } from "../../../worker/syscalls.ts";
import type { Shell } from "./shell.ts";

const READ_UNITS = 300;
const STEP_BYTES = 256;

/** Reads from a descriptor that others share, so it never takes a byte more than it returns. */
export class ExactReader {
  readonly #shell: Shell;
  readonly #file: OpenFile;
  #buffer = new Uint8Array(STEP_BYTES);
  #used = 0;

  constructor(shell: Shell, file: OpenFile) {
    this.#shell = shell;
    this.#file = file;
  }

  /** What has been read since the last call. It is still there after a read that was interrupted. */
  take(): string {
    const text = decode(this.#buffer.subarray(0, this.#used));
    this.#used = 0;
    return text;
  }

  /** Reads through the next `delimiter`, which is not kept. False if the input ends first. */
  *through(delimiter: number): Task<boolean> {
    const file = this.#file;
    const seekable = file instanceof InodeFile && file.inode.kind === "file" ? file : undefined;
    for (;;) {
      const ahead = file.peek?.().subarray(0, STEP_BYTES);
      const wanted = seekable ? STEP_BYTES : ahead?.length ? ahead.indexOf(delimiter) + 1 || ahead.length : 1;
      const space = this.#space(wanted);
      const count = yield* file.read(space, null);
      const end = space.subarray(0, count).indexOf(delimiter);
      this.#used += end < 0 ? count : end;
      if (seekable && end >= 0) seekable.offset -= count - end - 1;
      if (this.#shell.process.spend(READ_UNITS + count)) yield;
      if (end >= 0 || count === 0) return end >= 0;
    }
  }

  /** Reads one character. False at the end. */
  *character(): Task<boolean> {
    for (let [left, isFirst] = [1, true]; left > 0; left--, isFirst = false) {
      if ((yield* this.#file.read(this.#space(1), null)) === 0) return !isFirst;
      const byte = this.#buffer[this.#used++] as number;
      if (isFirst && byte >= 0xc2 && byte < 0xf5 && !this.#shell.isBytewise)
        left += byte < 0xe0 ? 1 : byte < 0xf0 ? 2 : 3;
    }
    if (this.#shell.process.spend(READ_UNITS)) yield;
    return true;
  }

  #space(count: number): Uint8Array {
    if (this.#used + count > this.#buffer.length) {
      this.#shell.ensureRoom(2 * this.#buffer.length);
      const larger = new Uint8Array(2 * this.#buffer.length);
      larger.set(this.#buffer);
      this.#buffer = larger;
    }
    return this.#buffer.subarray(this.#used, this.#used + count);
  }
}
