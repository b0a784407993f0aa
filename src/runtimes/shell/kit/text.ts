// Text here is lossless: a byte that is not valid UTF-8 becomes the lone surrogate U+DC00 + byte, and back.

const strictDecoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });
const encoder = new TextEncoder();

export const rawByte = (byte: number): string => String.fromCharCode(byte < 0x80 ? byte : 0xdc00 + byte);

export const isRawByte = (codePoint: number): boolean => codePoint >= 0xdc80 && codePoint <= 0xdcff;

const expectedLength = (lead: number): number =>
  lead < 0xc2 ? 1 : lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : lead < 0xf5 ? 4 : 1;

/** The code point of the sequence of `length` bytes at `at`, or -1 if it is not valid. */
function sequenceAt(bytes: Uint8Array, at: number, length: number): number {
  let code = (bytes[at] as number) & (0xff >> (length + 1));
  for (let index = 1; index < length; index++) {
    const byte = bytes[at + index] ?? 0;
    if ((byte & 0xc0) !== 0x80) return -1;
    code = (code << 6) | (byte & 0x3f);
  }
  if (length === 3) return code < 0x800 || (code >= 0xd800 && code < 0xe000) ? -1 : code;
  return length === 4 && (code < 0x10000 || code > 0x10ffff) ? -1 : code;
}

function fromUnits(units: Uint8Array | Uint16Array): string {
  let text = "";
  for (let at = 0; at < units.length; at += 8192)
    text += String.fromCharCode.apply(null, units.subarray(at, at + 8192) as unknown as number[]);
  return text;
}

function decodeInvalid(bytes: Uint8Array): string {
  const units = new Uint16Array(bytes.length);
  let used = 0;
  for (let at = 0; at < bytes.length; ) {
    const lead = bytes[at] as number;
    const length = expectedLength(lead);
    const code = length === 1 ? -1 : sequenceAt(bytes, at, length);
    at += code < 0 ? 1 : length;
    if (code < 0) units[used++] = lead < 0x80 ? lead : 0xdc00 + lead;
    else if (code < 0x10000) units[used++] = code;
    else {
      units[used++] = 0xd7c0 + (code >> 10);
      units[used++] = 0xdc00 + (code & 0x3ff);
    }
  }
  return fromUnits(units.subarray(0, used));
}

export function decode(bytes: Uint8Array): string {
  try {
    return strictDecoder.decode(bytes);
  } catch {
    return decodeInvalid(bytes);
  }
}

export function encode(text: string): Uint8Array {
  if (text.isWellFormed()) return encoder.encode(text);
  const bytes = new Uint8Array(byteLength(text));
  let used = 0;
  for (let at = 0; at < text.length; at++) {
    const code = text.codePointAt(at) as number;
    if (code < 0x80 || isRawByte(code)) bytes[used++] = code & 0xff;
    else used += encoder.encodeInto(String.fromCodePoint(code), bytes.subarray(used)).written;
    if (code > 0xffff) at++;
  }
  return bytes;
}

/** Joins raw bytes that together spell a character, as after the escapes `\303\251`. */
export const joinRawBytes = (text: string): string => (text.isWellFormed() ? text : decode(encode(text)));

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

export function byteLength(text: string): number {
  let length = 0;
  for (let at = 0; at < text.length; at++) {
    const code = text.codePointAt(at) as number;
    length += code < 0x80 || isRawByte(code) ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
    if (code > 0xffff) at++;
  }
  return length;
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
