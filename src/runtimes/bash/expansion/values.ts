// Expands the values of a `box.$` template. See syntax/template.ts.
import { FatalError } from "../executor/errors.ts";
import type { Shell } from "../executor/shell.ts";
import type { Word } from "../syntax/ast.ts";
import type { Pieces } from "./pieces.ts";

const MISUSE = 2;

export function addValue(shell: Shell, index: number, isJoined: boolean, into: Pieces): void {
  if (isJoined) into.add("", "quoted");
  for (const [position, word] of (shell.values[index] ?? []).entries()) {
    if (position > 0) into.add(" ", isJoined ? "quoted" : "gap");
    into.add(word, "quoted");
  }
}

/** Arithmetic would evaluate any other text, with the assignments in it. */
export function checkNumbers(shell: Shell, { parts }: Word): void {
  if (shell.values.length === 0) return;
  for (const part of parts) {
    if (part.type === "value" && !/^-?\d+$/.test(shell.values[part.index]?.join(" ") ?? ""))
      throw new FatalError(
        `value ${part.index + 1} of the template is in arithmetic, so it must be a whole number`,
        MISUSE,
      );
    if (part.type === "parameter") for (const word of [part.operand, part.second]) if (word) checkNumbers(shell, word);
  }
}
