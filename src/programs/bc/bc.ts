import type { Task } from "../../worker/syscalls.ts";
import type { Reader } from "../kit/reader.ts";
import { type Tool, utility } from "../kit/tool.ts";
import { RuntimeError } from "./decimal.ts";
import { Halted, Interpreter } from "./interpreter.ts";
import { BadSyntax, Parser, Unfinished } from "./parser.ts";

/** The last choices match a string or comment that goes on in the next line, and a character that is not allowed. */
const TOKEN =
  /[ \t\r]+|#.*|\/\*[\s\S]*?\*\/|("[^"]*"|[\dA-Z]+\.?[\dA-Z]*|\.[\dA-Z]+|[a-z][a-z\d_]*|\+\+|--|&&|\|\||[-+*/%^<>=!]=)|("|\/\*)|([\s\S])/g;
const TOKEN_BYTES = 100;

/** Reads until its brackets, strings and comments are closed. Returns false at the end of the input. */
function* readTokens(tool: Tool, reader: Reader, tokens: string[]): Task<boolean> {
  let [text, depth] = ["", 0];
  for (let line = yield* reader.line(); line !== undefined; line = yield* reader.line()) {
    text += `${line}\n`;
    tool.ensureRoom(2 * text.length);
    if (line.endsWith("\\")) continue;
    const source = text.replaceAll("\\\n", "");
    text = "";
    for (const { 1: word, 2: opening, 3: other, index } of source.matchAll(TOKEN)) {
      if (tool.spend(opening ? source.length : 300)) yield* tool.pause();
      if (opening) {
        text = source.slice(index);
        break;
      }
      const token = word ?? other;
      if (!token) continue;
      tool.claim(TOKEN_BYTES + token.length);
      tokens.push(token);
      depth += token === "{" ? 1 : token === "}" ? -1 : 0;
    }
    if (text === "" && depth <= 0) return true;
  }
  return false;
}

/** As in GNU's bc, a mistake is reported and the next line is read. */
function* runInput(tool: Tool, interpreter: Interpreter, reader: Reader): Task<void> {
  const complain = (): Task<void> =>
    tool.printError(`${reader.name === "-" ? "(standard_in)" : reader.name}: syntax error\n`);
  let tokens: string[] = [];
  while (yield* readTokens(tool, reader, tokens)) {
    if (tokens.includes("quit")) throw new Halted();
    try {
      tool.spend(100 * tokens.length);
      yield* interpreter.run(new Parser(tool, tokens).statements());
    } catch (error) {
      if (error instanceof Unfinished) continue;
      if (error instanceof BadSyntax) yield* complain();
      else if (error instanceof RuntimeError) yield* tool.printError(`Runtime error: ${error.message}\n`);
      else throw error;
    }
    if (!tokens.includes("define")) tool.release(tokens.reduce((sum, token) => sum + TOKEN_BYTES + token.length, 0));
    tokens = [];
  }
  if (tokens.length > 0) yield* complain();
}

export const bc = utility(function* (tool: Tool): Task<void> {
  const options = tool.options("l|mathlib q|quiet");
  const interpreter = new Interpreter(tool, options.has("l"), Number(tool.process.env.BC_LINE_LENGTH ?? 70));
  try {
    for (const name of [...options.operands, "-"]) yield* runInput(tool, interpreter, tool.mustOpen(name));
  } catch (error) {
    if (!(error instanceof Halted)) throw error;
  }
});
