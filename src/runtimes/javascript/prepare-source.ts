import type { Process } from "../../worker/process.ts";
import type { Task } from "../../worker/task.ts";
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

export function parsing<Result>(process: Process, code: string, parse: () => Result): Result {
  return process.work(code.length * PARSER_UNITS, code.length * PARSER_BYTES, parse);
}

function* mendLoops(process: Process, { code, isModule }: Source): Task<Insertion[]> {
  if (!/\bfor\s+await\b/.test(code)) return [];
  const mend = yield* process.script<typeof mendForAwait>("for-await");
  return parsing(process, code, () => mend(code, isModule));
}

/** The text to give the engine. It is noted in `scripts`, so that traces can point into the code as it was written. */
export function* prepareSource(process: Process, scripts: Scripts, source: Source): Task<string> {
  const { code, filename, parameters } = source;
  const insertions = yield* mendLoops(process, source);
  if (parameters) insertions.unshift({ at: 0, text: `(function (${parameters.join(", ")}) {` });
  scripts.compiled(filename, code, insertions);
  return insertAll(code, insertions) + (parameters ? "\n})" : "");
}
