import { type Change, findChanges, type Span } from "../../../diff/changes.ts";
import type { Task } from "../../../worker/syscalls.ts";
import { decode } from "../../kit/text.ts";
import { CHUNK_BYTES } from "../../kit/writer.ts";
import type { Session } from "../session.ts";

export const isBinary = (bytes: Uint8Array): boolean => bytes.subarray(0, 8000).includes(0);

/** Each keeps its newline. */
export function* linesOf(git: Session, bytes: Uint8Array): Task<string[]> {
  const lines: string[] = [];
  for (let at = 0; at < bytes.length; ) {
    const end = bytes.indexOf(10, at + CHUNK_BYTES) + 1 || bytes.length;
    git.hold(2 * (end - at));
    const more = decode(bytes.subarray(at, end)).match(/[^\n]*\n|[^\n]+/g) ?? [];
    git.hold(80 * more.length);
    for (const line of more) lines.push(line);
    yield* git.work(3 * (end - at) + 50 * more.length);
    at = end;
  }
  return lines;
}

/** -1 for a blank line. */
function indentOf(line: string): number {
  let width = 0;
  for (const character of line) {
    if (!" \t\r\n".includes(character) || width >= 200) return Math.min(width, 200);
    width += character === "\t" ? 8 - (width % 8) : Number(character === " ");
  }
  return -1;
}

/** How poor a place the start of line `at` is for a hunk to begin or end, with the weights of git's indent heuristic. */
function scoreSplit(lines: readonly string[], at: number): [indent: number, penalty: number] {
  const look = (from: number, step: number): [blanks: number, indent: number] => {
    for (let blanks = 0; blanks < 20; blanks++) {
      const line = lines[from + step * blanks];
      if (line === undefined || indentOf(line) >= 0) return [blanks, indentOf(line ?? "")];
    }
    return [20, 0];
  };
  const [own, [blanksAbove, above], [blanksBelow, below]] = [
    indentOf(lines[at] ?? ""),
    look(at - 1, -1),
    look(at + 1, 1),
  ];
  const trailing = own < 0 ? 1 + blanksBelow : 0;
  const [blanks, indent] = [blanksAbove + trailing, own < 0 ? below : own];
  let penalty = Number(at === 0) + (at >= lines.length ? 21 : 0) - 30 * blanks + 6 * trailing;
  if (above >= 0 && indent > above) penalty += blanks ? 10 : -4;
  else if (indent >= 0 && indent < above) penalty += blanks ? 17 : below > indent ? 24 : 23;
  return [indent, penalty];
}

/** How far up to slide a run of added or removed lines, which sits as low as it can. */
function bestSlide(lines: readonly string[], [start, end]: Span, room: number): number {
  let most = 0;
  while (most < Math.min(room, end - start + 1, 100) && lines[start - most - 1] === lines[end - most - 1]) most++;
  let best = { slide: 0, indent: Infinity, penalty: 0 };
  for (let slide = most; most > 0 && slide >= 0; slide--) {
    const [top, bottom] = [scoreSplit(lines, start - slide), scoreSplit(lines, end - slide)];
    const [indent, penalty] = [top[0] + bottom[0], top[1] + bottom[1]];
    if (slide === most || 60 * Math.sign(indent - best.indent) + penalty - best.penalty <= 0)
      best = { slide, indent, penalty };
  }
  return best.slide;
}

/** `keyOf` says which lines count as equal. */
export function* diffLines(
  git: Session,
  before: readonly string[],
  after: readonly string[],
  keyOf: (line: string) => string = String,
): Task<Change[]> {
  const numbers = new Map<string, number>();
  const sides = [new Int32Array(before.length), new Int32Array(after.length)] as const;
  for (const [side, lines] of [before, after].entries()) {
    for (const [at, line] of lines.entries()) {
      const key = keyOf(line);
      if (!numbers.has(key)) numbers.set(key, numbers.size);
      (sides[side] as Int32Array)[at] = numbers.get(key) as number;
      if (git.tool.spend(150 + line.length)) yield* git.tool.pause();
    }
  }
  return yield* findChanges(git.tool, ...sides, before.length + after.length);
}

/** Moves each change to where a reader would expect it. */
export function* alignChanges(
  git: Session,
  changes: readonly Change[],
  before: readonly string[],
  after: readonly string[],
): Task<Change[]> {
  const aligned: Change[] = [];
  for (const [old, fresh] of changes) {
    const room = old[0] - (aligned.at(-1)?.[0][1] ?? -1) - 1;
    const slide =
      old[0] === old[1] ? bestSlide(after, fresh, room) : fresh[0] === fresh[1] ? bestSlide(before, old, room) : 0;
    aligned.push([
      [old[0] - slide, old[1] - slide],
      [fresh[0] - slide, fresh[1] - slide],
    ]);
    yield* git.work(2000);
  }
  return aligned;
}
