import { attempt } from "../../fs/errno.ts";
import type { Task } from "../../worker/syscalls.ts";
import { escapeLetterOf } from "../kit/characters.ts";
import { startPiped } from "../kit/commands.ts";
import { Failure, orFail } from "../kit/messages.ts";
import { Reader } from "../kit/reader.ts";
import { asBytes } from "../kit/text.ts";
import { concatenate, TextBuilder } from "../kit/text-builder.ts";
import type { Tool } from "../kit/tool.ts";
import type { Regex } from "../regex/regex.ts";
import type { Address, Command } from "./script.ts";
import { type Input, Output } from "./streams.ts";
import { substitute } from "./substitute.ts";

export interface EditorOptions {
  readonly isQuiet: boolean;
  readonly delimiter: string;
  readonly lineWidth: number;
}

/** How a cycle ends: as usual, without printing, or to start again without reading. */
type Ending = "print" | "delete" | "restart";

const COMMAND_UNITS = 60;
const IO_FAILURE = 4;

/** Runs a script. */
export class Editor {
  /** Set by `q` and `Q`. */
  exitCode: number | undefined;
  readonly #tool: Tool;
  readonly #commands: readonly Command[];
  readonly #options: EditorOptions;
  readonly #outputs = new Map<string, Output>();
  readonly #lineSources = new Map<string, Reader | undefined>();
  #input!: Input;
  #output!: Output;
  #space = "";
  #hold = "";
  #isUnended = false;
  #isHoldUnended = false;
  #appended: Command[] = [];
  #hasReplaced = false;
  #lastRegex: Regex | undefined;
  #claimed = 0;

