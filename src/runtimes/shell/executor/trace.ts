import type { Task } from "../../../worker/task.ts";
import { expandPrompt } from "../expansion/expand.ts";
import type { Shell } from "./shell.ts";

/** Prints a line of `set -x`. */
export function* trace(shell: Shell, text: string): Task<void> {
  const { status, substitutionStatus, variables } = shell;
  shell.options.delete("xtrace");
  try {
    const prompt = yield* expandPrompt(shell, variables.get("PS4") ?? "");
    const fd = Number(variables.get("BASH_XTRACEFD") || 2);
    yield* shell.printError(`${prompt.charAt(0).repeat(shell.traceDepth)}${prompt}${text}\n`, fd);
  } finally {
    shell.options.add("xtrace");
    Object.assign(shell, { status, substitutionStatus });
  }
}
