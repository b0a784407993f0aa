import type { OpenFile, Process, Task } from "../../worker/syscalls.ts";
import { encode, nextIndex } from "./text.ts";

/** The size of one read or write, which is also what a pipe holds. */
export const CHUNK_BYTES = 1 << 16;

const CALL_UNITS = 2000;

/** Writes every byte, a chunk at a time, and bills for it. */
export function* writeAll(process: Process, file: OpenFile, bytes: Uint8Array): Task<void> {
  for (let done = 0; done < bytes.length; ) {
    const count = yield* file.write(bytes.subarray(done, done + CHUNK_BYTES), null);
    done += count;
    process.charge(CALL_UNITS + count);
    if (done < bytes.length) yield;
  }
}

/** Buffered output to a descriptor. `write` never blocks, so flush when `isFull`. Failures are `ErrnoError`s. */
export class Writer {
  readonly fd: number;
  readonly #process: Process;
  #text = "";

  constructor(process: Process, fd: number) {
    this.#process = process;
    this.fd = fd;
  }

  get isFull(): boolean {
    return this.#text.length >= CHUNK_BYTES;
  }

  get isEmpty(): boolean {
    return this.#text.length === 0;
  }

  write(text: string): void {
    this.#text += text;
  }

  /** Writes at once, after what is buffered. */
  *writeBytes(bytes: Uint8Array): Task<void> {
    if (!this.isEmpty) yield* this.flush();
    yield* writeAll(this.#process, this.#process.files.get(this.fd), bytes);
  }

  *flush(): Task<void> {
    const text = this.#text;
    this.#text = "";
    for (let start = 0, end = 0; start < text.length; start = end) {
      end = nextIndex(text, start + 2 * CHUNK_BYTES);
      yield* writeAll(this.#process, this.#process.files.get(this.fd), encode(text.slice(start, end)));
      if (end < text.length) yield;
    }
  }
}
