import { Buffer } from "node:buffer";
import { finished, Transform, type TransformCallback } from "node:stream";
import { callable, inherit } from "../core/callable.ts";
import { queueIo } from "../core/event-loop.ts";
import { Codec, type Coder, checkRange, FORMATS, type Format, openCoder, type ZlibOptions } from "./codec.ts";
import { constants } from "./constants.ts";

/** A flush waits its turn among the writes as an empty chunk. */
const flushRequests = new WeakMap<Buffer, number>();
const RESUME = Symbol("resume");

function start(stream: Zlib, input: Buffer, flush: number, done: TransformCallback): void {
  const coder = stream._coder;
  const readBefore = coder.bytesRead;
  const chunks = coder.process(input, flush);
  // One chunk a turn, and none while the reader is behind, so that memory stays flat however far the data expands.
  const pump = (): void => {
    if (stream.destroyed) {
      done();
      return;
    }
    let next: IteratorResult<Buffer, void>;
    try {
      next = chunks.next();
    } catch (error) {
      stream.destroy(error as Error);
      return;
    }
    if (next.done) {
      // What follows the compressed data is not ours.
      if (coder.hasEnded && coder.bytesRead - readBefore < input.length) stream.push(null);
      done();
    } else if (stream.push(next.value) || next.value.length < stream.readableHighWaterMark) queueIo(pump);
    else stream[RESUME] = (): void => queueIo(pump);
  };
  queueIo(pump);
}

/** Packages such as tar use the names with an underscore. */
class Zlib extends Transform {
  declare _coder: Coder;
  declare _handle: { close(): void } | null;
  declare [RESUME]: (() => void) | undefined;

  get bytesWritten(): number {
    return this._coder.bytesRead;
  }

  get bytesRead(): number {
    return this._coder.bytesRead;
  }

  get _closed(): boolean {
    return !this._handle;
  }

  flush(kind?: number | (() => void), callback?: () => void): void {
    const done = typeof kind === "function" ? kind : callback;
    if (this.writableEnded) {
      if (done && this.writableFinished) process.nextTick(done);
      else if (done) this.once("end", done);
      return;
    }
    const request = Buffer.alloc(0);
    flushRequests.set(request, typeof kind === "number" ? kind : this._coder.flushes.full);
    this.write(request, done);
  }

  reset(): void {
    if (!this._handle) throw new Error("zlib binding closed");
    this._coder.reset();
  }

  params(level: unknown, strategy: unknown, callback?: () => void): void {
    const settings = [checkRange(level, "level", -1, 9, -1), checkRange(strategy, "strategy", 0, 4, 0)] as const;
    this.flush(constants.Z_SYNC_FLUSH, () => {
      if (this._handle && this._coder instanceof Codec) this._coder.tune(...settings);
      callback?.();
    });
  }

  close(callback?: () => void): void {
    if (callback) finished(this, callback);
    this.destroy();
  }

  _processChunk(chunk: Uint8Array, flush: number): Buffer {
    return Buffer.concat([...this._coder.process(chunk, flush)]);
  }

  override _transform(chunk: Buffer, _encoding: string, done: TransformCallback): void {
    const { usual, finish } = this._coder.flushes;
    const isLast = this.writableEnded && this.writableLength === chunk.length;
    start(this, chunk, isLast ? finish : (flushRequests.get(chunk) ?? usual), done);
  }

  override _flush(done: TransformCallback): void {
    start(this, Buffer.alloc(0), this._coder.flushes.finish, done);
  }

  /** The writer has finished even if nobody reads. The last of the output follows, from "prefinish". */
  override _final(done: () => void): void {
    done();
  }

  override _read(size: number): void {
    const resume = this[RESUME];
    this[RESUME] = undefined;
    if (resume) resume();
    else super._read(size);
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    this._handle?.close();
    this._handle = null;
    done(error);
  }
}

type ZlibClass = new (options?: ZlibOptions) => Zlib;

function classFor(format: Format): ZlibClass {
  class Members extends Zlib {
    static setUp(self: Zlib, given?: ZlibOptions): void {
      const options = given ?? {};
      const coder = openCoder(format, options);
      inherit(self, Transform, {
        ...options,
        flush: undefined,
        encoding: null,
        objectMode: false,
        writableObjectMode: false,
      });
      self._coder = coder;
      self._handle = { close: (): void => coder.close() };
    }
  }
  return callable(Object.defineProperty(Members, "name", { value: format }));
}

export const classes = Object.fromEntries(
  FORMATS.map((format): [Format, ZlibClass] => [format, classFor(format)]),
) as Record<Format, ZlibClass>;
