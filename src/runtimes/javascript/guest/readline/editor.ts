// Line editing, for an interface whose output is a terminal. Prompt libraries read and set `line` and `cursor`.

import type { Key } from "node:readline";
import type { AnyFunction } from "../core/validate.ts";
import { displayWidth, stripTerminalCodes } from "../inspect/width.ts";
import { codes } from "./cursor.ts";
import type { LineReader } from "./interface.ts";

const TAB_COLUMNS = 8;
const WORD_BEFORE = /(?:[^\w\s]+|\w+)?\s*$/;
const WORD_AFTER = /^(?:\s+|[^\w\s]+|\w+)\s*/;

/** Where the cursor is after this text, from the row on which it starts. */
export function positionAfter(text: string, columns: number): { cols: number; rows: number } {
  let [cols, rows] = [0, 0];
  for (const character of stripTerminalCodes(text)) {
    const width = character === "\t" ? TAB_COLUMNS - (cols % TAB_COLUMNS) : displayWidth(character);
    if (character === "\n" || cols + width > columns) [cols, rows] = [0, rows + 1];
    if (character !== "\n") cols += width;
  }
  return cols === columns ? { cols: 0, rows: rows + 1 } : { cols, rows };
}

function commonStart([first = "", ...others]: string[]): string {
  let length = first.length;
  while (!others.every((other) => other.startsWith(first.slice(0, length)))) length--;
  return first.slice(0, length);
}

export class LineEditor {
  readonly #reader: LineReader;
  readonly #submit: (line: string) => void;
  /** The row of the cursor, counted from the prompt's first. */
  #row = 0;
  #historyIndex = -1;
  /** What was typed before going back through the history. */
  #draft = "";
  #cut = "";
  #lastKey: string | undefined;

  constructor(reader: LineReader, submit: (line: string) => void) {
    this.#reader = reader;
    this.#submit = submit;
  }

  redraw(): void {
    const reader = this.#reader;
    const text = reader.getPrompt() + reader.line;
    const [end, cursor] = [positionAfter(text, reader.columns), reader.getCursorPos()];
    this.#control(codes.moveCursor(0, -this.#row) + codes.cursorTo(0) + codes.clearScreenDown());
    reader._writeToOutput(text);
    // A terminal wraps only when there is something to put on the next row.
    if (end.cols === 0 && end.rows > 0 && !text.endsWith("\n")) reader._writeToOutput(" ");
    this.#control(codes.cursorTo(cursor.cols) + codes.moveCursor(0, cursor.rows - end.rows));
    this.#row = cursor.rows;
  }

  /** Leaves the line on the screen, and starts another. */
  newLine(): void {
    const reader = this.#reader;
    this.#moveTo(reader.line.length);
    reader._writeToOutput("\r\n");
    reader.line = "";
    reader.cursor = this.#row = 0;
  }

  press(text: string | undefined, key: Key = {}): void {
    const before = this.#lastKey;
    const name = `${key.ctrl ? "C-" : key.meta ? "M-" : ""}${key.name}`;
    this.#lastKey = name;
    if (name === "enter" && before === "return") return;
    if (name === "tab" && this.#reader.completer) this.#complete(before === "tab");
    else if (!this.#edit(name) && !this.#command(name) && text && !key.ctrl && !key.meta) this.#type(text);
  }

  #edit(name: string): boolean {
    const { line, cursor } = this.#reader;
    const left = cursor - ([...line.slice(0, cursor).slice(-2)].at(-1)?.length ?? 0);
    const right = cursor + ([...line.slice(cursor, cursor + 2)][0]?.length ?? 0);
    const wordLeft = (): number =>
      Math.max(0, cursor - 200) + line.slice(Math.max(0, cursor - 200), cursor).search(WORD_BEFORE);
    const wordRight = (): number => cursor + (WORD_AFTER.exec(line.slice(cursor))?.[0].length ?? 0);
    if (/^(left|C-b)$/.test(name)) this.#moveTo(left);
    else if (/^(right|C-f)$/.test(name)) this.#moveTo(right);
    else if (/^(home|C-a)$/.test(name)) this.#moveTo(0);
    else if (/^(end|C-e)$/.test(name)) this.#moveTo(line.length);
    else if (/^(C-left|M-b)$/.test(name)) this.#moveTo(wordLeft());
    else if (/^(C-right|M-f)$/.test(name)) this.#moveTo(wordRight());
    else if (/^(backspace|C-h)$/.test(name)) this.#replace(left, cursor, "");
    else if (name === "delete" || (name === "C-d" && line)) this.#replace(cursor, right, "");
    else if (/^(C-w|[CM]-backspace)$/.test(name)) this.#cutOut(wordLeft(), cursor);
    else if (/^(M-d|[CM]-delete)$/.test(name)) this.#cutOut(cursor, wordRight());
    else if (name === "C-u") this.#cutOut(0, cursor);
    else if (name === "C-k") this.#cutOut(cursor, line.length);
    else if (name === "C-y") this.#insert(this.#cut);
    else return false;
    return true;
  }

  #command(name: string): boolean {
    const reader = this.#reader;
    if (name === "return" || name === "enter") this.#accept();
    else if (/^(up|C-p)$/.test(name)) this.#recall(1);
    else if (/^(down|C-n)$/.test(name)) this.#recall(-1);
    else if (name === "C-d" || (name === "C-c" && !reader.emit("SIGINT"))) reader.close();
    else if (name === "C-l") {
      this.#control(codes.cursorTo(0, 0));
      this.#row = 0;
      this.redraw();
    } else return name === "escape";
    return true;
  }

