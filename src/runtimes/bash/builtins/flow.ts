import { ErrnoError } from "../../../fs/errno.ts";
import { O_RDONLY } from "../../../fs/open-flags.ts";
import { Failure, strerror } from "../../../programs/kit/messages.ts";
import type { Task } from "../../../worker/syscalls.ts";
import { evaluate } from "../executor/arithmetic.ts";
import { callBuiltin, explainStart, replaceShell, runFrame } from "../executor/call.ts";
import { framesOf } from "../executor/computed.ts";
import { FatalError, ShellError, ShellExit } from "../executor/errors.ts";
import type { Shell } from "../executor/shell.ts";
import { runSource, runText } from "../executor/source.ts";
import { readAll } from "../expansion/substitution.ts";
import { integerOf, parseFlags, printLines, soleOperand, USAGE } from "./flags.ts";

const withoutDashes = (args: readonly string[]): readonly string[] => (args[0] === "--" ? args.slice(1) : args);

function* statusOf(shell: Shell, args: readonly string[], name: string): Task<number> {
  const text = soleOperand(args, name);
  if (text === undefined) return shell.runningTraps.has("EXIT") && name === "exit" ? shell.exitStatus : shell.status;
  const value = integerOf(text);
  if (value === undefined) yield* shell.warn(`${name}: ${text}: numeric argument required`);
  return value === undefined ? USAGE : Number(value & 0xffn);
}

export function* exit(shell: Shell, args: readonly string[], name: string): Task<number> {
  throw new ShellExit(yield* statusOf(shell, args, name));
}

export function* leaveFunction(shell: Shell, args: readonly string[], name: string): Task<number> {
  if (!shell.frame || (shell.frame.name === "main" && !shell.frame.caller && shell.variables.functionDepth === 0)) {
    throw new Failure("can only `return' from a function or sourced script", USAGE);
  }
  const status = yield* statusOf(shell, args, name);
  shell.jump = "return";
  return status;
}

export function* leaveLoop(shell: Shell, args: readonly string[], name: string): Task<number> {
  const text = soleOperand(args, name) ?? "1";
  const count = integerOf(text);
  if (shell.loopDepth === 0) {
    yield* shell.warn(`${name}: only meaningful in a \`for', \`while', or \`until' loop`);
    return 0;
  }
  if (count === undefined) {
    yield* shell.warn(`${name}: ${text}: numeric argument required`);
    throw new ShellExit(128);
  }
  shell.jump = name === "continue" && count > 0n ? "continue" : "break";
  shell.jumpCount = count > 0n ? Math.min(Number(count), shell.loopDepth) : shell.loopDepth;
  if (count <= 0n) throw new Failure(`${text}: loop count out of range`);
  return 0;
}

export const evaluateText = (shell: Shell, args: readonly string[]): Task<number> =>
  runText(shell, parseFlags(args, "").operands.join(" "), "eval");

export function calculate(shell: Shell, args: readonly string[]): number {
  if (args.length === 0) throw new Failure("expression expected");
  let value = 0n;
  for (const text of withoutDashes(args)) value = evaluate(shell.variables, text);
  return +(value === 0n);
}

/** Failures are `ErrnoError`s. A NUL in the first line marks a binary file, and any other is ignored. */
export function* readScript(shell: Shell, path: string): Task<string> {
  const { files } = shell.process;
  const fd = files.open(path, O_RDONLY);
  try {
    const text = yield* readAll(shell, files.get(fd));
    if (text.slice(0, 80).split("\n", 1)[0]?.includes("\0")) throw new ErrnoError("ENOEXEC");
    return text.replaceAll("\0", "");
  } finally {
    files.close(fd);
  }
}

export function* source(shell: Shell, args: readonly string[]): Task<number> {
  const [name, ...rest] = parseFlags(args, "").operands;
  if (name === undefined) throw new Failure("filename argument required", USAGE);
  const folders =
    name.includes("/") || !shell.options.has("sourcepath") ? [] : (shell.variables.get("PATH") ?? "").split(":");
  const path =
    folders.map((folder) => `${folder || "."}/${name}`).find((each) => shell.process.files.kindOf(each) === "file") ??
    name;
  let text: string;
  try {
    text = yield* readScript(shell, path);
  } catch (error) {
    const code = error instanceof ErrnoError && error.code;
    if (code === "EISDIR") throw new Failure(`${name}: is a directory`);
    if (code === "ENOEXEC") throw new Failure(`${name}: cannot execute binary file`, 126);
    throw new (shell.options.has("posix") ? FatalError : ShellError)(`${name}: ${strerror(error)}`);
  }
  function* run(): Task<number> {
    yield* runSource(shell, text, {});
    return shell.status;
  }
  const { positional } = shell;
  if (rest.length > 0) shell.positional = rest;
  try {
    return yield* runFrame(shell, "source", path, run());
  } finally {
    if (rest.length > 0) shell.positional = positional;
  }
}

export function* exec(shell: Shell, args: readonly string[]): Task<number> {
  const { given, operands } = parseFlags(args, "ca:");
  const [name] = operands;
  shell.keepsRedirections = name === undefined;
  if (name === undefined) return 0;
  try {
    return replaceShell(shell, operands, given.has("c") ? {} : undefined, given.get("a"));
  } catch (error) {
    const isMissing = error instanceof ErrnoError && error.code === "ENOENT" && !name.includes("/");
    if (isMissing) yield* shell.warn(`exec: ${name}: not found`);
    const status = isMissing ? 127 : yield* explainStart(shell, name, error);
    if (shell.isInteractive || shell.options.has("execfail")) return status;
    throw new ShellExit(status);
  }
}

export function runBuiltin(shell: Shell, args: readonly string[]): Task<number> | number {
  const argv = parseFlags(args, "").operands;
  const name = argv.findIndex((word) => word !== "builtin");
  if (name < 0) return 0;
  const builtin = shell.interpreter.builtins.get(argv[name] as string);
  if (!builtin) throw new Failure(`${argv[name]}: not a shell builtin`);
  return callBuiltin(shell, builtin, argv.slice(name));
}

export function caller(shell: Shell, [level]: readonly string[]): Task<number> | number {
  const [frame, outer] = framesOf(shell).slice(Number(level ?? 0));
  if (!frame || (level !== undefined && !outer)) return 1;
  return printLines(shell, [`${frame.line} ${level === undefined ? "" : `${outer?.name} `}${outer?.source ?? "NULL"}`]);
}
