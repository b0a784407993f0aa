// There are two locales: C.UTF-8, and C, in which each byte is a character.
import { encode, isAscii, rawByte } from "./text.ts";

/** Whether these variables choose the C locale, as they do when none is set. */
export function isByteLocale(variable: (name: string) => string | undefined): boolean {
  const name = variable("LC_ALL") || variable("LC_CTYPE") || variable("LANG");
  return !name || name === "C" || name === "POSIX";
}

/** The text with each byte outside ASCII as a raw byte of its own. `joinRawBytes` is the reverse. */
export function splitIntoBytes(text: string): string {
  if (isAscii(text)) return text;
  return text.replace(/[^\0-\x7f]+/g, (run) => Array.from(encode(run), rawByte).join(""));
}
