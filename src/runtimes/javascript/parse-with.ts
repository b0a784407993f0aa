import type { AssetName } from "../../protocol/messages.ts";
import type { Process, Task } from "../../worker/syscalls.ts";

/** For each character, the work of parsing and the memory that the syntax tree takes. */
const PARSER_UNITS = 200;
const PARSER_BYTES = 40;

/** The parser's worst case is the square of the length, which for this much is still a few milliseconds. */
const MAX_INLINE_CHARACTERS = 20_000;

/** Calls a script that parses its first argument. */
export function* parseWith<Parse extends (code: string, ...rest: never[]) => unknown>(
  process: Process,
  script: AssetName,
  ...args: Parameters<Parse>
): Task<ReturnType<Parse>> {
  const { length } = args[0];
  const units = length * PARSER_UNITS;
  const bytes = length * PARSER_BYTES;
  if (length > MAX_INLINE_CHARACTERS) return yield* process.offload<ReturnType<Parse>>(units, bytes, script, args);
  const parse = yield* process.script<(...args: Parameters<Parse>) => ReturnType<Parse>>(script);
  return process.work(units, bytes, () => parse(...args));
}
