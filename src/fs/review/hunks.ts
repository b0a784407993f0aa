import { type Change, findChanges, type Pace } from "../../diff/changes.ts";
import type { Steps } from "../../pacing.ts";
import { type Content, piecesOf } from "../content.ts";
import { afterNewlineBefore, afterNewlineFrom, bytesAt, commonBytes, countLines, NEWLINE, newDecoder } from "./text.ts";

/** Takes the next piece of a patch. It may throw to end the patch early. */
export type Write = (text: string) => void;

/** Whole lines of one file. */
interface Stretch {
  readonly content: Content;
  readonly start: number;
  readonly end: number;
  readonly lineCount: number;
}

const CONTEXT_LINES = 3;
/** Past any of these, the search for a short patch is left out, and one hunk replaces all that differs. */
const MAX_SEARCHED_BYTES = 32 * 2 ** 20;
const MAX_SEARCHED_LINES = 200_000;
const MAX_SEARCH_UNITS = 200_000_000;
const UNITS_PER_STEP = 100_000;
const NO_NEWLINE = "\n\\ No newline at end of file\n";

class TooCostly {}

const range = (start: number, count: number): string =>
  count === 1 ? `${start + 1}` : `${count === 0 ? start : start + 1},${count}`;

function* stretchOf(content: Content, start: number, end: number): Steps<Stretch> {
  return { content, start, end, lineCount: yield* countLines(content, start, end) };
}

/** Puts the sign before each line. It works on bytes, since a string for each line would take far more memory. */
function* writeStretch(write: Write, sign: string, { content, start, end }: Stretch): Steps<void> {
  const decoder = newDecoder();
  const signByte = sign.charCodeAt(0);
  let last = NEWLINE;
  for (const piece of piecesOf(content, start, end)) {
    const marked = new Uint8Array(2 * piece.length);
    let length = 0;
    for (let at = 0; at < piece.length; at++) {
      if (last === NEWLINE) marked[length++] = signByte;
      last = piece[at] as number;
      marked[length++] = last;
    }
    write(decoder.decode(marked.subarray(0, length), { stream: true }));
    yield;
  }
  if (last !== NEWLINE) write(NO_NEWLINE);
}

function* linesOf({ content, start, end }: Stretch): Steps<string[]> {
  const decoder = newDecoder();
  const lines: string[] = [];
  let unfinished = "";
  for (const piece of piecesOf(content, start, end)) {
    const parts = decoder.decode(piece, { stream: true }).split("\n");
    for (const part of parts.slice(0, -1)) {
      lines.push(`${unfinished}${part}\n`);
      unfinished = "";
    }
    unfinished += parts.at(-1);
    yield;
  }
  if (unfinished) lines.push(unfinished);
  return lines;
}

/** Nothing if the search would take too long. The bound is on work, not time, so a patch is the same everywhere. */
function* search(oldLines: readonly string[], newLines: readonly string[]): Steps<Change[] | undefined> {
  const numbers = new Map<string, number>();
  function* numbered(lines: readonly string[]): Steps<Int32Array> {
    const result = new Int32Array(lines.length);
    for (const [at, line] of lines.entries()) {
      if (!numbers.has(line)) numbers.set(line, numbers.size);
      result[at] = numbers.get(line) as number;
      if (at % 256 === 0) yield;
    }
    return result;
  }
  let spent = 0;
  let pausedAt = 0;
  const pace: Pace<undefined> = {
    spend(units: number): boolean {
      spent += units;
      return spent - pausedAt > UNITS_PER_STEP;
    },
    *pause(): Steps<void> {
      if (spent > MAX_SEARCH_UNITS) throw new TooCostly();
      pausedAt = spent;
      yield;
    },
  };
  try {
    return yield* findChanges(pace, yield* numbered(oldLines), yield* numbered(newLines), 0);
  } catch (error) {
    if (error instanceof TooCostly) return undefined;
    throw error;
  }
}

