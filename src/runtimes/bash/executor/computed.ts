import { printCommand } from "../syntax/print.ts";
import { ShellArray } from "./array.ts";
import { SET_OPTIONS, SHOPT_OPTIONS } from "./options.ts";
import type { Value } from "./scopes.ts";
import type { Frame, Shell } from "./shell.ts";

function randomWord(shell: Shell): number {
  const bytes = new Uint8Array(4);
  shell.process.fillRandom(bytes);
  return new DataView(bytes.buffer).getUint32(0);
}

/** Bash's own generator, so that a seed gives the numbers that it gives there. */
function nextRandom(shell: Shell): number {
  shell.random ??= { seed: randomWord(shell), last: 0 };
  const { random } = shell;
  for (const { last } = random; random.last === last; ) {
    random.seed = ((random.seed || 123459876) * 16807) % 0x7fffffff;
    random.last = ((random.seed >>> 16) ^ random.seed) & 0x7fff;
  }
  return random.last;
}

/** Innermost first. */
export function framesOf(shell: Shell): Frame[] {
  const frames: Frame[] = [];
  for (let { frame } = shell; frame; frame = frame.caller) frames.push(frame);
  shell.process.charge(50 * frames.length);
  return frames;
}

const listOf = (values: readonly (string | number)[]): ShellArray => new ShellArray(false, values.map(String));

/** The variables whose values the shell works out at each use. */
export const COMPUTED: Readonly<Record<string, (shell: Shell) => Value>> = {
  _: (shell) => shell.lastArgument,
  BASHOPTS: (shell) => SHOPT_OPTIONS.filter((name) => shell.options.has(name)).join(":"),
  BASHPID: (shell) => String(shell.process.pid),
  BASH_COMMAND: (shell) =>
    shell.withValues(typeof shell.command === "object" ? printCommand(shell.command) : (shell.command ?? "")),
  BASH_LINENO: (shell) => listOf(framesOf(shell).map(({ line }) => line)),
  BASH_SOURCE: (shell) => listOf(framesOf(shell).map(({ source }) => source)),
  BASH_SUBSHELL: (shell) => String(shell.subshellDepth),
  DIRSTACK: (shell) => listOf([shell.cwd, ...shell.folderStack]),
  EPOCHREALTIME: (shell) => (shell.process.clock.nowMs() / 1000).toFixed(6),
  EPOCHSECONDS: (shell) => String(Math.floor(shell.process.clock.nowMs() / 1000)),
  FUNCNAME: (shell) => listOf(shell.variables.functionDepth > 0 ? framesOf(shell).map(({ name }) => name) : []),
  LINENO: (shell) => String(shell.line),
  PIPESTATUS: (shell) => listOf(shell.pipeStatus),
  RANDOM: (shell) => String(nextRandom(shell)),
  SECONDS: (shell) => String(Math.floor((shell.process.clock.monotonicMs() - shell.startMs) / 1000)),
  SHELLOPTS: (shell) => [...SET_OPTIONS.keys()].filter((name) => shell.options.has(name)).join(":"),
  SRANDOM: (shell) => String(randomWord(shell)),
};
