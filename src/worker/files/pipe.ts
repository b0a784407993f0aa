import { ErrnoError } from "../../fs/errno.ts";
import type { MemoryAccount } from "../../limits/memory-account.ts";
import type { Task } from "../scheduling/task.ts";
import { type OpenFile, pipeStat, type Stat } from "./open-file.ts";

const CAPACITY = 65_536;
/** A write of at most this much is never mixed with another's. */
const ATOMIC_BYTES = 4096;
const FIRST_BUFFER_BYTES = 1024;

export interface PipeHost {
  readonly memory: MemoryAccount;
  /** True if whoever reads this end cannot run before the writer has finished, so that the pipe must hold it all. */
  isHeldUp(reader: OpenFile): boolean;
  /** Called for a write that nobody can read. It may end the writer by throwing. */
  onBroken(): void;
  onOverflow(): never;
}

/** The bytes between a pipe's two ends. */
export class Pipe {
  readonly reader: PipeEnd = new PipeEnd(this, true);
  readonly writer: PipeEnd = new PipeEnd(this, false);
  readonly #host: PipeHost;
  #buffer = new Uint8Array(0);
  #start = 0;
  #end = 0;
  #claimed = CAPACITY;

  constructor(host: PipeHost) {
    if (!host.memory.claim(CAPACITY)) throw new ErrnoError("ENOMEM");
    this.#host = host;
  }

  get size(): number {
    return this.#end - this.#start;
  }

  room(): number {
    if (!this.reader.isOpen) return Number.POSITIVE_INFINITY;
    const free = CAPACITY - this.size;
    if (free >= ATOMIC_BYTES) return free;
    return this.#host.isHeldUp(this.reader) ? CAPACITY : 0;
  }

  peek(): Uint8Array {
    return this.#buffer.subarray(this.#start, this.#end);
  }

  take(into: Uint8Array): number {
    const count = Math.min(into.length, this.size);
    into.set(this.#buffer.subarray(this.#start, this.#start + count));
    this.#start += count;
    return count;
  }

  put(bytes: Uint8Array): void {
    if (!this.reader.isOpen) {
      this.#host.onBroken();
      throw new ErrnoError("EPIPE");
    }
    if (this.#end + bytes.length > this.#buffer.length) this.#makeRoom(this.size + bytes.length);
    this.#buffer.set(bytes, this.#end);
    this.#end += bytes.length;
  }

  onClose(): void {
    if (this.reader.isOpen) return;
    this.#host.memory.release(this.#claimed);
    this.#buffer = new Uint8Array(0);
    this.#claimed = this.#start = this.#end = 0;
  }

  #makeRoom(needed: number): void {
    const kept = this.#buffer.subarray(this.#start, this.#end);
    if (needed > this.#buffer.length) {
      const most = needed > CAPACITY ? this.#claimed + this.#host.memory.available : CAPACITY;
      const length = Math.max(needed, Math.min(most, Math.max(FIRST_BUFFER_BYTES, this.#buffer.length * 2)));
      if (!this.#host.memory.claim(Math.max(0, length - this.#claimed))) this.#host.onOverflow();
      this.#claimed = Math.max(this.#claimed, length);
      this.#buffer = new Uint8Array(length);
    }
    this.#buffer.set(kept);
    [this.#start, this.#end] = [0, kept.length];
  }
}

export class PipeEnd implements OpenFile {
  readonly pipe: Pipe;
  readonly reads: boolean;
  isOpen = true;

  constructor(pipe: Pipe, reads: boolean) {
    this.pipe = pipe;
    this.reads = reads;
  }

  *read(into: Uint8Array, position: number | null): Task<number> {
    this.#check(true, position);
    while (into.length > 0 && !this.readable()) yield { ready: (): boolean => this.readable() };
    return this.pipe.take(into);
  }

  *write(bytes: Uint8Array, position: number | null): Task<number> {
    this.#check(false, position);
    for (let at = 0; at < bytes.length; ) {
      while (this.room() === 0) yield { ready: (): boolean => this.room() > 0 };
      const piece = bytes.subarray(at, at + this.room());
      this.pipe.put(piece);
      at += piece.length;
    }
    return bytes.length;
  }

  stat(): Stat {
    return pipeStat();
  }

  readable(): boolean {
    // As on Linux, polling the other end tells when its reader has gone.
    return this.reads ? this.pipe.size > 0 || !this.pipe.writer.isOpen : !this.pipe.reader.isOpen;
  }

  peek(): Uint8Array {
    return this.pipe.peek();
  }

  room(): number {
    return this.reads ? 0 : this.pipe.room();
  }

  close(): void {
    this.isOpen = false;
    this.pipe.onClose();
  }

  #check(reads: boolean, position: number | null): void {
    if (reads !== this.reads) throw new ErrnoError("EBADF");
    if (position !== null) throw new ErrnoError("ESPIPE");
  }
}
