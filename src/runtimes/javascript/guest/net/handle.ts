import type { NodeError } from "../core/errors.ts";
import { type Deferred, queueIo, whenReadable, whenWritable } from "../core/event-loop.ts";
import { system } from "../core/system.ts";
import { networkError } from "./addresses.ts";

const CHUNK_BYTES = 65_536;

type Done = (error?: Error) => void;

/** A descriptor that a stream owns. It never blocks: the event loop tells it when to go on. */
export class Handle {
  readonly fd: number;
  readonly isSocket: boolean;
  reading = false;
  bytesRead = 0;
  /** No bytes are the end. */
  onRead: (result: Uint8Array | Error) => void = () => {};
  #reader: Deferred | undefined;
  #writer: Deferred | undefined;
  #keepsAlive = true;
  #hasEnded = false;
  #hasClosed = false;
  #wasRefused = false;
  /** Ends the write that is waiting for room. */
  #cancelWrite: Done | undefined;

  constructor(fd: number, isSocket: boolean) {
    this.fd = fd;
    this.isSocket = isSocket;
  }

  readStart(): void {
    this.reading = true;
    if (this.#reader?.run || this.#hasEnded) return;
    this.#reader = whenReadable(this.fd, () => {
      this.readStart();
      this.#read();
    });
    this.#reader.keepsAlive = this.#keepsAlive;
  }

  readStop(): void {
    this.reading = false;
    if (this.#reader) this.#reader.run = undefined;
  }

  /** Reads now all that has come. */
  drain(): void {
    while (this.reading && system.isReady(this.fd)) this.#read();
  }

  /** Calls back at once if it all fits. */
  write(bytes: Uint8Array, done: Done): void {
    this.#cancelWrite = undefined;
    let written: number;
    try {
      written = bytes.length === 0 ? 0 : system.writeSome(this.fd, bytes);
    } catch (error) {
      done(networkError((error as NodeError).code, "write"));
      return;
    }
    if (written === bytes.length) {
      done();
      return;
    }
    if (written < 0) {
      // Over TCP, it takes one write to learn that the other end has gone.
      const isKnown = this.#wasRefused || !this.isSocket || bytes.length > CHUNK_BYTES;
      this.#wasRefused = true;
      done(isKnown ? networkError("EPIPE", "write") : undefined);
      return;
    }
    this.#cancelWrite = done;
    this.#writer = whenWritable(this.fd, () => this.write(bytes.subarray(written), done));
  }

  close(done?: () => void): void {
    if (done) queueIo(done);
    if (this.#hasClosed) return;
    this.#hasClosed = this.#hasEnded = true;
    this.readStop();
    if (this.#writer) this.#writer.run = undefined;
    system.close(this.fd);
    const cancel = this.#cancelWrite;
    if (cancel) process.nextTick(cancel, networkError("ECANCELED", "write"));
  }

  ref(): void {
    this.#hold(true);
  }

  unref(): void {
    this.#hold(false);
  }

  hasRef(): boolean {
    return this.#keepsAlive;
  }

  #hold(keepsAlive: boolean): void {
    this.#keepsAlive = keepsAlive;
    if (this.#reader) this.#reader.keepsAlive = keepsAlive;
  }

  #read(): void {
    let result: Uint8Array | Error;
    try {
      result = system.read(this.fd, CHUNK_BYTES);
      this.bytesRead += result.length;
    } catch (error) {
      // The kernel's own words may name the host and the reason.
      const { code, message } = error as NodeError;
      result = networkError(code, "read", message === "connection reset by peer" ? code : `${code}: ${message}`);
    }
    if (result instanceof Error || result.length === 0) {
      this.#hasEnded = true;
      this.readStop();
    }
    this.onRead(result);
  }
}
