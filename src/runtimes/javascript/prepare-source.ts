import type { AssetName } from "../../protocol/messages.ts";
import type { Process, Task } from "../../worker/syscalls.ts";
import type mendForAwait from "./for-await.ts";
import { type Insertion, insertAll } from "./insertions.ts";
import type { Scripts } from "./scripts.ts";

export interface Source {
  readonly code: string;
  readonly filename: string;
  /** Or a script that may use `await`. */
  readonly isModule: boolean;
  /** Makes the code the body of a function. */
  readonly parameters?: readonly string[];
}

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

function* mendLoops(process: Process, { code, isModule }: Source): Task<Insertion[]> {
  if (!/\bfor\s+await\b/.test(code)) return [];
  return yield* parseWith<typeof mendForAwait>(process, "for-await", code, isModule);
}

/** The text to give the engine. It is noted in `scripts`, so that traces can point into the code as it was written. */
export function* prepareSource(process: Process, scripts: Scripts, source: Source): Task<string> {
  const { code, filename, parameters } = source;
  const insertions = yield* mendLoops(process, source);
  if (parameters) insertions.unshift({ at: 0, text: `(function (${parameters.join(", ")}) {` });
  scripts.compiled(filename, code, insertions);
  return insertAll(code, insertions) + (parameters ? "\n})" : "");
}
