import type { Task } from "../../worker/syscalls.ts";
import { LETTER_ESCAPES } from "../kit/characters.ts";
import { Failure } from "../kit/messages.ts";
import { joinRawBytes, rawByte } from "../kit/text.ts";
import type { Tool } from "../kit/tool.ts";
import { Regex } from "../regex/regex.ts";
import type { Address, Command, Piece, Substitution } from "./script.ts";

const ESCAPE = /\\(?:x([\da-fA-F]{1,2})|o([0-7]{1,3})|d(\d{1,3})|c([A-Za-z])|(.))/gs;
const PIECE = /\\(?:x[\da-fA-F]{1,2}|o[0-7]{1,3}|d\d{1,3}|c[A-Za-z]|.)|&|[^\\&]+/gs;
const COMMAND_BYTES = 200;

function expandEscapes(text: string): string {
  const expand = (
    _: string,
    hex?: string,
    octal?: string,
    decimal?: string,
    control?: string,
    other?: string,
  ): string => {
    if (other) return other === "b" ? other : (LETTER_ESCAPES[other] ?? other);
    if (control) return rawByte(control.charCodeAt(0) & 31);
    return rawByte((hex ? Number.parseInt(hex, 16) : octal ? Number.parseInt(octal, 8) : Number(decimal)) & 0xff);
  };
  return joinRawBytes(text.replace(ESCAPE, expand));
}

function parsePiece(tool: Tool, text: string): Piece {
  if (text === "&") return 0;
  if (/^\\\d/.test(text)) return Number(text[1]);
  return /^\\[ULEul]/.test(text) ? { changeCase: text.slice(1) } : tool.characters(expandEscapes(text));
}

/** Turns a script into a flat list of commands. */
export class ScriptParser {
  readonly #tool: Tool;
  readonly #source: string;
  readonly #syntax: "basic" | "extended";
  #at = 0;

  constructor(tool: Tool, source: string, syntax: "basic" | "extended") {
    this.#tool = tool;
    this.#source = source;
    this.#syntax = syntax;
  }

  *parse(): Task<Command[]> {
    const commands: Command[] = [];
    const blocks: Command[] = [];
    const labels = new Map<string, number>();
    for (this.#scan(/[\s;]*/y); this.#at < this.#source.length; this.#scan(/[\s;]*/y)) {
      this.#tool.claim(COMMAND_BYTES);
      const command = this.#command();
      if (command.letter === "{") blocks.push(command);
      if (command.letter === "}") (blocks.pop() ?? this.#fail("unexpected `}'")).target = commands.length;
      if (command.letter === ":") labels.set(command.text, commands.length);
      commands.push(command);
      if (this.#tool.spend(2000)) yield* this.#tool.pause();
    }
    if (blocks.length > 0) this.#fail("unmatched `{'");
    for (const command of commands.filter(({ letter }) => "btT".includes(letter))) {
      const target = command.text === "" ? commands.length : labels.get(command.text);
      if (target === undefined) throw new Failure(`can't find label for jump to \`${command.text}'`, 4);
      command.target = target;
    }
    return commands;
  }

  #fail(message: string): never {
    throw new Failure(`-e expression #1, char ${this.#at}: ${message}`);
  }

  #scan(pattern: RegExp): RegExpExecArray | undefined {
    pattern.lastIndex = this.#at;
    const match = pattern.exec(this.#source);
    if (match) this.#at = pattern.lastIndex;
    return match ?? undefined;
  }

  /** The first group of a pattern that always matches. */
  #take(pattern: RegExp): string {
    return this.#scan(pattern)?.[1] ?? "";
  }

