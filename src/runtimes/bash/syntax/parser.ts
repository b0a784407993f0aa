import { type Command, DECLARATIONS, type Part, plainText, type Redirection, type Word } from "./ast.ts";
import { CompoundReader } from "./compounds.ts";

const CLOSING_KEYWORDS = /^(?:then|else|elif|fi|do|done|esac|\})$/;
const PLAIN_WORD = /[^\s;&|()<>\\'"`$]+(?![^\s;&|()<>])/y;
const ERRORS_TO_OUTPUT: Redirection = {
  fd: 2,
  operator: ">&",
  target: { parts: [{ type: "text", text: "1", quoted: false }], raw: "1" },
};

/** Reads a script one line of commands at a time, since a command can change how the next is read. */
export class Parser extends CompoundReader {
  /** The aliases whose text is being read, each with the number of characters that follow it. */
  readonly #aliases = new Map<string, number>();

  /** True when only blanks and comments are left. */
  get isAtEnd(): boolean {
    this.skipLines();
    return this.next === "";
  }

  /** How much of the source has been read. */
  get position(): number {
    return this.at;
  }

  /** The commands up to the next newline that is not inside one. */
  readLine(): Command {
    const { line } = this;
    const commands: Command[] = [];
    while (this.next !== "\n" && this.next !== "") {
      if (!this.#readStatement(commands) && this.next !== "\n" && this.next !== "") throw this.unexpected();
    }
    this.endLine();
    return commands.length === 1 ? (commands[0] as Command) : { type: "list", line, commands };
  }

  /** The whole source as one word, in which blanks are plain characters. */
  readText(): Word {
    const parts: Part[] = [];
    while (this.next !== "") {
      const word = this.readWord();
      if (word) for (const part of word.parts) parts.push(part);
      else parts.push({ type: "text", text: this.match(/./sy), quoted: true });
    }
    return { parts, raw: this.source };
  }

  /** The whole source as if it were in double quotes. */
  readDocument(): Word {
    const parts: Part[] = [];
    this.readQuoted(parts, "");
    return { parts, raw: this.source };
  }

  protected parseDocument(text: string, line: number): Word {
    const parser = new Parser(text, this.options, line);
    parser.depth = this.depth;
    return parser.readDocument();
  }

  protected readSubstitution(): Command {
    const outer = this.hereDocuments;
    this.hereDocuments = [];
    const body = this.nested(() => this.readBlock(true));
    if (!this.take(")")) throw this.next === "" ? this.unclosed(")") : this.unexpected();
    this.hereDocuments = outer.concat(this.hereDocuments);
    return body;
  }

  protected readBlock(mayBeEmpty = false): Command {
    const { line } = this;
    const commands: Command[] = [];
    for (this.skipLines(); !this.#endsBlock(); this.skipLines()) {
      if (!this.#readStatement(commands) && this.next !== "\n") break;
    }
    if (commands.length === 0 && !mayBeEmpty) throw this.unexpected();
    return commands.length === 1 ? (commands[0] as Command) : { type: "list", line, commands };
  }

  #endsBlock(): boolean {
    return this.next === "" || this.peek(/\)|;[;&]/y) !== "" || CLOSING_KEYWORDS.test(this.keyword);
  }

  /** True if a `;` or `&` ended it. */
  #readStatement(into: Command[]): boolean {
    const body = this.#readChain();
    const separator = this.match(/;(?![;&])|&/y);
    into.push(separator === "&" ? { type: "background", line: body.line, body } : body);
    this.skipBlanks();
    return separator !== "";
  }

  #readChain(): Command {
    const first = this.#readPipeline();
    const [commands, operators] = [[first], [] as string[]];
    for (let operator = this.match(/&&|\|\|/y); operator; operator = this.match(/&&|\|\|/y)) {
      this.skipLines();
      operators.push(operator);
      commands.push(this.#readPipeline());
    }
    return operators.length === 0 ? first : { type: "chain", line: first.line, commands, operators };
  }

  #readPipeline(): Command {
    this.#expandAliases();
    const { line } = this;
    const readRest = (): Command => {
      this.skipBlanks();
      return /^[\n;]?$/.test(this.next)
        ? { type: "list", line, commands: [] }
        : this.nested(() => this.#readPipeline());
    };
    if (!(this.sees("!(") && this.options.hasExtglob()) && this.takeKeyword("!")) {
      return { type: "not", line, body: readRest() };
    }
    if (this.takeKeyword("time")) {
      return { type: "time", line, isPortable: this.match(/[ \t]+-p(?!\S)/y) !== "", body: readRest() };
    }
    const commands: Command[] = [];
    for (;;) {
      const body = this.nested(() => this.#readCommand());
      const pipe = this.match(/\|(?!\|)&?/y);
      commands.push(pipe === "|&" ? withErrorsPiped(body) : body);
      if (!pipe) return commands.length === 1 ? body : { type: "pipeline", line, commands };
      this.skipLines();
      this.#expandAliases();
    }
  }

  #readCommand(): Command {
    const { line, keyword } = this;
    if (this.takeKeyword("function")) {
      const name = this.expectWord().raw;
      this.match(/[ \t]*\([ \t]*\)/y);
      return this.#readFunction(name, line);
    }
    if (this.takeKeyword("coproc")) {
      const name = this.match(/[ \t]+[A-Za-z_]\w*(?=[ \t]+(?:[{(]|while\s|for\s))/y).trim() || "COPROC";
      this.skipBlanks();
      return { type: "coproc", line, name, body: this.nested(() => this.#readCommand()) };
    }
    const compound = this.#readRedirected();
    if (compound) return compound;
    if (keyword && keyword !== "time" && !this.sees("!(")) throw this.unexpected();
    return this.#readSimple(line);
  }

  #readRedirected(): Command | undefined {
    const body = this.readCompound();
    if (!body) return undefined;
    const redirections: Redirection[] = [];
    for (;;) {
      this.skipBlanks();
      const redirection = this.readRedirection();
      if (!redirection) break;
      redirections.push(redirection);
    }
    return redirections.length === 0 ? body : { type: "redirected", line: body.line, body, redirections };
  }

  #readFunction(name: string, line: number): Command {
    const start = this.at;
    this.skipLines();
    const body = this.#readRedirected();
    if (!body) throw this.unexpected();
    return { type: "function", line, name, body, size: this.at - start };
  }

  #readSimple(line: number): Command {
    const [assignments, words, redirections] = [[] as Word[], [] as Word[], [] as Redirection[]];
    for (let declares = false; ; this.skipBlanks()) {
      const redirection = this.readRedirection();
      if (redirection) {
        redirections.push(redirection);
        continue;
      }
      if (words.length === 0 ? assignments.length + redirections.length > 0 : this.#followsBlankAlias())
        this.#expandAliases();
      const word = this.readWord(words.length === 0 ? "prefix" : declares ? "declaration" : "argument");
      if (!word) break;
      if (words.length === 0 && word.assignment) assignments.push(word);
      else words.push(word);
      if (words.length === 1) declares = DECLARATIONS.has(word.raw) || word.raw === "eval" || declares;
    }
    const [first] = words;
    const count = assignments.length + words.length + redirections.length;
    if (count === 1 && first && this.take("(")) {
      this.skipBlanks();
      if (!this.take(")")) throw this.unexpected();
      return this.#readFunction(plainText(first) ?? first.raw, line);
    }
    if (count === 0 || this.next === "(") throw this.unexpected();
    return { type: "simple", line, assignments, words, redirections };
  }

  /** The word after an alias that ends in a blank may be an alias too. */
  #followsBlankAlias(): boolean {
    const left = this.source.length - this.at;
    for (const [name, after] of this.#aliases) {
      if (left > after) continue;
      this.#aliases.delete(name);
      if (this.options.aliasOf(name)?.endsWith(" ")) return true;
    }
    return false;
  }

  #expandAliases(): void {
    for (;;) {
      this.skipBlanks();
      const name = this.peek(PLAIN_WORD);
      const text = this.options.aliasOf(name);
      const { source, at } = this;
      if (text === undefined || source.length - at > (this.#aliases.get(name) ?? Infinity)) return;
      this.#aliases.set(name, source.length - at - name.length);
      this.source = source.slice(0, at) + text + source.slice(at + name.length);
      // The whole source is copied.
      for (let copied = 0; copied < this.source.length; copied += 4096) this.options.onNode();
    }
  }
}

function withErrorsPiped(body: Command): Command {
  if (body.type === "simple" || body.type === "redirected") {
    return { ...body, redirections: [...body.redirections, ERRORS_TO_OUTPUT] };
  }
  return { type: "redirected", line: body.line, body, redirections: [ERRORS_TO_OUTPUT] };
}
