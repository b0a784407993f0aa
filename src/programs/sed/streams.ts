import type { Task } from "../../worker/syscalls.ts";
import { strerror } from "../kit/messages.ts";
import type { Reader } from "../kit/reader.ts";
import type { Tool } from "../kit/tool.ts";
import type { Writer } from "../kit/writer.ts";

const BAD_INPUT = 2;

/** The lines of some files, as one stream. It reads ahead only when asked whether there is more. */
export class Input {
  number = 0;
  name = "-";
  /** Whether the current line had no delimiter. */
  isUnended = false;
  readonly #tool: Tool;
  readonly #names: string[];
  readonly #delimiter: string;
  #reader: Reader | undefined;
  #ahead: string | undefined;

  constructor(tool: Tool, names: readonly string[], delimiter: string) {
    this.#tool = tool;
    this.#names = names.toReversed();
    this.#delimiter = delimiter;
  }

  /** The next line, if it needs no read. Otherwise call `hasMore` first. */
  take(): string | undefined {
    const line = this.#ahead ?? this.#reader?.bufferedLine();
    if (line === undefined || !this.#reader) return undefined;
    this.#ahead = undefined;
    this.number++;
    this.name = this.#reader.name;
    this.isUnended = this.#reader.endsMidLine;
    return line;
  }

  *hasMore(): Task<boolean> {
    for (;;) {
      this.#ahead ??= this.#reader && (this.#reader.bufferedLine() ?? (yield* this.#reader.line()));
      if (this.#ahead !== undefined) return true;
      this.#reader?.close();
      this.#reader = undefined;
      const name = this.#names.pop();
      if (name === undefined) return false;
      try {
        this.#reader = this.#tool.open(name);
        this.#reader.delimiter = this.#delimiter;
      } catch (error) {
        this.#tool.status = BAD_INPUT;
        yield* this.#tool.warn(`can't read ${name}: ${strerror(error)}`);
      }
    }
  }

  /** Leaves what was not read to the next program. */
  abandon(): void {
    this.#reader?.unread();
  }
}

/** A line that came without a delimiter gets one only if more output follows it. */
export class Output {
  readonly #writer: Pick<Writer, "write">;
  readonly #delimiter: string;
  #owed = "";

  constructor(writer: Pick<Writer, "write">, delimiter: string) {
    this.#writer = writer;
    this.#delimiter = delimiter;
  }

  write(text: string): void {
    this.#writer.write(this.#owed + text);
    this.#owed = "";
  }

  line(text: string, isUnended = false): void {
    this.write(isUnended ? text : text + this.#delimiter);
    if (isUnended) this.#owed = this.#delimiter;
  }
}
