export interface SyntaxOptions {
  hasExtglob(): boolean;
  aliasOf(name: string): string | undefined;
  /** Told of each word and expansion, so that time and memory can be counted. */
  onNode(): void;
  warn(message: string, line: number): void;
  /** More lines can come, so a here-document or a continued line that meets the end is incomplete. */
  readonly mayContinue?: boolean;
}

/** The host's stack must hold both the parser and the executor at this depth. */
const MAX_DEPTH = 200;

export class ParseError extends Error {
  readonly line: number;
  /** "incomplete" means that more input could mend it. */
  readonly kind: "wrong" | "incomplete" | "deep";
  /** The line of source to show. */
  readonly excerpt: string | undefined;
  /** Incomplete input stays so until a line has this text. */
  awaited = "";

  constructor(message: string, line: number, kind: ParseError["kind"], excerpt?: string) {
    super(message);
    this.line = line;
    this.kind = kind;
    this.excerpt = excerpt;
  }
}

const TOKEN = /;;&|;;|;&|&&|\|\||\|&|<<<|<<-|<<|>>|&>>|&>|<&|>&|<>|>\||[;&|()<>]|[^\s;&|()<>]+/y;
const BLANKS = /(?:[ \t]+|\\\n(?!$))/y;

/** A position in source text. */
export class Scanner {
  protected source: string;
  protected at = 0;
  protected readonly options: SyntaxOptions;
  protected depth = 0;
  #line: number;
  #countedTo = 0;

  constructor(source: string, options: SyntaxOptions, firstLine = 1) {
    this.source = source;
    this.options = options;
    this.#line = firstLine;
  }

  get line(): number {
    const { source } = this;
    const at = Math.min(this.at, source.length);
    for (; this.#countedTo < at; this.#countedTo++) if (source.charCodeAt(this.#countedTo) === 10) this.#line++;
    for (; this.#countedTo > at; this.#countedTo--) if (source.charCodeAt(this.#countedTo - 1) === 10) this.#line--;
    return this.#line;
  }

  /** The next character, or "" at the end. */
  protected get next(): string {
    return this.source.charAt(this.at);
  }

  protected sees(text: string): boolean {
    return this.source.startsWith(text, this.at);
  }

  protected take(text: string): boolean {
    if (!this.sees(text)) return false;
    this.at += text.length;
    return true;
  }

  /** What a sticky expression matches here, or "". */
  protected peek(expression: RegExp): string {
    expression.lastIndex = this.at;
    return expression.test(this.source) ? this.source.slice(this.at, expression.lastIndex) : "";
  }

  protected match(expression: RegExp): string {
    const text = this.peek(expression);
    this.at += text.length;
    return text;
  }

  /** Also skips a comment. */
  protected skipBlanks(): void {
    while (this.match(BLANKS));
    if (this.next === "#") this.match(/[^\n]*/y);
    else if (this.sees("\\\n")) this.continueLine();
  }

  /** Skips a backslash and a newline. */
  protected continueLine(): void {
    this.at += 2;
    if (this.options.mayContinue && this.next === "") throw this.unexpected();
  }

  protected nested<Result>(read: () => Result): Result {
    if (++this.depth > MAX_DEPTH) throw new ParseError("syntax nested too deeply", this.line, "deep");
    const result = read();
    this.depth--;
    return result;
  }

  protected get token(): string {
    return this.next === "\n" ? "newline" : this.peek(TOKEN) || this.next;
  }

  protected unexpected(message = `syntax error near unexpected token \`${this.token}'`): ParseError {
    const { source, at } = this;
    if (this.next === "") {
      return new ParseError("syntax error: unexpected end of file", this.line + +!source.endsWith("\n"), "incomplete");
    }
    const start = at > 0 ? source.lastIndexOf("\n", at - 1) + 1 : 0;
    const end = source.indexOf("\n", at);
    return new ParseError(message, this.line, "wrong", source.slice(start, end < 0 ? undefined : end));
  }

  protected missing(awaited: string): ParseError {
    return Object.assign(this.unexpected(), { awaited });
  }

  protected unclosed(closer: string, openedAt = this.at): ParseError {
    this.at = openedAt;
    const message = `unexpected EOF while looking for matching \`${closer}'`;
    return Object.assign(new ParseError(message, this.line, "incomplete"), { awaited: closer });
  }
}
