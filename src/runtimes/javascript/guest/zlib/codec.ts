import type { ZlibService, ZlibSettings } from "../../services/zlib.ts";
import { asBytes, bufferClass } from "../core/bytes.ts";
import { invalidArgType, outOfRange } from "../core/errors.ts";
import { service } from "../core/host.ts";
import { loadLazy } from "../core/lazy.ts";
import { codes, constants } from "./constants.ts";

export const host = service<ZlibService>("zlib");

export const FORMATS = [
  "Deflate",
  "DeflateRaw",
  "Gzip",
  "Inflate",
  "InflateRaw",
  "Gunzip",
  "Unzip",
  "BrotliCompress",
  "BrotliDecompress",
] as const;
export type Format = (typeof FORMATS)[number];

export type ZlibOptions = Record<string, unknown>;

const { Z_OK, Z_STREAM_END, Z_BUF_ERROR, Z_FINISH } = constants;
const MAX_CHUNK_BYTES = 65536;
const GZIP_MAGIC = 0x1f;

/** One stream of compression or decompression. */
export interface Coder {
  readonly bytesRead: number;
  readonly hasEnded: boolean;
  /** The format's own numbers for these kinds of flush, as the options have set them. */
  readonly flushes: { readonly usual: number; readonly finish: number; readonly full: number };
  /** Gives the output a chunk at a time, so that a caller can pause or stop. */
  process(input: Uint8Array, flush: number): Generator<Buffer, void, void>;
  reset(): void;
  close(): void;
}

export function checkRange(value: unknown, name: string, min: number, max: number, fallback: number): number {
  if (value === undefined || Number.isNaN(value)) return fallback;
  if (typeof value !== "number") throw invalidArgType(name, "of type number", value);
  if (!Number.isFinite(value)) throw outOfRange(name, "a finite number", value);
  if (value >= min && value <= max) return value;
  throw outOfRange(name, Number.isFinite(max) ? `>= ${min} and <= ${max}` : `>= ${min}`, value);
}

export const setting = (options: ZlibOptions, name: string, min: number, max: number, fallback: number): number =>
  checkRange(options[name], `options.${name}`, min, max, fallback);

export function chunkSizeOf(options: ZlibOptions): number {
  const chunkSize = setting(options, "chunkSize", 64, Number.POSITIVE_INFINITY, constants.Z_DEFAULT_CHUNK);
  return Math.min(Math.floor(chunkSize), MAX_CHUNK_BYTES);
}

export function openCoder(format: Format, options: ZlibOptions): Coder {
  if (!format.startsWith("Brotli")) return new Codec(format, options);
  return new (loadLazy("zlib/brotli").BrotliCodec)(format === "BrotliCompress", options);
}

export function toInput(data: unknown, name = "buffer"): Uint8Array {
  if (typeof data === "string") return bufferClass().from(data);
  if (ArrayBuffer.isView(data) || data instanceof ArrayBuffer) return asBytes(data);
  throw invalidArgType(name, "of type string or an instance of Buffer, TypedArray, DataView, or ArrayBuffer", data);
}

function settingsOf(format: Format, options: ZlibOptions): ZlibSettings {
  const compresses = format === "Gzip" || format.startsWith("Deflate");
  const asked =
    !compresses && !options.windowBits ? 15 : setting(options, "windowBits", format === "Gzip" ? 9 : 8, 15, 15);
  const bits = compresses ? Math.max(asked, 9) : asked;
  const wrapper = format === "Unzip" ? 32 : format.startsWith("G") ? 16 : 0;
  return {
    compresses,
    windowBits: format.endsWith("Raw") ? -bits : bits + wrapper,
    level: setting(options, "level", -1, 9, -1),
    memLevel: setting(options, "memLevel", 1, 9, 8),
    strategy: setting(options, "strategy", 0, 4, 0),
  };
}

export function zlibError(status: number, message: string): Error {
  return Object.assign(new Error(message), { errno: status, code: codes[status] });
}

/** One stream of zlib on the host. */
export class Codec implements Coder {
  bytesRead = 0;
  hasEnded = false;
  readonly flushes: Coder["flushes"];
  readonly #id: number;
  readonly #chunkSize: number;
  #hasMembers: boolean;

  constructor(format: Format, options: ZlibOptions) {
    this.#chunkSize = chunkSizeOf(options);
    this.flushes = {
      usual: setting(options, "flush", 0, 5, constants.Z_NO_FLUSH),
      finish: setting(options, "finishFlush", 0, 5, Z_FINISH),
      full: constants.Z_FULL_FLUSH,
    };
    this.#hasMembers = format === "Gunzip" || format === "Unzip";
    const { dictionary } = options;
    if (dictionary !== undefined && !ArrayBuffer.isView(dictionary) && !(dictionary instanceof ArrayBuffer))
      throw invalidArgType(
        "options.dictionary",
        "an instance of Buffer, TypedArray, DataView, or ArrayBuffer",
        dictionary,
      );
    this.#id = host.open(settingsOf(format, options), dictionary ? asBytes(dictionary) : null);
  }

  /** Only just after a flush. */
  tune(level: number, strategy: number): void {
    host.tune(this.#id, level, strategy);
  }

  *process(input: Uint8Array, flush: number): Generator<Buffer, void, void> {
    if (this.bytesRead === 0 && input.length > 0) this.#hasMembers &&= input[0] === GZIP_MAGIC;
    let rest = input;
    let output = bufferClass().allocUnsafe(this.#chunkSize);
    while (this.#continuesWith(rest)) {
      const [status, read, written, message] = host.step(this.#id, rest, output, flush);
      if (status !== Z_OK && status !== Z_STREAM_END && status !== Z_BUF_ERROR) throw zlibError(status, message);
      rest = rest.subarray(read);
      this.bytesRead += read;
      this.hasEnded = status === Z_STREAM_END;
      const isFull = written === output.length;
      if (written > 0) yield isFull ? output : bufferClass().from(output.subarray(0, written));
      if (isFull) output = bufferClass().allocUnsafe(this.#chunkSize);
      if (isFull || this.hasEnded || rest.length > 0) continue;
      if (flush === Z_FINISH) throw zlibError(Z_BUF_ERROR, "unexpected end of file");
      return;
    }
  }

  reset(): void {
    host.reset(this.#id);
    this.hasEnded = false;
  }

  close(): void {
    host.close(this.#id);
  }

  /** Gzip data may hold several members, and may be padded with zeros. */
  #continuesWith(rest: Uint8Array): boolean {
    if (this.hasEnded && this.#hasMembers && rest[0]) this.reset();
    return !this.hasEnded;
  }
}
