import { ErrnoError } from "../../fs/errno.ts";
import type { Guest } from "../../runtimes/wasi/system-call.ts";
import { Exited, type Task } from "../../worker/syscalls.ts";

const BATCH_BYTES = 1 << 15;
const WRITE_FAILED = 2;

/** Emscripten's libc writes stdout a line at a time, which costs more than making the lines. This gathers them. */
export class BatchedOutput {
  readonly #bytes = new Uint8Array(BATCH_BYTES);
  #used = 0;

  /** Takes the arguments of `fd_write`. False if they do not fit. */
  take({ memory, process }: Guest, vectorsAt: number, count: number, resultAt: number): boolean {
    const pieces = memory.vectors(vectorsAt, count);
    const size = pieces.reduce((sum, piece) => sum + piece.length, 0);
    if (this.#used + size > BATCH_BYTES) return false;
    for (const piece of pieces) {
      this.#bytes.set(piece, this.#used);
      this.#used += piece.length;
    }
    process.charge(size);
    memory.record(resultAt, 4).setUint32(0, size, true);
    return true;
  }

  *flush({ process }: Guest): Task<void> {
    const bytes = this.#bytes.subarray(0, this.#used);
    this.#used = 0;
    try {
      if (bytes.length > 0) yield* process.files.get(1).write(bytes, null);
    } catch (error) {
      if (!(error instanceof ErrnoError)) throw error;
      yield* process.print("stderr", `jq: error: writing output failed: ${error.message}\n`);
      throw new Exited(WRITE_FAILED);
    }
  }
}
