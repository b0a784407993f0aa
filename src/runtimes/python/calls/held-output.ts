import { InodeFile, type OpenFile, type Process, roomIn } from "../../../worker/syscalls.ts";
import { Address, HELD_BYTES } from "../engine/layout.ts";
import type { GuestMemory } from "../engine/memory.ts";

/** Calls that can neither see a file nor let another process run. */
const HARMLESS_CALLS: ReadonlySet<string> = new Set(["clock", "growHeap", "monotonicMs", "nowMs", "splitTime"]);

/**
 * The buffer of stdout and stderr. Python's own would be lost with a stopped run, and a call to the host for each
 * `print` would be slow. So Python writes unbuffered, and `_Py_write` in additions.wat copies the bytes to a place that
 * the host knows. The host writes them out before anything could tell the difference: at any other call, at each
 * refuelling, and when the process ends for whatever reason.
 *
 * The guest may hold only what the file is sure to take without waiting, so writing out never waits. That stays true
 * until another process runs, by when the permission has been taken back.
 */
export class HeldOutput {
  readonly #process: Process;
  readonly #memory: GuestMemory;
  #file: OpenFile | undefined;
  #room = 0;

  constructor(process: Process, memory: GuestMemory) {
    this.#process = process;
    this.#memory = memory;
  }

  /** After a write that succeeded, lets the next ones to that descriptor be held. */
  allow(fd: number, file: OpenFile): void {
    if (fd !== 1 && fd !== 2) return;
    const freeBytes = file instanceof InodeFile ? this.#process.files.fs.freeBytes : HELD_BYTES;
    this.#file = file;
    this.#room = Math.min(HELD_BYTES, roomIn(file), freeBytes);
    this.#memory.setWord(Address.heldFd, fd);
    this.#memory.setWord(Address.heldRoom, this.#room);
  }

  beforeCall(name: string): void {
    if (this.#file && !HARMLESS_CALLS.has(name)) this.flush();
  }

  /** Writes what is held, and takes the permission back. It throws as a write does. */
  flush(): void {
    const file = this.#file;
    if (!file) return;
    const memory = this.#memory;
    // The guest can write any number there.
    const count = Math.min(memory.word(Address.heldCount) >>> 0, this.#room);
    this.#file = undefined;
    memory.setWord(Address.heldRoom, 0);
    memory.setWord(Address.heldCount, 0);
    if (count > 0) file.write(memory.slice(Address.heldBytes, count), null).next();
  }
}
