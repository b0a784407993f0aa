// As much of ASN.1's DER as keys and signatures need.

import { Buffer } from "node:buffer";
import { bytesOfNumber, numberOf } from "./numbers.ts";

export const Der = {
  integer: 2,
  bits: 3,
  octets: 4,
  null: 5,
  id: 6,
  sequence: 0x30,
  first: 0xa0,
  second: 0xa1,
} as const;

export interface Element {
  readonly tag: number;
  readonly body: Buffer;
}

/** The elements that stand side by side in these bytes. */
export function readAll(bytes: Buffer): Element[] {
  const elements: Element[] = [];
  for (let at = 0; at < bytes.length; ) {
    const size = bytes.readUInt8(at + 1);
    const start = at + 2 + (size > 127 ? size - 128 : 0);
    const end = start + (size > 127 ? bytes.readUIntBE(at + 2, size - 128) : size);
    if (end > bytes.length) throw new RangeError("An element is cut short");
    elements.push({ tag: bytes.readUInt8(at), body: bytes.subarray(start, end) });
    at = end;
  }
  return elements;
}

export function bodyOf(element: Element | undefined, tag: number): Buffer {
  if (element?.tag !== tag) throw new RangeError("An element has the wrong tag");
  return element.body;
}

export const itemsOf = (element: Element | undefined): Element[] => readAll(bodyOf(element, Der.sequence));
export const readSequence = (bytes: Buffer): Element[] => itemsOf(readAll(bytes)[0]);
export const integerOf = (element: Element | undefined): bigint => numberOf(bodyOf(element, Der.integer));
/** An object identifier, as the hexadecimal of its encoding. */
export const idOf = (element: Element | undefined): string => bodyOf(element, Der.id).toString("hex");

export function element(tag: number, ...parts: Uint8Array[]): Buffer {
  const body = Buffer.concat(parts);
  const size = bytesOfNumber(BigInt(body.length));
  return Buffer.concat([Uint8Array.of(tag, ...(body.length > 127 ? [128 + size.length] : []), ...size), body]);
}

export const sequence = (...parts: Uint8Array[]): Buffer => element(Der.sequence, ...parts);
export const octets = (bytes: Uint8Array): Buffer => element(Der.octets, bytes);
export const bitString = (bytes: Uint8Array): Buffer => element(Der.bits, Uint8Array.of(0), bytes);
export const objectId = (hex: string): Buffer => element(Der.id, Buffer.from(hex, "hex"));

export function integer(value: bigint): Buffer {
  const bytes = bytesOfNumber(value);
  return element(Der.integer, new Uint8Array((bytes[0] as number) >> 7), bytes);
}
