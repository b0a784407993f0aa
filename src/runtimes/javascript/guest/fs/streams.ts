import { Buffer } from "node:buffer";
import nodeFs from "node:fs";
import { Readable, Writable } from "node:stream";
import { outOfRange } from "../core/errors.ts";
import { validateInteger } from "../core/validate.ts";
import { toFd, toOptions, toPath } from "./arguments.ts";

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

const FILE = Symbol("file");

interface FileFields {
  fd: number | null;
  path: string | undefined;
  flags: string | number;
  mode: number;
  start: number | undefined;
  autoClose: boolean;
  open?(): void;
  [FILE]: StreamFile;
}

type FileStream = FileFields & (Readable | Writable);
type Reading = FileFields & Readable & { end: number; bytesRead: number };
type Writing = FileFields & Writable & { bytesWritten: number };

/** What the two streams have in common: a descriptor that is opened late and closed once. */
class StreamFile {
  readonly #stream: FileStream;
  readonly fs: typeof nodeFs;
  readonly #handle: Handle | undefined;
  #busy = false;
  #afterCall: (() => void) | undefined;

  constructor(stream: FileStream, path: unknown, { fd, fs, start }: Partial<StreamOptions>) {
    this.#stream = stream;
    stream.fd = null;
    this.fs = fs ? Object.setPrototypeOf({ ...fs }, nodeFs) : nodeFs;
    if (fd === undefined || fd === null) stream.path = toPath(path);
    else stream.fd = toFd(typeof fd === "object" ? fd.fd : fd);
    if (fd && typeof fd === "object") this.#handle = fd;
    if (start !== undefined) validateInteger(start, "start", 0);
  }

  open(done: Done): void {
    const stream = this.#stream;
    if (stream.path === undefined) done();
    else if (stream.open) this.#awaitOwnOpen(done);
    else {
      this.fs.open(stream.path, stream.flags, stream.mode, (error, fd): void => {
        if (!error) stream.fd = fd;
        done(error);
        if (error) return;
        stream.emit("open", fd);
        stream.emit("ready");
      });
    }
  }

  /** A subclass's `open`, such as that of graceful-fs, says by an event how it went. */
  #awaitOwnOpen(done: Done): void {
    const stream = this.#stream;
    const { emit } = stream as Readable;
    stream.emit = (name: string, ...args: unknown[]): boolean => {
      if (name === "open" || name === "error") {
        stream.emit = emit;
        done(name === "error" ? (args[0] as Error) : null);
      }
      return name === "error" || emit.call(stream, name, ...args);
    };
    stream.open?.();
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
    const { fd } = this.#stream;
    if (this.#busy) {
      this.#afterCall = (): void => this.close(cause, done);
      return;
    }
    this.#stream.fd = null;
    if (fd === null) done(cause);
    else if (this.#handle) this.#handle.close().then((): void => done(cause), done);
    else this.fs.close(fd, (error): void => done(error ?? cause));
  }
}

function setUp(stream: FileStream, path: unknown, options: Partial<StreamOptions>, usualFlags: string): void {
  Object.defineProperty(stream, FILE, { value: new StreamFile(stream, path, options) });
  const { flags, mode, start, autoClose } = options;
  Object.assign(stream, { flags: flags ?? usualFlags, mode: mode ?? 0o666, start, autoClose: autoClose ?? true });
}

const sharedMethods = {
  get pending(): boolean {
    return this.fd === null;
  },
  _construct(done: Done): void {
    this[FILE].open(done);
  },
  _destroy(error: Error | null, done: Done): void {
    this[FILE].close(error, done);
  },
} as ThisType<FileStream>;

type StreamClass<Stream> = new (path: unknown, options?: unknown) => Stream;

/** The streams are functions, not classes, because libraries inherit with `ReadStream.apply(this, arguments)`. */
function inherit<Stream>(
  create: (this: Stream, path: unknown, given?: unknown) => Stream,
  base: { prototype: object },
  methods: ThisType<Stream>,
): StreamClass<Stream> {
  Object.setPrototypeOf(create, base);
  Object.setPrototypeOf(create.prototype, base.prototype);
  for (const source of [sharedMethods, methods])
    Object.defineProperties(create.prototype, Object.getOwnPropertyDescriptors(source));
  return create as unknown as StreamClass<Stream>;
}

function whenClosed(stream: FileStream, callback?: () => void): void {
  if (callback && stream.closed) process.nextTick(callback);
  else if (callback) (stream as Readable).once("close", callback);
}

export const ReadStream = inherit<Reading>(
  function ReadStream(path, given): Reading {
    if (!((this as unknown) instanceof ReadStream)) return Reflect.construct(ReadStream, [path, given]);
    const options = toOptions<StreamOptions>(given);
    const { highWaterMark = 65536, start, end = Number.POSITIVE_INFINITY } = options;
    setUp(this, path, options, "r");
    if (end !== Number.POSITIVE_INFINITY) validateInteger(end, "end", 0);
    if (start !== undefined && start > end) throw outOfRange("start", `<= "end" (here: ${end})`, start);
    Reflect.apply(Readable, this, [{ ...options, highWaterMark, autoDestroy: this.autoClose }]);
    return Object.assign(this, { end, bytesRead: 0 });
  },
  Readable,
  {
    _read(size: number): void {
      const position = (this.start ?? 0) + this.bytesRead;
      const wanted = Math.min(size, this.end + 1 - position);
      if (wanted <= 0) {
        this.push(null);
        return;
      }
      const buffer = Buffer.allocUnsafe(wanted);
      const pushChunk = this[FILE].during((error, count): void => {
        if (error) this.destroy(error);
        if (this.destroyed) return;
        this.bytesRead += count;
        // A short chunk is copied, so that it does not keep the whole buffer alive.
        this.push(count === 0 ? null : count === wanted ? buffer : Buffer.from(buffer.subarray(0, count)));
      });
      this[FILE].fs.read(this.fd as number, buffer, 0, wanted, this.start === undefined ? null : position, pushChunk);
    },
    close(callback?: () => void): void {
      whenClosed(this, callback);
      this.destroy();
    },
  },
);

export const WriteStream = inherit<Writing>(
  function WriteStream(path, given): Writing {
    if (!((this as unknown) instanceof WriteStream)) return Reflect.construct(WriteStream, [path, given]);
    const options = toOptions<StreamOptions>(given);
    setUp(this, path, options, "w");
    const defaultEncoding = options.encoding ?? undefined;
    Reflect.apply(Writable, this, [{ ...options, defaultEncoding, decodeStrings: true, autoDestroy: this.autoClose }]);
    return Object.assign(this, { bytesWritten: 0 });
  },
  Writable,
  {
    _write(chunk: Buffer, _encoding: string, done: Done): void {
      const position = this.start === undefined ? null : this.start + this.bytesWritten;
      const finish = this[FILE].during((error, count): void => {
        if (!error) this.bytesWritten += count;
        done(error);
      });
      this[FILE].fs.write(this.fd as number, chunk, 0, chunk.length, position, finish);
    },
    _writev(chunks: { chunk: Buffer }[], done: Done): void {
      this._write(Buffer.concat(chunks.map(({ chunk }): Buffer => chunk)), "buffer" as BufferEncoding, done);
    },
    close(callback?: () => void): void {
      whenClosed(this, callback);
      this.once("finish", (): unknown => this.destroy()).end();
    },
  },
);
