import { CHARACTER_CLASSES, LETTER_ESCAPES, type Predicate } from "../kit/characters.ts";
import { Failure } from "../kit/messages.ts";
import { rawByte } from "../kit/text.ts";
import { CharacterSet, isWord } from "./character-set.ts";
import { Parser } from "./parser.ts";
import { type Assertion, Assertions, asserting, type Node, sequence } from "./tree.ts";

const UNCLOSED_BRACKET = "Unmatched [, [^, [:, [., or [=";

const ASSERTIONS: Readonly<Record<string, Assertion>> = {
  b: Assertions.boundary,
  B: Assertions.noBoundary,
  "<": Assertions.wordStart,
  ">": Assertions.wordEnd,
  "`": Assertions.textStart,
  "'": Assertions.textEnd,
};

const CLASSES: Readonly<Record<string, Predicate | undefined>> = { w: isWord, s: CHARACTER_CLASSES.get("space") };

/** Basic and extended patterns, with GNU's extensions. */
export class PosixParser extends Parser {
  get #isBasic(): boolean {
    return this.options.syntax === "basic";
  }

  /** The C library refuses an operator that has nothing to work on. grep and awk make the best of it. */
  get #isStrict(): boolean {
    return this.options.dialect === "sed" || this.options.dialect === "regcomp";
  }

  #endsBranch(): boolean {
    const { source, at } = this;
    const closes =
      (this.#isBasic || this.depth > 0 || this.options.dialect === "sed") && source.startsWith(this.spell(")"), at);
    return at === source.length || closes || source.startsWith(this.spell("|"), at);
  }

  protected branch(): Node {
    const items: Node[] = [];
    while (!this.#endsBranch()) {
      let node = this.#atom(items.length === 0);
      // In a basic pattern, a star that follows an anchor is an ordinary character.
      const repeats = !((this.#isBasic || this.#isStrict) && node.type === "assert");
      for (let count = 1, bounds = repeats && this.#quantifier(); bounds; bounds = this.#quantifier()) {
        this.checkDepth(count++ * (this.depth + 1));
        node = { type: "repeat", body: node, least: bounds[0], most: bounds[1], isLazy: false };
      }
      items.push(node);
    }
    return sequence(items);
  }

  #quantifier(): [least: number, most: number] | undefined {
    if (this.eat("*")) return [0, Infinity];
    if (this.eat(this.spell("+"))) return [1, Infinity];
    if (this.eat(this.spell("?"))) return [0, 1];
    // Scripts search for JSON's `{}` with grep and awk.
    if (!this.#isStrict && this.source.startsWith("{}", this.at)) return undefined;
    const interval = this.scan(this.#isBasic ? /\\\{(\d*)(,?)(\d*)\\\}/y : /\{(\d*)(,?)(\d*)\}/y);
    if (interval) return this.bounds(interval);
    if (!((this.#isBasic || this.#isStrict) && this.eat(this.spell("{")))) return undefined;
    throw new Failure(this.source.includes(this.spell("}"), this.at) ? "Invalid content of \\{\\}" : "Unmatched \\{");
  }

  #atom(isFirst: boolean): Node {
    const { multiline, dialect } = this.options;
    if (this.eat(this.spell("("))) return this.group();
    if (!this.#isBasic && dialect !== "awk" && this.#quantifier()) {
      if (this.#isStrict) throw new Failure("Invalid preceding regular expression");
      return sequence([]);
    }
    if ((isFirst || !this.#isBasic) && this.eat("^"))
      return asserting(multiline ? Assertions.lineStart : Assertions.textStart);
    if (this.eat("$")) {
      if (this.#isBasic && !this.#endsBranch()) return this.literal(0x24);
      return asserting(multiline ? Assertions.lineEnd : Assertions.textEnd);
    }
    if (this.eat(".")) return this.anyCharacter(!multiline);
    if (dialect !== "awk" && dialect !== "regcomp" && this.scan(/\[:[a-z]+:\]/y))
      throw new Failure("character class syntax is [[:space:]], not [:space:]");
    if (this.eat("[")) return this.bracket();
    return this.eat("\\") ? this.#escape() : this.literal(this.nextCode(""));
  }

  /** What follows a backslash, if the dialect makes a character of it. */
  #escapedCharacter(): number | undefined {
    const { dialect } = this.options;
    if (!dialect || dialect === "regcomp") return undefined;
    const letter = this.scan(dialect === "awk" ? /[abfnrtv]/y : /[afnrtv]/y)?.[0];
    if (letter) return LETTER_ESCAPES[letter]?.charCodeAt(0);
    const number =
      dialect === "awk"
        ? /x([\da-fA-F]{1,2})|([0-7]{1,3})/y
        : /x([\da-fA-F]{1,2})|o([0-7]{1,3})|d(\d{1,3})|c([A-Za-z])/y;
    const [whole, hex, octal, decimal, control] = this.scan(number) ?? [];
    if (!whole) return undefined;
    if (control) return control.charCodeAt(0) & 31;
    return rawByte(
      (hex ? Number.parseInt(hex, 16) : octal ? Number.parseInt(octal, 8) : Number(decimal)) & 0xff,
    ).charCodeAt(0);
  }

  #escape(): Node {
    const escaped = this.#escapedCharacter();
    if (escaped !== undefined) return this.literal(escaped);
    const code = this.nextCode("Trailing backslash");
    const letter = String.fromCodePoint(code);
    const test = ASSERTIONS[letter === "y" && this.options.dialect === "awk" ? "b" : letter];
    if (test) return asserting(test);
    const predicate = CLASSES[letter.toLowerCase()];
    if (predicate)
      return { type: "set", set: new CharacterSet(letter < "a", false, this.options.isBytewise).add(predicate) };
    return letter >= "1" && letter <= "9" ? this.reference(Number(letter)) : this.literal(code);
  }

  protected member(): number {
    // No backreference, which WebKit can fail to match under the u flag.
    const named = this.scan(/\[(\..\.|=.=)\]/suy)?.[1];
    if (named) return named.codePointAt(1) as number;
    if (this.scan(/\[[.=:]/y)) throw new Failure(UNCLOSED_BRACKET);
    const code = this.nextCode(UNCLOSED_BRACKET);
    if (code !== 0x5c) return code;
    return this.#escapedCharacter() ?? (this.options.dialect === "awk" ? this.nextCode(UNCLOSED_BRACKET) : code);
  }
}
