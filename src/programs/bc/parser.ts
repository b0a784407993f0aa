import { LETTER_ESCAPES } from "../kit/characters.ts";
import type { Tool } from "../kit/tool.ts";

/** An array goes by its name and "[]". Without an index, it is the whole array. */
export type Variable = { readonly type: "variable"; readonly name: string; readonly index?: Expression };

export type Expression =
  | Variable
  | { readonly type: "number"; readonly text: string }
  | { readonly type: "assign"; readonly operator: string; readonly target: Variable; readonly value: Expression }
  | { readonly type: "step"; readonly by: bigint; readonly isPrefix: boolean; readonly target: Variable }
  | { readonly type: "unary"; readonly operator: "-" | "!" | "("; readonly operand: Expression }
  | { readonly type: "binary"; readonly operator: string; readonly left: Expression; readonly right: Expression }
  | { readonly type: "call"; readonly name: string; readonly args: Expression[] };

export type Statement =
  | { readonly type: "expression"; readonly value: Expression }
  | { readonly type: "print"; readonly items: (string | Expression)[] }
  | { readonly type: "block"; readonly body: Statement[] }
  | { readonly type: "if"; readonly test: Expression; readonly yes: Statement; readonly no: Statement | undefined }
  | {
      readonly type: "loop";
      readonly start?: Expression;
      readonly test?: Expression;
      readonly step?: Expression;
      readonly body: Statement;
    }
  | { readonly type: "return"; readonly value: Expression | undefined }
  | { readonly type: "break" | "continue" | "halt" }
  | Definition;

export interface Definition {
  readonly type: "define";
  readonly name: string;
  readonly isVoid: boolean;
  /** One that starts with "*" is an array that is passed by reference. */
  readonly parameters: readonly string[];
  readonly locals: readonly string[];
  readonly body: Statement;
}

export class BadSyntax extends Error {}

/** The tokens end in the middle of a statement. */
export class Unfinished extends BadSyntax {}

const DEEPEST = 200;
const NAME = /^[a-z]/;
const KEYWORDS = new Set("define auto if else while for break continue return print halt quit".split(" "));
const LEVELS: Readonly<Record<string, number>> = {
  ...{ "||": 1, "&&": 2, "<": 4, "<=": 4, ">": 4, ">=": 4, "==": 4, "!=": 4 },
  ...{ "+": 6, "-": 6, "*": 7, "/": 7, "%": 7, "^": 8 },
};
const Level = { not: 3, assignment: 5, minus: 9 } as const;

export class Parser {
  readonly #tool: Tool;
  readonly #tokens: readonly string[];
  #at = 0;
  #depth = 0;

  constructor(tool: Tool, tokens: readonly string[]) {
    this.#tool = tool;
    this.#tokens = tokens;
  }

  /** The statements up to `end`, or up to the last token. */
  statements(end?: string): Statement[] {
    const body: Statement[] = [];
    for (;;) {
      while (this.#accept("\n") || this.#accept(";"));
      if (end ? this.#accept(end) : this.#at === this.#tokens.length) return body;
      const statement = this.#statement();
      body.push(statement);
      if (statement.type !== "define" && !["\n", ";", end].includes(this.#token)) this.#fail();
    }
  }

  get #token(): string {
    return this.#tokens[this.#at] ?? "";
  }

  #fail(): never {
    throw this.#at < this.#tokens.length ? new BadSyntax() : new Unfinished();
  }

  #accept(token: string): boolean {
    const isThere = this.#token === token;
    if (isThere) this.#at++;
    return isThere;
  }

  #expect(token: string): void {
    if (!this.#accept(token)) this.#fail();
  }

  #take(pattern: RegExp): string | undefined {
    return pattern.test(this.#token) && !KEYWORDS.has(this.#token) ? this.#tokens[this.#at++] : undefined;
  }

  #list<Item>(item: () => Item): Item[] {
    const items = [item()];
    while (this.#accept(",")) items.push(item());
    return items;
  }

  #deepen(): void {
    if (++this.#depth > DEEPEST) throw this.#tool.tooDeep("the program is");
  }

  /** An expression, if there is one before `end`. */
  #optional(end: string): Expression | undefined {
    const value = this.#token === end ? undefined : this.#expression();
    this.#expect(end);
    return value;
  }

