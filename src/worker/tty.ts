import { ErrnoError } from "../fs/errno.ts";
import { timesAt } from "../fs/inode.ts";
import { columnsOf } from "./columns.ts";
import type { OpenFile, Stat } from "./open-file.ts";
import type { TerminalSize } from "./protocol.ts";
import { Signal } from "./signals.ts";
import type { OutputBuffer } from "./stdio.ts";
import { done, type Task } from "./task.ts";

/** The parts of termios that programs change. */
export interface TtyMode {
  /** Input comes a line at a time, and can be edited until then. */
  readonly lines: boolean;
  readonly echo: boolean;
  /** Ctrl-C and Ctrl-\ raise signals. */
  readonly signals: boolean;
}

export const COOKED: TtyMode = { lines: true, echo: true, signals: true };
export const RAW: TtyMode = { lines: false, echo: false, signals: false };

const Key = {
  interrupt: 3,
  end: 4,
  backspace: 8,
  tab: 9,
  newline: 10,
  enter: 13,
  eraseLine: 21,
  eraseWord: 23,
  quit: 28,
  space: 32,
  erase: 127,
} as const;
/** Keys that nobody reads are dropped from here on. */
const MOST_UNREAD_BYTES = 2 ** 20;

const encoder = new TextEncoder();
const isContinuation = (byte: number | undefined): boolean => byte !== undefined && (byte & 0xc0) === 0x80;
const isShownAsCaret = (byte: number): boolean => byte < Key.space && byte !== Key.tab && byte !== Key.newline;

/** A terminal's line discipline: it stands between the keys and the programs, and between those and the screen. */
export class Tty implements OpenFile {
  readonly tty: Tty = this;
  readonly isLive = true;
  size: TerminalSize;
  /** The process group that gets the keyboard's signals. */
  foreground = 0;
  /** False once a line has been begun on the screen. */
  isAtLineStart = true;
  #mode = COOKED;
  /** Keys that wait for a reader, so that they are taken in the mode that it chose. */
  #typed: number[] = [];
  #typedAt = 0;
  /** The line that is being typed. */
  #line: number[] = [];
  /** A finished line, or what is left of one. An empty one is the end of the input. */
  #finished: Uint8Array | undefined;
  readonly #output: OutputBuffer;
  readonly #raise: (group: number, signal: number) => void;

  constructor(size: TerminalSize, output: OutputBuffer, raise: (group: number, signal: number) => void) {
    this.size = size;
    this.#output = output;
    this.#raise = raise;
  }

  get mode(): TtyMode {
    return this.#mode;
  }

  set mode(mode: TtyMode) {
    if (this.#mode.lines && !mode.lines) {
      // What was typed ahead goes to the new reader as keys. It draws them itself.
      const keys = [...(this.#finished ?? []), ...this.#line];
      while (this.#line.length > 0) this.#eraseCharacter();
      this.#typed = [...keys, ...this.#typed.slice(this.#typedAt)];
      this.#typedAt = 0;
      this.#finished = undefined;
    }
    this.#mode = mode;
  }

  resize(size: TerminalSize): void {
    this.size = size;
    this.#raise(this.foreground, Signal.WINCH);
  }

  type(keys: Uint8Array): void {
    for (const key of keys) {
      if (this.#mode.signals && (key === Key.interrupt || key === Key.quit)) {
        [this.#typed, this.#typedAt, this.#line, this.#finished] = [[], 0, [], undefined];
        this.#echo(key);
        this.#raise(this.foreground, key === Key.interrupt ? Signal.INT : Signal.QUIT);
      } else if (this.#typed.length + this.#line.length < MOST_UNREAD_BYTES) this.#typed.push(key);
    }
    // Echoes the next line at once, even if nobody is reading.
    this.readable();
  }

  readable(): boolean {
    if (!this.#mode.lines) return this.#typedAt < this.#typed.length;
    while (!this.#finished && this.#typedAt < this.#typed.length) this.#edit(this.#nextKey());
    return this.#finished !== undefined;
  }

  *read(into: Uint8Array, position: number | null): Task<number> {
    if (position !== null) throw new ErrnoError("ESPIPE");
    if (into.length === 0) return 0;
    while (!this.readable()) yield { ready: (): boolean => this.readable(), on: "input" };
    const line = this.#finished;
    if (!line) return this.#readKeys(into);
    const piece = line.subarray(0, into.length);
    into.set(piece);
    this.#finished = piece.length < line.length ? line.subarray(piece.length) : undefined;
    return piece.length;
  }

  write(bytes: Uint8Array, position: number | null): Task<number> {
    if (position !== null) throw new ErrnoError("ESPIPE");
    if (bytes.length > 0) this.isAtLineStart = bytes.at(-1) === Key.newline;
    // The page turns each newline into a return and a newline.
    this.#output.write("stdout", bytes);
    return done(bytes.length);
  }

  stat(): Stat {
    return { kind: "device", ino: 0, mode: 0o620, nlink: 1, size: 0, ...timesAt(0) };
  }

  close(): void {}

  #nextKey(): number {
    const key = this.#typed[this.#typedAt++] as number;
    if (this.#typedAt === this.#typed.length) [this.#typed, this.#typedAt] = [[], 0];
    return key;
  }

  /** Stops after Enter: what follows may be meant for the program that this line starts. */
  #readKeys(into: Uint8Array): number {
    let count = 0;
    while (count < into.length && this.#typedAt < this.#typed.length) {
      const key = this.#nextKey();
      into[count++] = key;
      this.#echo(key);
      if (key === Key.enter || key === Key.newline) break;
    }
    return count;
  }

  #edit(key: number): void {
    const line = this.#line;
    if (key === Key.erase || key === Key.backspace) this.#eraseCharacter();
    else if (key === Key.eraseLine) while (line.length > 0) this.#eraseCharacter();
    else if (key === Key.eraseWord) {
      while (line.at(-1) === Key.space) this.#eraseCharacter();
      while (line.length > 0 && line.at(-1) !== Key.space) this.#eraseCharacter();
    } else {
      const byte = key === Key.enter ? Key.newline : key;
      if (key !== Key.end) {
        line.push(byte);
        this.#echo(byte);
      }
      if (key === Key.end || byte === Key.newline) this.#finished = Uint8Array.from(line.splice(0));
    }
  }

  #eraseCharacter(): void {
    const line = this.#line;
    let start = line.length - 1;
    while (start > 0 && isContinuation(line[start])) start--;
    if (start < 0) return;
    const bytes = Uint8Array.from(line.splice(start));
    const width = isShownAsCaret(bytes[0] as number) ? 2 : columnsOf(new TextDecoder().decode(bytes));
    if (this.#mode.echo) this.#output.append("stdout", encoder.encode("\b \b".repeat(width)));
  }

  #echo(key: number): void {
    if (!this.#mode.echo) return;
    this.isAtLineStart = key === Key.newline;
    this.#output.append("stdout", Uint8Array.from(isShownAsCaret(key) ? [0x5e, key + 0x40] : [key]));
  }
}