  #command(): Command {
    const first = this.#address();
    const last = first && this.#scan(/[ \t]*,[ \t]*/y) ? (this.#end() ?? this.#fail("unexpected `,'")) : undefined;
    const isNegated = this.#take(/[ \t]*(!?)[ \t]*/y) === "!";
    const letter = this.#scan(/[^\n;]/uy)?.[0] ?? this.#fail("missing command");
    const startsOpen = first?.type === "line" && first.line === 0;
    if (startsOpen && last?.type !== "match") this.#fail("invalid usage of line address 0");
    if (first && ":}#".includes(letter)) this.#fail(`${letter} doesn't want any addresses`);
    if (last && "qQ".includes(letter)) this.#fail("command only uses one address");
    const command: Command = {
      ...{ first, last, isNegated, letter, text: "", target: 0, substitution: undefined, translation: undefined },
      ...{ openedAt: startsOpen ? 0 : undefined, isSpent: false },
    };
    this.#operands(command);
    return command;
  }

  #operands(command: Command): void {
    const { letter } = command;
    if ("aic".includes(letter)) command.text = this.#text();
    else if (":btT".includes(letter))
      command.text = this.#take(letter === ":" ? /[ \t]*([^\s;]*)/y : /[ \t]*([^\s;}]*)/y);
    else if ("rRwWe#".includes(letter)) command.text = this.#take(/[ \t]*([^\n]*)/y);
    else if ("lqQ".includes(letter)) command.text = this.#take(/[ \t]*(\d*)/y);
    else if (letter === "s") command.substitution = this.#substitution(command);
    else if (letter === "y") command.translation = this.#translation();
    else if (!"{}=dDFgGhHnNpPxz".includes(letter)) this.#fail(`unknown command: \`${letter}'`);
    if (letter === ":" && command.text === "") this.#fail('":" lacks a label');
    if ("rRwW".includes(letter) && command.text === "") this.#fail("missing filename in r/R/w/W commands");
    if (!"{:btT".includes(letter) && !this.#scan(/[ \t\r]*(?=$|[\n;}#])/y))
      this.#fail(letter === "s" ? "unknown option to `s'" : "extra characters after command");
  }

  #address(): Address | undefined {
    const [, line, step] = this.#scan(/(\d+)(?:~(\d+))?/y) ?? [];
    if (line)
      return Number(step) > 0
        ? { type: "step", line: Number(line), step: Number(step) }
        : { type: "line", line: Number(line) };
    if (this.#scan(/\$/y)) return { type: "last" };
    const opening = this.#scan(/\/|\\(.)/uy);
    if (!opening) return undefined;
    const source = this.#delimited(opening[1] ?? "/", "address regex", true);
    return { type: "match", regex: this.#regex(source, this.#take(/([ \t]*[IM]*)/y)) };
  }

  #end(): Address | undefined {
    const [, sign, count] = this.#scan(/([+~])(\d+)/y) ?? [];
    return sign ? { type: sign === "+" ? "more" : "multiple", count: Number(count) } : this.#address();
  }

  /** The text up to the delimiter. An escaped delimiter loses its backslash. */
  #delimited(delimiter: string, what: string, isPattern = false): string {
    let text = "";
    while (!this.#source.startsWith(delimiter, this.#at)) {
      const bracket = isPattern && this.#scan(/\[\^?\]?(?:\[:\w+:\]|[^\]\n]){0,1000}\]/y);
      const piece = (bracket || this.#scan(/\\.|[^\n\\]/suy))?.[0] ?? this.#fail(`unterminated ${what}`);
      const isEscapedDelimiter = piece === `\\${delimiter}` && (isPattern || delimiter !== "&");
      text += isEscapedDelimiter || (isPattern && piece === "\\\n") ? piece.slice(1) : piece;
    }
    this.#at += delimiter.length;
    return text;
  }

  #regex(source: string, flags: string): Regex | undefined {
    if (source === "") return undefined;
    const options = {
      syntax: this.#syntax,
      dialect: "sed",
      isBytewise: this.#tool.isBytewise,
      ignoreCase: /i/i.test(flags),
      multiline: /m/i.test(flags),
    } as const;
    // The bytes of a character outside ASCII can only be understood together.
    const joined = source.replace(/(?:\\x[89a-fA-F][\da-fA-F])+|\\./gs, (run) =>
      run.length > 2 ? expandEscapes(run) : run,
    );
    try {
      return new Regex(joined, options, this.#tool);
    } catch (error) {
      if (error instanceof Failure) this.#fail(error.message);
      throw error;
    }
  }

  #substitution(command: Command): Substitution {
    const delimiter = this.#scan(/[^\n\\]/uy)?.[0] ?? this.#fail("unterminated `s' command");
    const source = this.#delimited(delimiter, "`s' command", true);
    const pieces = (this.#delimited(delimiter, "`s' command").match(PIECE) ?? []).map((text) =>
      parsePiece(this.#tool, text),
    );
    const flags = this.#take(/([gpeiImM\d \t]*)/y);
    if (this.#scan(/w/y))
      command.text = this.#take(/[ \t]*([^\n]*)/y) || this.#fail("missing filename in r/R/w/W commands");
    const regex = this.#regex(source, flags);
    const missing = pieces.find((piece) => typeof piece === "number" && regex && piece > regex.groupCount);
    if (missing) this.#fail(`invalid reference \\${missing} on \`s' command's RHS`);
    const occurrence =
      Number(/\d+/.exec(flags)?.[0] ?? 1) || this.#fail("number option to `s' command may not be zero");
    return {
      regex,
      pieces,
      occurrence,
      isGlobal: flags.includes("g"),
      prints: flags.includes("p"),
      evaluates: flags.includes("e"),
    };
  }

  #translation(): Map<string, string> {
    const delimiter = this.#scan(/[^\n\\]/uy)?.[0] ?? this.#fail("unterminated `y' command");
    const side = (): string[] => [...this.#tool.characters(expandEscapes(this.#delimited(delimiter, "`y' command")))];
    const [from, to] = [side(), side()];
    if (from.length !== to.length) this.#fail("strings for `y' command are different lengths");
    return new Map(from.map((character, index): [string, string] => [character, to[index] as string]).reverse());
  }

  /** The text of `a`, `i` or `c`, with its newline. */
  #text(): string {
    const opening = this.#take(/[ \t]*(\\\n|\\?)/y);
    if (this.#at === this.#source.length) return opening ? "" : this.#fail("expected \\ after `a', `c' or `i'");
    let text = "";
    for (let piece = this.#scan(/[^\\\n]+|\\.?/sy); piece; piece = this.#scan(/[^\\\n]+|\\.?/sy))
      text += piece[0] === "\\" ? "" : piece[0];
    return `${expandEscapes(text)}\n`;
  }
}
