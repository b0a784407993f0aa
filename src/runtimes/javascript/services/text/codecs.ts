export type Encoding = "utf8" | "utf16le" | "latin1" | "ascii" | "hex" | "base64" | "base64url";

const utf8Encoder = new TextEncoder();
const utf8Decoder = new TextDecoder("utf-8", { ignoreBOM: true });
const LETTERS_AND_DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";
const HEX_DIGITS = utf8Encoder.encode("0123456789abcdef");

function digitValues(...alphabets: string[]): Int8Array {
  const values = new Int8Array(256).fill(-1);
  for (const alphabet of alphabets) {
    for (let i = 0; i < alphabet.length; i++) values[alphabet.charCodeAt(i)] = i;
  }
  return values;
}

const BASE64_VALUES = digitValues(`${LETTERS_AND_DIGITS}+/`, `${LETTERS_AND_DIGITS}-_`);
const HEX_VALUES = digitValues("0123456789abcdef", "0123456789ABCDEF");

/** Node looks only at the low byte of each character. */
const digitAt = (values: Int8Array, text: string, index: number): number =>
  values[text.charCodeAt(index) & 255] as number;

function fromCodeUnits(units: Uint8Array | Uint16Array): string {
  let text = "";
  for (let i = 0; i < units.length; i += 8192) {
    text += Reflect.apply(String.fromCharCode, undefined, units.subarray(i, i + 8192));
  }
  return text;
}

function toCodeUnits<Units extends Uint8Array | Uint16Array>(text: string, units: Units): Units {
  for (let i = 0; i < text.length; i++) units[i] = text.charCodeAt(i);
  return units;
}

function toHex(bytes: Uint8Array): string {
  const digits = new Uint8Array(bytes.length * 2);
  for (let i = 0; i < bytes.length; i++) {
    digits[2 * i] = HEX_DIGITS[(bytes[i] as number) >> 4] as number;
    digits[2 * i + 1] = HEX_DIGITS[(bytes[i] as number) & 15] as number;
  }
  return utf8Decoder.decode(digits);
}

function fromHex(text: string): Uint8Array {
  const bytes = new Uint8Array(text.length >> 1);
  for (let i = 0; i < bytes.length; i++) {
    const byte = (digitAt(HEX_VALUES, text, 2 * i) << 4) | digitAt(HEX_VALUES, text, 2 * i + 1);
    if (byte < 0) return bytes.subarray(0, i);
    bytes[i] = byte;
  }
  return bytes;
}

function toBase64(bytes: Uint8Array, lastDigits: string): string {
  const alphabet = LETTERS_AND_DIGITS + lastDigits;
  const digits = new Uint8Array(Math.ceil((bytes.length * 4) / 3));
  for (let i = 0; i < digits.length; i++) {
    const at = Math.floor((i * 3) / 4);
    const window = ((bytes[at] as number) << 8) | (bytes[at + 1] ?? 0);
    digits[i] = alphabet.charCodeAt((window >> (10 - (((i & 3) * 6) & 7))) & 63);
  }
  return utf8Decoder.decode(digits);
}

/** As lenient as Node: either alphabet, stray characters skipped, and the first "=" ends the data. */
function fromBase64(text: string): Uint8Array {
  const bytes = new Uint8Array(Math.floor((text.length * 3) / 4));
  let length = 0;
  let window = 0;
  let bits = 0;
  for (let i = 0; i < text.length && (text.charCodeAt(i) & 255) !== 61; i++) {
    const digit = digitAt(BASE64_VALUES, text, i);
    if (digit < 0) continue;
    window = (window << 6) | digit;
    bits += 6;
    if (bits < 8) continue;
    bits -= 8;
    bytes[length++] = window >> bits;
  }
  return bytes.subarray(0, length);
}

export function bytesToText(bytes: Uint8Array, encoding: Encoding): string {
  switch (encoding) {
    case "utf8":
      return utf8Decoder.decode(bytes);
    case "utf16le":
      return fromCodeUnits(new Uint16Array(new Uint8Array(bytes).buffer, 0, bytes.length >> 1));
    case "latin1":
      return fromCodeUnits(bytes);
    case "ascii":
      return utf8Decoder.decode(bytes.map((byte: number): number => byte & 127));
    case "hex":
      return toHex(bytes);
    case "base64":
      return toBase64(bytes, "+/").padEnd(Math.ceil(bytes.length / 3) * 4, "=");
    case "base64url":
      return toBase64(bytes, "-_");
    default:
      throw new TypeError("Unknown encoding");
  }
}

export function textToBytes(text: string, encoding: Encoding): Uint8Array {
  switch (encoding) {
    case "utf8":
      return utf8Encoder.encode(text);
    case "utf16le":
      return new Uint8Array(toCodeUnits(text, new Uint16Array(text.length)).buffer);
    case "latin1":
    case "ascii":
      return toCodeUnits(text, new Uint8Array(text.length));
    case "hex":
      return fromHex(text);
    case "base64":
    case "base64url":
      return fromBase64(text);
    default:
      throw new TypeError("Unknown encoding");
  }
}
