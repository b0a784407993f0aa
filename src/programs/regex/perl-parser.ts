import { LETTER_ESCAPES, matching, type Predicate } from "../kit/characters.ts";
import { Failure } from "../kit/messages.ts";
import { rawByte } from "../kit/text.ts";
import { CharacterSet } from "./character-set.ts";
import { Parser } from "./parser.ts";
import { Assertions, asserting, choice, type Node, sequence } from "./tree.ts";

const CLASSES: Readonly<Record<string, Predicate>> = {
  d: matching(/\d/),
  w: matching(/\w/),
  s: matching(/[\t-\r ]/),
  h: matching(/[\t\p{Zs}]/u),
  v: matching(/[\n-\r\u0085\u2028\u2029]/),
};

const PROPERTIES = new Map(
  Object.entries({
    L: /\p{L}/u,
    Lu: /\p{Lu}/u,
    Ll: /\p{Ll}/u,
    M: /\p{M}/u,
    N: /\p{N}/u,
    Nd: /\p{Nd}/u,
    P: /\p{P}/u,
    S: /\p{S}/u,
    Sc: /\p{Sc}/u,
    So: /\p{So}/u,
    Z: /\p{Z}/u,
    C: /\p{C}/u,
    Arabic: /\p{sc=Arabic}/u,
    Cyrillic: /\p{sc=Cyrillic}/u,
    Greek: /\p{sc=Greek}/u,
    Han: /\p{sc=Han}/u,
    Hangul: /\p{sc=Hangul}/u,
    Hiragana: /\p{sc=Hiragana}/u,
    Katakana: /\p{sc=Katakana}/u,
    Latin: /\p{sc=Latin}/u,
  }),
);

const ASSERTIONS = new Map([
  ["b", Assertions.boundary],
  ["B", Assertions.noBoundary],
  ["A", Assertions.textStart],
  ["z", Assertions.textEnd],
]);

const UNCLOSED_BRACKET = "missing terminating ] for character class";

/** Perl's patterns, without recursion, conditions and verbs. */
export class PerlParser extends Parser {
  /** The letters of `(?msx)` that are in force. */
  #modes = "";
  readonly #names = new Map<string, number>();

