import type { Key } from "./array.ts";
import { FatalError, ShellError } from "./errors.ts";
import type { Variables } from "./variables.ts";

/** Thrown for a bad expression. `((` and `let` only fail on it. */
export class ArithmeticError extends ShellError {}

const MAX_DEPTH = 200;
/** An evaluation cannot pause, and variables that name each other can make it exponential. */
const MAX_NESTED_TOKENS = 100_000;
const MAX_LENGTH = 1 << 20;
const TOKEN_UNITS = 100;

const TOKEN = /[A-Za-z_]\w*|\d[\w#@]*|\*\*|<<=?|>>=?|&&|\|\||\+\+|--|[-+*/%&|^!<>=]=?|\S/y;
const DIGITS = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ@_";
const SMALL_NUMBER = /^-?(?:0|[1-9]\d{0,17})$/;
const PRECEDENCE: ReadonlyMap<string, number> = new Map(
  ["||", "&&", "|", "^", "&", "== !=", "< <= > >=", "<< >>", "+ -", "* / %", "**"].flatMap((level, index) =>
    level.split(" ").map((operator): [string, number] => [operator, index + 1]),
  ),
);
const ASSIGNMENTS: ReadonlySet<string> = new Set("= += -= *= /= %= &= |= ^= <<= >>=".split(" "));

const truth = (value: boolean): bigint => (value ? 1n : 0n);

function power(base: bigint, exponent: bigint): bigint {
  let result = 1n;
  for (let [square, rest] = [base, exponent]; rest > 0n; rest >>= 1n, square = BigInt.asIntN(64, square * square)) {
    if (rest & 1n) result = BigInt.asIntN(64, result * square);
  }
  return result;
}

const OPERATIONS: Readonly<Record<string, (left: bigint, right: bigint) => bigint>> = {
  "||": (left, right) => truth(left !== 0n || right !== 0n),
  "&&": (left, right) => truth(left !== 0n && right !== 0n),
  "|": (left, right) => left | right,
  "^": (left, right) => left ^ right,
  "&": (left, right) => left & right,
  "==": (left, right) => truth(left === right),
  "!=": (left, right) => truth(left !== right),
  "<": (left, right) => truth(left < right),
  "<=": (left, right) => truth(left <= right),
  ">": (left, right) => truth(left > right),
  ">=": (left, right) => truth(left >= right),
  "<<": (left, right) => left << (right & 63n),
  ">>": (left, right) => left >> (right & 63n),
  "+": (left, right) => left + right,
  "-": (left, right) => left - right,
  "*": (left, right) => left * right,
  "/": (left, right) => left / right,
  "%": (left, right) => left % right,
  "**": power,
};

/** Shared by an evaluation and those that its variables and subscripts start. None of them yields. */
const nesting = { depth: 0, tokens: 0 };

/** Works out an expression as it reads it, as bash does. */
class Evaluation {
  readonly #variables: Variables;
  readonly #text: string;
  readonly #isNested = nesting.depth > 0;
  #token = "";
  #start = 0;
  #at = 0;
  /** Above zero in the branch of `&&`, `||` or `?:` that is not taken. */
  #skipping = 0;

  constructor(variables: Variables, text: string) {
    this.#variables = variables;
    this.#text = text;
  }

  run(): bigint {
    this.#advance();
    const value = this.#token === "" ? 0n : this.#sequence();
    if (this.#token === "") return value;
    if (ASSIGNMENTS.has(this.#token)) throw this.#error("attempted assignment to non-variable");
    throw this.#error(
      /[\w():]/.test(this.#token) ? "syntax error in expression" : "syntax error: invalid arithmetic operator",
    );
  }

  #error(message: string, start = this.#start, end?: number): ArithmeticError {
    const text = this.#text.slice(0, end);
    return new ArithmeticError(`${text.trimStart()}: ${message} (error token is "${text.slice(start)}")`);
  }

  /** Returns the token that it passes. */
  #advance(): string {
    const passed = this.#token;
    while (this.#text.charCodeAt(this.#at) <= 32) this.#at++;
    TOKEN.lastIndex = this.#at;
    this.#token = TOKEN.test(this.#text) ? this.#text.slice(this.#at, TOKEN.lastIndex) : "";
    if (this.#token !== "") this.#start = this.#at;
    this.#at += this.#token.length;
    if (this.#isNested && ++nesting.tokens > MAX_NESTED_TOKENS)
      throw this.#error("expression recursion level exceeded");
    return passed;
  }

  #sequence(): bigint {
    let value = this.#conditional();
    while (this.#token === ",") {
      this.#advance();
      value = this.#conditional();
    }
    return value;
  }

  #conditional(): bigint {
    const condition = this.#binary(1);
    if (this.#token !== "?") return condition;
    this.#advance();
    const first = this.#skipIf(condition === 0n, () => this.#sequence());
    if ((this.#token as string) !== ":") throw this.#error("`:' expected for conditional expression");
    this.#advance();
    const second = this.#skipIf(condition !== 0n, () => this.#conditional());
    return condition === 0n ? second : first;
  }

  #skipIf(skips: boolean, read: () => bigint): bigint {
    if (++nesting.depth > MAX_DEPTH) throw this.#error("expression recursion level exceeded");
    this.#skipping += +skips;
    const value = read();
    this.#skipping -= +skips;
    nesting.depth--;
    return value;
  }

  #binary(least: number): bigint {
    for (let left = this.#unary(); ; ) {
      // In `1++2` the pair is an operator and a sign.
      if (this.#token === "++" || this.#token === "--") this.#splitPair();
      const level = PRECEDENCE.get(this.#token) ?? 0;
      if (level < least) return left;
      const operator = this.#advance();
      const start = this.#start;
      const skips = operator === "&&" ? left === 0n : operator === "||" && left !== 0n;
      const right = this.#skipIf(skips, () => this.#binary(operator === "**" ? level : level + 1));
      left = this.#apply(operator, left, right, start);
    }
  }

  #splitPair(): void {
    this.#token = this.#token.charAt(0);
    this.#at--;
  }

  #apply(operator: string, left: bigint, right: bigint, start: number): bigint {
    if (this.#skipping > 0) return 0n;
    if (right === 0n && (operator === "/" || operator === "%")) throw this.#error("division by 0", start);
    if (right < 0n && operator === "**") throw this.#error("exponent less than 0");
    return BigInt.asIntN(64, (OPERATIONS[operator] as (typeof OPERATIONS)[string])(left, right));
  }

  #unary(): bigint {
    const token = this.#token;
    if (token >= "0" && token < ":") return this.#number();
    if (/^[A-Za-z_]/.test(token)) return this.#variable(0n);
    if (token === "++" || token === "--") {
      if (/^\s*[A-Za-z_]/.test(this.#text.slice(this.#at, this.#at + 80)))
        return this.#variable(this.#advance() === "++" ? 1n : -1n);
      this.#splitPair();
    }
    if (!/^[-+!~(]$/.test(this.#token)) throw this.#error("syntax error: operand expected");
    const operator = this.#advance();
    const value = this.#skipIf(false, () => (operator === "(" ? this.#sequence() : this.#unary()));
    if (operator === "(" && this.#advance() !== ")") throw this.#error("missing `)'");
    return operator === "-"
      ? BigInt.asIntN(64, -value)
      : operator === "!"
        ? truth(value === 0n)
        : operator === "~"
          ? ~value
          : value;
  }

  #number(): bigint {
    const token = this.#token;
    let value = 0n;
    if (SMALL_NUMBER.test(token)) value = BigInt(token);
    else {
      const fail = (message: string): ArithmeticError => this.#error(message, this.#start, this.#at);
      const [prefix = "", given] = /^(\d+)#|^0[xX]?/.exec(token) ?? [];
      const base = given ? Number(given) : prefix === "" ? 10 : prefix === "0" ? 8 : 16;
      if (base < 2 || base > 64) throw fail("invalid arithmetic base");
      if (given && prefix === token) throw fail("invalid integer constant");
      for (const character of token.slice(prefix.length)) {
        const digit = DIGITS.indexOf(base <= 36 ? character.toLowerCase() : character);
        if (digit < 0 || digit >= base) throw fail(digit < 0 ? "invalid number" : "value too great for base");
        value = BigInt.asIntN(64, value * BigInt(base) + BigInt(digit));
      }
    }
    this.#advance();
    return value;
  }

  /** Reads `[subscript]`. A backslash protects a character that came from an expansion. */
  #subscript(): string {
    const start = this.#at;
    for (let depth = 0; depth > 0 || this.#at === start; this.#at++) {
      const character = this.#text[this.#at];
      if (character === undefined) throw this.#error("bad array subscript");
      if (character === "\\") this.#at++;
      else if (character === "[" || character === "]") depth += character === "[" ? 1 : -1;
    }
    return this.#text.slice(start + 1, this.#at - 1);
  }

  /** Reads a variable and what is done to it. `step` is that of a `++` or `--` before it. */
  #variable(step: bigint): bigint {
    const variables = this.#variables;
    const name = this.#token;
    const subscript = this.#text[this.#at] === "[" ? this.#subscript() : undefined;
    // As in bash, `name[]` is 0 and cannot be assigned to, but the rest of the expression is worked out.
    const isLive = this.#skipping === 0 && subscript !== "";
    if (subscript === "" && this.#skipping === 0) variables.host.complain(`${name}[]: bad array subscript`);
    let key: Key | undefined;
    if (subscript !== undefined && isLive) {
      this.#skipIf(false, () => {
        key = variables.keyOf(name, variables.host.expandSubscript(subscript));
        return 0n;
      });
    }
    this.#advance();
    const old = isLive && (this.#token !== "=" || step !== 0n) ? this.#load(name, key) : 0n;
    let value = old + step;
    let result: bigint | undefined;
    if (step === 0n && ASSIGNMENTS.has(this.#token)) {
      const operator = this.#advance().slice(0, -1);
      const start = this.#start;
      const right = this.#skipIf(false, () => this.#conditional());
      value = operator ? this.#apply(operator, old, right, start) : right;
    } else if (step === 0n) {
      if (this.#token !== "++" && this.#token !== "--") return old;
      value = this.#advance() === "++" ? old + 1n : old - 1n;
      result = old;
    }
    value = BigInt.asIntN(64, value);
    if (isLive) variables.set(name, String(value), key);
    return result ?? value;
  }

  #load(name: string, key: Key | undefined): bigint {
    const variables = this.#variables;
    const text = key === undefined ? variables.get(name) : variables.at(name, key);
    if (text !== undefined)
      return SMALL_NUMBER.test(text) ? BigInt(text) : this.#skipIf(false, () => evaluate(variables, text));
    if (variables.host.options.has("nounset") && !(key !== undefined && variables.lookup(name))) {
      throw new FatalError(`${name}: unbound variable`);
    }
    return 0n;
  }
}

/** The value of an expression whose expansions have been made, in 64 bits. */
export function evaluate(variables: Variables, text: string): bigint {
  if (SMALL_NUMBER.test(text)) return BigInt(text);
  if (text.length > MAX_LENGTH) throw new ArithmeticError("expression too long");
  const { depth } = nesting;
  if (depth === 0) nesting.tokens = 0;
  variables.process.charge(TOKEN_UNITS * (1 + text.length));
  try {
    return new Evaluation(variables, text).run();
  } finally {
    nesting.depth = depth;
  }
}
