import { O_APPEND, O_CREAT, O_EXCL, O_RDWR, O_SYNC, O_TRUNC, O_WRONLY } from "../../../../fs/open-flags.ts";
import { asBuffer, asBytes, bufferClass, inEncoding, isUtf8Name } from "../core/bytes.ts";
import { AbortError, invalidArgType, invalidArgValue, outOfRange } from "../core/errors.ts";
import { loadBuiltin } from "../core/lazy.ts";
import { validateInteger } from "../core/validate.ts";
import { validateSignal } from "../util/validate.ts";

/** The options of all `fs` functions together. */
export interface Options {
  encoding?: string | null;
  flag?: unknown;
  flush?: boolean;
  mode?: unknown;
  signal?: AbortSignal;
  recursive?: boolean;
  force?: boolean;
  withFileTypes?: boolean;
  bigint?: boolean;
  throwIfNoEntry?: boolean;
}

export function toPath(value: unknown, name = "path"): string {
  let path = value;
  if (value instanceof Uint8Array) path = asBuffer(value).toString();
  else if ((value as URL | undefined)?.href && (value as URL).protocol) {
    path = loadBuiltin<typeof import("node:url")>("url").fileURLToPath(value as URL);
  }
  if (typeof path !== "string") throw invalidArgType(name, "of type string or an instance of Buffer or URL", value);
  if (path.includes("\0")) throw invalidArgValue(name, path, "must be a string, Uint8Array, or URL without null bytes");
  return path;
}

export function toFd(value: unknown): number {
  validateInteger(value, "fd", 0, 2 ** 31 - 1);
  return value;
}

export function toOptions<Extra = object>(value: unknown): Options & Partial<Extra> {
  if (value === undefined || value === null || typeof value === "function") return {};
  if (typeof value !== "string" && typeof value !== "object") {
    throw invalidArgType("options", "one of type string or object", value);
  }
  const options = (typeof value === "string" ? { encoding: value } : value) as Options & Partial<Extra>;
  const { encoding } = options;
  if (encoding && !isUtf8Name(encoding) && encoding !== "buffer" && !bufferClass().isEncoding(encoding)) {
    throw invalidArgValue("encoding", encoding, "is invalid encoding");
  }
  validateSignal(options.signal, "options.signal");
  return options;
}

export function throwIfAborted(signal: AbortSignal | undefined): void {
  if (signal?.aborted) throw new AbortError(signal.reason);
}

export function toFlags(value: unknown): number {
  if (typeof value === "number") {
    validateInteger(value, "flags", -(2 ** 31), 2 ** 31 - 1);
    return value;
  }
  const text = value ?? "r";
  if (text === "r") return 0;
  if (typeof text !== "string" || !/^(?:[rwa]|[wa]x|x[wa]|[ra]s|s[ra])\+?$/.test(text)) {
    throw invalidArgValue("flags", value);
  }
  const creation = text.includes("r") ? 0 : O_CREAT | (text.includes("w") ? O_TRUNC : O_APPEND);
  const access = text.endsWith("+") ? O_RDWR : creation && O_WRONLY;
  return creation | access | (text.includes("x") ? O_EXCL : 0) | (text.includes("s") ? O_SYNC : 0);
}

export function toMode(value: unknown, fallback?: number): number {
  if (typeof value === "string" && !/^[0-7]+$/.test(value)) {
    throw invalidArgValue("mode", value, "must be a 32-bit unsigned integer or an octal string");
  }
  const mode = typeof value === "string" ? Number.parseInt(value, 8) : (value ?? fallback);
  validateInteger(mode, "mode", 0, 2 ** 32 - 1);
  return mode;
}

export function toMilliseconds(time: unknown): number {
  if (time instanceof Date) return time.getTime();
  if (typeof time === "string" && !Number.isNaN(Number(time))) return Number(time) * 1000;
  if (typeof time === "number" && Number.isFinite(time)) return time < 0 ? Date.now() : time * 1000;
  throw invalidArgType("time", "an instance of Date or an Time in seconds", time);
}

/** UTF-8 text stays text, for the host to encode. */
export function toData(data: unknown, encoding: unknown, name = "data"): string | Uint8Array {
  if (ArrayBuffer.isView(data)) return asBytes(data);
  if (typeof data !== "string") {
    throw invalidArgType(name, "of type string or an instance of Buffer, TypedArray, or DataView", data);
  }
  return !encoding || isUtf8Name(encoding) ? data : bufferClass().from(data, encoding as BufferEncoding);
}

/** The part of a buffer that a read or write uses. */
export function toWindow(buffer: unknown, offset: unknown, length: unknown): Uint8Array {
  if (!ArrayBuffer.isView(buffer)) {
    throw invalidArgType("buffer", "an instance of Buffer, TypedArray, or DataView", buffer);
  }
  const start = offset ?? 0;
  validateInteger(start, "offset", 0);
  if (start > buffer.byteLength) throw outOfRange("offset", `<= ${buffer.byteLength}`, start);
  const room = buffer.byteLength - start;
  const count = typeof length === "number" ? Math.trunc(length) || 0 : room;
  if (count < 0 || count > room) throw outOfRange("length", count < 0 ? ">= 0" : `<= ${room}`, count);
  return new Uint8Array(buffer.buffer, buffer.byteOffset + start, count);
}

export function nameIn(name: string, encoding: Options["encoding"]): string | Buffer {
  return !encoding || isUtf8Name(encoding) ? name : inEncoding(bufferClass().from(name), encoding);
}
