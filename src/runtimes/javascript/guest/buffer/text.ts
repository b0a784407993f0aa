import { invalidArgType, nodeError } from "../core/errors.ts";
import { bytesOf, types } from "../util/types.ts";
import { codedError } from "../util/validate.ts";
import { Buffer } from "./buffer.ts";
import { findEncoding, textService } from "./encodings.ts";
import { validateBytes } from "./methods.ts";

function decodeStrictly(input: unknown): string | undefined {
  if (!types.isTypedArray(input) && !types.isAnyArrayBuffer(input)) {
    throw invalidArgType("input", "an instance of ArrayBuffer, Buffer, or TypedArray", input);
  }
  if (Reflect.get(ArrayBuffer.isView(input) ? input.buffer : input, "detached"))
    throw nodeError(Error, "ERR_INVALID_STATE", "Invalid state: Cannot validate on a detached buffer");
  return textService.decodeWhole(bytesOf(input), "utf-8", true, true);
}

export const isUtf8 = (input: unknown): boolean => decodeStrictly(input) !== undefined;
export const isAscii = (input: ArrayBufferView): boolean => decodeStrictly(input)?.length === input.byteLength;

export function transcode(source: unknown, fromEncoding: unknown, toEncoding: unknown): Uint8Array {
  validateBytes(source, "source");
  const [from, to] = [findEncoding(fromEncoding), findEncoding(toEncoding)];
  if (!from || !to || /hex|base64/.test(from + to)) {
    throw codedError(Error, "U_ILLEGAL_ARGUMENT_ERROR", "Unable to transcode Buffer [U_ILLEGAL_ARGUMENT_ERROR]");
  }
  let text = textService.decode(source, from);
  if (to === "ascii") text = text.replace(/\P{ASCII}/gu, "?");
  if (to === "latin1") text = text.replace(/[\u0100-\u{10ffff}]/gu, "?");
  return (Buffer as unknown as BufferConstructor).from(text, to);
}