/** Changes whose contexts would touch share a hunk. */
function groupsOf(changes: readonly Change[]): Change[][] {
  const groups: Change[][] = [];
  let lastEnd = Number.NEGATIVE_INFINITY;
  for (const change of changes) {
    const [start, end] = change[0];
    if (start - lastEnd > 2 * CONTEXT_LINES) groups.push([]);
    groups.at(-1)?.push(change);
    lastEnd = end;
  }
  return groups;
}

/** False if it wrote nothing, because the search gave up. */
function* writeShortHunks(write: Write, old: Stretch, next: Stretch, linesAbove: number): Steps<boolean> {
  const oldLines = yield* linesOf(old);
  const newLines = yield* linesOf(next);
  const changes = yield* search(oldLines, newLines);
  function* writeLines(sign: string, lines: readonly string[], start: number, end: number): Steps<void> {
    for (const line of lines.slice(start, end)) {
      write(line.endsWith("\n") ? sign + line : sign + line + NO_NEWLINE);
      yield;
    }
  }
  for (const group of groupsOf(changes ?? [])) {
    const [[oldStart], [newStart]] = group[0] as Change;
    const [[, oldEnd], [, newEnd]] = group.at(-1) as Change;
    const above = Math.min(CONTEXT_LINES, oldStart);
    const below = Math.min(CONTEXT_LINES, oldLines.length - oldEnd);
    const span = (start: number, end: number): string => range(linesAbove + start - above, above + end - start + below);
    write(`@@ -${span(oldStart, oldEnd)} +${span(newStart, newEnd)} @@\n`);
    let at = oldStart - above;
    for (const [removed, added] of group) {
      yield* writeLines(" ", oldLines, at, removed[0]);
      yield* writeLines("-", oldLines, ...removed);
      yield* writeLines("+", newLines, ...added);
      at = removed[1];
    }
    yield* writeLines(" ", oldLines, at, at + below);
  }
  return changes !== undefined;
}

/** Writes the hunks that turn one text into another. It holds only the part that differs, and only if that is small. */
export function* writeHunks(write: Write, before: Content, after: Content): Steps<void> {
  const shorter = Math.min(before.size, after.size);
  const head = yield* afterNewlineBefore(before, yield* commonBytes(before, after, "start", shorter), 1);
  let tail = yield* commonBytes(before, after, "end", shorter - head);
  const startsLine = (content: Content): boolean => {
    const at = content.size - tail;
    return at === 0 || bytesAt(content, at - 1, at)[0] === NEWLINE;
  };
  if (!startsLine(before) || !startsLine(after)) {
    tail = before.size - (yield* afterNewlineFrom(before, before.size - tail, 1));
  }
  const top = yield* afterNewlineBefore(before, head, CONTEXT_LINES + 1);
  const bottom = before.size - (yield* afterNewlineFrom(before, before.size - tail, CONTEXT_LINES));
  const linesAbove = yield* countLines(before, 0, top);
  const old = yield* stretchOf(before, top, before.size - bottom);
  const next = yield* stretchOf(after, top, after.size - bottom);
  const isSearchable = ({ start, end, lineCount }: Stretch): boolean =>
    lineCount > 0 && lineCount <= MAX_SEARCHED_LINES && end - start <= MAX_SEARCHED_BYTES;
  if (isSearchable(old) && isSearchable(next) && (yield* writeShortHunks(write, old, next, linesAbove))) return;
  write(`@@ -${range(linesAbove, old.lineCount)} +${range(linesAbove, next.lineCount)} @@\n`);
  yield* writeStretch(write, " ", { ...old, end: head });
  yield* writeStretch(write, "-", { ...old, start: head, end: before.size - tail });
  yield* writeStretch(write, "+", { ...next, start: head, end: after.size - tail });
  yield* writeStretch(write, " ", { ...old, start: before.size - tail });
}
