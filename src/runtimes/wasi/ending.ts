import { ErrnoError } from "../../fs/errno.ts";
import { ModuleError } from "../../limits/wasm/reader.ts";
import { CannotBlock, type Process, type Task } from "../../worker/syscalls.ts";

/** A sound module that is not a program that can run here. */
export class CannotStart extends Error {}

const CANNOT_START = 126;
/** What a shell reports for a program that aborted. */
const TRAPPED = 134;

/** Each engine words its traps differently, and a run's output should be the same on all of them. */
const TRAPS: readonly (readonly [RegExp, string])[] = [
  [/unreachable/i, "unreachable code was reached"],
  [/by zero/i, "integer division by zero"],
  [/unrepresentable|integer overflow|invalid conversion|trunc/i, "a result does not fit its integer type"],
  [/null|signature|invalid function/i, "an indirect call to a null or mistyped function"],
  // Firefox does not tell these two apart.
  [/out of bounds/i, "a memory or table access out of bounds"],
];

function describe(error: unknown): [exitCode: number, message: string] | undefined {
  if (error instanceof CannotStart || error instanceof ModuleError || error instanceof ErrnoError) {
    return [CANNOT_START, `cannot run: ${error.message}`];
  }
  if (error instanceof CannotBlock) return [1, error.message];
  if (error instanceof WebAssembly.RuntimeError) {
    return [TRAPPED, `trapped: ${TRAPS.find(([wording]) => wording.test(error.message))?.[1] ?? error.message}`];
  }
  return error instanceof WebAssembly.Exception ? [TRAPPED, "trapped: an exception was not caught"] : undefined;
}

/** Says why a program failed, and returns its exit code. What is not the program's own failure is thrown on. */
export function* reportEnding(process: Process, error: unknown): Task<number> {
  const ending = describe(error);
  if (!ending) throw error;
  yield* process.print("stderr", `${process.argv[0]}: ${ending[1]}\n`);
  return ending[0];
}
