import type { Task } from "../../worker/syscalls.ts";
import type { Reader } from "../kit/reader.ts";
import { byteLength } from "../kit/text.ts";
import type { Tool } from "../kit/tool.ts";
import type { Match, Regex } from "../regex/regex.ts";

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
  // The rest are for rg and git grep.
  /** The line for stdout that says that a binary file matches. grep warns on stderr. */
  readonly describeBinary?: (name: string, showsName: boolean) => string;
  readonly omitsZeroCounts?: boolean;
  /** Counts matches, and not lines. */
  readonly countsMatches?: boolean;
  /** Shows the column of a line's first match, or prints the line once for each of its matches. */
  readonly columns?: "first" | "each" | undefined;
  /** Puts a file's name on a line above its matches, with this between files. */
  readonly heading?: string | undefined;
  /** A line of more bytes is left out. */
  readonly maxColumns?: number;
  readonly replace?: ((text: string, match: Match) => string) | undefined;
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
  #matches = 0;
  #dueHeading: string | undefined;

  constructor(tool: Tool, settings: Settings) {
    this.#tool = tool;
    this.#settings = settings;
  }

  /** Returns how many lines were selected. */
  *input(reader: Reader, name: string, showsName: boolean): Task<number> {
    const { report, endsNamesWithNul, binary, describeBinary, heading, omitsZeroCounts, countsMatches } =
      this.#settings;
    this.#hidesMatches = false;
    this.#matches = 0;
    this.#dueHeading = showsName && heading !== undefined ? name : undefined;
    const count = yield* this.#scan(reader, name, showsName && heading === undefined);
    this.hasSelected ||= count > 0;
    if (this.#hidesMatches && binary === "binary") {
      yield* describeBinary
        ? this.#tool.print(describeBinary(name, showsName))
        : this.#tool.warn(`${name}: binary file matches`);
    }
    if (report === "c" && (count > 0 || !omitsZeroCounts))
      this.#tool.out.write(`${showsName ? this.#name(name, ":") : ""}${countsMatches ? this.#matches : count}\n`);
    if (report === (count > 0 ? "l" : "L"))
      this.#tool.out.write(this.#paint(Color.name, name) + (endsNamesWithNul ? "\0" : "\n"));
    return count;
  }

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
          if (this.#settings.countsMatches) this.#matches += isInverted ? 1 : (yield* this.#matchesIn(text)).length;
          if (prints && this.#dueHeading !== undefined) this.#printHeading(this.#dueHeading);
          else if (separator !== undefined && this.#hasPrinted && lastPrinted !== number - held.size - 1)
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

  *#matchesIn(text: string): Task<Match[]> {
    const { regex, replace } = this.#settings;
    const wantsGroups = replace !== undefined;
    const found: Match[] = [];
    for (
      let match = yield* regex.exec(text, 0, wantsGroups);
      match;
      match = yield* regex.next(text, match, wantsGroups)
    ) {
      if (found.push(match) % 4096 === 0) this.#tool.ensureRoom(HELD_LINE_BYTES * found.length);
    }
    return found;
  }

  #printHeading(name: string): void {
    this.#tool.out.write(`${this.#hasPrinted ? this.#settings.heading : ""}${this.#paint(Color.name, name)}\n`);
    this.#dueHeading = undefined;
  }

  #paint(color: string, text: string): string {
    return this.#settings.isColored ? `\x1b[${color}m\x1b[K${text}\x1b[m\x1b[K` : text;
  }

  #name(name: string, mark: string): string {
    return (
      this.#paint(Color.name, name) + (this.#settings.endsNamesWithNul ? "\0" : this.#paint(Color.separator, mark))
    );
  }

  #prefix(name: string | undefined, number: number, offset: number, mark: string, column?: number): string {
    let prefix = name === undefined ? "" : this.#name(name, mark);
    if (this.#settings.showsNumbers)
      prefix += this.#paint(Color.number, String(number)) + this.#paint(Color.separator, mark);
    if (this.#settings.columns && column !== undefined) prefix += column + this.#paint(Color.separator, mark);
    if (this.#settings.showsOffsets)
      prefix += this.#paint(Color.number, String(offset)) + this.#paint(Color.separator, mark);
    return prefix;
  }

  *#print({ text, number, offset }: Line, name: string | undefined, mark: ":" | "-"): Task<void> {
    const tool = this.#tool;
    const { report, isColored, isInverted, delimiter, columns, replace, maxColumns, describeBinary } = this.#settings;
    const isWhole = report === "lines";
    // Only grep takes text in another encoding for binary.
    if (
      isWhole &&
      !describeBinary &&
      this.#settings.binary !== "text" &&
      !this.#tool.isBytewise &&
      !text.isWellFormed()
    ) {
      this.#hidesMatches = true;
      return;
    }
    this.#hasPrinted = true;
    const needsMatches = (isColored || !isWhole || columns || replace) && (mark === ":") !== isInverted;
    const matches = needsMatches ? yield* this.#matchesIn(text) : [];
    const bytesBefore: number[] = [];
    let shown = "";
    let done = 0;
    let bytes = 0;
    for (const match of matches) {
      const gap = text.slice(done, match[0]);
      const found = text.slice(match[0], match[1]);
      const painted = found || replace ? this.#paint(Color.match, replace ? replace(text, match) : found) : "";
      bytes += byteLength(gap);
      bytesBefore.push(bytes);
      if (isWhole) shown += gap + painted;
      else if (found)
        yield* tool.print(this.#prefix(name, number, offset + bytes, mark, bytes + 1) + painted + delimiter);
      bytes += byteLength(found);
      done = match[1];
    }
    const isTooLong = maxColumns && byteLength(text) >= maxColumns;
    shown = isTooLong ? `[Omitted long ${mark === ":" ? "matching" : "context"} line]` : shown + text.slice(done);
    const starts = columns === "each" && matches.length > 0 ? bytesBefore : [bytesBefore[0]];
    for (const start of isWhole ? starts : []) {
      tool.out.write(this.#prefix(name, number, offset, mark, start === undefined ? undefined : start + 1));
      tool.out.write(shown + delimiter);
      if (starts.length > 1 && tool.spend(shown.length)) yield* tool.pause();
    }
    if (tool.spend(100)) yield* tool.pause();
  }
}
