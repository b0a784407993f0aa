import { attempt } from "../../../fs/errno.ts";
import type { Task } from "../../../worker/syscalls.ts";
import { expandExpression, Fields } from "../expansion/expand.ts";
import { type Command, type CommandOf, isName, type Word } from "../syntax/ast.ts";
import { ArithmeticError, evaluate } from "./arithmetic.ts";
import { ShellError } from "./errors.ts";
import { ExactReader } from "./input.ts";
import type { Shell } from "./shell.ts";
import { trace } from "./trace.ts";
import { announce } from "./traps.ts";

/** Runs a command whose failure is being tested. */
export function* runTested(shell: Shell, command: Command): Task<number> {
  shell.testDepth++;
  try {
    return yield* shell.interpreter.execute(shell, command);
  } finally {
    shell.testDepth--;
  }
}

/** The value of `((expression))`, or undefined after a message. */
export function* calculate(shell: Shell, expression: Word): Task<bigint | undefined> {
  const text = yield* expandExpression(shell, expression);
  if (shell.options.has("xtrace")) yield* trace(shell, `(( ${text} ))`);
  try {
    return evaluate(shell.variables, text);
  } catch (error) {
    if (!(error instanceof ShellError)) throw error;
    yield* shell.warn(`${error instanceof ArithmeticError ? "((: " : ""}${error.message}`);
    return undefined;
  }
}

/** Takes this loop's share of a `break` or `continue`. True if the loop is over. */
function leaves(shell: Shell): boolean {
  const { jump } = shell;
  if (!jump) return false;
  if (jump === "return" || --shell.jumpCount > 0) return true;
  shell.jump = undefined;
  return jump === "break";
}

function* runWhile(shell: Shell, { isUntil, condition, body }: CommandOf<"while">): Task<number> {
  for (let status = 0; ; ) {
    const holds = (yield* runTested(shell, condition)) === 0;
    if (!shell.jump && holds === isUntil) return status;
    status = shell.jump ? shell.status : yield* shell.interpreter.execute(shell, body);
    if (leaves(shell)) return status;
  }
}

function* runCount(shell: Shell, { start, condition, step, body, line }: CommandOf<"count">): Task<number> {
  const isEndless = condition.raw.trim() === "";
  for (let [status, before] = [0, start]; ; before = step) {
    shell.line = line;
    if (shell.traps.has("DEBUG")) yield* announce(shell, `((${before.raw.trimStart() || 1}))`);
    if ((yield* calculate(shell, before)) === undefined) return 1;
    if (shell.traps.has("DEBUG")) yield* announce(shell, `((${condition.raw.trimStart() || 1}))`);
    const value = isEndless ? 1n : yield* calculate(shell, condition);
    if (!value) return value === undefined ? 1 : status;
    status = yield* shell.interpreter.execute(shell, body);
    if (leaves(shell)) return status;
  }
}

/** Shows the menu of `select` until a line is given. Undefined at the end of the input. */
function* choose(shell: Shell, items: readonly string[], showsMenu: boolean): Task<string | undefined> {
  const width = String(items.length).length;
  const menu = items.map((item, index) => `${String(index + 1).padStart(width)}) ${item}\n`).join("");
  const file = attempt(() => shell.process.files.get(0));
  const reader = file && new ExactReader(shell, file);
  for (let shown = showsMenu ? menu : ""; ; shown = menu) {
    yield* shell.printError(shown + (shell.variables.get("PS3") ?? "#? "));
    if (!reader || !(yield* reader.through(10))) return undefined;
    const reply = reader.take();
    shell.variables.set("REPLY", reply);
    if (reply !== "") return (/^\s*\d+\s*$/.test(reply) && items[Number(reply) - 1]) || "";
  }
}

function* runFor(shell: Shell, { isSelect, name, words, body, line }: CommandOf<"for">): Task<number> {
  const { variables } = shell;
  if (!isName(name)) {
    yield* shell.warn(`\`${name}': not a valid identifier`);
    return 1;
  }
  const fields = new Fields(shell);
  const { list } = fields;
  const head = (): string => `${isSelect ? "select" : "for"} ${name} in ${words.map(({ raw }) => raw).join(" ")}`;
  let status = 0;
  try {
    for (const word of words) if (!fields.addQuickly(word)) yield* fields.add(word);
    for (let index = 0; isSelect ? list.length > 0 : index < list.length; index++) {
      shell.line = line;
      if (shell.options.has("xtrace")) yield* trace(shell, head());
      if (shell.traps.has("DEBUG")) yield* announce(shell, head());
      const item = isSelect ? yield* choose(shell, list, index === 0) : list[index];
      if (item === undefined) {
        yield* shell.printError("\n", 1);
        return 1;
      }
      if (variables.stored(name)?.flags.includes("n"))
        variables.update(name, (variable) => Object.assign(variable, { value: item }));
      else variables.set(name, item);
      status = yield* shell.interpreter.execute(shell, body);
      if (leaves(shell)) break;
    }
    return status;
  } finally {
    fields.release();
  }
}

export function* runLoop(shell: Shell, loop: CommandOf<"while"> | CommandOf<"count"> | CommandOf<"for">): Task<number> {
  shell.loopDepth++;
  try {
    return yield* loop.type === "while"
      ? runWhile(shell, loop)
      : loop.type === "for"
        ? runFor(shell, loop)
        : runCount(shell, loop);
  } finally {
    shell.loopDepth--;
  }
}
