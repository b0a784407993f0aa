import type { ZlibService, ZlibSettings } from "../../services/zlib.ts";
import { asBytes, bufferClass } from "../core/bytes.ts";
import { invalidArgType, outOfRange } from "../core/errors.ts";
import { service } from "../core/host.ts";
import { codes, constants } from "./constants.ts";

export const host = service<ZlibService>("zlib");

export const FORMATS = ["Deflate", "DeflateRaw", "Gzip", "Inflate", "InflateRaw", "Gunzip", "Unzip"] as const;
export type Format = (typeof FORMATS)[number];

export type ZlibOptions = Record<string, unknown>;

const { Z_OK, Z_STREAM_END, Z_BUF_ERROR, Z_FINISH } = constants;
const MAX_CHUNK_BYTES = 65536;
const GZIP_MAGIC = 0x1f;

export function setting(options: ZlibOptions, name: string, min: number, max: number, fallback: number): number {
  const value = options[name];
  if (value === undefined || Number.isNaN(value)) return fallback;
  if (typeof value !== "number") throw invalidArgType(`options.${name}`, "of type number", value);
  if (value >= min && value <= max) return value;
  throw outOfRange(`options.${name}`, Number.isFinite(max) ? `>= ${min} and <= ${max}` : `>= ${min}`, value);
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

function zlibError(status: number, message: string): Error {
  return Object.assign(new Error(message), { errno: status, code: codes[status] });
}

/** One stream of compression or decompression on the host. */
export class Codec {
  bytesRead = 0;
  readonly finishFlush: number;
  readonly #id: number;
  readonly #chunkSize: number;
  #hasMembers: boolean;
  #ended = false;

  constructor(format: Format, options: ZlibOptions) {
    const chunkSize = setting(options, "chunkSize", 64, Number.POSITIVE_INFINITY, constants.Z_DEFAULT_CHUNK);
    this.#chunkSize = Math.min(Math.floor(chunkSize), MAX_CHUNK_BYTES);
    this.finishFlush = setting(options, "finishFlush", 0, 5, Z_FINISH);
    this.#hasMembers = format === "Gunzip" || format === "Unzip";
    const dictionary = options.dictionary === undefined ? null : toInput(options.dictionary, "options.dictionary");
    this.#id = host.open(settingsOf(format, options), dictionary);
  }

  /** Gives the output a chunk at a time, so that a caller can pause or stop. */
  *process(input: Uint8Array, flush: number): Generator<Buffer, void, void> {
    if (this.bytesRead === 0 && input.length > 0) this.#hasMembers &&= input[0] === GZIP_MAGIC;
    let rest = input;
    let output = bufferClass().allocUnsafe(this.#chunkSize);
    while (this.#continuesWith(rest)) {
      const [status, read, written, message] = host.step(this.#id, rest, output, flush);
      if (status !== Z_OK && status !== Z_STREAM_END && status !== Z_BUF_ERROR) throw zlibError(status, message);
      rest = rest.subarray(read);
      this.bytesRead += read;
      this.#ended = status === Z_STREAM_END;
      const isFull = written === output.length;
      if (written > 0) yield isFull ? output : bufferClass().from(output.subarray(0, written));
      if (isFull) output = bufferClass().allocUnsafe(this.#chunkSize);
      if (isFull || this.#ended || rest.length > 0) continue;
      if (flush === Z_FINISH) throw zlibError(Z_BUF_ERROR, "unexpected end of file");
      return;
    }
  }

  reset(): void {
    host.reset(this.#id);
    this.#ended = false;
  }

  close(): void {
    host.close(this.#id);
  }

  /** Gzip data may hold several members, and may be padded with zeros. */
  #continuesWith(rest: Uint8Array): boolean {
    if (this.#ended && this.#hasMembers && rest[0]) this.reset();
    return !this.#ended;
  }
}
