// Text here is lossless: see fs/raw-text.ts.
import { byteLength, decode, encode, expectedLength, fromUnits, isRawByte, rawByte } from "../../fs/raw-text.ts";

export { byteLength, decode, encode, isRawByte, rawByte };

/** Joins raw bytes that together spell a character, as after the escapes `\303\251`. */
export const joinRawBytes = (text: string): string => (text.isWellFormed() ? text : decode(encode(text)));

/** As `+`, where the second text may start with the raw bytes that finish the first one's last character. */
export function concatenate(first: string, second: string): string {
  // Looking into a string that was built with `+` makes the host copy it, so only the shorter one is looked at.
  const atSeam = first.length < second.length ? first.charCodeAt(first.length - 1) : second.charCodeAt(0);
  if (!isRawByte(atSeam)) return first + second;
  // A character has at most four bytes, so only a few units on each side of the seam can change.
  const unfinished = /[\udcc2-\udcf4][\udc80-\udcbf]{0,2}$/u.exec(first.slice(-4))?.[0] ?? "";
  const rest = /^[\udc80-\udcbf]{1,3}/.exec(second)?.[0] ?? "";
  if (!unfinished || !rest) return first + second;
  return first.slice(0, first.length - unfinished.length) + joinRawBytes(unfinished + rest) + second.slice(rest.length);
}

export const isAscii = (text: string): boolean => !/[\u0080-\uffff]/.test(text);

/** The text with one character for each of its bytes, so that lengths, slices and `<` are those of the bytes. */
export const asBytes = (text: string): string => (isAscii(text) ? text : fromUnits(encode(text)));

/** The reverse of `asBytes`. */
export function fromBytes(bytes: string): string {
  if (isAscii(bytes)) return bytes;
  const array = new Uint8Array(bytes.length);
  for (let at = 0; at < bytes.length; at++) array[at] = bytes.charCodeAt(at);
  return decode(array);
}

/** How many bytes at the end are the start of a character that more bytes may finish. */
export function unfinishedBytes(bytes: Uint8Array): number {
  for (let count = 1; count <= 3 && count <= bytes.length; count++) {
    const byte = bytes[bytes.length - count] as number;
    if ((byte & 0xc0) !== 0x80) return expectedLength(byte) > count ? count : 0;
  }
  return 0;
}

/** Whether some character takes two of the text's units. */
export const hasPairs = (text: string): boolean => /[\ud800-\udbff]/.test(text);

/** The index after the character at `at`. */
export const nextIndex = (text: string, at: number): number => at + ((text.codePointAt(at) ?? 0) > 0xffff ? 2 : 1);

export function characterCount(text: string): number {
  if (!hasPairs(text)) return text.length;
  let count = 0;
  for (let at = 0; at < text.length; at = nextIndex(text, at)) count++;
  return count;
}

/** As `slice`, counting characters. Neither index may be negative. */
export function sliceCharacters(text: string, start: number, end = Infinity): string {
  if (!hasPairs(text)) return text.slice(start, end);
  let [from, count] = [0, 0];
  for (; count < start && from < text.length; count++) from = nextIndex(text, from);
  let to = from;
  for (; count < end && to < text.length; count++) to = nextIndex(text, to);
  return text.slice(from, to);
}

/** The order of the C locale: by bytes. */
export function compareText(left: string, right: string): number {
  if (left === right) return 0;
  // UTF-16 has the order of UTF-8 only below the surrogates.
  const high = /[\ud800-\uffff]/;
  if (high.test(left) || high.test(right)) return asBytes(left) < asBytes(right) ? -1 : 1;
  return left < right ? -1 : 1;
}
