import type { Task } from "../../worker/syscalls.ts";
import type { Reader } from "../kit/reader.ts";
import type { Variables } from "./variables.ts";

/** Cuts an input into records, by whatever RS is at the time. */
export class RecordReader {
  readonly #reader: Reader;
  readonly #variables: Variables;
  #buffer = "";
  #at = 0;
  #hasEnded = false;

  constructor(reader: Reader, variables: Variables) {
    this.#reader = reader;
    this.#variables = variables;
  }

  /** The next record, if it has been read and RS is one character. */
  buffered(): string | undefined {
    const separator = this.#variables.special.RS.value;
    if (typeof separator !== "string" || separator.length !== 1) return undefined;
    const end = this.#buffer.indexOf(separator, this.#at);
    return end < 0 ? undefined : this.#take(end, separator);
  }

  *next(): Task<string | undefined> {
    const variables = this.#variables;
    const separator = variables.text(variables.special.RS.value);
    for (;;) {
      while (separator === "" && this.#buffer[this.#at] === "\n") this.#at++;
      const buffer = this.#buffer;
      if (separator.length === 1) {
        const end = buffer.indexOf(separator, this.#at);
        if (end >= 0) return this.#take(end, separator);
      } else {
        const regex = variables.regex(separator || "\n\n+");
        let match = yield* regex.exec(buffer, this.#at, false);
        while (match && match[0] === match[1]) match = yield* regex.next(buffer, match, false);
        // A match that reaches the end of what has been read might go on.
        if (match && (this.#hasEnded || match[1] < buffer.length))
          return this.#take(match[0], buffer.slice(match[0], match[1]));
      }
      if (!this.#hasEnded) yield* this.#readMore(separator);
      else if (this.#at >= buffer.length) return undefined;
      else
        return separator === "" && buffer.endsWith("\n")
          ? this.#take(buffer.length - 1, "\n")
          : this.#take(buffer.length, "");
    }
  }

  close(): void {
    this.#variables.heap.replace(this.#buffer, "");
    this.#reader.close();
  }

  /** A long record is searched again only once it has doubled, or a piece has its separator. */
  *#readMore(separator: string): Task<void> {
    const { heap } = this.#variables;
    const kept = this.#buffer.slice(this.#at);
    heap.replace(this.#buffer, kept);
    this.#buffer = kept;
    this.#at = 0;
    for (let isEnough = false; !isEnough; ) {
      const text = (yield* this.#reader.text()) ?? "";
      heap.replace("", text);
      this.#buffer += text;
      this.#hasEnded = text === "";
      const mayEnd = separator.length === 1 ? text.includes(separator) : !this.#reader.file.readable();
      isEnough = this.#hasEnded || mayEnd || this.#buffer.length > 2 * kept.length;
    }
    heap.touch(this.#buffer.length);
  }

  #take(end: number, terminator: string): string {
    const record = this.#buffer.slice(this.#at, end);
    const { RT } = this.#variables.special;
    this.#at = end + terminator.length;
    if (RT.value !== terminator) this.#variables.store(RT, terminator);
    return record;
  }
}
