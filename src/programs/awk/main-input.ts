import type { Task } from "../../worker/syscalls.ts";
import { orFail } from "../kit/messages.ts";
import type { Tool } from "../kit/tool.ts";
import { expandEscapes } from "./lexer.ts";
import type { RecordReader } from "./record-reader.ts";
import type { Streams } from "./streams.ts";
import { fromInput, toNumber } from "./value.ts";
import type { Variables } from "./variables.ts";

/** Performs `name=value`, if the word is that. */
export function assignFromWord(tool: Tool, variables: Variables, word: string): boolean {
  const [, name, value = ""] = /^([A-Za-z_]\w*)=(.*)$/s.exec(word) ?? [];
  if (name) variables.assign(name, fromInput(tool.characters(expandEscapes(value))));
  return name !== undefined;
}

/** The files that ARGV names, one after another. */
export class MainInput {
  readonly #tool: Tool;
  readonly #variables: Variables;
  readonly #streams: Streams;
  #reader: RecordReader | undefined;
  #index = 0;
  #hasOpened = false;

  constructor(tool: Tool, variables: Variables, streams: Streams) {
    this.#tool = tool;
    this.#variables = variables;
    this.#streams = streams;
  }

  /** Opens the next file, unless one is open. False if there is none. */
  *open(): Task<boolean> {
    const [tool, variables] = [this.#tool, this.#variables];
    const { ARGC, ARGIND, FILENAME, FNR } = variables.special;
    while (!this.#reader) {
      const isPastEnd = !(++this.#index < toNumber(ARGC.value));
      if (isPastEnd && this.#hasOpened) return false;
      const name = isPastEnd ? "-" : variables.text(variables.table("ARGV").entries.get(this.#index));
      if (tool.spend(200)) yield* tool.pause();
      if (name === "" || assignFromWord(tool, variables, name)) continue;
      this.#hasOpened = true;
      if (tool.process.files.kindOf(name) === "directory")
        yield* tool.warn(`warning: command line argument \`${name}' is a directory: skipped`);
      else this.#reader = orFail(`cannot open file \`${name}' for reading`, () => this.#streams.openFile(name));
      variables.store(FILENAME, name);
      variables.store(FNR, 0);
      variables.store(ARGIND, isPastEnd ? 0 : this.#index);
    }
    return true;
  }

  close(): void {
    if (this.#reader) this.#streams.closeFile(this.#reader);
    this.#reader = undefined;
  }

  buffered(): string | undefined {
    return this.#counted(this.#reader?.buffered());
  }

  /** The next record of the open file. */
  *nextOfFile(): Task<string | undefined> {
    return this.#reader && this.#counted(yield* this.#reader.next());
  }

  *next(): Task<string | undefined> {
    for (; yield* this.open(); this.close()) {
      const record = yield* this.nextOfFile();
      if (record !== undefined) return record;
    }
    return undefined;
  }

  #counted(record: string | undefined): string | undefined {
    if (record === undefined) return undefined;
    const { NR, FNR } = this.#variables.special;
    NR.value = toNumber(NR.value) + 1;
    FNR.value = toNumber(FNR.value) + 1;
    return record;
  }
}
