import type { Numbered } from "./flags.ts";

// Mail as a row of bits. The first says which kind follows.
//
//   A letter     1, and the 128 bits of its blob's UUID
//   A postcard   0, which call, the call's number less the mailbox's, the run, the count of bytes, and the bytes

const UUID_BITS = 128;
const UUID_LENGTH = 36;
export const MAILBOX_BITS = 1 + UUID_BITS;

/** The calls that carry what a person types. Both take a run and bytes. */
const POSTCARD_CALLS: readonly unknown[] = ["feed", "type"];
/** A count goes in groups of this many bits, lowest first. After each, one more bit says whether another follows. */
const GROUP_BITS = 3;
const GROUP_SIZE = 2 ** GROUP_BITS;

type NextBit = () => boolean;

function spell(value: number, width: number): boolean[] {
  return Array.from({ length: width }, (_, at) => ((value >> at) & 1) === 1);
}

function read(nextBit: NextBit, width: number): number {
  let value = 0;
  for (let at = 0; at < width; at++) value |= Number(nextBit()) << at;
  return value;
}

function spellCount(count: number): boolean[] {
  const rest = Math.floor(count / GROUP_SIZE);
  return [...spell(count % GROUP_SIZE, GROUP_BITS), rest > 0, ...(rest > 0 ? spellCount(rest) : [])];
}

function readCount(nextBit: NextBit): number {
  const group = read(nextBit, GROUP_BITS);
  return group + (nextBit() ? GROUP_SIZE * readCount(nextBit) : 0);
}

export function spellLetter(url: string): boolean[] {
  const digits = [...url.slice(-UUID_LENGTH).replaceAll("-", "")];
  return [true, ...digits.flatMap((digit) => spell(Number.parseInt(digit, 16), 4))];
}

/** Undefined if the call needs a letter. */
export function spellPostcard([number, [name, run, bytes]]: Numbered, after: number): boolean[] | undefined {
  const which = POSTCARD_CALLS.indexOf(name);
  if (which < 0 || !(bytes instanceof Uint8Array) || bytes.length * 8 > MAILBOX_BITS) return undefined;
  const counts = [number - after, run as number, bytes.length].flatMap(spellCount);
  const bits = [false, which === 1, ...counts, ...[...bytes].flatMap((byte) => spell(byte, 8))];
  return bits.length <= MAILBOX_BITS ? bits : undefined;
}

/** Gives a postcard's call, or a letter's address. `sibling` is any blob URL of the same origin. */
export function readMail(nextBit: NextBit, after: number, sibling: string): Numbered | string {
  if (nextBit()) {
    const uuid = sibling.slice(-UUID_LENGTH).replace(/[^-]/g, () => read(nextBit, 4).toString(16));
    return sibling.slice(0, -UUID_LENGTH) + uuid;
  }
  const name = POSTCARD_CALLS[read(nextBit, 1)];
  const number = after + readCount(nextBit);
  const run = readCount(nextBit);
  const bytes = Uint8Array.from({ length: readCount(nextBit) }, () => read(nextBit, 8));
  return [number, [name, run, bytes]];
}
