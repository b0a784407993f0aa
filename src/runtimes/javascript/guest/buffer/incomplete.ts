import type { Encoding } from "../../services/text/codecs.ts";

function utf8Tail(bytes: Uint8Array): number {
  for (let back = 1; back <= 3 && back <= bytes.length; back++) {
    const byte = bytes[bytes.length - back] as number;
    if ((byte & 0xc0) === 0x80) continue;
    const length = byte < 0xc0 || byte >= 0xf8 ? 1 : Math.clz32(~byte << 24);
    return length > back ? back : 0;
  }
  return 0;
}

/** How many bytes at the end belong to a character, or a base64 group, that is not complete yet. */
export function incompleteTail(bytes: Uint8Array, encoding: Encoding): number {
  if (encoding === "utf8") return utf8Tail(bytes);
  if (encoding === "base64" || encoding === "base64url") return bytes.length % 3;
  if (encoding !== "utf16le") return 0;
  const odd = bytes.length % 2;
  return ((bytes[bytes.length - odd - 1] ?? 0) & 0xfc) === 0xd8 ? odd + 2 : odd;
}
