import type { Tool } from "../kit/tool.ts";
import type { Lexer } from "./lexer.ts";
import { type Expression, type FunctionDefinition, isTarget, SIGNATURES, type Target } from "./tree.ts";

const DEEPEST = 200;
const NODE_UNITS = 1500;

const Level = { all: 0, conditional: 1, comparison: 6, pipe: 7, concatenation: 8, sum: 9, unary: 11 } as const;

const LEVELS: Readonly<Record<string, number>> = {
  "?": Level.conditional,
  "||": 2,
  "&&": 3,
  in: 4,
  "~": 5,
  "!~": 5,
  ...Object.fromEntries(["<", "<=", ">", ">=", "==", "!="].map((operator) => [operator, Level.comparison])),
  "|": Level.pipe,
  ...Object.fromEntries(
    ["name", "number", "string", "regex", "call", "builtin", "$", "(", "!", "++", "--"].map((kind) => [
      kind,
      Level.concatenation,
    ]),
  ),
  "+": Level.sum,
  "-": Level.sum,
  "*": 10,
  "/": 10,
  "%": 10,
  "^": 12,
};

export class ExpressionParser {
  /** What the current function does with its names. */
  uses: { arrays: Set<string>; passed: FunctionDefinition["passed"][number][] } = { arrays: new Set(), passed: [] };
  /** In the arguments of `print`, a bare `>` or `|` redirects. */
  isPrinting = false;
  readonly #lexer: Lexer;
  readonly #tool: Tool;
  #depth = 0;

  constructor(lexer: Lexer, tool: Tool) {
    this.#lexer = lexer;
    this.#tool = tool;
  }

  /** Keeps the tree shallow enough for everything that walks it. */
  nested<Result>(parse: () => Result): Result {
    const depth = this.#depth;
    this.#deepen();
    const result = parse();
    this.#depth = depth;
    return result;
  }

  expression(least: number = Level.all): Expression {
    return this.nested(() => this.#operators(least));
  }

  list(): Expression[] {
    const items = [this.expression()];
    while (this.#lexer.accept(",")) {
      this.#lexer.skipNewlines();
      items.push(this.expression());
    }
    return items;
  }

  target(): Target {
    const node = this.#primary();
    return isTarget(node) ? node : this.#lexer.fail();
  }

  asArray(node: Expression | undefined): void {
    if (node?.type === "variable") this.uses.arrays.add(node.name);
  }

  #deepen(): void {
    if (++this.#depth > DEEPEST) throw this.#tool.tooDeep("the program is");
    this.#tool.spend(NODE_UNITS);
    this.#tool.bill();
  }

  /** The rest of a list whose opening has been read. */
  #enclosed(end: string): Expression[] {
    const { isPrinting } = this;
    this.isPrinting = false;
    const items = this.#lexer.is(end) ? [] : this.list();
    this.#lexer.skipNewlines();
    this.#lexer.expect(end);
    this.isPrinting = isPrinting;
    return items;
  }

  #operators(least: number): Expression {
    const lexer = this.#lexer;
    for (let left = this.#unary(); ; this.#deepen()) {
      const operator = lexer.token.kind;
      const level = LEVELS[operator] ?? -1;
      if (level < least || (this.isPrinting && lexer.is(">", "|"))) return left;
      if (level === Level.concatenation) {
        left = { type: "binary", operator: " ", left, right: this.expression(level + 1) };
        continue;
      }
      lexer.next();
      if (level <= 3) lexer.skipNewlines();
      if (operator === "?") {
        const yes = this.expression();
        lexer.skipNewlines();
        lexer.expect(":");
        lexer.skipNewlines();
        left = { type: "conditional", test: left, yes, no: this.expression() };
      } else if (operator === "in") {
        const array = this.target();
        this.asArray(array);
        left = { type: "in", keys: left.type === "list" ? left.items : [left], array };
      } else if (operator === "|") {
        lexer.expect("getline");
        left = { type: "getline", target: this.#optionalTarget(), from: { operator, name: left } };
      } else left = { type: "binary", operator, left, right: this.expression(operator === "^" ? level : level + 1) };
    }
  }

  #optionalTarget(): Target | undefined {
    return this.#lexer.is("name", "$") ? this.target() : undefined;
  }

  #unary(): Expression {
    const lexer = this.#lexer;
    if (lexer.is("!", "-", "+"))
      return { type: "unary", operator: lexer.next().kind, operand: this.expression(Level.unary) };
    const target = this.#primary();
    if (!isTarget(target)) return target;
    if (lexer.is("++", "--")) return { type: "step", by: lexer.next().kind === "++" ? 1 : -1, isPrefix: false, target };
    if (!lexer.is("=", "+=", "-=", "*=", "/=", "%=", "^=")) return target;
    const operator = lexer.next().kind.slice(0, -1);
    lexer.skipNewlines();
    return { type: "assign", operator, target, value: this.expression() };
  }

  #primary(): Expression {
    const lexer = this.#lexer;
    const { kind } = lexer.token;
    const text = lexer.expect("number", "string", "regex", "$", "(", "++", "--", "getline", "call", "builtin", "name");
    if (kind === "number" || kind === "string")
      return { type: "constant", value: kind === "number" ? Number(text) : text };
    if (kind === "regex") return { type: "regex", source: text };
    if (kind === "$")
      return { type: "field", index: this.nested(() => (lexer.is("-", "+", "!") ? this.#unary() : this.#primary())) };
    if (kind === "(") return lexer.is(")") ? lexer.fail() : { type: "list", items: this.#enclosed(")") };
    if (kind === "++" || kind === "--")
      return { type: "step", by: kind === "++" ? 1 : -1, isPrefix: true, target: this.nested(() => this.target()) };
    if (kind === "getline") {
      const target = this.nested(() => this.#optionalTarget());
      return {
        type: "getline",
        target,
        from: lexer.accept("<") ? { operator: "<", name: this.expression(Level.sum) } : undefined,
      };
    }
    return kind === "name" ? this.#variable(text) : this.#call(kind === "call" ? "call" : "builtin", text);
  }

  #variable(name: string): Expression {
    let node: Expression = { type: "variable", name };
    while (this.#lexer.accept("[")) {
      if (this.#lexer.is("]")) this.#lexer.fail();
      this.#deepen();
      this.asArray(node);
      node = { type: "element", array: node, keys: this.#enclosed("]") };
    }
    return node;
  }

  #call(type: "call" | "builtin", name: string): Expression {
    const lexer = this.#lexer;
    const args = lexer.accept("(") ? this.#enclosed(")") : name === "length" ? [] : lexer.fail();
    const [least, most, ...arrays] = SIGNATURES.get(name) ?? [0, Infinity];
    if (args.length < least || args.length > most)
      lexer.fail(`${args.length} is invalid as number of arguments for ${name}`);
    for (const position of arrays) this.asArray(args[position]);
    for (const [position, node] of args.entries())
      if (type === "call" && node.type === "variable")
        this.uses.passed.push({ name: node.name, callee: name, position });
    return { type, name, args };
  }
}
