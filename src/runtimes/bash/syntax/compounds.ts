import type { CaseClause, Command, Word } from "./ast.ts";
import { ConditionReader } from "./conditions.ts";

const KEYWORD =
  /(?:if|then|else|elif|fi|case|esac|for|select|while|until|do|done|in|function|time|coproc|[{}!]|\[\[|\]\])(?![^ \t\n;&|()<>])/y;

const ALL_ARGUMENTS: Word = { parts: [{ type: "parameter", name: "@", quoted: true }], raw: '"$@"' };

/** Reads the commands that start with a keyword or a parenthesis. */
export abstract class CompoundReader extends ConditionReader {
  /** Reads commands up to a closing keyword, `)` or `;;`, which is left. */
  protected abstract readBlock(mayBeEmpty?: boolean): Command;

  /** The reserved word that comes next, or "". */
  protected get keyword(): string {
    return this.peek(KEYWORD);
  }

  protected takeKeyword(keyword: string): boolean {
    return this.keyword === keyword && this.take(keyword);
  }

  #expect(keyword: string): void {
    if (!(keyword === ")" ? this.take(")") : this.takeKeyword(keyword))) throw this.missing(keyword);
  }

  #readThrough(closer: string): Command {
    const body = this.readBlock();
    this.#expect(closer);
    return body;
  }

  protected readCompound(): Command | undefined {
    const { line, keyword } = this;
    const expression = this.readArithmetic();
    if (expression) return { type: "arithmetic", line, expression };
    if (this.take("(")) return { type: "subshell", line, body: this.#readThrough(")") };
    if (!/^(?:\{|\[\[|if|while|until|for|select|case)$/.test(keyword)) return undefined;
    this.take(keyword);
    if (keyword === "{") return { type: "group", line, body: this.#readThrough("}") };
    if (keyword === "[[") return { type: "conditional", line, condition: this.readCondition() };
    if (keyword === "if") return this.#readIf(line);
    if (keyword === "case") return this.#readCase(line);
    if (keyword === "for" || keyword === "select") return this.#readFor(line, keyword === "select");
    const condition = this.#readThrough("do");
    return { type: "while", line, isUntil: keyword === "until", condition, body: this.#readThrough("done") };
  }

  #readIf(line: number): Command {
    const branches: [Command, Command][] = [];
    do branches.push([this.#readThrough("then"), this.readBlock()]);
    while (this.takeKeyword("elif"));
    const otherwise = this.takeKeyword("else") ? this.readBlock() : undefined;
    this.#expect("fi");
    return { type: "if", line, branches, otherwise };
  }

  #readFor(line: number, isSelect: boolean): Command {
    this.skipBlanks();
    if (!isSelect && this.take("((")) {
      const [start, condition, step] = [";", ";", "))"].map((closer): Word => {
        const expression = this.readUntil(";)", "arithmetic");
        if (!this.take(closer)) throw this.unexpected("syntax error: arithmetic expression required");
        return expression;
      }) as [Word, Word, Word];
      return { type: "count", line, start, condition, step, body: this.#readLoopBody() };
    }
    const name = this.expectWord().raw;
    this.skipLines();
    let words = [ALL_ARGUMENTS];
    if (this.takeKeyword("in")) {
      words = [];
      for (this.skipBlanks(); this.next !== ";" && this.next !== "\n"; this.skipBlanks()) words.push(this.expectWord());
    }
    return { type: "for", line, isSelect, name, words, body: this.#readLoopBody() };
  }

  #readLoopBody(): Command {
    this.skipBlanks();
    this.match(/;(?!;)/y);
    this.skipLines();
    if (this.takeKeyword("{")) return this.#readThrough("}");
    this.#expect("do");
    return this.#readThrough("done");
  }

  #readCase(line: number): Command {
    const subject = this.expectWord();
    const clauses: CaseClause[] = [];
    this.skipLines();
    this.#expect("in");
    for (this.skipLines(); !this.takeKeyword("esac"); this.skipLines()) {
      this.take("(");
      const patterns: Word[] = [];
      do {
        patterns.push(this.expectWord());
        this.skipBlanks();
      } while (this.take("|"));
      this.#expect(")");
      const body = this.readBlock(true);
      const terminator = this.match(/;;&?|;&/y);
      if (!terminator && this.keyword !== "esac") throw this.unexpected();
      clauses.push({ patterns, body, terminator: terminator || ";;" });
    }
    return { type: "case", line, subject, clauses };
  }
}
