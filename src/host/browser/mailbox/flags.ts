// How a worker hears from the page while a guest blocks its thread, in a browser with no JSPI.
//
// A blocked worker gets no messages. Shared memory would need special headers, and a synchronous request a service
// worker. But one thing that another thread does can still be seen at once: whether a blob URL has been revoked. So a
// URL that both sides know is a flag, which the sender can lower, once, and the receiver can test by loading it.
//
// One flag is the doorbell. To deliver a letter, the sender puts it in a blob of its own, spells that blob's UUID by
// lowering some of 128 more flags, and then lowers the doorbell. The receiver reads the flags and loads the letter, which
// is of any size and brings the flags for the next one.
//
// Flags and letters are loaded with `importScripts`, since the page's policy must already allow that for blobs.

/** The flags for one letter. */
export interface Mailbox {
  readonly doorbell: string;
  /** The bits of the letter's UUID, highest first. A revoked one is a 1. */
  readonly bits: readonly string[];
}

/** A call to the kernel, and its place among all of them. It may arrive both by message and by letter. */
export type Numbered = readonly [number: number, call: unknown];

export interface Letter {
  readonly calls: readonly Numbered[];
  readonly next: Mailbox;
}

/** From the kernel's worker to its sender. */
export interface Receipt {
  /** The number of the last call that it has. */
  readonly last: number;
  readonly isBlocked: boolean;
  /** How many letters it has read. */
  readonly letters: number;
}

/** A letter is a script that leaves its text in this global. */
export const LETTER_GLOBAL = "sandglassLetter";
export const UUID_BITS = 128;
const UUID_LENGTH = 36;

export function bitsOf(url: string): boolean[] {
  const digits = [...url.slice(-UUID_LENGTH).replaceAll("-", "")];
  return digits.flatMap((digit) => [8, 4, 2, 1].map((bit) => (Number.parseInt(digit, 16) & bit) !== 0));
}

/** `sibling` is any blob URL of the same origin. */
export function urlFrom(bits: readonly boolean[], sibling: string): string {
  let at = 0;
  const nextDigit = (): string => [8, 4, 2, 1].reduce((sum, bit) => sum + (bits[at++] ? bit : 0), 0).toString(16);
  return sibling.slice(0, -UUID_LENGTH) + sibling.slice(-UUID_LENGTH).replace(/[^-]/g, nextDigit);
}
