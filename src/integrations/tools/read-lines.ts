import type { Sandbox } from "sandglass";
import { clipEnds } from "../clip.ts";

export interface LineRequest {
  /** Counted from 1. */
  readonly first: number;
  readonly count: number;
  /** About how many characters to give. */
  readonly cap: number;
  readonly box: Pick<Sandbox, "mask">;
}

export interface Lines {
  readonly content: string;
  readonly nextLine: number;
  readonly totalLines: number;
}

/** Kept beyond what is shown of a long line, so that a secret at the cut is whole when it is masked. */
const MARGIN = 32_768;

/** One line, of which only the two ends are kept if it is long. */
class Line {
  head = "";
  tail = "";
  length = 0;
  readonly #kept: number;

  constructor(cap: number) {
    this.#kept = cap + MARGIN;
  }

  add(text: string): void {
    this.length += text.length;
    this.head += text.slice(0, this.#kept - this.head.length);
    this.tail = (this.tail + text).slice(-this.#kept);
  }
}

/** Takes the wanted lines out of a text that goes by in pieces, and only counts the others. */
class Collector {
  readonly #request: LineRequest;
  #content = "";
  #room: number;
  #line: Line;
  /** The line that the next character belongs to. */
  #number = 1;
  #nextLine: number;
  #isFull = false;
  #endsInNewline = true;

  constructor(request: LineRequest) {
    this.#request = request;
    this.#room = request.cap;
    this.#line = new Line(request.cap);
    this.#nextLine = request.first;
  }

  add(text: string): void {
    let start = 0;
    for (let at = 0; at < text.length; at++) {
      if (text.charCodeAt(at) !== 10) continue;
      if (this.#isWanted) {
        this.#line.add(text.slice(start, at + 1));
        this.#takeLine();
      }
      this.#number++;
      start = at + 1;
    }
    if (this.#isWanted) this.#line.add(text.slice(start));
    if (text) this.#endsInNewline = start === text.length;
  }

  finish(): Lines {
    if (!this.#endsInNewline && this.#isWanted) this.#takeLine();
    const totalLines = this.#number - Number(this.#endsInNewline);
    return { content: this.#content, nextLine: this.#nextLine, totalLines };
  }

  get #isWanted(): boolean {
    return !this.#isFull && this.#number >= this.#request.first;
  }

  #takeLine(): void {
    const { first, count, cap, box } = this.#request;
    const { head, tail, length } = this.#line;
    this.#line = new Line(cap);
    this.#room -= JSON.stringify(head).length;
    // The first line is given even if it does not fit, or no call could get past it.
    if (this.#room >= 0 || this.#number === first) {
      this.#content += length > cap ? clipEnds(box.mask(head), box.mask(tail), length, cap) : head;
      this.#nextLine++;
    }
    this.#isFull = this.#room < 0 || this.#nextLine >= first + count;
  }
}

/** Some lines of a file, in memory that does not depend on its size. Of a binary file it gives only the size. */
export async function readLines(
  stream: ReadableStream<Uint8Array>,
  request: LineRequest,
): Promise<Lines | { size: number }> {
  const decoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });
  const collector = new Collector(request);
  const reader = stream.getReader();
  let size = 0;
  let isText = true;
  for (let isDone = false; !isDone; ) {
    const { value, done } = await reader.read();
    isDone = done;
    size += value?.length ?? 0;
    isText &&= !value?.includes(0);
    try {
      if (isText) collector.add(decoder.decode(value, { stream: !done }));
    } catch {
      isText = false;
    }
  }
  return isText ? collector.finish() : { size };
}
