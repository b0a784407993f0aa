import { atob, btoa } from "../buffer/base64.ts";
import { allocate, Buffer } from "../buffer/buffer.ts";
import { MAX_LENGTH, settings } from "../buffer/methods.ts";
import { defineLazyExports } from "../core/lazy.ts";
import { validateNumber } from "../util/validate.ts";

const MAX_STRING_LENGTH = 536870888;

function SlowBuffer(size: unknown): Uint8Array {
  return allocate(size);
}

const buffer = {
  Buffer,
  SlowBuffer,
  kMaxLength: MAX_LENGTH,
  kStringMaxLength: MAX_STRING_LENGTH,
  btoa,
  atob,
  constants: { MAX_LENGTH, MAX_STRING_LENGTH },
  get INSPECT_MAX_BYTES(): number {
    return settings.inspectMaxBytes;
  },
  set INSPECT_MAX_BYTES(count: number) {
    validateNumber(count, "INSPECT_MAX_BYTES", 0);
    settings.inspectMaxBytes = count;
  },
};

defineLazyExports(buffer, "buffer/text", ["transcode", "isUtf8", "isAscii"]);
defineLazyExports(buffer, "web/blob", ["Blob", "resolveObjectURL", "File"]);

export default buffer;
