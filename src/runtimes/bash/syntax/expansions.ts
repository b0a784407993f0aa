import { readEscapes } from "../../../programs/kit/escapes.ts";
import type { Command, ParameterPart, Part, Word } from "./ast.ts";
import { addText, withTildes } from "./parts.ts";
import { Scanner } from "./scanner.ts";

const SHORT_NAME = /[A-Za-z_]\w*|[\d@*#?$!-]/y;
const BRACED_NAME = /[A-Za-z_]\w*|\d+|[@*#?$!-]/y;
const PREFIX = /#(?=\w|[@*#?$!-]\})|!(?=[\w@*#?])/y;
const OPERATOR = /:?[-=?+]|##?|%%?|\/[/#%]?|\^\^?|,,?|~~?|@[QEPAKaUuLk](?=\})|:(?!\})/y;
const ORDINARY = /[^\\'"`$(){}[\]/:;?<>]+/y;
const PAIRS: Readonly<Record<string, string>> = { ")": "(", "]": "[" };

/** Reads quotes, and all that starts with `$` or a backquote. */
export abstract class ExpansionReader extends Scanner {
  /** Where `((` has turned out to open two subshells, so that nested ones are not tried again and again. */
  readonly #notArithmetic = new Set<number>();

  /** Reads commands up to and including a `)`. */
  protected abstract readSubstitution(): Command;

  /** Reads an escape, a quotation or an expansion, as it is read outside double quotes. False if there is none. */
  protected readSpecial(parts: Part[]): boolean {
    const start = this.at;
    if (this.sees("\\\n")) this.continueLine();
    else if (this.take("\\")) addText(parts, this.match(/\0\d+\0|./suy) || "\\", true);
    else if (this.take("'")) {
      addText(parts, this.match(/[^']*/y), true);
      if (!this.take("'")) throw this.unclosed("'", start);
    } else if (this.take("$'")) {
      while (this.match(/[^'\\]+|\\./sy));
      const text = this.source.slice(start + 2, this.at);
      if (!this.take("'")) throw this.unclosed("'", start);
      addText(parts, text, true, (piece) => readEscapes(piece, "quotes").text.split("\0", 1)[0] as string);
    } else if (this.take('"') || this.take('$"')) this.readQuoted(parts, '"');
    else if (this.sees("<(") || this.sees(">(")) {
      this.at += 2;
      parts.push({ type: "process", isInput: this.source[start] === "<", body: this.readSubstitution() });
    } else return this.#readExpansion(parts, false);
    return true;
  }

  /** Reads the inside of double quotes or, with no closer, a here-document. */
  protected readQuoted(parts: Part[], closer: '"' | "", escapesAll = false): void {
    const start = this.at;
    if (this.next === closer) addText(parts, "", true);
    while (this.next !== closer) {
      if (this.next === "") throw this.unclosed(closer, start);
      if (!this.#readInQuotes(parts, escapesAll ? this.source.charAt(this.at + 1) : closer))
        addText(parts, this.match(/.[^\\"`$]*/sy), true);
    }
    this.at += closer.length;
  }

  /**
   * Reads up to one of `closers`, which is left. In "quoted" text, single quotes are plain characters. Arithmetic is
   * such text in which parentheses pair.
   */
  protected readUntil(closers: string, mode: "plain" | "quoted" | "arithmetic"): Word {
    const start = this.at;
    const parts: Part[] = [];
    const closer = closers.at(-1) as string;
    const opener = PAIRS[closer];
    let [depth, questions, isInSingles] = [0, 0, false];
    for (let { next } = this; ; { next } = this) {
      if (next === "") throw this.unclosed(closer, start);
      if (next === ":" && questions > 0) questions--;
      else if (depth === 0 && !isInSingles && closers.includes(next)) break;
      if (mode === "plain") {
        if (this.readSpecial(parts)) continue;
      } else if (this.take('"')) {
        this.readQuoted(parts, '"', mode === "quoted");
        continue;
      } else if (this.sees("$'") && !isInSingles ? this.readSpecial(parts) : this.#readInQuotes(parts, `"${closer}`)) {
        continue;
      }
      if (next === "'" && mode === "quoted") isInSingles = !isInSingles;
      else if (next === "?" && mode === "arithmetic") questions++;
      else if (next === opener) depth++;
      else if (next === closer && depth > 0) depth--;
      addText(parts, this.match(ORDINARY) || this.match(/./sy), mode !== "plain");
    }
    return { parts, raw: this.source.slice(start, this.at) };
  }

  /** Reads `((expression))`, unless the parentheses turn out to be those of subshells. */
  protected readArithmetic(): Word | undefined {
    const start = this.at;
    if (this.#notArithmetic.has(start) || !this.take("((")) return undefined;
    const expression = this.readUntil(")", "arithmetic");
    if (this.take("))")) return expression;
    this.#notArithmetic.add(start);
    this.at = start;
    return undefined;
  }

  #readInQuotes(parts: Part[], escapable: string): boolean {
    if (this.next !== "\\") return this.#readExpansion(parts, true);
    // A backslash does nothing to a placeholder, which must be read whole.
    const escaped = this.source.charAt(this.at + 1).replace("\0", "");
    this.at += 2;
    if (escaped === "") this.at--;
    if (escaped !== "\n")
      addText(parts, escaped && `$\`\\${escapable}`.includes(escaped) ? escaped : `\\${escaped}`, true);
    return true;
  }

  #readExpansion(parts: Part[], quoted: boolean): boolean {
    const start = this.at;
    if (this.take("`")) {
      while (this.match(/[^`\\]+|\\./sy));
      const source = this.source.slice(start + 1, this.at).replace(quoted ? /\\([$`\\"])/g : /\\([$`\\])/g, "$1");
      if (!this.take("`")) throw this.unclosed("`", start);
      parts.push({ type: "backquotes", quoted, source });
    } else if (this.take("$")) {
      const part = this.nested(() => this.#readDollar(quoted));
      if (part) parts.push(part);
      else addText(parts, "$", quoted);
    } else return false;
    this.options.onNode();
    return true;
  }

  #readDollar(quoted: boolean): Part | undefined {
    if (this.take("{")) return this.#readBraced(quoted);
    const expression = this.take("[") ? this.readSubscript("arithmetic") : this.readArithmetic();
    if (expression) return { type: "arithmetic", quoted, expression };
    if (this.take("(")) return { type: "command", quoted, body: this.readSubstitution() };
    const name = this.match(SHORT_NAME);
    return name ? { type: "parameter", quoted, name } : undefined;
  }

  /** Reads up to and including a `]`. */
  protected readSubscript(mode: "plain" | "arithmetic" = "plain"): Word {
    const subscript = this.readUntil("]", mode);
    this.at++;
    return subscript;
  }

  #readBraced(quoted: boolean): Part {
    const start = this.at - 2;
    const prefix = this.match(PREFIX) || undefined;
    const name = this.match(BRACED_NAME);
    const subscript = /^[A-Za-z_]/.test(name) && this.take("[") ? this.readSubscript() : undefined;
    const lists = prefix === "!" && !subscript && this.match(/[@*](?=\})/y);
    const operator = lists || (prefix !== "#" && this.match(OPERATOR)) || undefined;
    const operands = operator && !/^[@*]/.test(operator) ? this.#readOperands(operator, quoted) : undefined;
    if (name && this.take("}")) return { type: "parameter", quoted, name, subscript, prefix, operator, ...operands };
    this.readUntil("}", "plain");
    return { type: "bad", raw: this.source.slice(start, ++this.at) };
  }

  #readOperands(operator: string, quoted: boolean): Pick<ParameterPart, "operand" | "second"> {
    const read = (closers: string): Word => {
      if (operator === ":") return this.readUntil(closers, "arithmetic");
      if (quoted && /[-=?+]/.test(operator)) return this.readUntil(closers, "quoted");
      const { parts, raw } = this.readUntil(closers, "plain");
      return { parts: withTildes([...parts], false), raw };
    };
    const separator = operator === ":" ? ":" : operator.startsWith("/") ? "/" : "";
    // A slash right after `//` is the pattern's first character.
    const startsWithSlash = operator === "//" && this.take("/");
    let operand = read(`${separator}}`);
    if (startsWithSlash)
      operand = { ...operand, parts: [{ type: "text", text: "/", quoted: false }, ...operand.parts] };
    return { operand, second: separator && this.take(separator) ? read("}") : undefined };
  }
}
