import type { IMarker } from "@xterm/xterm";
import type { Screen } from "./screen.ts";

// biome-ignore lint/suspicious/noControlCharactersInRegex: a key such as an arrow comes as an escape sequence.
const KEY = /\x1b(?:\[[\d;?>]*|O)?.?|./gsu;
const END_OF_INPUT = "\x04";

/** Lets the user type and edit a line at the cursor, as a terminal's driver would. */
export class LineReader {
  readonly #screen: Screen;
  #keys: string[] = [];
  #wake = (): void => {};
  #before: string[] = [];
  #after: string[] = [];
  /** Where the line starts on the screen. */
  #start: { row: IMarker; column: number } | undefined;
  #isOver = false;
  #isSecret = false;

  constructor(screen: Screen) {
    this.#screen = screen;
  }

  /** Keys wait until the program asks for them. */
  type(keys: string): void {
    this.#keys = this.#keys.concat(keys.match(KEY) ?? []);
    this.#wake();
  }

  /** Once the program has printed, the line is drawn anew after that. */
  forgetPlace(): void {
    this.#start?.row.dispose();
    this.#start = undefined;
  }

  end(): void {
    this.#isOver = true;
    this.#wake();
  }

  /** Hands over what has been typed, be it half a line, and then ends the input. */
  endInput(): void {
    this.type(END_OF_INPUT + END_OF_INPUT);
  }

  /** A line with its newline, or at Ctrl-D the line so far. Null at Ctrl-D on an empty line, and after `end`. */
  async read(isSecret: boolean): Promise<string | null> {
    this.#isSecret = isSecret;
    while (!this.#isOver) {
      const key = this.#keys.shift();
      if (key === undefined) {
        await this.#draw();
        if (this.#keys.length === 0 && !this.#isOver) await new Promise<void>((wake) => (this.#wake = wake));
      } else if (key === "\r" || key === "\n") return this.#finishLine("\n");
      else if (key === END_OF_INPUT && this.#before.length + this.#after.length === 0) break;
      else if (key === END_OF_INPUT) return this.#finishLine("");
      else this.#edit(key);
    }
    return null;
  }

  async #finishLine(ending: string): Promise<string> {
    this.#edit("\x05");
    await this.#draw();
    // A terminal shows nothing of a password, not even its Enter, so programs print that themselves.
    if (ending && !this.#isSecret) this.#screen.write("\r\n");
    this.forgetPlace();
    return this.#before.splice(0).join("") + ending;
  }

  #edit(key: string): void {
    const [before, after] = [this.#before, this.#after];
    if (key === "\x7f" || key === "\b") before.pop();
    else if (key === "\x1b[3~") after.shift();
    else if (key === "\x1b[D") after.unshift(...before.splice(-1));
    else if (key === "\x1b[C") before.push(...after.splice(0, 1));
    else if (key === "\x1b[H" || key === "\x01") [this.#before, this.#after] = [[], before.concat(after)];
    else if (key === "\x1b[F" || key === "\x05") [this.#before, this.#after] = [before.concat(after), []];
    else if (key === "\x15") this.#before = [];
    else if (key >= " " || key === "\t") before.push(key);
  }

  /** Writes the text from the line's start, so that wrapping and wide characters are the screen's concern. */
  async #drawFromStart(text: string): Promise<void> {
    await this.#screen.drawn();
    if (this.#isOver) return;
    const { xterm } = this.#screen;
    const { baseY, cursorX, cursorY } = xterm.buffer.active;
    this.#start ??= { row: xterm.registerMarker(), column: cursorX };
    const rowsUp = baseY + cursorY - this.#start.row.line;
    // A prompt that fills its row leaves the cursor beyond the last column.
    const toColumn = this.#start.column >= xterm.cols ? "\r\n" : `\x1b[${this.#start.column + 1}G`;
    this.#screen.write(`${rowsUp > 0 ? `\x1b[${rowsUp}A` : ""}${toColumn}${text}`);
  }

  async #draw(): Promise<void> {
    if (this.#isSecret) return;
    const [before, after] = [this.#before.join(""), this.#after.join("")];
    await this.#drawFromStart(`\x1b[J${before}${after}`);
    if (after) await this.#drawFromStart(before);
  }
}