  #condition(): Expression {
    this.#expect("(");
    return this.#optional(")") ?? this.#fail();
  }

  #statement(): Statement {
    this.#deepen();
    this.#accept("\n");
    const statement = this.#bareStatement();
    this.#depth--;
    return statement;
  }

  #bareStatement(): Statement {
    const text = this.#take(/^"/);
    if (text) return { type: "print", items: [text.slice(1, -1)] };
    if (this.#accept("{")) return { type: "block", body: this.statements("}") };
    if (this.#accept("if"))
      return {
        type: "if",
        test: this.#condition(),
        yes: this.#statement(),
        no: this.#accept("else") ? this.#statement() : undefined,
      };
    if (this.#accept("while")) return { type: "loop", test: this.#condition(), body: this.#statement() };
    if (this.#accept("for")) {
      this.#expect("(");
      return {
        type: "loop",
        start: this.#optional(";"),
        test: this.#optional(";"),
        step: this.#optional(")"),
        body: this.#statement(),
      };
    }
    if (this.#accept("print")) return { type: "print", items: this.#list(() => this.#printed()) };
    if (this.#accept("return")) {
      if (this.#token === "(" && this.#tokens[this.#at + 1] === ")") this.#at += 2;
      return { type: "return", value: ["\n", ";", "}", "else"].includes(this.#token) ? undefined : this.#expression() };
    }
    if (this.#depth === 1 && this.#accept("define")) return this.#definition();
    for (const type of ["break", "continue", "halt"] as const) if (this.#accept(type)) return { type };
    return { type: "expression", value: this.#expression() };
  }

  #printed(): string | Expression {
    const expand = (_: string, letter: string): string =>
      letter === "q" ? '"' : letter === "\\" ? letter : (LETTER_ESCAPES[letter] ?? "");
    return this.#take(/^"/)?.slice(1, -1).replace(/\\(.)/gs, expand) ?? this.#expression();
  }

  #declared(): string {
    const name = (this.#accept("*") ? "*" : "") + (this.#take(NAME) ?? this.#fail());
    if (!this.#accept("[")) return name;
    this.#expect("]");
    return `${name}[]`;
  }

  #definition(): Definition {
    const isVoid = this.#accept("void");
    const name = this.#take(NAME) ?? this.#fail();
    this.#expect("(");
    const parameters = this.#token === ")" ? [] : this.#list(() => this.#declared());
    this.#expect(")");
    this.#accept("\n");
    this.#expect("{");
    while (this.#accept("\n"));
    const locals = this.#accept("auto") ? this.#list(() => this.#declared()) : [];
    return { type: "define", name, isVoid, parameters, locals, body: { type: "block", body: this.statements("}") } };
  }

  /** A chain such as a long sum is evaluated by a loop, so it counts as one level. */
  #expression(least = 1): Expression {
    const depth = this.#depth;
    this.#deepen();
    let left = this.#operand();
    for (let level = LEVELS[this.#token] ?? 0; level >= least; level = LEVELS[this.#token] ?? 0) {
      const operator = this.#tokens[this.#at++] as string;
      left = { type: "binary", operator, left, right: this.#expression(operator === "^" ? level : level + 1) };
    }
    this.#depth = depth;
    return left;
  }

  #variable(): Variable {
    const name = this.#accept(".") ? "last" : (this.#take(NAME) ?? this.#fail());
    return this.#accept("[")
      ? { type: "variable", name: `${name}[]`, index: this.#optional("]") }
      : { type: "variable", name };
  }

  #operand(): Expression {
    const text = this.#take(/^\.?[\dA-Z]/);
    if (text) return { type: "number", text };
    if (this.#token === "(") return { type: "unary", operator: "(", operand: this.#condition() };
    if (this.#accept("-")) return { type: "unary", operator: "-", operand: this.#expression(Level.minus) };
    if (this.#accept("!")) return { type: "unary", operator: "!", operand: this.#expression(Level.not) };
    const before = this.#take(/^(\+\+|--)/);
    const target = this.#variable();
    const step = before ?? this.#take(/^(\+\+|--)/);
    if (step) return { type: "step", by: step === "++" ? 1n : -1n, isPrefix: before !== undefined, target };
    const operator = this.#take(/^[-+*/%^]?=$/)?.slice(0, -1);
    if (operator !== undefined) return { type: "assign", operator, target, value: this.#expression(Level.assignment) };
    if (!this.#accept("(")) return target;
    const args = this.#token === ")" ? [] : this.#list(() => this.#expression());
    this.#expect(")");
    return { type: "call", name: target.name, args };
  }
}
