import { attempt } from "../../../fs/errno.ts";
import { done, type Task } from "../../../worker/syscalls.ts";
import { expandPattern, expandText } from "../expansion/expand.ts";
import { patternOf } from "../expansion/glob.ts";
import type { Command, CommandOf } from "../syntax/ast.ts";
import { ArithmeticError } from "./arithmetic.ts";
import { defineFunction } from "./call.ts";
import { testCondition } from "./conditional.ts";
import { ShellError, ShellExit } from "./errors.ts";
import { calculate, runLoop, runTested } from "./loops.ts";
import { runInBackground, runPipeline, startCoprocess } from "./pipelines.ts";
import { fork, waitFor } from "./processes.ts";
import { Redirections } from "./redirect.ts";
import type { Shell } from "./shell.ts";
import { runSimple } from "./simple.ts";
import { trace } from "./trace.ts";
import { announce, handleSignals, runTrap } from "./traps.ts";

const COMMAND_UNITS = 1000;
const TIME_FORMAT = "\nreal\t%3lR\nuser\t%3lU\nsys\t%3lS";
const SUCCESS = [0];

/** The commands whose own failure counts for `set -e` and the ERR trap. */
const CHECKED: ReadonlySet<string> = new Set(["simple", "pipeline", "subshell", "arithmetic", "conditional"]);

function* runList(shell: Shell, commands: readonly Command[], isLast: boolean): Task<number> {
  let status = 0;
  for (let index = 0; index < commands.length && !shell.jump; index++) {
    status = yield* execute(shell, commands[index] as Command, isLast && index === commands.length - 1);
  }
  return status;
}

function* runChain(shell: Shell, { commands, operators }: CommandOf<"chain">, isLast: boolean): Task<number> {
  let status = 0;
  for (let index = 0; index < commands.length && !shell.jump; index++) {
    if (index > 0 && (status === 0) !== (operators[index - 1] === "&&")) continue;
    const command = commands[index] as Command;
    status = yield* index < commands.length - 1 ? runTested(shell, command) : execute(shell, command, isLast);
  }
  return status;
}

function* runIf(shell: Shell, { branches, otherwise }: CommandOf<"if">, isLast: boolean): Task<number> {
  for (const [condition, body] of branches) {
    const status = yield* runTested(shell, condition);
    if (shell.jump) return status;
    if (status === 0) return yield* execute(shell, body, isLast);
  }
  return otherwise ? yield* execute(shell, otherwise, isLast) : 0;
}

function* runCase(shell: Shell, { subject, clauses }: CommandOf<"case">): Task<number> {
  if (shell.traps.has("DEBUG")) yield* announce(shell, `case ${subject.raw} in `);
  if (shell.options.has("xtrace")) yield* trace(shell, `case ${subject.raw} in`);
  const text = shell.characters(yield* expandText(shell, subject));
  let [status, isChosen] = [0, false];
  for (const { patterns, body, terminator } of clauses) {
    for (const word of patterns) {
      isChosen ||= yield* patternOf(shell, yield* expandPattern(shell, word), shell.options.has("nocasematch")).matches(
        text,
        shell.process,
      );
    }
    if (!isChosen) continue;
    status = yield* execute(shell, body);
    if (terminator === ";;" || shell.jump) break;
    isChosen = terminator === ";&";
  }
  return status;
}

/** As in bash, the commands inside are exempt from `set -e` only if it is on already. */
function* runNot(shell: Shell, body: Command): Task<number> {
  const isTested = shell.options.has("errexit");
  shell.isNegated = true;
  const status = yield* isTested ? runTested(shell, body) : execute(shell, body);
  return shell.jump ? status : +(status === 0);
}

/** User time is worked out from fuel. */
function* runTimed(shell: Shell, { body, isPortable }: CommandOf<"time">): Task<number> {
  const { clock, usage } = shell.process;
  const [startMs, startFuel] = [clock.monotonicMs(), usage.fuelUsed];
  const status = yield* execute(shell, body);
  const real = (clock.monotonicMs() - startMs) / 1000;
  const user = Math.min(real, (usage.fuelUsed - startFuel) / 1e9);
  const format = isPortable ? "real %2R\nuser %2U\nsys %2S" : (shell.variables.get("TIMEFORMAT") ?? TIME_FORMAT);
  const text = format.replace(/%(\d?)(l?)([RUSP%])/g, (_, digits: string, isLong: string, letter: string): string => {
    if (letter === "%" || letter === "P") return letter === "%" ? "%" : ((100 * user) / (real || 1)).toFixed(2);
    const seconds = letter === "R" ? real : letter === "U" ? user : 0;
    const places = Math.min(Number(digits || 3), 3);
    return isLong ? `${Math.floor(seconds / 60)}m${(seconds % 60).toFixed(places)}s` : seconds.toFixed(places);
  });
  if (format !== "") yield* shell.printError(`${text}\n`);
  return status;
}

