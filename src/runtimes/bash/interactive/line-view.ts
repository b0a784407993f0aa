import type { Tty } from "../../../worker/syscalls.ts";
import { LINE_START, type Place, placeAfter } from "./columns.ts";

const CSI = "\x1b[";

/** Keeps the screen in step with a line that is being edited, after whatever prompt a program wrote. */
export class LineView {
  readonly #tty: Tty;
  #start = LINE_START;
  #cursor = LINE_START;
  #writesSeen = -1;

  constructor(tty: Tty) {
    this.#tty = tty;
  }

  /** False if a program has written since the line was last drawn, so that it starts anew where that ended. */
  isIntact(): boolean {
    const tty = this.#tty;
    if (this.#writesSeen === tty.writes) return true;
    this.#writesSeen = tty.writes;
    this.#start = this.#cursor = placeAfter(LINE_START, tty.currentLine, tty.size.cols);
    return false;
  }

  /** With the cursor at the end of the line. */
  append(text: string): void {
    this.#tty.draw(text);
    this.#cursor = this.#after(this.#cursor, text);
  }

  /** Rubs out the last character, and returns false if that is not so simple. */
  rubOut(width: number): boolean {
    const { row, column } = this.#cursor;
    if (width === 0 || column <= width || column >= this.#tty.size.cols) return false;
    this.#tty.draw("\b \b".repeat(width));
    this.#cursor = { row, column: column - width };
    return true;
  }

  redraw(before: string, after: string): void {
    const { cols } = this.#tty.size;
    // A prompt that fills its last row leaves the cursor waiting to wrap, where no move can take it back.
    if (this.#start.column >= cols && this.#cursor === this.#start) this.#wrap();
    this.#move(this.#wrapped(this.#start));
    this.append(before + after);
    if (this.#cursor.column >= cols) this.#wrap();
    this.#tty.draw(`${CSI}J`);
    this.moveTo(before);
  }

  /** Puts the cursor after this much of the line. */
  moveTo(before: string): void {
    if (this.#cursor.column >= this.#tty.size.cols) this.#wrap();
    this.#move(this.#wrapped(this.#after(this.#start, before)));
  }

  #after(place: Place, text: string): Place {
    return placeAfter(place, text, this.#tty.size.cols);
  }

  #wrapped(place: Place): Place {
    return place.column >= this.#tty.size.cols ? { row: place.row + 1, column: 0 } : place;
  }

  #wrap(): void {
    this.#tty.draw(" \r");
    this.#cursor = this.#wrapped(this.#cursor);
  }

  #move(to: Place): void {
    const step = (count: number, back: string, forth: string): string =>
      count === 0 ? "" : `${CSI}${Math.abs(count)}${count < 0 ? back : forth}`;
    const { row, column } = this.#cursor;
    const across =
      column >= this.#tty.size.cols ? `\r${step(to.column, "D", "C")}` : step(to.column - column, "D", "C");
    this.#tty.draw(step(to.row - row, "A", "B") + across);
    this.#cursor = to;
  }
}
