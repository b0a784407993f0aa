import { Buffer } from "node:buffer";
import { Transform, type TransformCallback } from "node:stream";
import { notProvided } from "../core/errors.ts";
import { queueIo } from "../core/event-loop.ts";
import { Codec, FORMATS, type Format, setting, type ZlibOptions } from "./codec.ts";
import { constants } from "./constants.ts";

/** A flush waits its turn among the writes as an empty chunk. */
const flushRequests = new WeakMap<Buffer, number>();

class Zlib extends Transform {
  readonly #codec: Codec;
  readonly #defaultFlush: number;
  #resume: (() => void) | undefined;

  constructor(format: Format, options: ZlibOptions) {
    super({ ...options, flush: undefined, encoding: undefined, objectMode: false, writableObjectMode: false });
    this.#defaultFlush = setting(options, "flush", 0, 5, constants.Z_NO_FLUSH);
    this.#codec = new Codec(format, options);
  }

  get bytesWritten(): number {
    return this.#codec.bytesRead;
  }

  flush(kind?: number | (() => void), callback?: () => void): void {
    const done = typeof kind === "function" ? kind : callback;
    if (this.writableEnded) {
      if (done && this.writableFinished) process.nextTick(done);
      else if (done) this.once("end", done);
      return;
    }
    const request = Buffer.alloc(0);
    flushRequests.set(request, typeof kind === "number" ? kind : constants.Z_FULL_FLUSH);
    this.write(request, done);
  }

  reset(): void {
    this.#codec.reset();
  }

  params(): never {
    throw notProvided("Changing the level of a zlib stream");
  }

  close(callback?: () => void): void {
    if (callback && this.closed) process.nextTick(callback);
    else if (callback) this.once("close", callback);
    this.destroy();
  }

  override _transform(chunk: Buffer, _encoding: string, done: TransformCallback): void {
    const isLast = this.writableEnded && this.writableLength === chunk.length;
    this.#start(chunk, isLast ? this.#codec.finishFlush : (flushRequests.get(chunk) ?? this.#defaultFlush), done);
  }

  override _flush(done: TransformCallback): void {
    this.#start(Buffer.alloc(0), this.#codec.finishFlush, done);
  }

  override _read(size: number): void {
    const resume = this.#resume;
    this.#resume = undefined;
    if (resume) resume();
    else super._read(size);
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    this.#codec.close();
    done(error);
  }

  #start(input: Buffer, flush: number, done: TransformCallback): void {
    const chunks = this.#codec.process(input, flush);
    // One chunk a turn, and none while the reader is behind, so that memory stays flat however far the data expands.
    const pump = (): void => {
      if (this.destroyed) return;
      let next: IteratorResult<Buffer, void>;
      try {
        next = chunks.next();
      } catch (error) {
        done(error as Error);
        return;
      }
      if (next.done) done();
      else if (this.push(next.value) || next.value.length < this.readableHighWaterMark) queueIo(pump);
      else this.#resume = (): void => queueIo(pump);
    };
    queueIo(pump);
  }
}

type ZlibClass = new (options?: ZlibOptions) => Zlib;

function classFor(format: Format): ZlibClass {
  const named = class extends Zlib {
    constructor(options?: ZlibOptions) {
      super(format, options ?? {});
    }
  };
  return Object.defineProperty(named, "name", { value: format });
}

export const classes = Object.fromEntries(
  FORMATS.map((format): [Format, ZlibClass] => [format, classFor(format)]),
) as Record<Format, ZlibClass>;
