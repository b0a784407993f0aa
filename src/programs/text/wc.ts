import { attempt } from "../../fs/errno.ts";
import type { Task } from "../../worker/syscalls.ts";
import { CHARACTER_CLASSES, type Predicate } from "../kit/characters.ts";
import { columnsOf } from "../kit/columns.ts";
import type { Reader } from "../kit/reader.ts";
import { byteLength, isRawByte } from "../kit/text.ts";
import { type Tool, utility } from "../kit/tool.ts";

const KEYS = ["l", "w", "m", "c", "L"] as const;
type Counts = Record<(typeof KEYS)[number], number>;

const isPrintable = CHARACTER_CLASSES.get("print") as Predicate;
const noCounts = (): Counts => ({ l: 0, w: 0, m: 0, c: 0, L: 0 });

function countNewlines(bytes: Uint8Array): number {
  let count = 0;
  for (let at = 0; at < bytes.length; at++) if (bytes[at] === 10) count++;
  return count;
}

function* countBytes(reader: Reader, wantsLines: boolean): Task<Counts> {
  const counts = noCounts();
  for (let bytes = yield* reader.bytes(); bytes; bytes = yield* reader.bytes()) {
    counts.c += bytes.length;
    if (wantsLines) counts.l += countNewlines(bytes);
  }
  return counts;
}

class TextCounter {
  readonly counts = noCounts();
  #isInWord = false;
  #column = 0;

  add(text: string): void {
    const { counts } = this;
    counts.c += byteLength(text);
    for (let at = 0; at < text.length; at++) {
      const code = text.codePointAt(at) as number;
      if (code > 0xffff) at++;
      if (!isRawByte(code)) counts.m++;
      let isSpace = code === 32;
      if (code >= 32 && code < 127) this.#column++;
      else if (code >= 9 && code <= 13) {
        isSpace = true;
        if (code === 10) counts.l++;
        if (code !== 11) this.#column = code === 9 ? this.#column + 8 - (this.#column % 8) : 0;
      } else if (isPrintable(code)) {
        isSpace = /\s/.test(String.fromCodePoint(code));
        this.#column += columnsOf(String.fromCodePoint(code));
      } else continue;
      if (this.#column > counts.L) counts.L = this.#column;
      if (!(isSpace || this.#isInWord)) counts.w++;
      this.#isInWord = !isSpace;
    }
  }
}

function* countText(tool: Tool, reader: Reader): Task<Counts> {
  const counter = new TextCounter();
  for (let text = yield* reader.text(); text; text = yield* reader.text()) {
    tool.spend(10 * text.length);
    counter.add(text);
  }
  return counter.counts;
}

/** Wide enough for the sum of the files' sizes, or 7 if one has no size. */
function columnWidth({ process: { files } }: Tool, names: readonly string[]): number {
  const stats = names.flatMap((name) => attempt(() => (name === "-" ? files.get(0).stat() : files.stat(name))) ?? []);
  const total = stats.reduce((sum, { kind, size }) => sum + (kind === "file" ? size : 0), 0);
  return Math.max(String(total).length, stats.some(({ kind }) => kind !== "file") ? 7 : 1);
}

export const wc = utility(function* (tool: Tool): Task<void> {
  tool.followLocale();
  const options = tool.options("l|lines w|words m|chars c|bytes L|max-line-length");
  const { operands } = options;
  const keys = KEYS.filter((key) => (options.list.length > 0 ? options.has(key) : "lwc".includes(key)));
  const width =
    keys.length === 1 && operands.length <= 1 ? 1 : columnWidth(tool, operands.length > 0 ? operands : ["-"]);
  const show = (counts: Counts, name: string): Task<void> =>
    tool.print(
      `${keys.map((key) => String(counts[key]).padStart(width)).join(" ")}${operands.length > 0 ? ` ${name}` : ""}\n`,
    );
  const total = noCounts();
  yield* tool.eachInput(operands, function* (reader: Reader): Task<void> {
    const needsText = keys.some((key) => key !== "l" && key !== "c");
    const counts = yield* needsText ? countText(tool, reader) : countBytes(reader, keys.includes("l"));
    if (tool.isBytewise) counts.m = counts.c;
    for (const key of KEYS) total[key] = key === "L" ? Math.max(total.L, counts.L) : total[key] + counts[key];
    yield* show(counts, reader.name);
  });
  if (operands.length > 1) yield* show(total, "total");
});
