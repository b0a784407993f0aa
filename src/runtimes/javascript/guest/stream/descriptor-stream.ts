import { Buffer } from "node:buffer";
import { Duplex } from "node:stream";
import { type Deferred, whenReadable, whenWritable } from "../core/event-loop.ts";
import { system } from "../core/system.ts";
import { resuming } from "./resuming.ts";

const CHUNK_BYTES = 65_536;

type Done = (error?: Error | null) => void;

/** A socket is one descriptor for both. */
export interface Descriptors {
  readonly readFd?: number;
  readonly writeFd?: number;
}

/** A stream over descriptors that it owns. It never blocks: the event loop tells it when to go on. */
export class DescriptorStream extends Duplex {
  bytesRead = 0;
  bytesWritten = 0;
  isShared = false;
  #readFd: number | undefined;
  #writeFd: number | undefined;
  #reader: Deferred | undefined;
  #writer: Deferred | undefined;
  #keepsAlive = true;
  /** What was asked of it before it had descriptors. */
  #waiting: (() => void)[] | undefined = [];

  /** Without descriptors it waits for `open`. */
  constructor(descriptors: Descriptors | undefined, options?: object) {
    super({
      ...options,
      ...(descriptors && { readable: descriptors.readFd !== undefined, writable: descriptors.writeFd !== undefined }),
    } as object);
    if (descriptors) this.open(descriptors);
  }

  override _read(): void {
    if (this.#waiting?.push(() => this._read())) return;
    const fd = this.#readFd;
    if (fd === undefined || this.#reader?.run) return;
    this.#reader = whenReadable(fd, () => this.#readFrom(fd));
    this.#reader.keepsAlive = this.#keepsAlive;
  }

  override _write(chunk: Uint8Array, encoding: BufferEncoding, done: Done): void {
    if (this.#waiting?.push(() => this._write(chunk, encoding, done))) return;
    const fd = this.#writeFd as number;
    const written = chunk.length === 0 ? 0 : system.writeSome(fd, chunk);
    this.bytesWritten += Math.max(written, 0);
    this.noteActivity();
    if (written < 0) done(Object.assign(new Error("write EPIPE"), { errno: -32, code: "EPIPE", syscall: "write" }));
    else if (written === chunk.length) done();
    else this.#writer = whenWritable(fd, () => this._write(chunk.subarray(written), encoding, done));
  }

  override _final(done: Done): void {
    if (this.#waiting?.push(() => this._final(done))) return;
    if (this.#writeFd !== undefined) this.finishWriting(this.#writeFd);
    this.#writeFd = undefined;
    done();
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    for (const watcher of [this.#reader, this.#writer]) if (watcher) watcher.run = undefined;
    for (const fd of new Set([this.#readFd, this.#writeFd])) if (fd !== undefined) system.close(fd);
    this.#readFd = this.#writeFd = undefined;
    done(error);
  }

  /** Gives the descriptor for a child to inherit, and leaves the reading to that child. */
  share(): number | undefined {
    this.isShared = true;
    return this.#readFd ?? this.#writeFd;
  }

  ref(): this {
    return this.#hold(true);
  }

  unref(): this {
    return this.#hold(false);
  }

  protected open({ readFd, writeFd }: Descriptors): void {
    const waiting = this.#waiting ?? [];
    [this.#readFd, this.#writeFd, this.#waiting] = [readFd, writeFd, undefined];
    for (const goOn of waiting) goOn();
  }

  protected noteActivity(): void {}

  protected finishWriting(fd: number): void {
    system.close(fd);
  }

  #readFrom(fd: number): void {
    let bytes: Uint8Array;
    try {
      bytes = system.read(fd, CHUNK_BYTES);
    } catch (error) {
      this.destroy(error as Error);
      return;
    }
    this.bytesRead += bytes.length;
    this.noteActivity();
    resuming(
      () => this.push(bytes.length > 0 ? Buffer.from(bytes.buffer) : null),
      () => this.read(0),
    );
    // With no reader, the end would never be announced.
    if (bytes.length === 0) this.read(0);
  }

  #hold(keepsAlive: boolean): this {
    this.#keepsAlive = keepsAlive;
    if (this.#reader) this.#reader.keepsAlive = keepsAlive;
    return this;
  }
}
