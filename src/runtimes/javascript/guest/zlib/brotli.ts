import type { BrotliService } from "../../services/brotli.ts";
import { bufferClass } from "../core/bytes.ts";
import { invalidArgType, nodeError, notProvided } from "../core/errors.ts";
import { service } from "../core/host.ts";
import { type Coder, chunkSizeOf, setting, type ZlibOptions, zlibError } from "./codec.ts";
import { constants } from "./constants.ts";

const host = service<BrotliService>("brotli");

const { BROTLI_OPERATION_FLUSH: FLUSH, BROTLI_OPERATION_FINISH: FINISH } = constants;

/** The library can set only the quality. The rest are hints, but for the window, which is a promise to the decoder. */
function qualityOf({ params }: ZlibOptions, compresses: boolean): number {
  let quality: number = constants.BROTLI_DEFAULT_QUALITY;
  for (const [key, value] of Object.entries(params ?? {})) {
    if (!/^[0-8]$/.test(key))
      throw nodeError(RangeError, "ERR_BROTLI_INVALID_PARAM", `${key} is not a valid Brotli parameter`);
    if (typeof value !== "number" && typeof value !== "boolean")
      throw invalidArgType("options.params[key]", "of type number", value);
    if (Number(key) === constants.BROTLI_PARAM_DISABLE_LITERAL_CONTEXT_MODELING && Number(value) > 1)
      throw nodeError(Error, "ERR_ZLIB_INITIALIZATION_FAILED", "Initialization failed");
    if (compresses && Number(key) === constants.BROTLI_PARAM_LGWIN && Number(value) < constants.BROTLI_DEFAULT_WINDOW)
      throw notProvided("A Brotli window smaller than the default");
    if (Number(key) === constants.BROTLI_PARAM_QUALITY) quality = Number(value);
  }
  return quality;
}

/** One stream of Brotli on the host. */
export class BrotliCodec implements Coder {
  bytesRead = 0;
  hasEnded = false;
  readonly flushes: Coder["flushes"];
  readonly #quality: number | null;
  readonly #chunkSize: number;
  #id: number | undefined;

  constructor(compresses: boolean, options: ZlibOptions) {
    this.#chunkSize = chunkSizeOf(options);
    this.flushes = {
      usual: setting(options, "flush", 0, 3, 0),
      finish: setting(options, "finishFlush", 0, 3, FINISH),
      full: FLUSH,
    };
    const quality = qualityOf(options, compresses);
    this.#quality = compresses ? quality : null;
    this.reset();
  }

  *process(input: Uint8Array, flush: number): Generator<Buffer, void, void> {
    const compresses = this.#quality !== null;
    if (compresses && flush === FLUSH) throw notProvided("Flushing a Brotli encoder before its end");
    for (let rest = input; !this.hasEnded; ) {
      const ends = compresses && flush === FINISH && rest.length === 0;
      const output = bufferClass().allocUnsafe(this.#chunkSize);
      const [status, read, written] = host.step(this.#id as number, ends ? null : rest, output);
      if (status === "failed")
        throw Object.assign(new Error("Decompression failed"), { errno: -2, code: "ERR__ERROR_FORMAT_RESERVED" });
      rest = rest.subarray(read);
      this.bytesRead += read;
      this.hasEnded = status === "ended";
      if (written > 0) yield written === output.length ? output : bufferClass().from(output.subarray(0, written));
      if (status !== "needsInput" || rest.length > 0) continue;
      if (flush !== FINISH) return;
      if (!compresses) throw zlibError(constants.Z_BUF_ERROR, "unexpected end of file");
    }
  }

  reset(): void {
    this.close();
    this.#id = host.open(this.#quality);
    this.hasEnded = false;
  }

  close(): void {
    if (this.#id !== undefined) host.close(this.#id);
    this.#id = undefined;
  }
}
