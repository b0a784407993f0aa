import type { Task } from "../../../worker/syscalls.ts";
import { expandPrompt } from "../expansion/expand.ts";
import { ParseError } from "../syntax/scanner.ts";
import { ShellError } from "./errors.ts";
import type { Shell } from "./shell.ts";

/** A mistake in PS4 does not keep the command from running. */
function* tracePrompt(shell: Shell): Task<string> {
  const written = shell.variables.get("PS4") ?? "";
  try {
    return yield* expandPrompt(shell, written);
  } catch (error) {
    if (!(error instanceof ShellError || error instanceof ParseError)) throw error;
    yield* shell.warn(error.message);
    return written;
  }
}

/** Prints a line of `set -x`. */
export function* trace(shell: Shell, text: string): Task<void> {
  const { status, substitutionStatus, variables } = shell;
  shell.options.delete("xtrace");
  try {
    const prompt = yield* tracePrompt(shell);
    const fd = Number(variables.get("BASH_XTRACEFD") || 2);
    yield* shell.printError(`${prompt.charAt(0).repeat(shell.traceDepth)}${prompt}${text}\n`, fd);
  } finally {
    shell.options.add("xtrace");
    Object.assign(shell, { status, substitutionStatus });
  }
}