function* runRedirected(shell: Shell, { body, redirections }: CommandOf<"redirected">, isLast: boolean): Task<number> {
  const redirected = new Redirections(shell, false);
  try {
    if (yield* redirected.apply(redirections)) return yield* execute(shell, body, isLast);
  } finally {
    redirected.finish();
  }
  shell.status = 1;
  yield* onFailure(shell);
  return 1;
}

function* runSubshell(shell: Shell, command: CommandOf<"subshell">): Task<number> {
  return yield* waitFor(shell, fork(shell, command.body, { mode: "nested" }), command);
}

function* runArithmetic(shell: Shell, { expression }: CommandOf<"arithmetic">): Task<number> {
  return (yield* calculate(shell, expression)) ? 0 : 1;
}

function* runConditional(shell: Shell, { condition }: CommandOf<"conditional">): Task<number> {
  try {
    return yield* testCondition(shell, condition);
  } catch (error) {
    if (!(error instanceof ArithmeticError)) throw error;
    yield* shell.warn(`[[: ${error.message}`);
    return 1;
  }
}

function* runDefinition(shell: Shell, command: CommandOf<"function">): Task<number> {
  try {
    defineFunction(shell, command);
    return 0;
  } catch (error) {
    if (!(error instanceof ShellError)) throw error;
    yield* shell.warn(error.message);
    return 1;
  }
}

function dispatch(shell: Shell, command: Command, isLast: boolean): Task<number> {
  switch (command.type) {
    case "simple":
      return runSimple(shell, command, isLast);
    case "list":
      return runList(shell, command.commands, isLast);
    case "chain":
      return runChain(shell, command, isLast);
    case "pipeline":
      return runPipeline(shell, command);
    case "not":
      return runNot(shell, command.body);
    case "time":
      return runTimed(shell, command);
    case "background":
      return runInBackground(shell, command.body);
    case "coproc":
      return done(startCoprocess(shell, command));
    case "redirected":
      return runRedirected(shell, command, isLast);
    case "group":
      return execute(shell, command.body, isLast);
    case "subshell":
      return runSubshell(shell, command);
    case "if":
      return runIf(shell, command, isLast);
    case "case":
      return runCase(shell, command);
    case "arithmetic":
      return runArithmetic(shell, command);
    case "conditional":
      return runConditional(shell, command);
    case "function":
      return runDefinition(shell, command);
    default:
      return runLoop(shell, command);
  }
}

function* onFailure(shell: Shell): Task<void> {
  if (shell.testDepth > 0 || shell.jump) return;
  if (shell.traps.has("ERR")) yield* runTrap(shell, "ERR");
  if (shell.options.has("errexit") && !shell.jump) throw new ShellExit(shell.status);
}

/** The DEBUG trap runs before each simple command of a pipeline, and not before a subshell. */
function* announceParts(shell: Shell, command: Command): Task<void> {
  if (command.type === "pipeline") {
    for (const stage of command.commands) {
      shell.line = stage.line;
      if (stage.type === "simple") yield* announce(shell, stage);
    }
  } else if (command.type !== "subshell") yield* announce(shell, command);
}

/** Runs a command, sets `$?` and returns it. */
export function* execute(shell: Shell, command: Command, isLast = false): Task<number> {
  const { process, substitutions } = shell;
  const isChecked = CHECKED.has(command.type);
  const opened = substitutions.length;
  const { isNegated } = shell;
  shell.isNegated = false;
  if (process.spend(COMMAND_UNITS)) yield;
  if (process.signals.pending.size > 0) yield* handleSignals(shell);
  if (shell.jump) return shell.status;
  shell.line = command.line;
  if (isChecked && shell.runningTraps.size === 0) {
    shell.command = command;
    if (shell.traps.has("DEBUG")) yield* announceParts(shell, command);
  }
  let status: number;
  try {
    status = yield* dispatch(shell, command, isLast);
  } finally {
    if (substitutions.length > opened && !shell.isReplaced)
      for (const fd of substitutions.splice(opened)) attempt(() => process.files.close(fd));
  }
  shell.status = status;
  if (shell.complaint !== undefined) {
    const { complaint } = shell;
    shell.complaint = undefined;
    yield* shell.warn(complaint);
  }
  if (isChecked && command.type !== "pipeline") shell.pipeStatus = status === 0 ? SUCCESS : [status];
  if (process.signals.pending.size > 0) yield* handleSignals(shell);
  if (status !== 0 && isChecked && !isNegated) {
    shell.line = command.line;
    yield* onFailure(shell);
  }
  return shell.status;
}
