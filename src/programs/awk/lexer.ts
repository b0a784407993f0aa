import { LETTER_ESCAPES } from "../kit/characters.ts";
import { Failure } from "../kit/messages.ts";
import { joinRawBytes, rawByte } from "../kit/text.ts";
import { SIGNATURES } from "./tree.ts";

export interface Token {
  /** A keyword or an operator is its own kind. `call` is a name that touches a "(". */
  readonly kind: string;
  readonly text: string;
  readonly line: number;
}

const KEYWORDS = new Set(
  `BEGIN END BEGINFILE ENDFILE function func if else while for do break continue next nextfile exit return delete
  getline print printf in switch case default`.split(/\s+/),
);

const LAYOUT = /[ \t\r]+|\\\r?\n|#[^\n]*/y;
const TOKEN =
  /(0[xX][\da-fA-F]+|(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?)|([A-Za-z_]\w*)|\*\*=?|[-+*/%^!<>=]=|&&|\|[|&]|\+\+|--|>>|!~|[-+*/%^!<>=|~?:,;$(){}[\]\n"]/y;
const STRING_PIECE = /\\.|[^"\\\n]+/sy;
const REGEX_PIECE = /\\.|\[\^?\]?(?:\[:\w+:\]|\\.|[^\]\\\n]){0,1000}\]|[^/\\\n]/sy;

/** After these, a slash divides. */
const OPERAND_ENDS = new Set(["name", "number", "string", "builtin", ")", "]", "++", "--"]);

const syntaxFailure = (line: number, message: string): Failure => new Failure(`line ${line}: ${message}`, 1);

export function expandEscapes(text: string): string {
  const expand = (_: string, octal: string | undefined, hex: string | undefined, other: string): string => {
    if (octal || hex) return rawByte(Number.parseInt(octal ?? hex ?? "", octal ? 8 : 16) & 0xff);
    return other === "\n" ? "" : (LETTER_ESCAPES[other] ?? other);
  };
  return joinRawBytes(text.replace(/\\(?:([0-7]{1,3})|x([\da-fA-F]{1,2})|(.))/gs, expand));
}

/** Reads tokens as the parser asks for them. */
export class Lexer {
  token: Token = { kind: "\n", text: "", line: 1 };
  readonly #source: string;
  readonly #characters: (text: string) => string;
  #at = 0;
  #line = 1;

  /** `characters` puts a string in the form that the locale gives it. */
  constructor(source: string, characters: (text: string) => string) {
    this.#characters = characters;
    this.#source = source;
    this.next();
  }

  fail(message = `syntax error at ${this.token.kind === "\n" ? "the end of the line" : this.token.text}`): never {
    throw syntaxFailure(this.token.line, message);
  }

  is(...kinds: string[]): boolean {
    return kinds.includes(this.token.kind);
  }

  /** Returns the current token, and moves on. */
  next(): Token {
    const { token } = this;
    for (let layout = this.#scan(LAYOUT); layout; layout = this.#scan(LAYOUT))
      if (layout[0].endsWith("\n")) this.#line++;
    this.token = this.#read(OPERAND_ENDS.has(token.kind));
    if (this.token.kind === "\n") this.#line++;
    return token;
  }

  accept(kind: string): boolean {
    const isThere = this.is(kind);
    if (isThere) this.next();
    return isThere;
  }

  expect(...kinds: string[]): string {
    return this.is(...kinds) ? this.next().text : this.fail();
  }

  skipNewlines(): void {
    while (this.accept("\n"));
  }

  #scan(pattern: RegExp): RegExpExecArray | undefined {
    pattern.lastIndex = this.#at;
    const match = pattern.exec(this.#source);
    if (match) this.#at = pattern.lastIndex;
    return match ?? undefined;
  }

  #quoted(piece: RegExp, end: string, kind: string): string {
    const start = this.#at;
    while (this.#scan(piece));
    if (this.#source[this.#at++] !== end) throw syntaxFailure(this.#line, `unterminated ${kind}`);
    return this.#source.slice(start, this.#at - 1);
  }

  #read(divides: boolean): Token {
    const line = this.#line;
    if (this.#at === this.#source.length) return { kind: "end", text: "the end of the program", line };
    if (!divides && this.#scan(/\//y)) return { kind: "regex", text: this.#quoted(REGEX_PIECE, "/", "regexp"), line };
    const [text, number, name] = this.#scan(TOKEN) ?? [];
    if (!text) throw syntaxFailure(line, `invalid char '${this.#source[this.#at]}' in expression`);
    if (text === "|&") throw syntaxFailure(line, "coprocesses (|&) are not supported");
    if (text === '"')
      return { kind: "string", text: this.#characters(expandEscapes(this.#quoted(STRING_PIECE, '"', "string"))), line };
    if (number) return { kind: "number", text: /^0[0-7]+$/.test(text) ? `0o${text}` : text, line };
    if (!name || KEYWORDS.has(name)) return { kind: text.replace("**", "^"), text, line };
    return { kind: SIGNATURES.has(name) ? "builtin" : this.#source[this.#at] === "(" ? "call" : "name", text, line };
  }
}
