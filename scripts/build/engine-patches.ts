// Applies additions.wat and patches/*.wat to the text of the stock engine. Beside ordinary WebAssembly, they may hold:
//
//   Runtime.frame, HEAP_BASE   A number from layout.ts, also after `offset=`, and as a sum: `80+Block.flags`.
//   (func $name ...)           If `name` is in `StockFunction`, this replaces it. The original is then `$stock.name`.
//   (@copy $from $to)          A second function with the same code, to edit.
//   (@prepend $name CODE...)   Runs the code first in a stock function. It may begin with new locals.
//   (@edit $name (@find PATTERN) (@times N) (@with CODE...))
//                              Replaces each match in a stock function, and fails unless there are N (by default 1).
//                              `matches` in engine-wat.ts has the wildcards. In CODE, `(@found)` is what matched.
//   (@expect $name (@find PATTERN) (@times N))
//                              Only counts. It checks an offset that no running object shows.
//
// The stock functions' parameters and locals have only numbers: `$0`, `$1`. `wasm-dis` shows the text to match.

import * as layout from "../../src/runtimes/javascript/engine/layout.ts";
import { mapWords, parseWat, printWat, replaceAll, type Wat } from "./engine-wat.ts";

const CONSTANT = /^(offset=)?(?:(\d+)\+)?([A-Z]\w*)(?:\.(\w+))?$/;
const HEADER_FORMS = ["param", "result", "local"];

export function withNumber(word: string, tables: Record<string, unknown> = layout): string {
  const [, prefix = "", base = "0", name, field] = CONSTANT.exec(word) ?? [];
  if (!name) return word;
  const entry = tables[name];
  const value = field ? (entry as Record<string, unknown> | undefined)?.[field] : entry;
  if (typeof value !== "number" && typeof value !== "bigint") throw new Error(`layout.ts has no number ${word}.`);
  return `${prefix}${BigInt(base) + BigInt(value)}`;
}

const isForm = (wat: Wat, name: string): wat is Wat[] => Array.isArray(wat) && wat[0] === name;
const operandsOf = (parts: readonly Wat[], name: string): Wat[] | undefined =>
  parts.find((part) => isForm(part, name))?.slice(1) as Wat[] | undefined;

/** A module's functions, as patches change them. */
export class PatchedCode {
  /** Each stock function's text, by its name in the stock module. */
  readonly #stock: Map<string, string>;
  readonly #added = new Map<string, string>();
  /** The imports, globals and table elements that patches add. */
  readonly fields: string[] = [];

  constructor(stock: Map<string, string>) {
    this.#stock = stock;
  }

  apply(file: string, text: string): void {
    try {
      for (const form of parseWat(text)) this.#applyForm(mapWords(form, (word) => withNumber(word)) as Wat[]);
    } catch (cause) {
      throw new Error(`${file}: ${(cause as Error).message}`, { cause });
    }
  }

  functions(): string[] {
    const stock = [...this.#stock].map(([name, text]) =>
      this.#added.has(name) ? text.replace("(func $", () => "(func $stock.") : text,
    );
    return [...stock, ...this.#added.values()];
  }

  #applyForm(form: Wat[]): void {
    const [kind, name, ...parts] = form as [string, string, ...Wat[]];
    if (kind === "@edit") this.#edit(name, parts);
    else if (kind === "@expect") this.#edit(name, [...parts, ["@with", ["@found"]]]);
    else if (kind === "@prepend") this.#prepend(name, parts);
    else if (kind === "@copy") this.#write(String(parts[0]), this.#read(name).with(1, String(parts[0])));
    else if (kind !== "func") this.fields.push(printWat(form));
    else if (this.#added.has(name)) throw new Error(`${name} is defined twice.`);
    else this.#added.set(name, printWat(form));
  }

  #read(name: string): Wat[] {
    const text = this.#stock.get(name);
    if (!text) throw new Error(`${name} is not in StockFunction.`);
    return parseWat(text)[0] as Wat[];
  }

  #write(name: string, code: Wat[]): void {
    this.#stock.set(name, printWat(code));
  }

  #prepend(name: string, added: Wat[]): void {
    const code = this.#read(name);
    const bodyStart = code.findLastIndex((part) => HEADER_FORMS.some((form) => isForm(part, form))) + 1;
    this.#write(name, code.toSpliced(bodyStart, 0, ...added));
  }

  #edit(name: string, parts: Wat[]): void {
    const [pattern] = operandsOf(parts, "@find") ?? [];
    const replacement = operandsOf(parts, "@with");
    const expected = Number(operandsOf(parts, "@times")?.[0] ?? 1);
    if (!pattern || !replacement) throw new Error(`An edit of ${name} lacks its @find or its @with.`);
    let count = 0;
    const edited = replaceAll(this.#read(name), pattern, (found) => {
      count++;
      return replaceAll(replacement, ["@found"], () => [found]);
    });
    if (count !== expected) throw new Error(`${name} has ${count} matches for ${printWat(pattern)}, not ${expected}.`);
    this.#write(name, edited);
  }
}
