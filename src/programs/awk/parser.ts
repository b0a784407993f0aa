import type { Tool } from "../kit/tool.ts";
import { ExpressionParser } from "./expression-parser.ts";
import { Lexer } from "./lexer.ts";
import { type Expression, isTarget, type Script, type Statement } from "./tree.ts";

const SOURCE_BYTES = 200;
const NOTHING: Statement = { type: "block", body: [] };
const PRINT_RECORD: Statement = { type: "print", args: [], to: undefined };

export class ScriptParser {
  readonly #lexer: Lexer;
  readonly #expressions: ExpressionParser;

  constructor(tool: Tool, source: string) {
    tool.claim(SOURCE_BYTES * source.length);
    this.#lexer = new Lexer(source, (text) => tool.characters(text));
    this.#expressions = new ExpressionParser(this.#lexer, tool);
  }

  parse(): Script {
    const [lexer, expressions] = [this.#lexer, this.#expressions];
    const script: Script = { BEGIN: [], END: [], BEGINFILE: [], ENDFILE: [], rules: [], functions: new Map() };
    for (this.#skipEnds(); !lexer.is("end"); this.#skipEnds()) {
      expressions.uses = { arrays: new Set(), passed: [] };
      if (lexer.is("BEGIN", "END", "BEGINFILE", "ENDFILE")) script[lexer.next().kind as "BEGIN"].push(this.#block());
      else if (lexer.accept("function") || lexer.accept("func")) this.#function(script);
      else {
        const [first, last, extra] = lexer.is("{") ? [] : expressions.list();
        if (extra || !lexer.is("{", "\n", ";", "end")) lexer.fail();
        script.rules.push({ first, last, action: lexer.is("{") ? this.#block() : PRINT_RECORD });
      }
    }
    return script;
  }

  #skipEnds(): void {
    while (this.#lexer.accept("\n") || this.#lexer.accept(";"));
  }

  #function({ functions }: Script): void {
    const lexer = this.#lexer;
    const name = lexer.expect("name", "call");
    if (functions.has(name)) lexer.fail(`function name \`${name}' previously defined`);
    const parameters: string[] = [];
    lexer.expect("(");
    while (!lexer.accept(")")) {
      if (parameters.length > 0) lexer.expect(",");
      lexer.skipNewlines();
      parameters.push(lexer.expect("name"));
    }
    lexer.skipNewlines();
    functions.set(name, { parameters, body: this.#block(), ...this.#expressions.uses });
  }

  #statements(): Statement[] {
    const body: Statement[] = [];
    for (this.#skipEnds(); !this.#lexer.is("}", "case", "default"); this.#skipEnds()) body.push(this.#statement());
    return body;
  }

  #block(): Statement {
    this.#lexer.expect("{");
    const body = this.#statements();
    this.#lexer.expect("}");
    return { type: "block", body };
  }

  #condition(): Expression {
    this.#lexer.expect("(");
    const test = this.#expressions.expression();
    this.#lexer.expect(")");
    return test;
  }

  #statement(): Statement {
    this.#lexer.skipNewlines();
    return this.#expressions.nested(() => this.#compound() ?? this.#ended(this.#simple()));
  }

  #ended(statement: Statement): Statement {
    if (!this.#lexer.is("}")) this.#lexer.expect(";", "\n");
    return statement;
  }

  #compound(): Statement | undefined {
    const lexer = this.#lexer;
    if (lexer.is("{")) return this.#block();
    if (lexer.accept(";")) return NOTHING;
    if (lexer.accept("while")) return { type: "loop", test: this.#condition(), body: this.#statement() };
    if (lexer.accept("for")) return this.#for();
    if (lexer.accept("switch")) return this.#switch();
    if (lexer.accept("if")) {
      const [test, yes] = [this.#condition(), this.#statement()];
      this.#skipEnds();
      return { type: "if", test, yes, no: lexer.accept("else") ? this.#statement() : undefined };
    }
    if (!lexer.accept("do")) return undefined;
    const body = this.#statement();
    this.#skipEnds();
    lexer.expect("while");
    return { type: "loop", body, test: this.#condition(), testsLast: true };
  }

  #for(): Statement {
    const lexer = this.#lexer;
    lexer.expect("(");
    const start = lexer.is(";") ? NOTHING : this.#simple();
    if (start.type === "expression" && start.value.type === "in" && lexer.accept(")")) {
      const [target] = start.value.keys;
      return target && isTarget(target)
        ? { type: "each", target, array: start.value.array, body: this.#statement() }
        : lexer.fail();
    }
    lexer.expect(";");
    lexer.skipNewlines();
    const test = lexer.is(";") ? undefined : this.#expressions.expression();
    lexer.expect(";");
    lexer.skipNewlines();
    const step = lexer.is(")") ? NOTHING : this.#simple();
    lexer.expect(")");
    return { type: "block", body: [start, { type: "loop", test, step, body: this.#statement() }] };
  }

  #switch(): Statement {
    const lexer = this.#lexer;
    const statement: Statement = { type: "switch", value: this.#condition(), cases: [] };
    lexer.skipNewlines();
    lexer.expect("{");
    for (this.#skipEnds(); !lexer.accept("}"); ) {
      const label = lexer.expect("case", "default") === "case" ? this.#expressions.expression() : undefined;
      lexer.expect(":");
      statement.cases.push({ label, body: this.#statements() });
    }
    return statement;
  }

  #simple(): Statement {
    const [lexer, expressions] = [this.#lexer, this.#expressions];
    const hasOperand = (): boolean => !lexer.is(";", "\n", "}", ")", ">", ">>", "|");
    if (lexer.is("break", "continue", "next", "nextfile")) return { type: lexer.next().kind as "next" };
    if (lexer.is("exit", "return"))
      return { type: lexer.next().kind as "exit", value: hasOperand() ? expressions.expression() : undefined };
    if (lexer.accept("delete")) {
      const target = expressions.target();
      expressions.asArray(target);
      return { type: "delete", target };
    }
    if (!lexer.is("print", "printf")) return { type: "expression", value: expressions.expression() };
    const type = lexer.next().kind as "print" | "printf";
    expressions.isPrinting = true;
    const args = hasOperand() || type === "printf" ? expressions.list() : [];
    const to = lexer.is(">", ">>", "|") ? { operator: lexer.next().kind, name: expressions.expression() } : undefined;
    expressions.isPrinting = false;
    return { type, args: args.length === 1 && args[0]?.type === "list" ? args[0].items : args, to };
  }
}
