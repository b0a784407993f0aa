import { ErrnoError } from "../../fs/errno.ts";
import type { SpawnOptions, Task } from "../../worker/syscalls.ts";
import { Failure, quoteWord, strerror } from "./messages.ts";
import type { Tool } from "./tool.ts";

/** How many characters of arguments xargs and find give one command. */
export const BATCH_LENGTH = 128 * 1024;
/** The exit code of a utility that runs another, when it fails itself. */
export const OWN_FAILURE = 125;

/** Starts or becomes a program. If that fails, so does the utility, with a shell's 126 or 127. */
export function starting<Result>(context: string, start: () => Result): Result {
  try {
    return start();
  } catch (error) {
    throw new Failure(
      `${context}: ${strerror(error)}`,
      error instanceof ErrnoError && error.code === "ENOENT" ? 127 : 126,
    );
  }
}

/** Runs a program to its end. One that cannot start gets a warning. */
export function* runProgram(tool: Tool, options: SpawnOptions): Task<number> {
  const { process } = tool;
  yield* tool.flush();
  try {
    return (yield* process.join(process.spawn(options))).code;
  } catch (error) {
    yield* tool.warn(`${quoteWord(options.argv[0] as string)}: ${strerror(error)}`);
    return 127;
  }
}
