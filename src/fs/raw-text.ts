// Lossless text, as arguments and variables hold it: a byte that is not valid UTF-8 becomes the lone surrogate
// U+DC00 + byte, and back. Python calls this "surrogateescape".

const strictDecoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });
const encoder = new TextEncoder();

export const rawByte = (byte: number): string => String.fromCharCode(byte < 0x80 ? byte : 0xdc00 + byte);

export const isRawByte = (codePoint: number): boolean => codePoint >= 0xdc80 && codePoint <= 0xdcff;

/** The length of the sequence that starts with this byte. */
export const expectedLength = (lead: number): number =>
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

export function fromUnits(units: Uint8Array | Uint16Array): string {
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

export function byteLength(text: string): number {
  let length = 0;
  for (let at = 0; at < text.length; at++) {
    const code = text.codePointAt(at) as number;
    length += code < 0x80 || isRawByte(code) ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
    if (code > 0xffff) at++;
  }
  return length;
}
