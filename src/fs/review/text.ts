import type { Steps } from "../../pacing.ts";
import { CHUNK_BYTES, type Content, piecesOf, readContent } from "../content.ts";

// Questions about a file's text, answered a chunk at a time: it may be as large as the disk.

export const NEWLINE = 10;

export const newDecoder = (): TextDecoder => new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

/** A file may have a thousand names. */
const verdicts = new WeakMap<Content, boolean>();

/** A patch is a string, so bytes that are not UTF-8 count as binary too. */
export function* isText(content: Content): Steps<boolean> {
  if (verdicts.has(content)) return verdicts.get(content) as boolean;
  const decoder = newDecoder();
  let verdict = true;
  try {
    for (const piece of piecesOf(content)) {
      verdict = !piece.includes(0);
      if (!verdict) break;
      decoder.decode(piece, { stream: true });
      yield;
    }
    decoder.decode();
  } catch {
    verdict = false;
  }
  verdicts.set(content, verdict);
  return verdict;
}

export function bytesAt(content: Content, start: number, end: number): Uint8Array {
  const bytes = new Uint8Array(end - start);
  readContent(content, start, bytes);
  return bytes;
}

/** How many bytes the two have in common at their start or at their end, up to `limit`. */
export function* commonBytes(first: Content, second: Content, side: "start" | "end", limit: number): Steps<number> {
  for (let count = 0; count < limit; ) {
    const length = Math.min(CHUNK_BYTES, limit - count);
    const pieceOf = (content: Content): Uint8Array =>
      side === "start"
        ? bytesAt(content, count, count + length)
        : bytesAt(content, content.size - count - length, content.size - count).reverse();
    const one = pieceOf(first);
    const other = pieceOf(second);
    for (let at = 0; at < length; at++) if (one[at] !== other[at]) return count + at;
    count += length;
    yield;
  }
  return limit;
}

/** The lines from `start` up to `end`, of which the last may lack its newline. */
export function* countLines(content: Content, start: number, end: number): Steps<number> {
  let count = 0;
  let last = NEWLINE;
  for (const piece of piecesOf(content, start, end)) {
    for (let at = 0; at < piece.length; at++) if (piece[at] === NEWLINE) count++;
    last = piece.at(-1) as number;
    yield;
  }
  return count + Number(last !== NEWLINE);
}

/** The position after the `count`th newline before `from`, or the file's start. */
export function* afterNewlineBefore(content: Content, from: number, count: number): Steps<number> {
  let left = count;
  for (let end = from; end > 0; end -= CHUNK_BYTES) {
    const start = Math.max(0, end - CHUNK_BYTES);
    const piece = bytesAt(content, start, end);
    for (let at = piece.length - 1; at >= 0; at--) if (piece[at] === NEWLINE && --left === 0) return start + at + 1;
    yield;
  }
  return 0;
}

/** The position after the `count`th newline from `from` on, or the file's end. */
export function* afterNewlineFrom(content: Content, from: number, count: number): Steps<number> {
  let left = count;
  let start = from;
  for (const piece of piecesOf(content, from)) {
    for (let at = 0; at < piece.length; at++) if (piece[at] === NEWLINE && --left === 0) return start + at + 1;
    start += piece.length;
    yield;
  }
  return content.size;
}
