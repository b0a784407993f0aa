import { EventEmitter } from "node:events";
import type { Readable } from "node:stream";
import { loadBuiltin, loadLazy } from "../core/lazy.ts";
import type { Options } from "./arguments.ts";
import { read, transferWithCallback } from "./callbacks.ts";
import { closeSync, fdatasyncSync, fsyncSync, ftruncateSync, readvSync, writeSync, writevSync } from "./contents.ts";
import { fchmodSync, fchownSync, fstatSync, futimesSync } from "./metadata.ts";
import { later, readWhole, resultsOf, writeWhole } from "./promised.ts";

const streams = (): typeof import("./streams.ts") => loadLazy("fs/streams");
const readv = transferWithCallback(readvSync, "bytesRead", "buffers");

/** Node's results have no prototype, which shows when they are printed. */
const bare = (fields: object): object => Object.assign(Object.create(null), fields);

export class FileHandle extends EventEmitter {
  #fd: number;

  constructor(fd: number) {
    super();
    this.#fd = fd;
  }

  get fd(): number {
    return this.#fd;
  }

  async read(...args: unknown[]): Promise<object> {
    // Without a buffer first, there are only options.
    const [bytesRead, buffer] = await resultsOf(
      read,
      this.#open("read"),
      ...(ArrayBuffer.isView(args[0]) ? args : [args[0] ?? {}]),
    );
    return bare({ bytesRead, buffer });
  }

  async readv(buffers: unknown, position?: unknown): Promise<object> {
    const [bytesRead] = await resultsOf(readv, this.#open("readv"), buffers, position);
    return bare({ bytesRead, buffers });
  }

  write(buffer: unknown, offset?: unknown, length?: unknown, position?: unknown): Promise<object> {
    return this.#use("write", (fd): object =>
      bare({ bytesWritten: writeSync(fd, buffer, offset, length, position), buffer }),
    );
  }

  writev(buffers: unknown, position?: unknown): Promise<object> {
    return this.#use("writev", (fd): object => bare({ bytesWritten: writevSync(fd, buffers, position), buffers }));
  }

  async readFile(options?: unknown): Promise<unknown> {
    return readWhole(this.#open("readFile"), options);
  }

  async writeFile(data: unknown, options?: unknown): Promise<void> {
    return writeWhole(this.#open("writeFile"), data, options, "w");
  }

  appendFile(data: unknown, options?: unknown): Promise<void> {
    return this.writeFile(data, options);
  }

  stat(options?: Options): Promise<unknown> {
    return this.#use("fstat", (fd): unknown => fstatSync(fd, options));
  }

  truncate(length?: unknown): Promise<void> {
    return this.#use("ftruncate", (fd): void => ftruncateSync(fd, length));
  }

  chmod(mode: unknown): Promise<void> {
    return this.#use("fchmod", (fd): void => fchmodSync(fd, mode));
  }

  chown(uid: unknown, gid: unknown): Promise<void> {
    return this.#use("fchown", (fd): void => fchownSync(fd, uid, gid));
  }

  utimes(atime: unknown, mtime: unknown): Promise<void> {
    return this.#use("futimes", (fd): void => futimesSync(fd, atime, mtime));
  }

  sync(): Promise<void> {
    return this.#use("fsync", fsyncSync);
  }

  datasync(): Promise<void> {
    return this.#use("fdatasync", fdatasyncSync);
  }

  createReadStream(options?: object): Readable {
    return new (streams().ReadStream)(undefined, { ...options, fd: this });
  }

  createWriteStream(options?: object): object {
    return new (streams().WriteStream)(undefined, { ...options, fd: this });
  }

  readLines(options?: object): object {
    const readline = loadBuiltin<typeof import("node:readline")>("readline");
    return readline.createInterface({ input: this.createReadStream(options), crlfDelay: Number.POSITIVE_INFINITY });
  }

  readableWebStream(): object {
    const { Readable } = loadBuiltin<typeof import("node:stream")>("stream");
    return Readable.toWeb(this.createReadStream({ autoClose: false }));
  }

  readonly close = async (): Promise<void> => {
    const fd = this.#fd;
    if (fd < 0) return;
    this.#fd = -1;
    this.emit("close");
    await later((): void => closeSync(fd));
  };

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  #open(syscall: string): number {
    if (this.#fd < 0) throw Object.assign(new Error("file closed"), { code: "EBADF", syscall });
    return this.#fd;
  }

  #use<Result>(syscall: string, work: (fd: number) => Result): Promise<Result> {
    return later((): Result => work(this.#open(syscall)));
  }
}
