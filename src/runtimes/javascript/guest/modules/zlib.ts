import { bufferClass } from "../core/bytes.ts";
import { nodeError, notProvided } from "../core/errors.ts";
import { queueIo } from "../core/event-loop.ts";
import { defineLazy, loadLazy } from "../core/lazy.ts";
import { validateFunction, validateInteger } from "../core/validate.ts";
import { Codec, FORMATS, type Format, host, setting, toInput, type ZlibOptions } from "../zlib/codec.ts";
import { codes, constants } from "../zlib/constants.ts";

const streams = (): typeof import("../zlib/streams.ts") => loadLazy("zlib/streams");

function convert(format: Format, data: unknown, given: unknown): Buffer | object {
  const options = (given ?? {}) as ZlibOptions;
  const input = toInput(data);
  const limit = setting(options, "maxOutputLength", 1, 2 ** 32, 2 ** 32);
  const codec = new Codec(format, options);
  try {
    const chunks: Buffer[] = [];
    let length = 0;
    for (const chunk of codec.process(input, codec.finishFlush)) {
      chunks.push(chunk);
      length += chunk.length;
      if (length <= limit) continue;
      throw nodeError(RangeError, "ERR_BUFFER_TOO_LARGE", `Cannot create a Buffer larger than ${limit} bytes`);
    }
    const buffer = bufferClass().concat(chunks);
    return options.info ? { buffer, engine: { bytesWritten: codec.bytesRead } } : buffer;
  } finally {
    codec.close();
  }
}

function convertWithCallback(format: Format, data: unknown, options: unknown, callback: unknown): void {
  validateFunction(callback, "callback");
  try {
    const result = convert(format, data, options);
    queueIo((): unknown => callback(null, result));
  } catch (error) {
    if (/^ERR_(INVALID_|OUT_OF_RANGE)/.test((error as { code?: string }).code ?? "")) throw error;
    queueIo((): unknown => callback(error));
  }
}

const zlib: Record<string, unknown> = {
  ...constants,
  constants,
  codes,
  crc32(data: unknown, value: unknown = 0): number {
    validateInteger(value, "value", 0, 2 ** 32 - 1);
    return host.crc32(toInput(data, "data"), value);
  },
};

for (const format of FORMATS) {
  const name = format.charAt(0).toLowerCase() + format.slice(1);
  zlib[name] = (data: unknown, options: unknown, callback: unknown): void =>
    typeof options === "function"
      ? convertWithCallback(format, data, undefined, options)
      : convertWithCallback(format, data, options, callback);
  zlib[`${name}Sync`] = (data: unknown, options: unknown): unknown => convert(format, data, options);
  zlib[`create${format}`] = (options?: ZlibOptions): object => new (streams().classes[format])(options);
  defineLazy(zlib, format, (): unknown => streams().classes[format], true);
}

function brotli(): never {
  throw notProvided("Brotli");
}

for (const action of ["Compress", "Decompress"]) {
  for (const name of [`brotli${action}`, `brotli${action}Sync`, `createBrotli${action}`, `Brotli${action}`]) {
    zlib[name] = brotli;
  }
}

export default zlib;
