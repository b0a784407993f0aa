import { SIGNAL_NAMES, Signal, type Task } from "../../../worker/syscalls.ts";
import type { Command } from "../syntax/ast.ts";
import { Interrupted, ShellExit } from "./errors.ts";
import type { Shell } from "./shell.ts";

/** A shell with an EXIT trap catches these, to run it before it dies. */
const DEADLY = ["HUP", "INT", "PIPE", "ALRM", "TERM", "USR1", "USR2"];

/** Tells the kernel what to do with a signal, by the traps that are set. */
function arm(shell: Shell, name: string): void {
  const signal = SIGNAL_NAMES.indexOf(name) + 1;
  if (signal === 0 || signal === Signal.KILL || signal === Signal.STOP) return;
  const action = shell.traps.get(name);
  const isCaught = action || (DEADLY.includes(name) && (shell.traps.has("EXIT") || shell.isInteractive));
  shell.process.signals.set(signal, action === "" ? "ignore" : isCaught ? "catch" : "default");
}

export function setTrap(shell: Shell, name: string, action: string | undefined): void {
  shell.parentTraps = undefined;
  if (action === undefined) shell.traps.delete(name);
  else shell.traps.set(name, action);
  if (name !== "EXIT") arm(shell, name);
  else
    for (const each of DEADLY)
      if (shell.process.signals.get(SIGNAL_NAMES.indexOf(each) + 1) !== "ignore") arm(shell, each);
}

/** Runs a trap if it is set. It leaves `$?` as it was. */
export function* runTrap(shell: Shell, name: string): Task<void> {
  const action = shell.traps.get(name);
  if (!action || shell.runningTraps.has(name)) return;
  const { status, pipeStatus, line, jump, testDepth } = shell;
  shell.runningTraps.add(name);
  [shell.jump, shell.testDepth] = [undefined, 0];
  try {
    yield* shell.interpreter.runText(shell, action, name === "EXIT" ? "exit trap" : "trap");
  } finally {
    shell.runningTraps.delete(name);
    shell.testDepth = testDepth;
  }
  if (!shell.jump) Object.assign(shell, { status, pipeStatus, line, jump });
}

/** Runs the DEBUG trap before a command, or before the head of one. */
export function* announce(shell: Shell, command: Command | string): Task<void> {
  if (shell.runningTraps.size > 0) return;
  shell.command = command;
  yield* runTrap(shell, "DEBUG");
}

/** True if a signal has come that does not wait for the running command. */
export function isDoomed({ process, traps, isInteractive }: Shell): boolean {
  if (isInteractive) return false;
  for (const signal of process.signals.pending) if (!traps.has(SIGNAL_NAMES[signal - 1] as string)) return true;
  return false;
}

/** Deals with the signals that have been caught. */
export function* handleSignals(shell: Shell): Task<void> {
  const { signals } = shell.process;
  for (let signal = signals.take(); signal !== undefined; signal = signals.take()) {
    const name = SIGNAL_NAMES[signal - 1] as string;
    if (shell.traps.has(name)) yield* runTrap(shell, name);
    else if (!shell.isInteractive || signal === Signal.HUP) throw new ShellExit(128 + signal, signal);
    else if (signal === Signal.INT) throw new Interrupted();
  }
}
