import { attempt, ErrnoError } from "../../../fs/errno.ts";
import { Failure, strerror } from "../../../programs/kit/messages.ts";
import { withEscapes } from "../../../programs/kit/quote.ts";
import type { Environment, Task } from "../../../worker/syscalls.ts";
import type { CommandOf } from "../syntax/ast.ts";
import { printDefinition } from "../syntax/print.ts";
import { holdsPlaceholder } from "../syntax/template.ts";
import { ArithmeticError } from "./arithmetic.ts";
import { descend } from "./descend.ts";
import { LineError, Replaced, ShellError } from "./errors.ts";
import { awaitSlots, spawn, waitFor } from "./processes.ts";
import type { Builtin, Shell, ShellFunction } from "./shell.ts";
import { handleSignals, isDoomed, runTrap } from "./traps.ts";

/** What a function's tree takes for each character of its source. */
const SOURCE_BYTES = 40;
const SPECIAL_BUILTINS: ReadonlySet<string> = new Set(
  ". : break continue eval exec exit export readonly return set shift source trap unset".split(" "),
);
/** The traps that a function does not see, and the options that make it see them. */
const HIDDEN_TRAPS = [
  ["ERR", "errtrace"],
  ["DEBUG", "functrace"],
  ["RETURN", "functrace"],
] as const;

