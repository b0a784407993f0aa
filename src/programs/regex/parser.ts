import { CHARACTER_CLASSES, type Predicate } from "../kit/characters.ts";
import { splitIntoBytes } from "../kit/locale.ts";
import { Failure } from "../kit/messages.ts";
import { CharacterSet, otherCase } from "./character-set.ts";
import { choice, type Node, sequence } from "./tree.ts";

export interface RegexOptions {
  readonly syntax: "basic" | "extended" | "fixed" | "perl";
  readonly ignoreCase?: boolean;
  /** `^` and `$` also match at a newline, and `.` does not match one. */
  readonly multiline?: boolean;
  /** Whose escapes, such as `\t`, to accept, and whose mistakes. Without one they are grep's. */
  readonly dialect?: "sed" | "awk" | "regcomp";
  /** For the C locale, where the text holds each byte outside ASCII as a raw byte. */
  readonly isBytewise?: boolean;
  /** A match must be a whole word, or the whole text. */
  readonly whole?: "word" | "text" | undefined;
}

const DEEPEST = 200;
const MAX_REPEATS = 32767;

/** What the syntaxes have in common. Errors have glibc's words. One parser may read several patterns. */
export abstract class Parser {
  groupCount = 0;
  protected readonly options: RegexOptions;
  protected source = "";
  protected at = 0;
  protected depth = 0;
  protected ignoresCase: boolean;
  /** How many groups the patterns before this one had. */
  protected earlierGroups = 0;
  readonly #literals = new Map<number, Node>();

  constructor(options: RegexOptions) {
    this.options = options;
    this.ignoresCase = options.ignoreCase ?? false;
  }

  parse(written: string): Node {
    const source = this.options.isBytewise ? splitIntoBytes(written) : written;
    [this.source, this.at, this.earlierGroups] = [source, 0, this.groupCount];
    if (this.options.syntax === "fixed")
      return sequence(Array.from(source, (each) => this.literal(each.codePointAt(0) as number)));
    const node = this.alternatives();
    if (this.at < source.length) throw new Failure("Unmatched ) or \\)");
    return node;
  }

  protected abstract branch(): Node;

  /** One member of a bracket expression, other than a named class. */
  protected abstract member(): number | Predicate;

  protected eat(text: string): boolean {
    if (!this.source.startsWith(text, this.at)) return false;
    this.at += text.length;
    return true;
  }

  /** `pattern` must be sticky. */
  protected scan(pattern: RegExp): RegExpExecArray | undefined {
    pattern.lastIndex = this.at;
    const match = pattern.exec(this.source);
    if (match) this.at = pattern.lastIndex;
    return match ?? undefined;
  }

  protected nextCode(complaint: string): number {
    const code = this.source.codePointAt(this.at);
    if (code === undefined) throw new Failure(complaint);
    this.at += code > 0xffff ? 2 : 1;
    return code;
  }

  /** An operator, as this syntax spells it. */
  protected spell(operator: string): string {
    return this.options.syntax === "basic" ? `\\${operator}` : operator;
  }

  protected alternatives(): Node {
    const items = [this.branch()];
    while (this.eat(this.spell("|"))) items.push(this.branch());
    return choice(items);
  }

  protected checkDepth(extra = 0): void {
    if (this.depth + extra > DEEPEST) throw new Failure("Regular expression nested too deeply");
  }

  /** What is left of a group whose opening has been read. */
  protected groupBody(): Node {
    this.depth++;
    this.checkDepth();
    const body = this.alternatives();
    if (!this.eat(this.spell(")"))) throw new Failure("Unmatched ( or \\(");
    this.depth--;
    return body;
  }

  protected group(): Node {
    const index = ++this.groupCount;
    return { type: "group", index, body: this.groupBody() };
  }

  protected reference(number: number): Node {
    const index = this.earlierGroups + number;
    if (number < 1 || index > this.groupCount) throw new Failure("Invalid back reference");
    return { type: "reference", index, ignoresCase: this.ignoresCase };
  }

  /** The bounds of an interval, from the groups of `(least)(,)(most)`. */
  protected bounds([, first, comma, last]: RegExpExecArray): [least: number, most: number] {
    const least = Number(first);
    const most = !comma ? least : last ? Number(last) : Infinity;
    if (least > most || !(first || comma)) throw new Failure("Invalid content of \\{\\}");
    if ((last ? most : least) > MAX_REPEATS) throw new Failure("Regular expression too big");
    return [least, most];
  }

  /** Equal characters get the same node, which `mergePrefixes` relies on. */
  protected literal(code: number): Node {
    const folds = this.ignoresCase && otherCase(code) !== code;
    const key = folds ? -code : code;
    const node: Node =
      this.#literals.get(key) ??
      (folds ? { type: "set", set: new CharacterSet(false, true).add(code) } : { type: "character", code });
    this.#literals.set(key, node);
    return node;
  }

  protected anyCharacter(includesNewline: boolean): Node {
    const set = new CharacterSet(true, false, this.options.isBytewise);
    return { type: "set", set: includesNewline ? set : set.add(10) };
  }

  /** What is left of a bracket expression after its `[`. */
  protected bracket(): Node {
    const set = new CharacterSet(this.eat("^"), this.ignoresCase, this.options.isBytewise);
    do {
      const name = this.scan(/\[:([^:\]]*):\]/y)?.[1];
      const first = name === undefined ? this.member() : CHARACTER_CLASSES.get(name);
      if (first === undefined) throw new Failure("Invalid character class name");
      const last = typeof first === "number" && this.scan(/-(?=[^\]])/y) ? this.member() : first;
      if (typeof first !== "number") set.add(first);
      else if (typeof last !== "number") set.add(first).add(0x2d).add(last);
      else if (last < first) throw new Failure("Invalid range end");
      else set.add(first, last);
      // As in `[a-z-9]`. Perl and awk take the dash for itself.
      const isStrict = this.options.syntax !== "perl" && this.options.dialect !== "awk";
      if (isStrict && first !== last && this.scan(/-(?=[^\]])/y)) throw new Failure("Invalid range end");
    } while (!this.eat("]"));
    return { type: "set", set };
  }
}
