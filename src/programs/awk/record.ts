import type { Task } from "../../worker/syscalls.ts";
import { Failure } from "../kit/messages.ts";
import { nextIndex, sliceCharacters } from "../kit/text.ts";
import type { Tool } from "../kit/tool.ts";
import type { Regex } from "../regex/regex.ts";
import { fromInput, type Value } from "./value.ts";
import type { Variables } from "./variables.ts";

/** Longer texts are split where there can be a pause. */
const LONGEST_QUICK = 1 << 16;
const FIELD_BYTES = 40;
const FIELD_UNITS = 30;

function splitAtBlanks(text: string): string[] {
  const fields: string[] = [];
  let start = -1;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code !== 32 && code !== 9 && code !== 10) start = start < 0 ? at : start;
    else if (start >= 0) {
      fields.push(text.slice(start, at));
      start = -1;
    }
  }
  if (start >= 0) fields.push(text.slice(start));
  return fields;
}

export const canSplitQuickly = (text: string, separator: string): boolean =>
  separator.length <= 1 && text.length <= LONGEST_QUICK;

export function splitQuickly(text: string, separator: string): string[] {
  if (separator === " ") return splitAtBlanks(text);
  return text === "" || separator === "" ? [...text] : text.split(separator);
}

/** The pattern that a separator such as FS stands for, and whether it matches the fields or what is between them. */
export function separatorPattern(separator: string): [source: string, matchesFields: boolean] {
  if (separator === " " || separator === "") return [separator === "" ? "." : "[^ \t\n]+", true];
  return [separator.length === 1 && /[^\w<>`']/.test(separator) ? `\\${separator}` : separator, false];
}

/** Splits into the matches and what lies between them. An empty match counts only if it `allowsEmpty`. */
export function* splitByPattern(
  tool: Tool,
  text: string,
  regex: Regex,
  allowsEmpty: boolean,
): Task<[matches: string[], gaps: string[]]> {
  const [matches, gaps]: [string[], string[]] = [[], []];
  if (text === "") return [matches, gaps];
  let done = 0;
  for (let match = yield* regex.exec(text, 0, false); match; match = yield* regex.next(text, match, false)) {
    if (match[0] === match[1] && !allowsEmpty) continue;
    gaps.push(text.slice(done, match[0]));
    if (matches.push(text.slice(match[0], match[1])) % 1024 === 0) tool.ensureRoom(2 * FIELD_BYTES * matches.length);
    done = match[1];
  }
  gaps.push(text.slice(done));
  return [matches, gaps];
}

/** `$0` and its fields. Each is made from the other only when it is needed. */
export class InputRecord {
  readonly #tool: Tool;
  readonly #variables: Variables;
  #text: string | undefined = "";
  #fields: string[] | undefined;
  /** The values that were assigned to fields, which keep their type. */
  #assigned: Value[] | undefined;
  #separator = " ";
  #joiner = " ";
  #bytes = 0;

  constructor(tool: Tool, variables: Variables) {
    this.#tool = tool;
    this.#variables = variables;
  }

  get count(): number {
    return this.#split().length;
  }

  resize(count: number): void {
    if (count < 0) throw new Failure("NF set to negative value");
    const fields = this.#split();
    const before = fields.length;
    this.#grow(FIELD_BYTES * (count - before));
    fields.length = count;
    fields.fill("", before);
    this.#assigned?.splice(count + 1);
    this.#joiner = this.#variables.text(this.#variables.special.OFS.value);
    this.#text = undefined;
  }

  /** Sets `$0`. Returns a task if the fields must be found now, where there can be a pause. */
  set(text: string): Task<void> | undefined {
    const variables = this.#variables;
    const { splitsBy, special } = variables;
    this.#grow(2 * text.length - this.#bytes);
    this.#text = text;
    this.#fields = this.#assigned = undefined;
    this.#separator = variables.text(special[splitsBy].value);
    const splitsAtNewlines = special.RS.value === "" && this.#separator !== " ";
    if (splitsBy === "FS" && !splitsAtNewlines && canSplitQuickly(text, this.#separator)) return undefined;
    return this.#splitSlowly(text, splitsAtNewlines);
  }

  text(index: number): string {
    if (index > 0) return this.#split()[index - 1] ?? "";
    if (index !== 0) throw new Failure(`attempt to access field ${index}`);
    if (this.#text !== undefined) return this.#text;
    const fields = this.#split();
    this.#variables.heap.touch(fields.reduce((sum, field) => sum + field.length + this.#joiner.length + 10, 0));
    this.#text = fields.join(this.#joiner);
    return this.#text;
  }

  value(index: number): Value {
    return this.#assigned?.[index] ?? fromInput(this.text(index));
  }

  /** Sets a field other than `$0`. */
  assign(index: number, value: Value): void {
    const text = this.#variables.text(value);
    this.#grow(2 * (text.length - this.text(index).length));
    this.resize(Math.max(index, this.count));
    this.#split()[index - 1] = text;
    this.#assigned ??= [];
    this.#assigned[index] = value;
  }

  #grow(bytes: number): void {
    this.#variables.heap.grow(bytes);
    this.#bytes += bytes;
    if (bytes > 0) this.#tool.spend(bytes >> 2);
  }

  #split(): string[] {
    if (this.#fields) return this.#fields;
    const text = this.#text ?? "";
    this.#fields = splitQuickly(text, this.#separator);
    this.#tool.spend(2 * text.length + FIELD_UNITS * this.#fields.length);
    return this.#fields;
  }

  *#splitSlowly(text: string, splitsAtNewlines: boolean): Task<void> {
    const variables = this.#variables;
    if (variables.splitsBy === "FIELDWIDTHS") this.#fields = yield* this.#splitByWidths(text);
    else {
      const [source, matchesFields] =
        variables.splitsBy === "FPAT" ? [this.#separator, true] : separatorPattern(this.#separator);
      const regex = variables.regex(splitsAtNewlines && !matchesFields ? `${source}|\n` : source);
      this.#fields = (yield* splitByPattern(this.#tool, text, regex, matchesFields))[matchesFields ? 0 : 1];
    }
    this.#grow(FIELD_BYTES * this.#fields.length);
  }

  *#splitByWidths(text: string): Task<string[]> {
    const fields: string[] = [];
    let at = 0;
    for (const [word] of this.#separator.matchAll(/\S+/g)) {
      const [, skipped = 0, width] = /^(?:(\d+):)?(\d+|\*)$/.exec(word) ?? [];
      if (!width) throw new Failure(`invalid FIELDWIDTHS value near \`${word}'`);
      for (let count = Number(skipped); count > 0 && at < text.length; count--) at = nextIndex(text, at);
      if (at >= text.length) break;
      const field = sliceCharacters(text.slice(at), 0, width === "*" ? Infinity : Number(width));
      fields.push(field);
      at += field.length;
      if (this.#tool.spend(300 + text.length)) yield* this.#tool.pause();
    }
    return fields;
  }
}
