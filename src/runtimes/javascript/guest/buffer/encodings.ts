import type { Encoding } from "../../services/text/codecs.ts";
import type { TextService } from "../../services/text.ts";
import { nodeError } from "../core/errors.ts";
import { service } from "../core/host.ts";

export const textService = service<TextService>("text");

const ENCODINGS = new Map<unknown, Encoding>([
  ["utf8", "utf8"],
  ["utf-8", "utf8"],
  ["utf16le", "utf16le"],
  ["utf-16le", "utf16le"],
  ["ucs2", "utf16le"],
  ["ucs-2", "utf16le"],
  ["latin1", "latin1"],
  ["binary", "latin1"],
  ["ascii", "ascii"],
  ["hex", "hex"],
  ["base64", "base64"],
  ["base64url", "base64url"],
]);

export const findEncoding = (name: unknown): Encoding | undefined =>
  ENCODINGS.get(name) ?? ENCODINGS.get(String(name).toLowerCase());

export function requireEncoding(name: unknown): Encoding {
  const encoding = name === undefined ? "utf8" : findEncoding(name);
  if (!encoding) throw nodeError(TypeError, "ERR_UNKNOWN_ENCODING", `Unknown encoding: ${String(name)}`);
  return encoding;
}

/** How many of `bytes` fit in `room` without splitting a character. */
export function wholeCharacters(bytes: Uint8Array, room: number, encoding: Encoding): number {
  if (bytes.length <= room) return bytes.length;
  if (encoding === "utf16le") return room & ~1;
  let end = room;
  while (encoding === "utf8" && ((bytes[end] as number) & 0xc0) === 0x80) end--;
  return end;
}
