import type { LineDiscipline, Tty } from "../../../worker/syscalls.ts";
import { widthOf } from "./columns.ts";
import { type Action, KeyReader } from "./keys.ts";
import { LineView } from "./line-view.ts";

const LONGEST_LINE = 65_536;
const MAX_HISTORY = 500;
const MAX_LISTED = 200;

export interface Completion {
  /** What to add at the cursor. */
  readonly addition: string;
  /** What to list when there is nothing to add. */
  readonly choices: readonly string[];
}

/** Who is reading: the shell, or the programs that it starts. */
export interface Reader {
  readonly history: string[];
  complete?(before: string): Completion;
}

const encoder = new TextEncoder();
const isWordPart = (character: string): boolean => /[\p{L}\p{N}]/u.test(character);
const isNotBlank = (character: string): boolean => !/\s/.test(character);

function inColumns(choices: readonly string[], cols: number): string {
  const shown = choices.slice(0, MAX_LISTED).map((choice) => choice.replace(/\p{Cc}/gu, "?"));
  const measure = (text: string): number => [...text].reduce((sum, character) => sum + widthOf(character), 0);
  const width = Math.max(...shown.map(measure)) + 2;
  const rows = Math.ceil(shown.length / Math.max(1, Math.floor(cols / width)));
  const cells = shown.map((choice) => choice + " ".repeat(width - measure(choice)));
  const lines = Array.from({ length: rows }, (_, row) =>
    cells
      .filter((_, at) => at % rows === row)
      .join("")
      .trimEnd(),
  );
  if (choices.length > shown.length) lines.push(`(and ${choices.length - shown.length} more)`);
  return lines.join("\n");
}

/** Edits a line as readline does. Every program that reads lines from the terminal gets it. */
export class LineEditor implements LineDiscipline {
  reader: Reader = { history: [] };
  readonly #tty: Tty;
  readonly #view: LineView;
  readonly #keys = new KeyReader();
  #line: string[] = [];
  #cursor = 0;
  #clipboard: string[] = [];
  /** How far back in the history the line is, and what had been typed before going there. */
  #age = 0;
  #draft = "";

  constructor(tty: Tty) {
    this.#tty = tty;
    this.#view = new LineView(tty);
  }

  take(byte: number): Uint8Array | undefined {
    const key = this.#keys.take(byte);
    if (!key) return undefined;
    if (!this.#view.isIntact() && this.#line.length > 0) this.#redraw();
    if ("text" in key) this.#insert([key.text]);
    else if (key.action === "accept") return this.#finish("\n");
    else if (key.action !== "endOfFile") this.#act(key.action);
    else if (this.#line.length === 0 || !this.reader.complete) return this.#finish("");
    else this.#act("eraseForward");
    return undefined;
  }

  drop(): void {
    if (this.#cursor < this.#line.length && this.#view.isIntact()) this.#moveTo(this.#line.length);
    [this.#line, this.#cursor, this.#age] = [[], 0, 0];
  }

  #finish(ending: string): Uint8Array {
    const { history } = this.reader;
    const text = this.#line.join("");
    const isShown = this.#tty.mode.echo;
    this.drop();
    if (isShown) this.#tty.show(ending);
    if (isShown && text.trim() && text !== history.at(-1) && history.push(text) > MAX_HISTORY) history.shift();
    return encoder.encode(text + ending);
  }

  #act(action: Exclude<Action, "accept" | "endOfFile">): void {
    const [cursor, end] = [this.#cursor, this.#line.length];
    const actions: Record<typeof action, () => void> = {
      left: () => this.#moveTo(this.#characterFrom(-1)),
      right: () => this.#moveTo(this.#characterFrom(1)),
      wordLeft: () => this.#moveTo(this.#wordFrom(-1, isWordPart)),
      wordRight: () => this.#moveTo(this.#wordFrom(1, isWordPart)),
      home: () => this.#moveTo(0),
      end: () => this.#moveTo(end),
      older: () => this.#recall(this.#age + 1),
      newer: () => this.#recall(this.#age - 1),
      eraseBack: () => this.#remove(this.#characterFrom(-1), cursor),
      eraseForward: () => this.#remove(cursor, this.#characterFrom(1)),
      cutWordBack: () => this.#cut(this.#wordFrom(-1, isNotBlank), cursor),
      cutPartBack: () => this.#cut(this.#wordFrom(-1, isWordPart), cursor),
      cutWordForward: () => this.#cut(cursor, this.#wordFrom(1, isWordPart)),
      cutToStart: () => this.#cut(0, cursor),
      cutToEnd: () => this.#cut(cursor, end),
      paste: () => this.#insert(this.#clipboard),
      clear: () => this.#startOver("\x1b[H\x1b[2J\r"),
      complete: () => this.#complete(),
    };
    actions[action]();
  }

  /** A combining mark goes with the character before it. */
  #characterFrom(step: 1 | -1): number {
    const line = this.#line;
    let at = Math.max(0, Math.min(this.#cursor + step, line.length));
    while (at > 0 && at < line.length && line[at] !== "\t" && widthOf(line[at] as string) === 0) at += step;
    return at;
  }

  #wordFrom(step: 1 | -1, isInWord: (character: string) => boolean): number {
    let at = this.#cursor;
    const next = (): string | undefined => this.#line[step < 0 ? at - 1 : at];
    for (const wanted of [false, true])
      while (next() !== undefined && isInWord(next() as string) === wanted) at += step;
    return at;
  }

  #moveTo(cursor: number): void {
    this.#cursor = cursor;
    this.#view.moveTo(this.#line.slice(0, cursor).join(""));
  }

  #insert(characters: readonly string[]): void {
    if (this.#line.length + characters.length > LONGEST_LINE) return;
    const isAtEnd = this.#cursor === this.#line.length;
    for (const character of characters) this.#line.splice(this.#cursor++, 0, character);
    if (isAtEnd) this.#view.append(characters.join(""));
    else this.#redraw();
  }

  #remove(start: number, end: number): string[] {
    const isLast = end === this.#line.length && end === this.#cursor && start === end - 1;
    const removed = this.#line.splice(start, end - start);
    this.#cursor = start;
    if (start < end && !(isLast && this.#view.rubOut(widthOf(removed[0] as string)))) this.#redraw();
    return removed;
  }

  #cut(start: number, end: number): void {
    if (start < end) this.#clipboard = this.#remove(start, end);
  }

  #recall(age: number): void {
    const { history } = this.reader;
    if (age < 0 || age > history.length || !this.#tty.mode.echo) return;
    if (this.#age === 0) this.#draft = this.#line.join("");
    this.#age = age;
    this.#line = [...(age === 0 ? this.#draft : (history.at(-age) as string))];
    this.#cursor = this.#line.length;
    this.#redraw();
  }

  #complete(): void {
    const { addition, choices } = this.reader.complete?.(this.#line.slice(0, this.#cursor).join("")) ?? {
      addition: "\t",
      choices: [],
    };
    if (addition) this.#insert([...addition]);
    else if (choices.length > 1) {
      this.#view.moveTo(this.#line.join(""));
      this.#startOver(`\n${inColumns(choices, this.#tty.size.cols)}\n`);
    }
  }

  /** Shows some text, and then the prompt and the line again. */
  #startOver(text: string): void {
    this.#tty.show(text + this.#tty.currentLine);
    this.#view.isIntact();
    this.#redraw();
  }

  #redraw(): void {
    this.#view.redraw(this.#line.slice(0, this.#cursor).join(""), this.#line.slice(this.#cursor).join(""));
  }
}
