// The synchronous calls that open, read and write files. The other two styles of `fs` are built on them.
import { inEncoding, isUtf8Name } from "../core/bytes.ts";
import { invalidArgType, invalidArgValue, outOfRange } from "../core/errors.ts";
import { validateInteger, validateObject } from "../core/validate.ts";
import { warnOfDeprecation } from "../process/warnings.ts";
import { validateBoolean } from "../util/validate.ts";
import { type Options, toData, toFd, toFlags, toMode, toOptions, toPath, toWindow } from "./arguments.ts";
import { call, host } from "./system.ts";

type Range = [offset?: unknown, length?: unknown, position?: unknown];

/** A range is given as three arguments or as one object. */
function toRange(range: Range): Range {
  const [first] = range;
  if (typeof first !== "object" || first === null) return range;
  const { offset, length, position } = first as Record<string, unknown>;
  return [offset, length, position];
}

function toPosition(position: unknown): number | null {
  return (typeof position === "number" || typeof position === "bigint") && position >= 0
    ? Math.min(Number(position), Number.MAX_SAFE_INTEGER)
    : null;
}

export function openSync(file: unknown, flags?: unknown, mode?: unknown): number {
  const path = toPath(file);
  return call("open", (): number => host.open(path, toFlags(flags), toMode(mode, 0o666)), path);
}

export function closeSync(fd: unknown): void {
  call("close", (): void => host.close(toFd(fd)));
}

/** Uses a descriptor as it is, or opens a path for the length of the call. */
export function withFile<Result>(file: unknown, flags: unknown, mode: unknown, use: (fd: number) => Result): Result {
  if (typeof file === "number") return use(toFd(file));
  const fd = openSync(file, flags, mode);
  try {
    return use(fd);
  } finally {
    host.close(fd);
  }
}

export function readSync(fd: unknown, buffer: unknown, ...range: Range): number {
  toFd(fd);
  if (range.length === 1 && range[0] !== null && range[0] !== undefined && ArrayBuffer.isView(buffer))
    validateObject(range[0], "options");
  const [offset, length, position] = toRange(range);
  if (length && (buffer as ArrayBufferView | undefined)?.byteLength === 0) {
    throw invalidArgValue("buffer", buffer, "is empty and cannot be written");
  }
  const into = toWindow(buffer, offset, length);
  if (typeof position !== "bigint") validateInteger(position ?? -1, "position", -1);
  else if (position < -1n || position + BigInt(into.length) >= 2n ** 63n)
    throw outOfRange("position", "a place in a file", position);
  return into.length && call("read", (): number => host.read(fd as number, into, toPosition(position)));
}

export function writeSync(fd: unknown, data: unknown, ...range: Range): number {
  toFd(fd);
  const isBytes = ArrayBuffer.isView(data);
  // After text come a position and an encoding.
  const [first, second, third] = isBytes ? toRange(range) : range;
  const payload = isBytes ? toWindow(data, first, second) : toData(data, second, "buffer");
  return call("write", (): number => host.write(fd as number, payload, toPosition(isBytes ? third : first)));
}

function transferEach(transfer: typeof readSync, fd: unknown, buffers: unknown, position: unknown): number {
  if (!Array.isArray(buffers) || !buffers.every(ArrayBuffer.isView)) {
    throw invalidArgType("buffers", "an ArrayBufferView[]", buffers);
  }
  const start = toPosition(position);
  let total = 0;
  for (const buffer of buffers) {
    const count = transfer(fd, buffer, 0, buffer.byteLength, start === null ? null : start + total);
    total += count;
    if (count < buffer.byteLength) break;
  }
  return total;
}

export function readvSync(fd: unknown, buffers: unknown, position?: unknown): number {
  return transferEach(readSync, fd, buffers, position);
}

export function writevSync(fd: unknown, buffers: unknown, position?: unknown): number {
  return transferEach(writeSync, fd, buffers, position);
}

export function readFileSync(file: unknown, options?: unknown): string | Buffer {
  const { encoding, flag } = toOptions(options);
  const data = withFile(file, flag, undefined, (fd): string | Uint8Array =>
    call("read", (): string | Uint8Array => host.readAll(fd, isUtf8Name(encoding))),
  );
  return typeof data === "string" ? data : inEncoding(data, encoding);
}

function writeWhole(file: unknown, data: unknown, { encoding, mode, flag, flush }: Options, defaultFlag: string): void {
  // No write is ever held back, so there is nothing to flush.
  validateBoolean(flush ?? false, "options.flush");
  const payload = toData(data, encoding);
  withFile(file, flag || defaultFlag, mode, (fd): number => call("write", (): number => host.write(fd, payload, null)));
}

export function writeFileSync(file: unknown, data: unknown, options?: unknown): void {
  writeWhole(file, data, toOptions(options), "w");
}

export function appendFileSync(file: unknown, data: unknown, options?: unknown): void {
  writeWhole(file, data, toOptions(options), "a");
}

export function ftruncateSync(fd: unknown, length: unknown = 0): void {
  validateInteger(length, "len");
  call("ftruncate", (): void => host.truncate(toFd(fd), Math.max(0, length)));
}

export function truncateSync(file: unknown, length?: unknown): void {
  if (typeof file === "number")
    warnOfDeprecation(
      "DEP0081",
      "Using fs.truncate with a file descriptor is deprecated. Please use fs.ftruncate with a file descriptor instead.",
    );
  withFile(file, "r+", undefined, (fd): void => ftruncateSync(fd, length));
}

/** Writes are never held back, so only the descriptor is left to check. */
export function fsyncSync(fd: unknown): void {
  call("fsync", (): unknown => host.stat(toFd(fd), true));
}

export function fdatasyncSync(fd: unknown): void {
  call("fdatasync", (): unknown => host.stat(toFd(fd), true));
}