  #type(text: string): void {
    for (const [index, piece] of text.split(/\r\n|\n|\r/).entries()) {
      if (index > 0) this.#accept();
      if (piece) this.#insert(piece);
    }
  }

  #accept(): void {
    const reader = this.#reader;
    const { line, history } = reader;
    if (line.trim() && reader.historySize > 0) {
      if (reader.removeHistoryDuplicates && history.includes(line)) history.splice(history.indexOf(line), 1);
      if (history[0] !== line) history.unshift(line);
      history.splice(reader.historySize);
      reader.emit("history", history);
    }
    this.#historyIndex = -1;
    this.newLine();
    this.#submit(line);
  }

  /** Only lines that start with what had been typed. */
  #recall(step: number): void {
    const { line, history } = this.#reader;
    if (this.#historyIndex < 0) this.#draft = line;
    let index = this.#historyIndex + step;
    while (history[index]?.startsWith(this.#draft) === false) index += step;
    if (index < -1 || index >= history.length) return;
    this.#historyIndex = index;
    this.#replace(0, line.length, history[index] ?? this.#draft);
  }

  #complete(listsAll: boolean): void {
    const reader = this.#reader;
    const show = (error: unknown, [choices, start]: [string[], string] = [[], ""]): void => {
      const common = commonStart(choices.filter(Boolean));
      if (error) reader._writeToOutput(`Tab completion error: ${error}`);
      else if (common.length > start.length) this.#replace(reader.cursor - start.length, reader.cursor, common);
      else if (listsAll && choices.length > 0) {
        reader._writeToOutput(`\r\n${choices.join("  ")}\r\n\r\n`);
        this.#row = 0;
        this.redraw();
      }
    };
    const completer = reader.completer as AnyFunction;
    const answer = completer(reader.line.slice(0, reader.cursor), show) as [string[], string] | undefined;
    if (answer instanceof Promise) answer.then((found) => show(null, found), show);
    else if (completer.length < 2) show(null, answer);
  }

  #insert(text: string): void {
    const reader = this.#reader;
    const { line, cursor } = reader;
    const row = positionAfter(reader.getPrompt() + line + text, reader.columns).rows;
    if (cursor < line.length || row > reader.getCursorPos().rows) {
      this.#replace(cursor, cursor, text);
      return;
    }
    reader.line += text;
    reader.cursor += text.length;
    reader._writeToOutput(text);
  }

  #cutOut(start: number, end: number): void {
    this.#cut = this.#reader.line.slice(start, end) || this.#cut;
    this.#replace(start, end, "");
  }

  #replace(start: number, end: number, text: string): void {
    const reader = this.#reader;
    if (start === end && !text) return;
    reader.line = reader.line.slice(0, start) + text + reader.line.slice(end);
    reader.cursor = start + text.length;
    this.redraw();
  }

  #moveTo(cursor: number): void {
    const reader = this.#reader;
    const from = reader.getCursorPos();
    reader.cursor = cursor;
    const to = reader.getCursorPos();
    this.#control(codes.moveCursor(to.cols - from.cols, to.rows - from.rows));
    this.#row = to.rows;
  }

  #control(code: string): void {
    if (code) this.#reader.output?.write(code);
  }
}
