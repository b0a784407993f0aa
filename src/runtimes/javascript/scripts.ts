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
  /** How many characters the engine was given before the first line. */
  headLength?: number;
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
    const head = parameters ? `(function (${parameters.join(", ")}) {` : "";
    const known = this.#scripts.get(filename);
    // A compiled file keeps the text that it was added with.
    if (known?.toOriginal) known.headLength = head.length;
    else this.add(filename, { text: code, headLength: head.length });
    return parameters ? `${head}${code}\n})` : code;
  }

  textOf(filename: string): string | undefined {
    return this.#scripts.get(filename)?.text;
  }

  /** Where the engine's position is in the author's text, and that line. */
  locate(filename: string, { line, column }: Position): Position & { readonly source: string | undefined } {
    const script = this.#scripts.get(filename);
    if (!script) return { line, column, source: undefined };
    const inCode = { line, column: line === 1 ? Math.max(1, column - (script.headLength ?? 0)) : column };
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
