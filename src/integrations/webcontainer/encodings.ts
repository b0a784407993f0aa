import { invalid } from "../option-checks.ts";

interface Codec {
  decode(bytes: Uint8Array): string;
  encode(text: string): Uint8Array;
}

const fromUnits = (units: Uint8Array | Uint16Array): string =>
  Array.from(units, (unit) => String.fromCharCode(unit)).join("");
const unitsOf = (text: string): number[] => Array.from({ length: text.length }, (_, at) => text.charCodeAt(at));

const utf8: Codec = {
  decode: (bytes) => new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes),
  encode: (text) => new TextEncoder().encode(text),
};
const latin1: Codec = { decode: fromUnits, encode: (text) => Uint8Array.from(unitsOf(text)) };
const utf16le: Codec = {
  decode: (bytes) => fromUnits(new Uint16Array(bytes.slice(0, bytes.length & ~1).buffer)),
  encode: (text) => new Uint8Array(Uint16Array.from(unitsOf(text)).buffer),
};
const base64: Codec = {
  decode: (bytes) => btoa(fromUnits(bytes)),
  encode: (text) => latin1.encode(atob(text.replaceAll("-", "+").replaceAll("_", "/"))),
};

const CODECS: Readonly<Record<string, Codec>> = {
  utf8,
  latin1,
  binary: latin1,
  ascii: { ...latin1, decode: (bytes) => fromUnits(bytes.map((byte) => byte & 0x7f)) },
  utf16le,
  ucs2: utf16le,
  base64,
  base64url: {
    ...base64,
    decode: (bytes) => base64.decode(bytes).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", ""),
  },
  hex: {
    decode: (bytes) => Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join(""),
    encode(text): Uint8Array {
      if (text.length % 2 || /[^\da-f]/i.test(text)) throw invalid("Text in hex", "pairs of hexadecimal digits");
      return Uint8Array.from(text.match(/../g) ?? [], (pair) => Number.parseInt(pair, 16));
    },
  },
};

/** One of Node's encodings, by any of its names. */
export function codecOf(encoding: unknown = "utf8"): Codec {
  const name = String(encoding).toLowerCase().replace("-", "");
  if (!Object.hasOwn(CODECS, name)) throw invalid("encoding", `one of ${Object.keys(CODECS).join(", ")}`);
  return CODECS[name] as Codec;
}
