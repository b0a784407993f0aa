import type { Reader } from "../../../limits/wasm/reader.ts";
import { EXNREF, FUNCREF, FUNCTION_TYPE, I32, I64 } from "../../../limits/wasm/types.ts";
import { Writer } from "../../../limits/wasm/writer.ts";

// A signature is a function's type as text: a letter for each parameter, a colon, and a letter for each result.

export const VALUE_TYPES: Readonly<Record<string, number>> = {
  i: I32,
  j: I64,
  f: 0x7d,
  d: 0x7c,
  v: 0x7b,
  r: FUNCREF,
  e: 0x6f,
  x: EXNREF,
};
const LETTERS = new Map(Object.entries(VALUE_TYPES).map(([letter, type]) => [type, letter]));

/** In `Address.arities`: the function takes or gives something other than words. */
export const NO_ARITY = 255;

/** Reads an entry of a type section. */
export function readSignature(reader: Reader): string {
  reader.byte();
  const letters = (): string => Array.from(reader.sized(), (type) => LETTERS.get(type)).join("");
  return `${letters()}:${letters()}`;
}

export function partsOf(signature: string): [parameters: string[], results: string[]] {
  const [parameters = "", results = ""] = signature.split(":");
  return [[...parameters], [...results]];
}

export function encodeSignature(signature: string): Uint8Array {
  const entry = new Writer().byte(FUNCTION_TYPE);
  for (const letters of partsOf(signature)) entry.sized(letters.map((letter) => VALUE_TYPES[letter] as number));
  return entry.view();
}

export function arityOf(signature: string | undefined): number {
  return signature && /^i{0,9}:i$/.test(signature) ? signature.length - 2 : NO_ARITY;
}
