import type { Assignment, Part, Redirection, Word } from "./ast.ts";
import { ExpansionReader } from "./expansions.ts";
import { addText, withTildes } from "./parts.ts";
import { ParseError } from "./scanner.ts";
import { holdsPlaceholder } from "./template.ts";

/**
 * Where a word stands. "prefix" is before a command's name, where a subscript may hold blanks. A "declaration" is an
 * argument that may assign a list, and an "item" is in such a list. "pattern" and "regex" are operands in `[[ ]]`.
 */
export type Place = "argument" | "prefix" | "declaration" | "item" | "pattern" | "regex";

const ORDINARY = /[^ \t\n;&|()<>\\'"`${,}]+/y;
const REDIRECTION = /(?:\d{1,9}|\{[A-Za-z_]\w*\})?(?:<<<|<<-|<<|<&|<>|<(?!\()|>>|>&|>\||>(?!\())|&>>?/y;

export abstract class WordReader extends ExpansionReader {
  /** Those whose lines come after the next newline. */
  protected hereDocuments: Redirection[] = [];

  /** Reads the whole of a text as the body of a here-document. */
  protected abstract parseDocument(text: string, line: number): Word;

  protected readWord(place: Place = "argument"): Word | undefined {
    const start = this.at;
    this.options.onNode();
    const assignment = place === "pattern" || place === "regex" ? undefined : this.#readAssignment(place);
    if (assignment?.list) {
      const raw = this.source.slice(start, this.at);
      return { parts: [{ type: "text", text: raw, quoted: true }], raw, assignment };
    }
    if (!assignment) return this.#readPlain(place, false);
    const { name, subscript, appends, value } = assignment;
    const text = (text: string): Part => ({ type: "text", text, quoted: false });
    const target = subscript ? [text(`${name}[`), ...subscript.parts, text("]")] : [text(name)];
    const raw = this.source.slice(start, this.at);
    const braces = value.braces?.map((at) => at + raw.length - value.raw.length);
    return { parts: [...target, text(appends ? "+=" : "="), ...value.parts], raw, braces, assignment };
  }

  protected expectWord(place?: Place): Word {
    this.skipBlanks();
    const word = this.readWord(place);
    if (!word) throw this.unexpected();
    return word;
  }

  #readAssignment(place: Place): Assignment | undefined {
    const start = this.at;
    const name = place === "item" ? "" : this.match(/[A-Za-z_]\w*(?=\+?=|\[)/y);
    if (name === "" && place !== "item") return undefined;
    const opens = this.peek(
      place === "prefix" || place === "item" ? /\[[^\n]{0,999}?\]\+?=/y : /\[[^\s;&|]{0,999}?\]\+?=/y,
    );
    const subscript =
      (opens || (place === "prefix" && this.sees('["'))) && this.take("[") ? this.readSubscript() : undefined;
    const operator = (name || subscript) && this.match(/\+?=/y);
    if (!operator) {
      this.at = start;
      return undefined;
    }
    const list = (place === "prefix" || place === "declaration") && this.next === "(" ? this.readList() : undefined;
    const value = (!list && this.#readPlain("argument", true)) || { parts: [], raw: "" };
    return { name, subscript, appends: operator === "+=", value, list };
  }

  /** Reads `(item ...)`. */
  readList(): Word[] {
    const start = this.at++;
    const items: Word[] = [];
    for (this.skipLines(); !this.take(")"); this.skipLines()) {
      if (this.next === "") throw this.unclosed(")", start);
      items.push(this.expectWord("item"));
    }
    return items;
  }

  #readPlain(place: Place, isValue: boolean): Word | undefined {
    const start = this.at;
    const parts: Part[] = [];
    let braces: number[] | undefined;
    for (let depth = 0; ; ) {
      const text = this.match(ORDINARY);
      if (text) addText(parts, text, false);
      if (this.readSpecial(parts)) continue;
      const { next } = this;
      if (next === "" && depth > 0) throw this.unclosed(")", start);
      if (next === "{") braces ??= [];
      if (next === "{" || next === "," || next === "}") braces?.push(this.at - start);
      else if (next === "(" && (depth > 0 || place === "regex" || this.#opensGroup(text, place))) depth++;
      else if (next === ")" && depth > 0) depth--;
      else if (depth === 0 && !(next === "|" && place === "regex")) break;
      addText(parts, next, false);
      this.at++;
    }
    if (parts.length === 0) return undefined;
    return { parts: withTildes(parts, isValue), raw: this.source.slice(start, this.at), braces };
  }

  #opensGroup(before: string, place: Place): boolean {
    return /[?*+@!]$/.test(before) && (place === "pattern" || this.options.hasExtglob());
  }

  protected readRedirection(): Redirection | undefined {
    const text = this.match(REDIRECTION);
    if (!text) return undefined;
    const split = text.search(/[<>&]/);
    const fd = split === 0 ? undefined : text.startsWith("{") ? text.slice(1, split - 1) : Number(text.slice(0, split));
    this.skipBlanks();
    if (this.next === "") throw this.unexpected();
    const redirection: Redirection = { fd, operator: text.slice(split), target: this.expectWord() };
    if (/^<<-?$/.test(redirection.operator)) this.hereDocuments.push(redirection);
    return redirection;
  }

  /** Skips blanks, comments and newlines. */
  protected skipLines(): void {
    for (this.skipBlanks(); this.next === "\n"; this.skipBlanks()) this.endLine();
  }

  /** Takes a newline, or the end of the source, and the here-documents that follow it. */
  protected endLine(): void {
    const line = this.hereDocuments.length > 0 ? this.line : 0;
    this.take("\n");
    for (const redirection of this.hereDocuments.splice(0)) redirection.body = this.#readDocument(redirection, line);
  }

  #readDocument({ operator, target }: Redirection, firstLine: number): Word {
    const delimiter = delimiterOf(target);
    if (holdsPlaceholder(delimiter))
      throw new ParseError("a value of the template cannot end a here-document", firstLine, "wrong");
    const isLiteral = /['"\\]/.test(target.raw);
    let text = "";
    for (;;) {
      if (this.next === "") {
        if (this.options.mayContinue) throw this.missing(delimiter);
        const warning = `warning: here-document at line ${firstLine} delimited by end-of-file (wanted \`${delimiter}')`;
        this.options.warn(warning, this.line - +this.source.endsWith("\n"));
        break;
      }
      if (operator === "<<-") this.match(/\t*/y);
      // In a command substitution, the parenthesis may follow the delimiter on its line.
      if (this.depth > 1 && this.sees(`${delimiter})`) && this.take(delimiter)) break;
      let line = this.match(/[^\n]*/y);
      while (this.take("\n") && !isLiteral && endsInEscape(line)) line = line.slice(0, -1) + this.match(/[^\n]*/y);
      if (line === delimiter) break;
      text += `${line}\n`;
    }
    if (!isLiteral) return this.parseDocument(text, firstLine);
    const parts: Part[] = [];
    addText(parts, text, true);
    return { parts, raw: text };
  }
}

function endsInEscape(line: string): boolean {
  let count = 0;
  while (line[line.length - 1 - count] === "\\") count++;
  return count % 2 === 1;
}

/** The line that ends a here-document. */
export const delimiterOf = ({ raw }: Word): string => raw.replace(/\\(.)|'([^']*)'|"([^"]*)"/gs, "$1$2$3");