export function defineFunction(shell: Shell, { name, body, size, line }: CommandOf<"function">, flags = ""): void {
  const old = shell.functions.get(name);
  if (old?.flags.includes("r")) throw new ShellError(`${name}: readonly function`);
  if (/[$'"\\`\0]/.test(name)) throw new ShellError(`\`${name}': not a valid identifier`);
  if (old?.flags.includes("x") && holdsPlaceholder(printDefinition(body)))
    throw new ShellError(`${name}: an exported function cannot hold a value of the template`);
  const bytes = shell.claim(SOURCE_BYTES * (size + name.length));
  if (old) shell.release(old.bytes);
  const source = shell.frame?.source ?? (shell.options.has("-c") ? "environment" : "main");
  shell.functions.set(name, { body, source, line, bytes, flags: old?.flags ?? flags });
}

/** Runs a function's body or a sourced file, which `return` ends. */
export function* runFrame(shell: Shell, name: string, source: string, body: Task<number>): Task<number> {
  const { frame, line } = shell;
  const leave = shell.deepen();
  shell.frame = { name, source, line, caller: frame };
  try {
    yield* descend(body);
    if (shell.jump === "return") shell.jump = undefined;
    if (shell.traps.has("RETURN")) yield* runTrap(shell, "RETURN");
    return shell.status;
  } finally {
    [shell.frame, shell.line] = [frame, line];
    leave();
  }
}

function* callFunction(shell: Shell, { body, source }: ShellFunction, argv: readonly string[]): Task<number> {
  const { positional, loopDepth, traps, variables } = shell;
  const name = argv[0] as string;
  const most = Number(variables.get("FUNCNEST"));
  if (most > 0 && shell.depth >= most)
    throw new ShellError(`${name}: maximum function nesting level exceeded (${most})`);
  const hidden =
    traps.size === 0 ? [] : HIDDEN_TRAPS.filter(([trap, option]) => traps.has(trap) && !shell.options.has(option));
  const actions = hidden.map(([trap]) => [trap, traps.get(trap) as string] as const);
  for (const [trap] of hidden) traps.delete(trap);
  const { savedOptions, positionalBytes } = shell;
  shell.positionalBytes = 0;
  const leave = variables.enter(true);
  [shell.positional, shell.loopDepth, shell.savedOptions] = [argv.slice(1), 0, undefined];
  try {
    return yield* runFrame(shell, name, source, shell.interpreter.execute(shell, body));
  } finally {
    leave();
    shell.release(shell.positionalBytes);
    shell.positionalBytes = positionalBytes;
    (shell as Shell).savedOptions?.();
    [shell.positional, shell.loopDepth, shell.savedOptions] = [positional, loopDepth, savedOptions];
    for (const [trap, action] of actions) if (!traps.has(trap)) traps.set(trap, action);
  }
}

export function* callBuiltin(shell: Shell, builtin: Builtin, argv: readonly string[]): Task<number> {
  const name = argv[0] as string;
  try {
    const result = builtin(shell, argv.slice(1), name);
    return typeof result === "number" ? result : yield* result;
  } catch (error) {
    if (error instanceof LineError) throw error;
    if (error instanceof ErrnoError) {
      if (isDoomed(shell)) yield* handleSignals(shell);
      yield* shell.warn(`${name}: write error: ${strerror(error)}`);
    } else if (error instanceof Failure || error instanceof ArithmeticError)
      yield* shell.warn(`${name}: ${error.message}`);
    else if (error instanceof ShellError) yield* shell.warn(error.message);
    else throw error;
    return (error instanceof Failure && error.status) || 1;
  }
}

/** Explains why a program did not start, and returns the status for that. */
export function* explainStart(shell: Shell, name: string, error: unknown): Task<number> {
  const reason = strerror(error);
  const kind = name.includes("/") ? attempt(() => shell.process.files.stat(name))?.kind : undefined;
  if ((error as ErrnoError).code === "ENOENT") {
    const { detail = kind && "required file not found" } = error as ErrnoError;
    const cause = detail ? `cannot execute: ${detail}` : name.includes("/") ? reason : "command not found";
    yield* shell.warn(`${withEscapes(name) ?? name}: ${cause}`);
    return 127;
  }
  const isBinary = (error as ErrnoError).code === "ENOEXEC";
  yield* shell.warn(
    `${name}: ${kind === "directory" ? "Is a directory" : isBinary ? `cannot execute binary file: ${reason}` : reason}`,
  );
  return 126;
}

/** PATH finds a program even when it is not exported. */
function withPath(shell: Shell, argv: readonly string[], env: Environment): readonly string[] {
  const { files } = shell.process;
  const [name = "", ...args] = argv;
  const path = shell.variables.get("PATH");
  if (path === env.PATH || name.includes("/")) return argv;
  const [found] = shell.process.programs.locate(files, name, path);
  if (found === undefined) throw new ErrnoError("ENOENT");
  return [found, ...args];
}

/** Goes on as another program. It returns only by throwing: an `ErrnoError` if there is no such program. */
export function replaceShell(shell: Shell, argv: readonly string[], env = shell.environment(), name?: string): never {
  const program = shell.process.exec(withPath(shell, argv, env), env);
  if (name !== undefined) shell.process.argv = shell.process.argv.with(0, name);
  shell.isReplaced = true;
  throw new Replaced(program);
}

function* callProgram(shell: Shell, argv: readonly string[], isLast: boolean): Task<number> {
  const { traps } = shell;
  const command = typeof shell.command === "string" ? undefined : shell.command;
  try {
    const replaces = isLast && shell.sinks.length === 0 && [...traps.values()].every((action) => action === "");
    if (!replaces || shell.process.borrowsSlot) yield* awaitSlots(shell, 1);
    if (replaces) replaceShell(shell, argv);
    const env = shell.environment();
    return yield* waitFor(shell, spawn(shell, { argv: withPath(shell, argv, env), env }), command);
  } catch (error) {
    const handler = shell.functions.get("command_not_found_handle");
    if (!(handler && error instanceof ErrnoError && error.code === "ENOENT"))
      return yield* explainStart(shell, argv[0] as string, error);
    return yield* callFunction(shell, handler, ["command_not_found_handle", ...argv]);
  }
}

/** In POSIX mode these come before functions, keep what is assigned in front of them, and fail fatally. */
export const isSpecial = (shell: Shell, name: string): boolean =>
  shell.options.has("posix") && SPECIAL_BUILTINS.has(name);

/** Runs the function, builtin or program that the first word names. */
export function call(shell: Shell, argv: readonly string[], isLast: boolean, seesFunctions = true): Task<number> {
  const name = argv[0] as string;
  const defined = seesFunctions && !isSpecial(shell, name) ? shell.functions.get(name) : undefined;
  if (defined) return callFunction(shell, defined, argv);
  const builtin = shell.interpreter.builtins.get(name);
  return builtin ? callBuiltin(shell, builtin, argv) : callProgram(shell, argv, isLast);
}