  protected branch(): Node {
    const items: Node[] = [];
    for (
      this.#skipLayout();
      this.at < this.source.length && !"|)".includes(this.source[this.at] as string);
      this.#skipLayout()
    )
      items.push(this.#quantified(this.#atom()));
    return sequence(items);
  }

  #skipLayout(): void {
    while (this.scan(/\(\?#[^)]*\)/y) || (this.#modes.includes("x") && this.scan(/\s+|#.*/y)));
  }

  #quantified(body: Node): Node {
    this.#skipLayout();
    const match = this.scan(/[*+?]|\{(\d+)(,?)(\d*)\}/y);
    if (!match) return body;
    const [least, most] = match[1] ? this.bounds(match) : [Number(match[0] === "+"), match[0] === "?" ? 1 : Infinity];
    const isLazy = this.eat("?");
    const node: Node = { type: "repeat", body, least, most, isLazy };
    return !isLazy && this.eat("+") ? { type: "atomic", body: node } : node;
  }

  #end(): Node {
    const lastNewline = sequence([this.literal(10), asserting(Assertions.textEnd)]);
    return choice([
      asserting(Assertions.textEnd),
      { type: "look", body: lastNewline, isBehind: false, isNegated: false },
    ]);
  }

  #atom(): Node {
    if (this.eat("(")) return this.#parenthesized();
    if (this.scan(/[*+?]/y)) throw new Failure("quantifier does not follow a repeatable item");
    if (this.eat("^")) return asserting(this.#modes.includes("m") ? Assertions.lineStart : Assertions.textStart);
    if (this.eat("$")) return this.#modes.includes("m") ? asserting(Assertions.lineEnd) : this.#end();
    if (this.eat(".")) return this.anyCharacter(this.#modes.includes("s"));
    if (this.eat("[")) return this.bracket();
    return this.eat("\\") ? this.#escape() : this.literal(this.nextCode(""));
  }

  #parenthesized(): Node {
    const before = [this.#modes, this.ignoresCase] as const;
    const [, on = "", off = "", end] = this.scan(/\?([imsx]*)(?:-([imsx]+))?([:)])/y) ?? [];
    this.#modes = [..."msx"].filter((mode) => (this.#modes + on).includes(mode) && !off.includes(mode)).join("");
    this.ignoresCase = (this.ignoresCase || on.includes("i")) && !off.includes("i");
    if (end === ")") return sequence([]);
    const node = end ? this.groupBody() : this.#specialGroup();
    [this.#modes, this.ignoresCase] = before;
    return node;
  }

  #specialGroup(): Node {
    const look = this.scan(/\?(<?)([=!])/y);
    if (look) return { type: "look", body: this.groupBody(), isBehind: look[1] === "<", isNegated: look[2] === "!" };
    if (this.eat("?>")) return { type: "atomic", body: this.groupBody() };
    const name = this.scan(/\?P?[<'](\w+)[>']/y)?.[1];
    if (name) this.#names.set(name, this.groupCount + 1);
    const used = this.scan(/\?P=(\w+)\)/y)?.[1];
    if (used) return this.reference(this.#names.get(used) ?? 0);
    const other = this.scan(/[?*].?/y)?.[0];
    if (other) throw new Failure(`(${other} is not supported in a pattern`);
    return this.group();
  }

  #escape(): Node {
    const test = ASSERTIONS.get(this.scan(/[bBAz]/y)?.[0] ?? "");
    if (test) return asserting(test);
    if (this.eat("Z")) return this.#end();
    if (this.eat("K")) return { type: "keep" };
    if (this.eat("N")) return this.anyCharacter(false);
    if (this.eat("R"))
      return choice([sequence([this.literal(13), this.literal(10)]), this.#setOf(CLASSES.v as Predicate)]);
    const quoted = this.scan(/Q(.*?)(?:\\E|$)/sy)?.[1];
    if (quoted !== undefined)
      return sequence(Array.from(quoted, (each) => this.literal(each.codePointAt(0) as number)));
    const [, digit, number, name] = this.scan(/([1-9])(?!\d)|g\{?(\d+)\}?|k[<{'](\w+)[>}']/y) ?? [];
    if (digit || number || name) return this.reference(name ? (this.#names.get(name) ?? 0) : Number(digit ?? number));
    const member = this.#escapedMember();
    return typeof member === "number" ? this.literal(member) : this.#setOf(member);
  }

  #setOf(predicate: Predicate): Node {
    return { type: "set", set: new CharacterSet().add(predicate) };
  }

  #escapedMember(): number | Predicate {
    const [, letter, long, short] = this.scan(/([dwshv]|p(?=(\{\w+\})|(\w)))/iy) ?? [];
    if (letter) {
      const property = long?.slice(1, -1) ?? short;
      const pattern = PROPERTIES.get(property ?? "");
      if (property && !pattern) throw new Failure(`the property ${property} is not supported`);
      this.at += (long ?? short ?? "").length;
      const predicate = pattern ? matching(pattern) : (CLASSES[letter.toLowerCase()] as Predicate);
      return letter < "a" ? (code: number): boolean => !predicate(code) : predicate;
    }
    const [, braced, hex, octal] = this.scan(/x\{([\da-fA-F]{1,5})\}|x([\da-fA-F]{1,2})|([0-7]{1,3})/y) ?? [];
    if (braced || hex || octal) {
      const number = Number.parseInt(braced ?? hex ?? octal ?? "", octal ? 8 : 16);
      return this.options.isBytewise && number <= 0xff ? rawByte(number).charCodeAt(0) : number;
    }
    const code = this.nextCode("\\ at end of pattern");
    const character = String.fromCodePoint(code);
    const meaning = character === "e" ? "\x1b" : LETTER_ESCAPES[character];
    if (!meaning && /[A-Za-z]/.test(character)) throw new Failure(`\\${character} is not supported in a pattern`);
    return meaning?.charCodeAt(0) ?? code;
  }

  protected member(): number | Predicate {
    return this.eat("\\") ? this.#escapedMember() : this.nextCode(UNCLOSED_BRACKET);
  }
}
