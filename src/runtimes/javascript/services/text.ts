import type { ServiceContext } from "./service.ts";
import { billedBytes, billedText } from "./text/arguments.ts";
import { bytesToText, type Encoding, textToBytes } from "./text/codecs.ts";

export interface TextService {
  decode(bytes: Uint8Array, encoding: Encoding): string;
  encode(text: string, encoding: Encoding): Uint8Array;
  utf8Length(text: string): number;
  compare(left: Uint8Array, right: Uint8Array): number;
  /** The first match at or after `from` (or the last at or before it, when `step` is negative), or -1. */
  find(haystack: Uint8Array, needle: Uint8Array, from: number, step: number): number;
  /** The WHATWG name for an encoding's label, if there is one. */
  encodingOf(label: string): string | undefined;
  /** Decodes a whole text as TextDecoder does. Malformed input gives `undefined` when `fatal`. */
  decodeWhole(bytes: Uint8Array, label: string, fatal: boolean, ignoreBOM: boolean): string | undefined;
  openDecoder(label: string, fatal: boolean, ignoreBOM: boolean): number;
  /** Decodes the next part of a text. The last part closes the decoder. */
  decodePart(id: number, bytes: Uint8Array, isLast: boolean): string | undefined;
}

const DECODER_BYTES = 512;

function tryDecode(decoder: TextDecoder, bytes: Uint8Array, stream: boolean): string | undefined {
  try {
    return decoder.decode(bytes, { stream });
  } catch {
    return undefined;
  }
}

export default function createTextService(context: ServiceContext): TextService {
  const decoders = new Map<number, { decoder: TextDecoder; release: () => void }>();
  let lastId = 0;
  const newDecoder = (label: string, fatal: boolean, ignoreBOM: boolean): TextDecoder =>
    new TextDecoder(billedText(context, label), { fatal: fatal === true, ignoreBOM: ignoreBOM === true });

  return {
    decode: (bytes: Uint8Array, encoding: Encoding): string => bytesToText(billedBytes(context, bytes), encoding),
    encode: (text: string, encoding: Encoding): Uint8Array => textToBytes(billedText(context, text), encoding),
    utf8Length: (text: string): number => textToBytes(billedText(context, text), "utf8").length,

    compare(left: Uint8Array, right: Uint8Array): number {
      const length = Math.min(billedBytes(context, left).length, billedBytes(context, right).length);
      for (let i = 0; i < length; i++) {
        if (left[i] !== right[i]) return (left[i] as number) < (right[i] as number) ? -1 : 1;
      }
      return Math.sign(left.length - right.length);
    },

    find(haystack: Uint8Array, needle: Uint8Array, from: number, step: number): number {
      if (!(haystack instanceof Uint8Array)) throw new TypeError("Expected bytes");
      const last = haystack.length - billedBytes(context, needle).length;
      let unbilled = 0;
      let at = step < 0 ? Math.min(from | 0, last) : from | 0;
      for (; at >= 0 && at <= last; at += step | 0 || 1) {
        let matched = 0;
        while (matched < needle.length && haystack[at + matched] === needle[matched]) matched++;
        unbilled += matched + 1;
        if (matched === needle.length) break;
        if (unbilled < 65536) continue;
        context.charge(unbilled);
        unbilled = 0;
      }
      context.charge(unbilled);
      return at >= 0 && at <= last ? at : -1;
    },

    encodingOf(label: string): string | undefined {
      const name = billedText(context, label);
      try {
        return new TextDecoder(name).encoding;
      } catch {
        return undefined;
      }
    },

    decodeWhole: (bytes: Uint8Array, label: string, fatal: boolean, ignoreBOM: boolean): string | undefined =>
      tryDecode(newDecoder(label, fatal, ignoreBOM), billedBytes(context, bytes), false),

    openDecoder(label: string, fatal: boolean, ignoreBOM: boolean): number {
      decoders.set(++lastId, { decoder: newDecoder(label, fatal, ignoreBOM), release: context.hold(DECODER_BYTES) });
      return lastId;
    },

    decodePart(id: number, bytes: Uint8Array, isLast: boolean): string | undefined {
      const open = decoders.get(id);
      if (!open) throw new TypeError("No such decoder");
      if (isLast) {
        decoders.delete(id);
        open.release();
      }
      return tryDecode(open.decoder, billedBytes(context, bytes), !isLast);
    },
  };
}
