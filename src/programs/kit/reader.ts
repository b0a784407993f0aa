import { joinBytes } from "../../fs/content.ts";
import { InodeFile, type OpenFile, type Task } from "../../worker/syscalls.ts";
import { Failure, quoteIfNeeded, strerror } from "./messages.ts";
import { byteLength, decode, unfinishedBytes } from "./text.ts";
import type { Tool } from "./tool.ts";
import { CHUNK_BYTES } from "./writer.ts";

const NO_BYTES = new Uint8Array(0);
const FIRST_READ_BYTES = 4096;
const READ_UNITS = 2000;
const LINE_UNITS = 40;
const LIST_ENTRY_BYTES = 8;
/** Taking a line apart may need a byte for each unit of work, up to this many for each character. */
const LONG_LINE_FACTOR = 32;

/** What the host spends on a string in a list, beyond its characters. */
export const STRING_OVERHEAD_BYTES = 40;

/** Buffered input from a descriptor. It bills for what it reads, and flushes the tool's output before it blocks. */
export class Reader {
  /** As the user gave it: "-" is the standard input. */
  readonly name: string;
  readonly file: OpenFile;
  /** What ends a line: one character. */
  delimiter = "\n";
  /** True once the last line has been read, if no delimiter ended it. */
  endsMidLine = false;
  readonly #tool: Tool;
  readonly #close: (() => void) | undefined;
  #buffer = NO_BYTES;
  #wanted = FIRST_READ_BYTES;
  #unfinished: Uint8Array = NO_BYTES;
  #peeked: Uint8Array = NO_BYTES;
  #hasEnded = false;
  #partial = "";
  #partialBytes = 0;
  #lines: string[] = [];
  #nextLine = 0;
  #listBytes = 0;

  constructor(tool: Tool, file: OpenFile, name: string, close?: () => void) {
    this.#tool = tool;
    this.file = file;
    this.name = name;
    this.#close = close;
  }

