import { Buffer } from "node:buffer";
import nodeFs from "node:fs";
import type { FileHandle } from "node:fs/promises";
import { Readable, Writable } from "node:stream";
import { nodeError, outOfRange } from "../core/errors.ts";
import { validateFunction, validateInteger } from "../core/validate.ts";
import { warnOfDeprecation } from "../process/warnings.ts";
import { validateBoolean } from "../util/validate.ts";
import { toFd, toOptions, toPath } from "./arguments.ts";

type Done = (error?: Error | null) => void;
type Handle = FileHandle & { once?(event: "close", listener: () => void): unknown };

interface StreamOptions {
  fd: number | Handle | null;
  flags: string | number;
  mode: number;
  start: number;
  end: number;
  autoClose: boolean;
  flush: boolean;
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

/** A stream over a FileHandle works through its methods. */
function callsOn(handle: Handle): typeof nodeFs {
  const through =
    (name: string) =>
    (_fd: number, ...args: unknown[]): void => {
      const done = args.pop() as (error: unknown, count?: number) => void;
      Reflect.get(handle, name)
        .apply(handle, args)
        .then((result?: Record<string, number>) => done(null, result?.bytesRead ?? result?.bytesWritten), done);
    };
  return {
    read: through("read"),
    write: through("write"),
    writev: through("writev"),
    fsync: through("sync"),
    close: through("close"),
  } as never;
}

/** What the two streams have in common: a descriptor that is opened late and closed once. */
class StreamFile {
  readonly #stream: FileStream;
  readonly fs: typeof nodeFs;
  readonly #flushes: boolean;
  #busy = false;
  #afterCall: (() => void) | undefined;

  constructor(stream: FileStream, path: unknown, { fd, fs, start, flush }: Partial<StreamOptions>) {
    this.#stream = stream;
    stream.fd = null;
    this.fs = fs ? Object.setPrototypeOf({ ...fs }, nodeFs) : nodeFs;
    const isWriter = stream instanceof Writable;
    for (const name of fs ? ["open", "close", isWriter ? "write" : "read"] : [])
      validateFunction(Reflect.get(this.fs, name), `options.fs.${name}`);
    if (fs?.writev && isWriter) validateFunction(fs.writev, "options.fs.writev");
    if (fs && fd && typeof fd === "object")
      throw nodeError(Error, "ERR_METHOD_NOT_IMPLEMENTED", "The FileHandle with fs method is not implemented");
    validateBoolean(flush ?? false, "options.flush");
    this.#flushes = Boolean(flush);
    if (fd === undefined || fd === null) stream.path = toPath(path);
    else stream.fd = toFd(typeof fd === "object" ? fd.fd : fd);
    if (fd && typeof fd === "object") {
      this.fs = callsOn(fd);
      fd.once?.("close", () => stream.destroy());
    }
    if (start !== undefined) validateInteger(start, "start", 0);
  }

  open(done: Done): void {
    const stream = this.#stream;
    if (stream.path === undefined) done();
    else if (stream.open && stream.open !== sharedOpen) this.#awaitOwnOpen(done);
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
    const finish = (failure?: Error | null): void => {
      this.fs.close(fd as number, (error): void => done(error ?? failure ?? cause));
      this.#stream.fd = null;
    };
    if (fd === null) done(cause);
    else if (this.#flushes) this.fs.fsync(fd, finish);
    else finish();
  }
}

function withInherited<Options extends object>(options: Options): Options {
  const copy = {} as Options;
  for (const name in options) if (name in options) copy[name] = options[name];
  return copy;
}

function setUp(stream: FileStream, path: unknown, options: Partial<StreamOptions>, usualFlags: string): void {
  Object.defineProperty(stream, FILE, { value: new StreamFile(stream, path, options) });
  const { flags, mode, start, autoClose } = options;
  Object.assign(stream, { flags: flags ?? usualFlags, mode: mode ?? 0o666, start, autoClose: autoClose ?? true });
}

function sharedOpen(this: FileStream): void {
  const name = this instanceof Writable ? "WriteStream" : "ReadStream";
  warnOfDeprecation("DEP0135", `${name}.prototype.open() is deprecated`);
}

const sharedMethods = {
  open: sharedOpen,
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
    const options = withInherited(toOptions<StreamOptions>(given));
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
        // Without `autoClose`, the descriptor is the program's to close, whatever happens.
        if (error && !this.autoClose) this.emit("error", error);
        else if (error) this.destroy(error);
        if (error || this.destroyed) return;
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
    const options = withInherited(toOptions<StreamOptions>(given));
    setUp(this, path, options, "w");
    const defaultEncoding = options.encoding ?? undefined;
    Reflect.apply(Writable, this, [{ ...options, defaultEncoding, decodeStrings: true, autoDestroy: this.autoClose }]);
    return Object.assign(this, { bytesWritten: 0 });
  },
  Writable,
  {
    _write(chunk: Buffer, encoding: BufferEncoding, done: Done): void {
      const position = this.start === undefined ? null : this.start + this.bytesWritten;
      const finish = this[FILE].during((error, count): void => {
        const written = error ? 0 : count;
        this.bytesWritten += written;
        // The program's own `fs` may write a part, or ask for another try.
        const mayGoOn = !error || (error as NodeJS.ErrnoException).code === "EAGAIN";
        if (mayGoOn && written < chunk.length && !this.destroyed) this._write(chunk.subarray(written), encoding, done);
        else done(error);
      });
      this[FILE].fs.write(this.fd as number, chunk, 0, chunk.length, position, finish);
    },
    _writev(chunks: { chunk: Buffer }[], done: Done): void {
      const buffers = chunks.map(({ chunk }): Buffer => chunk);
      const finish = this[FILE].during((error, count): void => {
        const rest = Buffer.concat(buffers).subarray(error ? 0 : count);
        if (!error) this.bytesWritten += count;
        if (!error && rest.length > 0) this._write(rest, "buffer" as BufferEncoding, done);
        else done(error);
      });
      this[FILE].fs.writev(
        this.fd as number,
        buffers,
        (this.start === undefined ? null : this.start + this.bytesWritten) as number,
        finish,
      );
    },
    close(callback?: () => void): void {
      whenClosed(this, callback);
      this.once("finish", (): unknown => this.destroy()).end();
    },
  },
);
