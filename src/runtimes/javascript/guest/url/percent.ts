import { textService } from "../buffer/encodings.ts";

const unescapeByte = (_escape: string, hex: string): string => String.fromCharCode(Number.parseInt(hex, 16));

/** Each %XX as the character with that code. A malformed escape stays as it is. */
export const unescapeBytes = (text: string): string => text.replace(/%([\da-f]{2})/gi, unescapeByte);

/** Decodes UTF-8 escapes, and never fails. */
export function percentDecode(text: string): string {
  if (!text.includes("%")) return text;
  const bytes = textService.decode(textService.encode(text, "utf8"), "latin1");
  return textService.decode(textService.encode(unescapeBytes(bytes), "latin1"), "utf8");
}

export const escapeAscii = (character: string): string =>
  `%${character.charCodeAt(0).toString(16).toUpperCase().padStart(2, "0")}`;
