const SPACE = /[ \t\n\r]*/y;
const PLAIN_CHARACTERS = /[ !#-[\]-\uffff]*/y;
const DIGITS = /\d*/y;
const CONTEXT = 10;

/** Finds the first fault in JSON text, to describe it as V8 does. It keeps a stack, so depth costs no recursion. */
class Scanner {
  readonly #text: string;
  #at = 0;

  constructor(text: string) {
    this.#text = text;
  }

  /** Throws the description, as a string. */
  scan(): void {
    const closers: string[] = [];
    for (;;) {
      const opener = this.#next();
      if (opener === "{" || opener === "[") {
        this.#at++;
        const closer = opener === "{" ? "}" : "]";
        if (this.#next() !== closer) {
          closers.push(closer);
          if (closer === "}") this.#key(true);
          continue;
        }
        this.#at++;
      } else this.#primitive(opener);
      if (!this.#afterValue(closers)) return;
    }
  }

  /** Returns whether another value follows. */
  #afterValue(closers: string[]): boolean {
    for (let closer = closers.at(-1); closer; closer = closers.at(-1)) {
      const found = this.#next();
      if (found !== "," && found !== closer)
        this.#fail(`Expected ',' or '${closer}' after ${closer === "}" ? "property value" : "array element"}`);
      this.#at++;
      if (found === ",") {
        if (closer === "}") this.#key(false);
        return true;
      }
      closers.pop();
    }
    if (this.#next() !== "") throw `Unexpected non-whitespace character after JSON at position ${this.#at}`;
    return false;
  }

  #skip(pattern: RegExp): number {
    pattern.lastIndex = this.#at;
    const length = pattern.exec(this.#text)?.[0].length ?? 0;
    this.#at += length;
    return length;
  }

  #next(): string {
    this.#skip(SPACE);
    return this.#text.charAt(this.#at);
  }

  #fail(problem: string): never {
    throw `${problem} in JSON at position ${this.#at}`;
  }

  #unexpected(): never {
    const [text, at] = [this.#text, this.#at];
    const found = text.charAt(at);
    if (found === "") throw "Unexpected end of JSON input";
    if (/[-\d"]/.test(found)) this.#fail(found === '"' ? "Unexpected string" : "Unexpected number");
    if (/^(undefined|NaN|Infinity|\[object Object\])$/.test(text)) throw `"${text}" is not valid JSON`;
    const isCut = text.length > 2 * CONTEXT;
    const [cutsStart, cutsEnd] = [isCut && at >= CONTEXT, isCut && at < text.length - CONTEXT];
    const shown = text.slice(cutsStart ? at - CONTEXT : 0, cutsEnd ? at + CONTEXT : undefined);
    throw `Unexpected token '${found}', ${cutsStart ? "..." : ""}"${shown}"${cutsEnd ? "..." : ""} is not valid JSON`;
  }

  #key(isFirst: boolean): void {
    if (this.#next() !== '"')
      this.#fail(isFirst ? "Expected property name or '}'" : "Expected double-quoted property name");
    this.#string();
    if (this.#next() === ":") this.#at++;
    else if (isFirst) this.#fail("Expected ':' after property name");
    else this.#unexpected();
  }

  #primitive(first: string): void {
    const word = ["true", "false", "null"].find((literal) => literal[0] === first);
    if (first === '"') this.#string();
    else if (/[-\d]/.test(first)) this.#number();
    else if (!word) this.#unexpected();
    for (const letter of word ?? "") {
      if (this.#text[this.#at] !== letter) this.#unexpected();
      this.#at++;
    }
  }

  #number(): void {
    this.#skip(/-?/y);
    if (this.#skip(/0(?=\d)/y)) this.#unexpected();
    if (!this.#skip(DIGITS)) this.#fail("No number after minus sign");
    if (this.#skip(/\.?/y) && !this.#skip(DIGITS)) this.#fail("Unterminated fractional number");
    if (this.#skip(/([eE][-+]?)?/y) && !this.#skip(DIGITS)) this.#fail("Exponent part is missing a number");
  }

  #string(): void {
    for (this.#at++; ; ) {
      this.#skip(PLAIN_CHARACTERS);
      if (this.#skip(/"?/y)) return;
      if (this.#at >= this.#text.length) this.#fail("Unterminated string");
      if (!this.#skip(/\\?/y)) this.#fail("Bad control character in string literal");
      if (this.#skip(/u?/y)) {
        if (this.#skip(/[\da-f]{0,4}/iy) < 4) this.#fail("Bad Unicode escape");
      } else if (!/[\0-\xff]/.test(this.#text.charAt(this.#at))) this.#unexpected();
      else if (!this.#skip(/["\\/bfnrt]?/y)) this.#fail("Bad escaped character");
    }
  }
}

/** Nothing if the text is valid JSON. */
export function describeJsonFault(text: string): string | undefined {
  try {
    new Scanner(text).scan();
    return undefined;
  } catch (description) {
    if (typeof description !== "string") throw description;
    return description;
  }
}
