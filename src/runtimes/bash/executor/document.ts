import { ErrnoError } from "../../../fs/errno.ts";
import { encode } from "../../../programs/kit/text.ts";
import { done, type OpenFile, pipeStat, type Stat, type Task } from "../../../worker/syscalls.ts";
import type { Shell } from "./shell.ts";

/** A here-document. It reads as a pipe does, and counts as its shell's memory until it is closed. */
export class Document implements OpenFile {
  readonly #shell: Shell;
  readonly #claimed: number;
  #rest: Uint8Array;

  constructor(shell: Shell, text: string) {
    this.#shell = shell;
    this.#rest = encode(text);
    this.#claimed = shell.claim(this.#rest.length);
    shell.process.charge(text.length);
  }

  peek(): Uint8Array {
    return this.#rest;
  }

  read(into: Uint8Array, position: number | null): Task<number> {
    if (position !== null) throw new ErrnoError("ESPIPE");
    const bytes = this.#rest.subarray(0, into.length);
    into.set(bytes);
    this.#rest = this.#rest.subarray(bytes.length);
    return done(bytes.length);
  }

  write(): Task<number> {
    throw new ErrnoError("EBADF");
  }

  stat(): Stat {
    return pipeStat();
  }

  readable(): boolean {
    return true;
  }

  close(): void {
    this.#shell.release(this.#claimed);
  }
}
