import { columnBefore, type Insertion, insertAll } from "./insertions.ts";

/** Lines and columns count from 1. */
export interface Position {
  readonly line: number;
  readonly column: number;
}

/** Code as its author wrote it, and the way back to it from what the engine was given. */
export interface Script {
  readonly text: string;
  /** For compiled TypeScript. */
  readonly toOriginal?: (position: Position) => Position;
  /** What the engine was given: this code, with these added. */
  given?: { readonly code: string; readonly insertions: readonly Insertion[]; lineStarts?: readonly number[] };
  lines?: readonly string[];
}

const MAX_CHARACTERS = 16 * 1024 * 1024;
const MAX_SCRIPTS = 10_000;

/** The code that one process has compiled, by file name, for error traces. When it is full, the oldest goes. */
export class Scripts {
  readonly #scripts = new Map<string, Script>();
  #characters = 0;

  add(filename: string, script: Script): void {
    this.#remove(filename);
    this.#scripts.set(filename, script);
    this.#characters += script.text.length + filename.length;
    for (const oldest of this.#scripts.keys()) {
      if (oldest === filename || (this.#characters <= MAX_CHARACTERS && this.#scripts.size <= MAX_SCRIPTS)) break;
      this.#remove(oldest);
    }
  }

  /** The text to give the engine. With `parameters`, the code becomes the body of a function. */
  prepare(filename: string, code: string, parameters?: readonly string[]): string {
    const insertions = parameters ? [{ at: 0, text: `(function (${parameters.join(", ")}) {` }] : [];
    this.compiled(filename, code, insertions);
    return insertAll(code, insertions) + (parameters ? "\n})" : "");
  }

  /** Notes what the engine is about to be given. A compiled file keeps the text that it was added with. */
  compiled(filename: string, code: string, insertions: readonly Insertion[]): void {
    const known = this.#scripts.get(filename);
    if (known?.toOriginal) known.given = { code, insertions };
    else this.add(filename, { text: code, given: { code, insertions } });
  }

  textOf(filename: string): string | undefined {
    return this.#scripts.get(filename)?.text;
  }

  /** Where the engine's position is in the author's text, and that line. */
  locate(filename: string, { line, column }: Position): Position & { readonly source: string | undefined } {
    const script = this.#scripts.get(filename);
    if (!script) return { line, column, source: undefined };
    const { given } = script;
    if (given) given.lineStarts ??= [0, ...Array.from(given.code.matchAll(/\n/g), ({ index }) => index + 1)];
    const inCode = {
      line,
      column: given ? columnBefore(given.insertions, given.lineStarts?.[line - 1] ?? 0, column) : column,
    };
    const original = script.toOriginal?.(inCode) ?? inCode;
    script.lines ??= script.text.split(/\r?\n/);
    return { ...original, source: script.lines[original.line - 1] };
  }

  #remove(filename: string): void {
    const script = this.#scripts.get(filename);
    if (script) this.#characters -= script.text.length + filename.length;
    this.#scripts.delete(filename);
  }
}
