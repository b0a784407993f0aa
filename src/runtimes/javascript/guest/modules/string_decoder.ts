import type { Encoding } from "../../services/text/codecs.ts";
import { requireEncoding, textService } from "../buffer/encodings.ts";
import { incompleteTail } from "../buffer/incomplete.ts";
import { invalidArgType } from "../core/errors.ts";
import { bytesOf } from "../util/types.ts";

const HELD = Symbol("held");
const NOTHING = new Uint8Array(0);

interface Decoder {
  encoding: Encoding;
  [HELD]: Uint8Array;
}

/** A function, not a class, because libraries inherit with `StringDecoder.call(this)`. */
function StringDecoder(this: Decoder, encoding?: unknown): void {
  this.encoding = requireEncoding(encoding || undefined);
  Object.defineProperty(this, HELD, { value: NOTHING, writable: true });
}

function write(this: Decoder, chunk: unknown): string {
  if (typeof chunk === "string") return chunk;
  if (!ArrayBuffer.isView(chunk)) {
    throw invalidArgType("buf", "of type string or an instance of Buffer, TypedArray, or DataView", chunk);
  }
  const bytes = this[HELD].length > 0 ? bytesOf(Buffer.concat([this[HELD], bytesOf(chunk)])) : bytesOf(chunk);
  const complete = bytes.length - incompleteTail(bytes, this.encoding);
  this[HELD] = complete < bytes.length ? bytes.slice(complete) : NOTHING;
  return textService.decode(bytes.subarray(0, complete), this.encoding);
}

function end(this: Decoder, chunk?: unknown): string {
  const text = chunk === undefined ? "" : write.call(this, chunk);
  const held = this[HELD];
  this[HELD] = NOTHING;
  return held.length > 0 ? text + textService.decode(held, this.encoding) : text;
}

Object.assign(StringDecoder.prototype, { write, end });

export default { StringDecoder };
