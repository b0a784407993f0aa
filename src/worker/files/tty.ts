import { ErrnoError } from "../../fs/errno.ts";
import { timesAt } from "../../fs/inode.ts";
import type { TerminalSize } from "../../protocol/messages.ts";
import { Signal } from "../process/signals.ts";
import { done, type Task } from "../scheduling/task.ts";
import type { OpenFile, Stat } from "./open-file.ts";
import type { OutputBuffer } from "./stdio.ts";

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

/** Turns keys into lines, for every program that reads lines. The terminal's shell brings it. */
export interface LineDiscipline {
  /** Gives the input once it is finished: a line, or no bytes for the end of the file. */
  take(key: number): Uint8Array | undefined;
  /** Forgets the line that is being typed. */
  drop(): void;
}

interface Groups {
  raise(group: number, signal: number): void;
  callerGroup(): number | undefined;
}

const Key = { interrupt: 3, newline: 10, enter: 13, quit: 28 } as const;
/** Keys that nobody reads are dropped from here on. */
const MAX_UNREAD_BYTES = 2 ** 20;
const LONGEST_PROMPT_BYTES = 4096;

const [encoder, decoder] = [new TextEncoder(), new TextDecoder()];
const endsLine = (byte: number): boolean => byte === Key.newline || byte === Key.enter;

/** A terminal: it stands between the keys and the programs, and between those and the screen. */
export class Tty implements OpenFile {
  readonly tty: Tty = this;
  readonly isLive = true;
  size: TerminalSize;
  mode: TtyMode = COOKED;
  discipline: LineDiscipline | undefined;
  /** The process group that gets the keyboard's signals. */
  foreground = 0;
  /** Counts programs' writes, so that an editor can tell when its line has been written over. */
  writes = 0;
  /** Keys wait here for a reader, so that they are echoed after its prompt, and taken in the mode that it chose. */
  #typed: number[] = [];
  #typedAt = 0;
  /** A finished line, or what is left of one. */
  #finished: Uint8Array | undefined;
  #currentLine: number[] = [];
  readonly #output: OutputBuffer;
  readonly #groups: Groups;

  constructor(size: TerminalSize, output: OutputBuffer, groups: Groups) {
    this.size = size;
    this.#output = output;
    this.#groups = groups;
  }

  /** What programs have written on the cursor's line. */
  get currentLine(): string {
    return decoder.decode(Uint8Array.from(this.#currentLine));
  }

  resize(size: TerminalSize): void {
    this.size = size;
    this.#groups.raise(this.foreground, Signal.WINCH);
  }

  type(keys: Uint8Array): void {
    for (const key of keys) {
      if (this.mode.signals && (key === Key.interrupt || key === Key.quit)) {
        // Keys before this one in the same burst belong to the line that it cancels.
        [this.#typed, this.#typedAt, this.#finished] = [[], 0, undefined];
        this.discipline?.drop();
        this.show(key === Key.interrupt ? "^C" : "^\\");
        this.#groups.raise(this.foreground, key === Key.interrupt ? Signal.INT : Signal.QUIT);
      } else if (this.#typed.length < MAX_UNREAD_BYTES) this.#typed.push(key);
    }
  }

  /** Writes the terminal's own text, which no limit counts. */
  show(text: string): void {
    const bytes = encoder.encode(text);
    this.#note(bytes);
    this.#output.append("stdout", bytes);
  }

  /** The same for a line that is being edited, which is not part of `currentLine`. */
  draw(text: string): void {
    if (this.mode.echo) this.#output.append("stdout", encoder.encode(text));
  }

  readable(): boolean {
    const { discipline } = this;
    if (!(this.mode.lines && discipline)) return this.#finished !== undefined || this.#typedAt < this.#typed.length;
    while (!this.#finished && this.#typedAt < this.#typed.length) this.#finished = discipline.take(this.#nextKey());
    return this.#finished !== undefined;
  }

  *read(into: Uint8Array, position: number | null): Task<number> {
    if (position !== null) throw new ErrnoError("ESPIPE");
    if (into.length === 0) return 0;
    const group = this.#groups.callerGroup();
    // A job in the background must not take the keys.
    const ready = (): boolean => group === this.foreground && this.readable();
    while (!ready()) yield { ready, on: "input" };
    const line = this.#finished;
    if (!line) return this.#readKeys(into);
    const piece = line.subarray(0, into.length);
    into.set(piece);
    this.#finished = piece.length < line.length ? line.subarray(piece.length) : undefined;
    return piece.length;
  }

  write(bytes: Uint8Array, position: number | null): Task<number> {
    if (position !== null) throw new ErrnoError("ESPIPE");
    this.#note(bytes);
    // The page turns each newline into a return and a newline.
    this.#output.write("stdout", bytes);
    return done(bytes.length);
  }

  stat(): Stat {
    return { kind: "device", ino: 0, mode: 0o620, nlink: 1, size: 0, ...timesAt(0) };
  }

  close(): void {}

  #note(bytes: Uint8Array): void {
    if (bytes.length > 0) this.writes++;
    const tail = bytes.subarray(-LONGEST_PROMPT_BYTES);
    const start = Math.max(tail.lastIndexOf(Key.newline), tail.lastIndexOf(Key.enter)) + 1;
    if (start > 0 || this.#currentLine.length > LONGEST_PROMPT_BYTES) this.#currentLine = [];
    this.#currentLine.push(...tail.subarray(start));
  }

  #nextKey(): number {
    const key = this.#typed[this.#typedAt++] as number;
    if (this.#typedAt === this.#typed.length) [this.#typed, this.#typedAt] = [[], 0];
    return key;
  }

  /** Stops after Enter: what follows may be meant for the next program. */
  #readKeys(into: Uint8Array): number {
    let count = 0;
    while (count < into.length && this.#typedAt < this.#typed.length) {
      const key = this.#nextKey();
      // Only a fully raw terminal tells Enter from a newline.
      into[count++] = key === Key.enter && this.mode.signals ? Key.newline : key;
      if (endsLine(key)) break;
    }
    if (this.mode.echo) this.show(decoder.decode(into.slice(0, count)));
    return count;
  }
}
