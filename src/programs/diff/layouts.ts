import type { Change, Span } from "../../diff/changes.ts";
import { columnsOf } from "../kit/columns.ts";

/** Each line has its newline, if it had one. */
export type Files = readonly [readonly string[], readonly string[]];

/** Changes that are near enough to be shown together, and the lines that they cover with their context. */
export interface Hunk {
  readonly changes: readonly Change[];
  readonly spans: Change;
  /** What follows its line numbers: a space and the function that it is in. */
  title?: string;
}

export type Layout = (files: Files, hunk: Hunk) => Iterable<string>;

const isEmpty = ([start, end]: Span): boolean => start === end;

export function* hunksOf(changes: readonly Change[], context: number, oldLength: number): Generator<Hunk> {
  let first = 0;
  for (const [index, last] of changes.entries()) {
    if ((changes[index + 1]?.[0][0] ?? Infinity) - last[0][1] <= 2 * context) continue;
    const opening = changes[first] as Change;
    const [before, after] = [Math.min(context, opening[0][0]), Math.min(context, oldLength - last[0][1])];
    const span = (side: 0 | 1): Span => [opening[side][0] - before, last[side][1] + after];
    yield { changes: changes.slice(first, index + 1), spans: [span(0), span(1)] };
    first = index + 1;
  }
}

/** Gives each hunk the last line above it that starts as a C function does. */
export function addTitles(hunks: readonly Hunk[], lines: readonly string[]): void {
  let [at, title] = [0, ""];
  for (const hunk of hunks) {
    for (; at < hunk.spans[0][0]; at++)
      if (/^[A-Za-z_$]/.test(lines[at] ?? "")) title = ` ${lines[at]?.slice(0, 40).trimEnd()}`;
    hunk.title = title;
  }
}

function* marked(mark: string, lines: readonly string[], [start, end]: Span): Generator<string> {
  for (const line of lines.slice(start, end))
    yield mark + (line.endsWith("\n") ? line : `${line}\n\\ No newline at end of file\n`);
}

const range = ([start, end]: Span): string => (end - start > 1 ? `${start + 1},${end}` : String(end));

export const normal: Layout = function* (files, { spans: [removed, added] }) {
  yield `${range(removed)}${isEmpty(removed) ? "a" : isEmpty(added) ? "d" : "c"}${range(added)}\n`;
  yield* marked("< ", files[0], removed);
  if (!isEmpty(removed) && !isEmpty(added)) yield "---\n";
  yield* marked("> ", files[1], added);
};

export const unified: Layout = function* (files, { changes, spans, title = "" }) {
  const [from, to] = spans.map(([start, end]) =>
    end - start === 1 ? end : `${Math.min(start + 1, end)},${end - start}`,
  );
  yield `@@ -${from} +${to} @@${title}\n`;
  let done = spans[0][0];
  for (const [removed, added] of changes) {
    yield* marked(" ", files[0], [done, removed[0]]);
    yield* marked("-", files[0], removed);
    yield* marked("+", files[1], added);
    done = removed[1];
  }
  yield* marked(" ", files[0], [done, spans[0][1]]);
};

export const copied: Layout = function* (files, { changes, spans, title = "" }) {
  for (const side of [0, 1] as const) {
    yield side === 0 ? `***************${title}\n*** ${range(spans[0])} ****\n` : `--- ${range(spans[1])} ----\n`;
    if (changes.every((change) => isEmpty(change[side]))) continue;
    let done = spans[side][0];
    for (const change of changes) {
      yield* marked("  ", files[side], [done, change[side][0]]);
      yield* marked(change.some(isEmpty) ? `${"-+"[side]} ` : "! ", files[side], change[side]);
      done = change[side][1];
    }
    yield* marked("  ", files[side], [done, spans[side][1]]);
  }
};

/** Tabs, then spaces, from one column to another. */
function fill(from: number, to: number): string {
  const tabs = Math.max(0, (to >> 3) - (from >> 3));
  return "\t".repeat(tabs) + " ".repeat(Math.max(0, tabs > 0 ? to % 8 : to - from));
}

function clip(line: string, width: number): [text: string, columns: number] {
  let [text, columns] = ["", 0];
  for (const character of line.replace(/\n$/, "")) {
    const next = character === "\t" ? columns + 8 - (columns % 8) : columns + columnsOf(character);
    if (next > width || (character === "\t" && next === width)) break;
    [text, columns] = [text + character, next];
  }
  return [text, columns];
}

/** It is given one hunk that covers both files. */
export const sideBySide = (width: number, showsCommon: boolean): Layout =>
  function* (files, { changes }) {
    const tab = ((width + 11) >> 4) << 3;
    const half = Math.max(0, Math.min(tab - 3, width - tab));
    const second = half > 0 ? tab : width;
    const row = (left: string | undefined, mark: string, right: string | undefined): string => {
      let [text, column] = clip(left ?? "", half);
      const [leftEnds, rightEnds] = [left?.endsWith("\n"), right?.endsWith("\n")];
      if (mark !== " ") {
        const middle = (half + second - 1) >> 1;
        text += fill(column, middle) + (mark === "|" && leftEnds !== rightEnds ? (leftEnds ? "/" : "\\") : mark);
        column = middle + 1;
      }
      if (right && right !== "\n") text += fill(column, second) + clip(right, half)[0];
      return leftEnds || rightEnds ? `${text}\n` : text;
    };
    let [x, y] = [0, 0];
    const ends = files.map(({ length }): Span => [length, length]) as [Span, Span];
    for (const [removed, added] of [...changes, ends]) {
      for (; x < removed[0]; x++, y++) if (showsCommon) yield row(files[0][x], " ", files[1][y]);
      while (x < removed[1] && y < added[1]) yield row(files[0][x++], "|", files[1][y++]);
      while (y < added[1]) yield row(undefined, ">", files[1][y++]);
      while (x < removed[1]) yield row(files[0][x++], "<", undefined);
    }
  };
