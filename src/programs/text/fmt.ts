import type { Task } from "../../worker/syscalls.ts";
import { parseCount } from "../kit/options.ts";
import type { Reader } from "../kit/reader.ts";
import { byteLength } from "../kit/text.ts";
import { type Tool, utility } from "../kit/tool.ts";

interface Word {
  readonly text: string;
  readonly length: number;
  /** How many spaces follow it, if it does not end a line. */
  readonly space: number;
  readonly hasPeriod: boolean;
  endsSentence: boolean;
  /** The best layout from this word on: its cost, the length of its first line, and where the second starts. */
  cost: number;
  lineLength: number;
  next: number;
}

const WORD_BYTES = 150;

const columnAfter = (blanks: string, start: number): number =>
  [...blanks].reduce((column, blank) => column + (blank === "\t" ? 8 - (column % 8) : 1), start);

function wordsOf(line: string, isUniform: boolean): Word[] {
  let column = 0;
  return Array.from(
    line.matchAll(/([ \t]*)([^ \t]+)(?=([ \t]*)(.?))/gs),
    ([, before = "", text = "", after = "", more]) => {
      const length = byteLength(text);
      column = columnAfter(before, column) + length;
      const gap = columnAfter(after, column) - column;
      const hasPeriod = /[.?!][)\]'"]{0,9}$/.test(text);
      const endsSentence = hasPeriod && (!more || gap > 1);
      return {
        text,
        length,
        space: more && !isUniform ? gap : endsSentence ? 2 : 1,
        hasPeriod,
        endsSentence,
        cost: 0,
        lineLength: 0,
        next: 0,
      };
    },
  );
}

/** What it costs to start a line at a word. The weights are those of GNU's fmt, whose breaks this must match. */
function breakCost(word: Word, before: Word | undefined, twoBefore: Word | undefined): number {
  let cost = 4900;
  if (before?.hasPeriod) cost += before.endsSentence ? -2500 : 360_000;
  else if (before && /[!-/:-@[-`{-~]$/.test(before.text)) cost -= 1600;
  else if (before && twoBefore?.endsSentence) cost += Math.trunc(40_000 / (before.length + 2));
  if (/^[(['`"]/.test(word.text)) return cost - 1600;
  return word.endsSentence ? cost + Math.trunc(22_500 / (word.length + 2)) : cost;
}

function* fill(tool: Tool, words: readonly Word[], indent: string, width: number, goal: number): Task<void> {
  const margin = columnAfter(indent, 0);
  (words.at(-1) as Word).endsSentence = true;
  for (let start = words.length - 1; start >= 0; start--) {
    const word = words[start] as Word;
    word.cost = Infinity;
    for (let end = start + 1, length = margin + word.length; ; end++) {
      const next = words[end];
      const raggedness = next && next.next < words.length ? 50 * (length - next.lineLength) ** 2 : 0;
      const cost = next ? 100 * (goal - length) ** 2 + raggedness + next.cost : 0;
      if (cost < word.cost) Object.assign(word, { cost, next: end, lineLength: length });
      length += (words[end - 1] as Word).space + (next?.length ?? 0);
      if (tool.spend(50)) yield* tool.pause();
      if (!next || length >= width) break;
    }
    word.cost += breakCost(word, words[start - 1], words[start - 2]);
  }
  for (let start = 0, word = words[0]; word; start = word.next, word = words[start]) {
    const line = words.slice(start, word.next).map(({ text, space }) => text + " ".repeat(space));
    yield* tool.print(`${indent}${line.join("").trimEnd()}\n`);
  }
}

export const fmt = utility(function* (tool: Tool): Task<void> {
  const options = tool.options("s|split-only u|uniform-spacing w|width= g|goal= #");
  const givenGoal = options.has("g") ? parseCount(options.get("g") ?? "", "invalid width") : undefined;
  const width = parseCount(options.get("w") ?? options.get("#") ?? String((givenGoal ?? 65) + 10), "invalid width");
  const goal = givenGoal ?? Math.floor((width * 187) / 200);
  let [words, indent, bytes]: [Word[], string, number] = [[], "", 0];
  const flush = function* (): Task<void> {
    if (words.length > 0) yield* fill(tool, words, indent, width, goal);
    tool.release(bytes);
    [words, bytes] = [[], 0];
  };
  const add = function* (line: string): Task<void> {
    const blanks = /^[ \t]*/.exec(line)?.[0] ?? "";
    if (blanks === line || blanks !== indent || options.has("s")) yield* flush();
    if (blanks === line) tool.out.write("\n");
    indent = blanks;
    for (const word of wordsOf(line.trimEnd(), options.has("u"))) {
      bytes += tool.claim(WORD_BYTES + word.length);
      words.push(word);
    }
  };
  yield* tool.eachInput(options.operands, function* (reader: Reader): Task<void> {
    yield* reader.mapLines(add, 100);
    yield* flush();
  });
});