  /** Some bytes, which last until the next call. Undefined at the end. */
  *bytes(most = CHUNK_BYTES): Task<Uint8Array | undefined> {
    if (this.#peeked.length > 0) {
      const taken = this.#peeked.subarray(0, most);
      this.#peeked = this.#peeked.subarray(most);
      return taken;
    }
    if (this.#hasEnded) return undefined;
    if (this.#buffer.length < this.#wanted) {
      this.#tool.claim(this.#wanted - this.#buffer.length);
      this.#buffer = new Uint8Array(this.#wanted);
    }
    if (!this.file.readable()) yield* this.#tool.flush();
    let count: number;
    try {
      count = yield* this.file.read(this.#buffer.subarray(0, Math.min(most, CHUNK_BYTES)), null);
    } catch (error) {
      throw new Failure(`${quoteIfNeeded(this.name)}: ${strerror(error)}`);
    }
    if (count === this.#buffer.length) this.#wanted = CHUNK_BYTES;
    if (this.#tool.spend(READ_UNITS + count)) yield* this.#tool.pause();
    this.#hasEnded = count === 0;
    return count === 0 ? undefined : this.#buffer.subarray(0, count);
  }

  /** The first few bytes, which stay to be read. There are fewer only if the input ends. For before any other call. */
  *peek(count: number): Task<Uint8Array> {
    let start: Uint8Array = NO_BYTES;
    while (start.length < count && !this.#hasEnded) {
      const chunk = yield* this.bytes();
      start = joinBytes([start, chunk?.slice() ?? NO_BYTES]);
    }
    this.#peeked = start;
    return start.subarray(0, count);
  }

  /** Some whole characters. Undefined at the end. */
  *text(): Task<string | undefined> {
    for (;;) {
      const chunk = yield* this.bytes();
      const bytes = this.#unfinished.length > 0 || !chunk ? joinBytes([this.#unfinished, chunk ?? NO_BYTES]) : chunk;
      const end = bytes.length - (chunk ? unfinishedBytes(bytes) : 0);
      this.#unfinished = end === bytes.length ? NO_BYTES : bytes.slice(end);
      if (end > 0) return this.#tool.characters(decode(bytes.subarray(0, end)));
      if (!chunk) return undefined;
    }
  }

  /** One or more lines, without their delimiters. Undefined at the end. */
  *lines(): Task<string[] | undefined> {
    if (this.#nextLine < this.#lines.length) return this.#lines.splice(this.#nextLine);
    for (;;) {
      const text = yield* this.text();
      if (text === undefined && this.#partial === "") return undefined;
      const lines = text === undefined ? ["", ""] : text.split(this.delimiter);
      const rest = lines.pop() as string;
      if (lines.length > 0) {
        lines[0] = this.#partial + lines[0];
        this.#dropPartial();
      }
      this.#partialBytes += this.#tool.claim(2 * rest.length);
      this.#partial += rest;
      this.endsMidLine = text === undefined;
      if (this.#tool.spend(LINE_UNITS * lines.length)) yield* this.#tool.pause();
      if (lines.length > 0) return lines;
    }
  }

  /** Writes what `convert` makes of each line. It may instead give a task that writes. `units` is per character. */
  *mapLines(convert: (line: string) => string | Task<void>, units = 5): Task<void> {
    const tool = this.#tool;
    for (let lines = yield* this.lines(); lines; lines = yield* this.lines()) {
      for (const line of lines) {
        if (line.length > CHUNK_BYTES) tool.ensureRoom(Math.min(units, LONG_LINE_FACTOR) * line.length);
        const result = convert(line);
        if (typeof result === "string") tool.out.write(result);
        else yield* result;
        if (tool.spend(LINE_UNITS + units * line.length)) yield* tool.pause();
      }
    }
  }

  /** The next line if it has been read already. In a hot loop: `reader.bufferedLine() ?? (yield* reader.line())`. */
  bufferedLine(): string | undefined {
    return this.#nextLine < this.#lines.length ? this.#lines[this.#nextLine++] : undefined;
  }

  *line(): Task<string | undefined> {
    if (this.#nextLine >= this.#lines.length) {
      this.#lines = (yield* this.lines()) ?? [];
      this.#nextLine = 0;
      // A tool may have a thousand inputs, each with its list.
      const bytes = LIST_ENTRY_BYTES * this.#lines.length;
      if (bytes > this.#listBytes) this.#listBytes += this.#tool.claim(bytes - this.#listBytes);
    }
    return this.bufferedLine();
  }

  /** The rest, which counts as the tool's memory until it exits. So do `allText` and `allLines`. */
  *allBytes(): Task<Uint8Array> {
    const pieces: Uint8Array[] = [];
    for (let chunk = yield* this.bytes(); chunk; chunk = yield* this.bytes()) {
      this.#tool.claim(2 * chunk.length);
      pieces.push(chunk.slice());
    }
    const whole = joinBytes(pieces);
    this.#tool.release(whole.length);
    return whole;
  }

  *allText(): Task<string> {
    let whole = "";
    for (let text = yield* this.text(); text; text = yield* this.text()) {
      this.#tool.claim(2 * text.length);
      whole += text;
    }
    return whole;
  }

  *allLines(into: string[] = []): Task<string[]> {
    for (let lines = yield* this.lines(); lines; lines = yield* this.lines()) {
      let bytes = 0;
      for (const line of lines) {
        bytes += STRING_OVERHEAD_BYTES + line.length;
        into.push(line);
      }
      this.#tool.claim(bytes);
    }
    return into;
  }

  /** Gives a regular file back so many bytes, and the lines not yet taken, for the next program that reads it. */
  unread(count = 0): void {
    if (!(this.file instanceof InodeFile)) return;
    const untaken = [...this.#lines.splice(this.#nextLine), this.#partial].join(this.delimiter);
    this.file.offset = Math.max(0, this.file.offset - count - byteLength(untaken) - this.#unfinished.length);
    this.#dropPartial();
    this.#unfinished = NO_BYTES;
  }

  /** Leaves the standard input open. */
  close(): void {
    this.#dropPartial();
    this.#tool.release(this.#buffer.length + this.#listBytes);
    [this.#buffer, this.#listBytes] = [NO_BYTES, 0];
    this.#close?.();
  }

  #dropPartial(): void {
    this.#tool.release(this.#partialBytes);
    this.#partial = "";
    this.#partialBytes = 0;
  }
}
