import { attempt } from "../../../fs/errno.ts";
import { O_APPEND, O_CREAT, O_RDONLY, O_WRONLY } from "../../../fs/open-flags.ts";
import {
  type Environment,
  type Process,
  type Program,
  SIGNAL_NAMES,
  Signal,
  type Task,
} from "../../../worker/syscalls.ts";
import { Failure, orFail, quoteName, quoteWord, UsageFailure } from "../../kit/messages.ts";
import { OWN_FAILURE, starting } from "../../kit/run.ts";
import { signalNumber } from "../../kit/signals.ts";
import { type Tool, utility } from "../../kit/tool.ts";

const TIMED_OUT = 124;
const UNIT_MS: Readonly<Record<string, number>> = { "": 1000, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
const FORWARDED = [Signal.HUP, Signal.INT, Signal.QUIT, Signal.TERM];

function durationOf(text: string): number {
  const [, number, unit = ""] = /^\+?((?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?|inf(?:inity)?)([smhd]?)$/.exec(text) ?? [];
  if (!number) throw new UsageFailure(`invalid time interval ${quoteWord(text)}`);
  return (number.startsWith("inf") ? Infinity : Number(number)) * (UNIT_MS[unit] as number);
}

export const sleep = utility((tool) =>
  tool.process.sleep(
    tool
      .options("")
      .expectOperands(1, Infinity)
      .reduce((sum, text) => sum + durationOf(text), 0),
  ),
);

export const timeout = utility(function* (tool): Task<number> {
  const { process } = tool;
  const { signals } = process;
  const options = tool.options("+ preserve-status foreground k|kill-after= s|signal= v|verbose");
  const [duration = "", ...argv] = options.expectOperands(2, Infinity);
  const name = options.get("s") ?? "TERM";
  let signal = signalNumber(name);
  if (signal === undefined) throw new UsageFailure(`${quoteWord(name)}: invalid signal`);
  const delays = [duration, options.get("k") ?? "0"].map(durationOf);
  const group = options.has("foreground") ? undefined : "own";
  const child = starting(`failed to run command ${quoteWord(argv[0] as string)}`, () => process.spawn({ argv, group }));
  const send = (number: number): void => attempt(() => process.kill(group ? -child.pid : child.pid, number));
  for (const each of FORWARDED) signals.set(each, "catch");
  let hasTimedOut = false;
  for (const delay of [...delays, 0]) {
    const until = delay > 0 && delay < Infinity ? process.clock.monotonicMs() + delay : undefined;
    const isDue = (): boolean => until !== undefined && process.clock.monotonicMs() >= until;
    while (!child.ending && !isDue()) {
      yield { ready: (): boolean => child.ending !== undefined || signals.pending.size > 0, until };
      const caught = signals.take();
      if (caught) send(caught);
    }
    if (child.ending) break;
    hasTimedOut = true;
    if (options.has("v"))
      yield* tool.warn(`sending signal ${SIGNAL_NAMES[signal - 1]} to command ${quoteWord(argv[0] as string)}`);
    send(signal);
    if (signal === Signal.KILL) return 128 + signal;
    signal = Signal.KILL;
  }
  return hasTimedOut && !options.has("preserve-status") ? TIMED_OUT : (child.ending?.code ?? 0);
}, OWN_FAILURE);

/** A utility that may go on as another program, which it returns, once it has flushed and let go of its memory. */
function wrapper(
  prepare: (tool: Tool) => Task<readonly [argv: readonly string[], env: Environment] | undefined>,
): Program {
  return function* (process: Process): Task<number> {
    let next: Task<number> | undefined;
    const status = yield* utility(function* (tool): Task<void> {
      const [argv, env] = (yield* prepare(tool)) ?? [];
      if (argv && env) next = starting(quoteWord(argv[0] as string), () => process.exec(argv, env));
    }, OWN_FAILURE)(process);
    yield;
    return next ? yield* next : status;
  };
}

/** Splits the text of `env -S`. */
function splitWords(text: string, env: Environment): string[] {
  const expand = (piece: string): string =>
    piece.replace(/\\(.)|\$\{(\w+)\}/gs, (_, escaped?: string, name?: string) =>
      name ? (env[name] ?? "") : ({ n: "\n", t: "\t", _: " " }[escaped as string] ?? (escaped as string)),
    );
  const words = text.slice(0, 1 << 16).match(/(?:[^\s'"\\]+|\\.|'[^']*'|"(?:[^"\\]|\\.)*")+|['"]/gs) ?? [];
  if (text.length > 1 << 16 || words.some((word) => /^['"]$/.test(word)))
    throw new Failure("no terminating quote in -S string");
  return words.map((word) =>
    word.replace(
      /'([^']*)'|"((?:[^"\\]|\\.)*)"|((?:[^'"\\]|\\.)+)/gs,
      (_, single?: string, double?: string, bare?: string) => single ?? expand(double ?? bare ?? ""),
    ),
  );
}

export const env = wrapper(function* (tool) {
  const { process } = tool;
  const [first = "", ...rest] = tool.args;
  const split = /^(?:-S|--split-string=?)(.*)$/s.exec(first)?.[1];
  const args = split === undefined ? tool.args : [...splitWords(split || (rest.shift() ?? ""), process.env), ...rest];
  const options = tool.options("+ i|ignore-environment 0|null u|unset= C|chdir=", args);
  const { operands } = options;
  const isEmpty = operands[0] === "-" ? operands.shift() : options.has("i");
  const variables = new Map(isEmpty ? [] : Object.entries(process.env));
  for (const name of options.all("u")) {
    if (name === "" || name.includes("=")) throw new Failure(`cannot unset ${quoteWord(name)}: Invalid argument`);
    variables.delete(name);
  }
  const count = operands.findIndex((word) => !word.includes("="));
  for (const word of operands.splice(0, count < 0 ? operands.length : count)) {
    if (word.startsWith("=")) throw new Failure(`cannot set ${quoteWord(word)}: Invalid argument`);
    variables.set(word.slice(0, word.indexOf("=")), word.slice(word.indexOf("=") + 1));
  }
  tool.spend(100 * (args.length + variables.size));
  const folder = options.get("C");
  if (operands.length === 0) {
    if (folder !== undefined) throw new UsageFailure("must specify command with --chdir (-C)");
    for (const [name, value] of variables) yield* tool.print(`${name}=${value}${options.has("0") ? "\0" : "\n"}`);
    return undefined;
  }
  if (options.has("0")) throw new UsageFailure("cannot specify --null (-0) with command");
  if (folder !== undefined)
    orFail(`cannot change directory to ${quoteName(folder)}`, () => process.files.chdir(folder));
  return [operands, Object.fromEntries(variables)];
});

export const nohup = wrapper(function* (tool) {
  const { files, signals, env } = tool.process;
  const argv = tool.options("+").expectOperands(1, Infinity);
  signals.set(Signal.HUP, "ignore");
  if (files.find(0)?.tty) files.renumber(files.open("/dev/null", O_RDONLY), 0);
  if (files.find(1)?.tty) {
    files.renumber(
      orFail("failed to open 'nohup.out'", () => files.open("nohup.out", O_WRONLY | O_CREAT | O_APPEND, 0o600)),
      1,
    );
    yield* tool.warn("ignoring input and appending output to 'nohup.out'");
  }
  if (files.find(2)?.tty) files.assign(2, files.get(1));
  return [argv, env];
});

/** Also `stdbuf`. All processes have one priority, and output is never held back for long. */
export const nice = wrapper(function* (tool) {
  const { operands } = tool.options(tool.name === "nice" ? "+ n|adjustment= #" : "+ i|input= o|output= e|error=");
  if (operands.length > 0) return [operands, tool.process.env];
  if (tool.name !== "nice") throw new UsageFailure("missing operand");
  yield* tool.print("0\n");
  return undefined;
});
