import type { Task } from "../../worker/syscalls.ts";
import type { Reader } from "../kit/reader.ts";
import { byteLength } from "../kit/text.ts";
import type { Tool } from "../kit/tool.ts";
import type { Regex } from "../regex/regex.ts";

export interface Settings {
  readonly regex: Regex;
  readonly isInverted: boolean;
  /** What to print: the lines, their matches, a count, the names of files with or without a match, or nothing. */
  readonly report: "lines" | "o" | "c" | "l" | "L" | "q";
  readonly most: number;
  readonly before: number;
  readonly after: number;
  /** What goes between groups of lines, if anything. */
  readonly separator: string | undefined;
  readonly showsNumbers: boolean;
  readonly showsOffsets: boolean;
  readonly endsNamesWithNul: boolean;
  readonly isColored: boolean;
  readonly delimiter: string;
  readonly binary: "binary" | "text" | "without-match";
}

interface Line {
  readonly text: string;
  readonly number: number;
  readonly offset: number;
}

const Color = { match: "01;31", name: "35", number: "32", separator: "36" } as const;
const HELD_LINE_BYTES = 100;

/** Searches one input after another. */
export class Search {
  hasSelected = false;
  readonly #tool: Tool;
  readonly #settings: Settings;
  #hasPrinted = false;
  /** Whether the current input has lines that are not shown because they are not text. */
  #hidesMatches = false;

  constructor(tool: Tool, settings: Settings) {
    this.#tool = tool;
    this.#settings = settings;
  }

  *input(reader: Reader, name: string, showsName: boolean): Task<void> {
    const { report, endsNamesWithNul, binary } = this.#settings;
    this.#hidesMatches = false;
    const count = yield* this.#scan(reader, name, showsName);
    this.hasSelected ||= count > 0;
    if (this.#hidesMatches && binary === "binary") yield* this.#tool.warn(`${name}: binary file matches`);
    if (report === "c") this.#tool.out.write(`${showsName ? this.#name(name, ":") : ""}${count}\n`);
    if (report === (count > 0 ? "l" : "L"))
      this.#tool.out.write(this.#paint(Color.name, name) + (endsNamesWithNul ? "\0" : "\n"));
  }

  /** Returns how many lines were selected. */
  *#scan(reader: Reader, name: string, showsName: boolean): Task<number> {
    const tool = this.#tool;
    const { regex, isInverted, report, most, before, after, separator, showsOffsets, delimiter, binary } =
      this.#settings;
    const prints = report === "lines" || report === "o";
    const label = showsName ? name : undefined;
    const held = new Set<Line>();
    const drop = (line: Line): void => {
      held.delete(line);
      tool.release(HELD_LINE_BYTES + line.text.length);
    };
    let [count, number, offset, lastPrinted, afterLeft, isBinary] = [0, 0, 0, -1, 0, false];
    reader.delimiter = delimiter;
    for (let lines = most > 0 && (yield* reader.lines()); lines; lines = yield* reader.lines()) {
      isBinary ||= binary !== "text" && lines.some((text) => text.includes("\0"));
      if (isBinary && binary === "without-match") return 0;
      for (const text of lines) {
        const line: Line = { text, number: ++number, offset };
        if (showsOffsets) offset += byteLength(text) + 1;
        if (count < most && (text.includes(regex.required) && (yield* regex.test(text))) !== isInverted) {
          count++;
          if (!prints && report !== "c") return count;
          this.#hidesMatches ||= prints && isBinary;
          if (prints && isBinary) return count;
          if (separator !== undefined && this.#hasPrinted && lastPrinted !== number - held.size - 1)
            tool.out.write(`${this.#paint(Color.separator, separator)}\n`);
          for (const earlier of held) {
            yield* this.#print(earlier, label, "-");
            drop(earlier);
          }
          if (prints) yield* this.#print(line, label, ":");
          [lastPrinted, afterLeft] = [number, after];
        } else if (afterLeft > 0) {
          yield* this.#print(line, label, "-");
          [lastPrinted, afterLeft] = [number, afterLeft - 1];
        } else if (before > 0) {
          tool.claim(HELD_LINE_BYTES + text.length);
          for (const oldest of held.add(line)) {
            if (held.size <= before) break;
            drop(oldest);
          }
        }
        if (count >= most && afterLeft === 0) return count;
      }
    }
    held.forEach(drop);
    return count;
  }

  #paint(color: string, text: string): string {
    return this.#settings.isColored ? `\x1b[${color}m\x1b[K${text}\x1b[m\x1b[K` : text;
  }

  #name(name: string, mark: string): string {
    return (
      this.#paint(Color.name, name) + (this.#settings.endsNamesWithNul ? "\0" : this.#paint(Color.separator, mark))
    );
  }

  #prefix(name: string | undefined, number: number, offset: number, mark: string): string {
    let prefix = name === undefined ? "" : this.#name(name, mark);
    if (this.#settings.showsNumbers)
      prefix += this.#paint(Color.number, String(number)) + this.#paint(Color.separator, mark);
    if (this.#settings.showsOffsets)
      prefix += this.#paint(Color.number, String(offset)) + this.#paint(Color.separator, mark);
    return prefix;
  }

  *#print({ text, number, offset }: Line, name: string | undefined, mark: ":" | "-"): Task<void> {
    const tool = this.#tool;
    const { regex, report, isColored, isInverted, showsOffsets, delimiter } = this.#settings;
    const isWhole = report === "lines";
    if (isWhole && this.#settings.binary !== "text" && !this.#tool.isBytewise && !text.isWellFormed()) {
      this.#hidesMatches = true;
      return;
    }
    this.#hasPrinted = true;
    if (isWhole) tool.out.write(this.#prefix(name, number, offset, mark));
    let done = 0;
    if ((isColored || !isWhole) && (mark === ":") !== isInverted) {
      for (
        let match = yield* regex.exec(text, 0, false), at = offset;
        match;
        match = yield* regex.next(text, match, false)
      ) {
        if (match[0] >= match[1]) continue;
        const [gap, found] = [text.slice(done, match[0]), text.slice(match[0], match[1])];
        const painted = this.#paint(Color.match, found);
        if (showsOffsets) at += byteLength(gap);
        tool.out.write(isWhole ? gap + painted : this.#prefix(name, number, at, mark) + painted + delimiter);
        if (showsOffsets) at += byteLength(found);
        done = match[1];
      }
    }
    if (isWhole) tool.out.write(text.slice(done) + delimiter);
    if (tool.spend(100)) yield* tool.pause();
  }
}
