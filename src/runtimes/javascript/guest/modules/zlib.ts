import { bufferClass } from "../core/bytes.ts";
import { nodeError } from "../core/errors.ts";
import { queueIo } from "../core/event-loop.ts";
import { defineLazy, loadBuiltin, loadLazy } from "../core/lazy.ts";
import { validateFunction, validateInteger } from "../core/validate.ts";
import { FORMATS, type Format, host, openCoder, setting, toInput, type ZlibOptions } from "../zlib/codec.ts";
import { codes, constants } from "../zlib/constants.ts";

const streams = (): typeof import("../zlib/streams.ts") => loadLazy("zlib/streams");
const { kMaxLength } = loadBuiltin<typeof import("node:buffer")>("buffer");

function convert(format: Format, data: unknown, given: unknown): Buffer | object {
  const options = (given ?? {}) as ZlibOptions;
  const input = toInput(data);
  const limit = setting(options, "maxOutputLength", 1, kMaxLength, kMaxLength);
  const engine = options.info ? new (streams().classes[format])(options) : undefined;
  const coder = engine?._coder ?? openCoder(format, options);
  try {
    const chunks: Buffer[] = [];
    let length = 0;
    for (const chunk of coder.process(input, coder.flushes.finish)) {
      chunks.push(chunk);
      length += chunk.length;
      if (length <= limit) continue;
      throw nodeError(RangeError, "ERR_BUFFER_TOO_LARGE", `Cannot create a Buffer larger than ${limit} bytes`);
    }
    const buffer = bufferClass().concat(chunks);
    return engine ? { buffer, engine } : buffer;
  } finally {
    coder.close();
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
  crc32(data: unknown, value: unknown = 0): number {
    validateInteger(value, "value", 0, 2 ** 32 - 1);
    return host.crc32(toInput(data, "data"), value);
  },
};

Object.defineProperties(zlib, {
  constants: { value: constants, enumerable: true },
  codes: { value: Object.freeze(codes), enumerable: true },
});
for (const [name, value] of Object.entries(constants)) {
  if (!name.startsWith("BROTLI")) Object.defineProperty(zlib, name, { value });
}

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

export default zlib;
