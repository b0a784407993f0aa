import type { Word } from "../syntax/ast.ts";
import { Parser } from "../syntax/parser.ts";
import type { SyntaxOptions } from "../syntax/scanner.ts";
import type { Shell } from "./shell.ts";

const NODE_UNITS = 1500;
const NODE_BYTES = 300;

/** How one piece of source is parsed for a shell. It counts the memory of the trees until it is released. */
export class Parsing implements SyntaxOptions {
  readonly mayContinue: boolean;
  readonly warnings: [message: string, line: number][] = [];
  readonly #shell: Shell;
  #claimed = 0;

  constructor(shell: Shell, mayContinue = false) {
    this.#shell = shell;
    this.mayContinue = mayContinue;
  }

  hasExtglob(): boolean {
    return this.#shell.options.has("extglob");
  }

  aliasOf(name: string): string | undefined {
    return this.#shell.options.has("expand_aliases") ? this.#shell.aliases.get(name) : undefined;
  }

  onNode(): void {
    this.#shell.process.charge(NODE_UNITS);
    this.#claimed += this.#shell.claim(NODE_BYTES);
  }

  warn(message: string, line: number): void {
    this.warnings.push([message, line]);
  }

  release(): void {
    this.#shell.release(this.#claimed);
    this.#claimed = 0;
  }
}

/** Parses a short-lived piece of text, such as a prompt or a subscript. */
export function parseWith<Result>(shell: Shell, text: string, read: (parser: Parser) => Result): Result {
  const parsing = new Parsing(shell);
  try {
    return read(new Parser(text, parsing, shell.line));
  } finally {
    parsing.release();
  }
}

export const parseText = (shell: Shell, text: string): Word => parseWith(shell, text, (parser) => parser.readText());

export const parseDocument = (shell: Shell, text: string): Word =>
  parseWith(shell, text, (parser) => parser.readDocument());