  constructor(tool: Tool, commands: readonly Command[], options: EditorOptions, stdout: Output) {
    this.#tool = tool;
    this.#commands = commands;
    this.#options = options;
    this.#outputs.set("/dev/stdout", stdout).set("/dev/stderr", new Output(tool.writerOf(2), options.delimiter));
    for (const { letter, text } of commands) {
      if (!"wWs".includes(letter) || text === "" || this.#outputs.has(text)) continue;
      const writer = orFail(`couldn't open file ${text}`, () => tool.create(text), IO_FAILURE);
      this.#outputs.set(text, new Output(writer, options.delimiter));
    }
  }

  *run(input: Input, output: Output): Task<void> {
    const [tool, commands] = [this.#tool, this.#commands];
    [this.#input, this.#output] = [input, output];
    for (const command of commands) {
      command.isSpent = false;
      command.openedAt = command.first?.type === "line" && command.first.line === 0 ? 0 : undefined;
    }
    for (let ending: Ending | undefined; this.exitCode === undefined; ) {
      if (ending !== "restart") {
        if (!(this.#read("") || ((yield* input.hasMore()) && this.#read("")))) return;
        this.#hasReplaced = false;
      }
      ending = undefined;
      for (let index = 0; index < commands.length && !ending; ) {
        const command = commands[index++] as Command;
        const { letter } = command;
        if ((!command.first || (yield* this.#selects(command, command.first))) === command.isNegated) {
          if (letter === "{") index = command.target;
        } else if (letter === "s") yield* this.#substitute(command);
        else if (letter === "b" || letter === "t" || letter === "T") {
          if (letter === "b" || this.#hasReplaced === (letter === "t")) index = command.target;
          if (letter !== "b") this.#hasReplaced = false;
        } else ending = "nNley".includes(letter) ? yield* this.#performSlowly(command) : this.#perform(command);
        const bytes = 2 * (this.#space.length + this.#hold.length) + 8 * this.#appended.length;
        if (bytes > this.#claimed) this.#claimed += tool.claim(bytes - this.#claimed);
        if (tool.spend(COMMAND_UNITS)) yield* tool.pause();
      }
      if (ending !== "delete" && ending !== "restart" && !this.#options.isQuiet) this.#print(output);
      if (this.#appended.length > 0) yield* this.#flushAppended();
      if (tool.spend(COMMAND_UNITS)) yield* tool.pause();
    }
    input.abandon();
  }

  #read(kept: string): boolean {
    const line = this.#input.take();
    if (line === undefined) return false;
    this.#space = kept === "" ? line : concatenate(this.#tool, kept, line);
    this.#isUnended = this.#input.isUnended;
    return true;
  }

  #endOfFirstLine(): number {
    this.#tool.spend(this.#space.length >> 3);
    return this.#space.indexOf(this.#options.delimiter);
  }

  #print(output: Output | undefined, firstLineOnly = false): void {
    const end = firstLineOnly ? this.#endOfFirstLine() : -1;
    this.#tool.spend(end < 0 ? this.#space.length : end);
    if (end < 0) output?.line(this.#space, this.#isUnended);
    else output?.line(this.#space.slice(0, end));
  }

  #use(regex: Regex | undefined): Regex {
    this.#lastRegex = regex ?? this.#lastRegex;
    if (!this.#lastRegex) throw new Failure("no previous regular expression");
    return this.#lastRegex;
  }

  *#matches(address: Address, openedAt = 0): Task<boolean> {
    const { number } = this.#input;
    if (address.type === "match") return yield* this.#use(address.regex).test(this.#space);
    if (address.type === "last") return !(yield* this.#input.hasMore());
    if (address.type === "line") return number >= address.line;
    if (address.type === "step") return number >= address.line && (number - address.line) % address.step === 0;
    return address.type === "more"
      ? number >= openedAt + address.count
      : address.count === 0 || number % address.count === 0;
  }

  *#selects(command: Command, first: Address): Task<boolean> {
    const { last } = command;
    const { number } = this.#input;
    if (!last) return first.type === "line" ? number === first.line : yield* this.#matches(first);
    const opens = command.openedAt === undefined;
    if (opens && (command.isSpent || !(yield* this.#matches(first)))) return false;
    command.openedAt ??= number;
    if ((opens && last.type === "match") || !(yield* this.#matches(last, command.openedAt))) return true;
    command.openedAt = undefined;
    command.isSpent = first.type === "line";
    // Commands that read lines may have skipped the end of the range.
    return last.type !== "line" || number <= last.line || (opens && (first.type !== "line" || first.line === number));
  }

  *#substitute({ substitution, text }: Command): Task<void> {
    if (!substitution) return;
    const result = yield* substitute(this.#tool, this.#use(substitution.regex), substitution, this.#space);
    if (result === undefined) return;
    this.#hasReplaced = true;
    this.#space = substitution.evaluates ? (yield* this.#outputOf(result)).replace(/\n$/, "") : result;
    if (substitution.prints) this.#print(this.#output);
    if (text) this.#print(this.#outputs.get(text));
  }

  #perform(command: Command): Ending | undefined {
    const { letter, text } = command;
    const { delimiter } = this.#options;
    const output = this.#output;
    if (letter === "d") return "delete";
    if (letter === "p" || letter === "P") this.#print(output, letter === "P");
    else if (letter === "w" || letter === "W") this.#print(this.#outputs.get(text), letter === "W");
    else if (letter === "a" || letter === "r" || letter === "R") this.#appended.push(command);
    else if (letter === "i") output.write(text);
    else if (letter === "g") [this.#space, this.#isUnended] = [this.#hold, this.#isHoldUnended];
    else if (letter === "h") [this.#hold, this.#isHoldUnended] = [this.#space, this.#isUnended];
    else if (letter === "G")
      [this.#space, this.#isUnended] = [
        concatenate(this.#tool, this.#space, delimiter + this.#hold),
        this.#isHoldUnended,
      ];
    else if (letter === "H")
      [this.#hold, this.#isHoldUnended] = [
        concatenate(this.#tool, this.#hold, delimiter + this.#space),
        this.#isUnended,
      ];
    else if (letter === "z") this.#space = "";
    else if (letter === "=") output.write(`${this.#input.number}\n`);
    else if (letter === "F") output.line(this.#input.name);
    else if (letter === "x") {
      [this.#space, this.#hold] = [this.#hold, this.#space];
      [this.#isUnended, this.#isHoldUnended] = [this.#isHoldUnended, this.#isUnended];
    } else if (letter === "c") {
      if (command.openedAt === undefined) output.write(text);
      return "delete";
    } else if (letter === "D") {
      const end = this.#endOfFirstLine();
      this.#space = this.#space.slice(end + 1);
      return end < 0 ? "delete" : "restart";
    } else if (letter === "q" || letter === "Q") {
      this.exitCode = Number(text);
      if (letter === "Q") this.#appended = [];
      return letter === "q" ? "print" : "delete";
    }
    return undefined;
  }

  *#performSlowly({ letter, text, translation }: Command): Task<Ending | undefined> {
    if (letter === "l") yield* this.#list(text === "" ? this.#options.lineWidth : Number(text));
    else if (letter === "e" && text) this.#output.write(yield* this.#outputOf(text));
    else if (letter === "e") this.#space = (yield* this.#outputOf(this.#space)).replace(/\n$/, "");
    else if (translation) {
      const result = new TextBuilder(this.#tool);
      for (const character of this.#space) {
        result.add(translation.get(character) ?? character);
        if (this.#tool.spend(30)) yield* this.#tool.pause();
      }
      this.#space = result.text;
    } else {
      if (!(yield* this.#input.hasMore())) return "print";
      if (letter === "n" && !this.#options.isQuiet) this.#print(this.#output);
      yield* this.#flushAppended();
      this.#read(letter === "n" ? "" : this.#space + this.#options.delimiter);
    }
    return undefined;
  }

  *#list(width: number): Task<void> {
    let column = 0;
    for (const byte of asBytes(this.#space)) {
      const escaped = byte === "\\" ? byte : (escapeLetterOf(byte) ?? byte.charCodeAt(0).toString(8).padStart(3, "0"));
      const shown = /[ -[\]-~]/.test(byte) ? byte : `\\${escaped}`;
      const wraps = width > 1 && column + shown.length >= width;
      column = (wraps ? 0 : column) + shown.length;
      this.#output.write(wraps ? `\\\n${shown}` : shown);
      if (this.#tool.spend(300)) yield* this.#tool.pause();
    }
    this.#output.write("$\n");
  }

  *#outputOf(command: string): Task<string> {
    const tool = this.#tool;
    yield* tool.flush();
    const { child, fd } = startPiped(tool, command, tool.process.env, 1);
    const reader = new Reader(tool, tool.process.files.get(fd), command, () => tool.process.files.close(fd));
    const text = yield* reader.allText();
    tool.release(2 * text.length);
    reader.close();
    yield* tool.process.join(child);
    return text;
  }

  *#flushAppended(): Task<void> {
    const tool = this.#tool;
    const open = (path: string): Reader | undefined => attempt(() => tool.open(path));
    for (const { letter, text } of this.#appended.splice(0)) {
      if (letter === "a") this.#output.write(text);
      else if (letter === "R") {
        if (!this.#lineSources.has(text)) this.#lineSources.set(text, open(text));
        const reader = this.#lineSources.get(text);
        const line = reader && (yield* reader.line());
        if (line !== undefined) this.#output.line(line);
      } else {
        const reader = open(text);
        for (let part = reader && (yield* reader.text()); reader && part; part = yield* reader.text())
          this.#output.write(part);
        reader?.close();
      }
      if (tool.spend(COMMAND_UNITS + text.length)) yield* tool.pause();
    }
  }
}
