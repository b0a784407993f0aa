import { Buffer } from "node:buffer";
import nodeFs from "node:fs";
import { Readable, type ReadableOptions, Writable, type WritableOptions } from "node:stream";
import { outOfRange } from "../core/errors.ts";
import { validateInteger } from "../core/validate.ts";
import { toFd, toOptions, toPath } from "../fs/arguments.ts";

type Done = (error?: Error | null) => void;
type Handle = { fd: number; close(): Promise<void> };

interface StreamOptions {
  fd: number | Handle | null;
  flags: string | number;
  mode: number;
  start: number;
  end: number;
  autoClose: boolean;
  highWaterMark: number;
  /** Stand-ins for the calls that the stream makes. */
  fs: Partial<typeof nodeFs>;
}

/** What the two streams have in common: a descriptor that is opened late and closed once. */
class StreamFile {
  fd: number | null = null;
  readonly fs: typeof nodeFs;
  readonly path: string | undefined;
  readonly #handle: Handle | undefined;
  #busy = false;
  #afterCall: (() => void) | undefined;

  constructor(path: unknown, { fd, fs, start }: Partial<StreamOptions>) {
    this.fs = fs ? Object.setPrototypeOf({ ...fs }, nodeFs) : nodeFs;
    if (fd === undefined || fd === null) this.path = toPath(path);
    else this.fd = toFd(typeof fd === "object" ? fd.fd : fd);
    if (fd && typeof fd === "object") this.#handle = fd;
    if (start !== undefined) validateInteger(start, "start", 0);
  }

  open(stream: ReadStream | WriteStream, done: Done): void {
    if (this.path === undefined) {
      done();
      return;
    }
    this.fs.open(this.path, stream.flags, stream.mode, (error, fd): void => {
      if (!error) this.fd = fd;
      done(error);
      if (error) return;
      stream.emit("open", fd);
      stream.emit("ready");
    });
  }

  /** Wraps the callback of a read or write, so that closing waits for it. */
  during(callback: (error: Error | null, count: number) => void): (error: Error | null, count: number) => void {
    this.#busy = true;
    return (error, count): void => {
      this.#busy = false;
      const close = this.#afterCall;
      callback(error, count);
      close?.();
    };
  }

  close(cause: Error | null, done: Done): void {
    const { fd } = this;
    if (this.#busy) {
      this.#afterCall = (): void => this.close(cause, done);
      return;
    }
    this.fd = null;
    if (fd === null) done(cause);
    else if (this.#handle) this.#handle.close().then((): void => done(cause), done);
    else this.fs.close(fd, (error): void => done(error ?? cause));
  }
}

export class ReadStream extends Readable {
  readonly path: string | undefined;
  readonly flags: string | number;
  readonly mode: number;
  readonly start: number | undefined;
  readonly end: number;
  bytesRead = 0;
  readonly #file: StreamFile;

  constructor(path: unknown, given?: unknown) {
    const options = toOptions<StreamOptions>(given);
    const { highWaterMark = 65536, autoClose = true, start, end = Number.POSITIVE_INFINITY } = options;
    const file = new StreamFile(path, options);
    if (end !== Number.POSITIVE_INFINITY) validateInteger(end, "end", 0);
    if (start !== undefined && start > end) throw outOfRange("start", `<= "end" (here: ${end})`, start);
    super({ ...options, highWaterMark, autoDestroy: autoClose } as ReadableOptions);
    this.#file = file;
    this.path = this.#file.path;
    this.flags = options.flags ?? "r";
    this.mode = options.mode ?? 0o666;
    this.start = start;
    this.end = end;
  }

  get fd(): number | null {
    return this.#file.fd;
  }

  get pending(): boolean {
    return this.fd === null;
  }

  override _construct(done: Done): void {
    this.#file.open(this, done);
  }

  override _read(size: number): void {
    const position = (this.start ?? 0) + this.bytesRead;
    const wanted = Math.min(size, this.end + 1 - position);
    if (wanted <= 0) {
      this.push(null);
      return;
    }
    const buffer = Buffer.allocUnsafe(wanted);
    const pushChunk = this.#file.during((error, count): void => {
      if (error) this.destroy(error);
      if (this.destroyed) return;
      this.bytesRead += count;
      // A short chunk is copied, so that it does not keep the whole buffer alive.
      this.push(count === 0 ? null : count === wanted ? buffer : Buffer.from(buffer.subarray(0, count)));
    });
    this.#file.fs.read(this.fd as number, buffer, 0, wanted, this.start === undefined ? null : position, pushChunk);
  }

  override _destroy(error: Error | null, done: Done): void {
    this.#file.close(error, done);
  }

  close(callback?: () => void): void {
    if (callback && this.closed) process.nextTick(callback);
    else if (callback) this.once("close", callback);
    this.destroy();
  }
}

export class WriteStream extends Writable {
  readonly path: string | undefined;
  readonly flags: string | number;
  readonly mode: number;
  readonly start: number | undefined;
  bytesWritten = 0;
  readonly #file: StreamFile;

  constructor(path: unknown, given?: unknown) {
    const options = toOptions<StreamOptions>(given);
    const defaultEncoding = options.encoding ?? undefined;
    const file = new StreamFile(path, options);
    super({
      ...options,
      defaultEncoding,
      decodeStrings: true,
      autoDestroy: options.autoClose ?? true,
    } as WritableOptions);
    this.#file = file;
    this.path = this.#file.path;
    this.flags = options.flags ?? "w";
    this.mode = options.mode ?? 0o666;
    this.start = options.start;
  }

  get fd(): number | null {
    return this.#file.fd;
  }

  get pending(): boolean {
    return this.fd === null;
  }

  override _construct(done: Done): void {
    this.#file.open(this, done);
  }

  override _write(chunk: Buffer, _encoding: string, done: Done): void {
    const position = this.start === undefined ? null : this.start + this.bytesWritten;
    const finish = this.#file.during((error, count): void => {
      if (!error) this.bytesWritten += count;
      done(error);
    });
    this.#file.fs.write(this.fd as number, chunk, 0, chunk.length, position, finish);
  }

  override _writev(chunks: { chunk: Buffer }[], done: Done): void {
    this._write(Buffer.concat(chunks.map(({ chunk }): Buffer => chunk)), "buffer", done);
  }

  override _destroy(error: Error | null, done: Done): void {
    this.#file.close(error, done);
  }

  close(callback?: () => void): void {
    if (callback && this.closed) process.nextTick(callback);
    else if (callback) this.once("close", callback);
    this.once("finish", (): unknown => this.destroy()).end();
  }
}
