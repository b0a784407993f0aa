import { BINARY_TESTS, type Condition, plainText, UNARY_TESTS, type Word } from "./ast.ts";
import { type Place, WordReader } from "./words.ts";

const CLOSER = /\]\](?![^\s;&|()<>])/y;

/** Reads the inside of `[[ ]]`. */
export abstract class ConditionReader extends WordReader {
  protected readCondition(): Condition {
    const condition = this.#readEither();
    if (!this.match(CLOSER)) throw this.unexpected("syntax error in conditional expression");
    return condition;
  }

  #readEither(): Condition {
    return this.#readJoined("||", () => this.#readJoined("&&", () => this.nested(() => this.#readTerm())));
  }

  #readJoined(type: "&&" | "||", read: () => Condition): Condition {
    const operands: Condition[] = [];
    do {
      operands.push(read());
      this.skipLines();
    } while (this.take(type));
    return operands.length === 1 ? (operands[0] as Condition) : { type, operands };
  }

  #readTerm(): Condition {
    this.skipLines();
    const opensPattern = this.sees("!(") && this.options.hasExtglob();
    if (!opensPattern && this.match(/!(?=[\s(])(?!\s+(?:[=!]=|\]\]))/y))
      return { type: "!", operand: this.nested(() => this.#readTerm()) };
    if (this.take("(")) {
      const operand = this.#readEither();
      if (!this.take(")")) throw this.unexpected(`unexpected token \`${this.token}', expected \`)'`);
      return { type: "()", operand };
    }
    const left = this.#readOperand("argument", "in conditional command");
    const flag = plainText(left) ?? "";
    if (UNARY_TESTS.has(flag)) {
      return { type: "test", operator: flag, left: this.#readOperand("argument", "to conditional unary operator") };
    }
    this.skipBlanks();
    if (this.peek(CLOSER) || this.peek(/&&|\|\||[)\n]/y)) return { type: "test", operator: "-n", left };
    const operator = this.peek(/[<>]|[^\s(]+/y);
    if (!BINARY_TESTS.has(operator) && operator !== "=~") throw this.unexpected("conditional binary operator expected");
    this.take(operator);
    const right = this.#readOperand(operator === "=~" ? "regex" : "pattern", "to conditional binary operator");
    return { type: "test", operator, left, right };
  }

  #readOperand(place: Place, context: string): Word {
    this.skipBlanks();
    const word = !this.peek(CLOSER) && this.readWord(place);
    if (!word) throw this.unexpected(`unexpected argument \`${this.token}' ${context}`);
    return word;
  }
}
