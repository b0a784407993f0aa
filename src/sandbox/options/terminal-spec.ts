import type { TerminalSize, TerminalSpec } from "../../protocol/messages.ts";
import type { TerminalOptions } from "../api/types.ts";
import { checkInteger, checkOptions } from "./arguments.ts";
import { commandLine, jobSettings, type RunDefaults, withoutTimeLimit } from "./run-spec.ts";

const LARGEST_SIZE = 65_535;

export function checkSize({ cols, rows }: TerminalSize): TerminalSize {
  const check = (name: string, value: number): number => Math.min(checkInteger(name, value, 1), LARGEST_SIZE);
  return { cols: check("cols", cols), rows: check("rows", rows) };
}

/** Checks and copies the arguments of `box.terminal`. */
export function terminalSpec(options: TerminalOptions, given: RunDefaults): TerminalSpec {
  const names = ["cols", "rows", "command", "cwd", "env", "onDisplay"] as const;
  const { command, cwd, env, onDisplay } = checkOptions("box.terminal", options, names);
  const defaults = given.hasOwnTimeLimit ? given : withoutTimeLimit(given);
  // Only the shell starts its limits anew for each line, and nothing of a terminal's output is kept.
  const maxOutputBytes = command === undefined ? undefined : Number.POSITIVE_INFINITY;
  return {
    kind: "terminal",
    size: checkSize(options),
    ...jobSettings(
      { cwd, env, onDisplay, maxOutputBytes },
      { ...defaults, env: { TERM: "xterm-256color", ...defaults.env } },
    ),
    ...commandLine(command ?? ["bash", "-i"], defaults.runtimes),
  };
}
