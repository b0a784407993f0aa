import { ErrnoError } from "../../../fs/errno.ts";
import { Failure, strerror } from "../../../programs/kit/messages.ts";
import { signalNumber } from "../../../programs/kit/signals.ts";
import { singleQuoted } from "../../../single-quoted.ts";
import { SIGNAL_NAMES, type Task } from "../../../worker/syscalls.ts";
import { bytesOfText } from "../executor/array.ts";
import type { Shell } from "../executor/shell.ts";
import { setTrap } from "../executor/traps.ts";
import { forEach, parseFlags, printLines, USAGE } from "./flags.ts";

import { jobOf } from "./jobs.ts";

const TRAP_NAMES = ["EXIT", ...SIGNAL_NAMES, "DEBUG", "ERR", "RETURN"];

function listSignals(shell: Shell, words: readonly string[], builtin: string): Task<number> {
  if (words.length === 0) {
    const cells = SIGNAL_NAMES.map(
      (name, index) => `${String(index + 1).padStart(2)}) SIG${name}${index % 5 === 4 ? "\n" : "\t"}`,
    );
    return printLines(shell, [cells.join("")]);
  }
  return forEach(shell, builtin, words, function* (word): Task<void> {
    const answer = /^\d+$/.test(word) ? TRAP_NAMES.slice(0, -3)[Number(word) % 128] : signalNumber(word);
    if (answer === undefined) throw new Failure(`${word}: invalid signal specification`);
    yield* printLines(shell, [`${answer}`]);
  });
}

export function kill(shell: Shell, args: readonly string[], builtin: string): Task<number> {
  const [first = "", second = ""] = args;
  if (/^-[lL]$/.test(first)) return listSignals(shell, args.slice(1), builtin);
  const [name, used] = /^-[sn]$/.test(first) ? [second, 2] : /^-[^-]/.test(first) ? [first.slice(1), 1] : ["TERM", 0];
  const targets = args.slice(args[used] === "--" ? used + 1 : used);
  const signal = signalNumber(name);
  if (signal === undefined) throw new Failure(`${name}: invalid signal specification`);
  if (targets.length === 0)
    throw new Failure("usage: kill [-s sigspec | -n signum | -sigspec] pid | jobspec ... or kill -l [sigspec]", USAGE);
  return forEach(shell, builtin, targets, function* (word): Task<void> {
    if (!/^(%|-?\d+$)/.test(word)) throw new Failure(`${word}: arguments must be process or job IDs`);
    const members = word.startsWith("%") ? jobOf(shell, word).processes : undefined;
    const [leader] = members ?? [];
    const pids =
      leader && leader.group === leader.pid
        ? [-leader.pid]
        : members?.filter(({ ending }) => !ending).map(({ pid }) => pid);
    try {
      for (const pid of pids ?? [Number(word)]) shell.process.kill(pid, signal);
    } catch (error) {
      throw error instanceof ErrnoError ? new Failure(`(${word}) - ${strerror(error)}`) : error;
    }
    yield;
  });
}

function trapName(word: string): string {
  const name = TRAP_NAMES[signalNumber(word) ?? TRAP_NAMES.indexOf(word.toUpperCase())];
  if (!name) throw new Failure(`${word}: invalid signal specification`);
  return name;
}

export function trap(shell: Shell, args: readonly string[], builtin: string): Task<number> {
  const { given, operands } = parseFlags(args, "lp");
  const [first = "", ...rest] = operands;
  if (given.has("l")) return listSignals(shell, [], builtin);
  if (given.has("p") || operands.length === 0) {
    return forEach(shell, builtin, operands.length > 0 ? operands : TRAP_NAMES, function* (word): Task<void> {
      const name = trapName(word);
      const action = (shell.parentTraps ?? shell.traps).get(name);
      if (action !== undefined)
        yield* printLines(shell, [
          `trap -- ${singleQuoted(action)} ${SIGNAL_NAMES.includes(name) ? "SIG" : ""}${name}`,
        ]);
    });
  }
  const hasAction = rest.length > 0 && !/^\d+$/.test(first);
  const action = hasAction && first !== "-" ? first : undefined;
  return forEach(shell, builtin, hasAction ? rest : operands, (word) => {
    const name = trapName(word);
    shell.claim(bytesOfText(action));
    shell.release(bytesOfText(shell.traps.get(name)));
    setTrap(shell, name, action);
  });
}
