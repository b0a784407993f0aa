import type { Process, Task } from "../../../worker/syscalls.ts";
import type { Position } from "../scripts.ts";
import type { Compiler, CompilerInput, Mistake } from "./compiler.ts";

export type Outcome = { readonly code: string; readonly toOriginal: (position: Position) => Position } | Mistake;

type CompilerName = "sucrase" | "typescript";

/** Namespaces, decorators, `accessor` and `using`: Sucrase drops them or passes them on to an engine without them. */
const NEEDS_FULL_COMPILER = [
  /\b(namespace|module)\s+[\w$.]+\s*\{/,
  /(^|[{};(,]|\bexport)[ \t]*@[\p{ID_Start}_$(]/mu,
  // Sucrase takes a member for a number unless it is a plain string literal.
  /\benum\s+[\w$]+\s*\{[^}]{0,5000}?=\s*([A-Za-z_$][\w$.]*\s*[,}]|`|["'][^"']*["']\s*\+)/,
  /\baccessor\s+[\w$#[]/,
  /\busing\s+[\w$]+\s*([=:]|of\b)/,
];

/** For each character of source: the work, and the memory that the compiler holds while it works. */
const COSTS: Readonly<Record<CompilerName, { units: number; bytes: number }>> = {
  sucrase: { units: 300, bytes: 30 },
  typescript: { units: 5000, bytes: 100 },
};

/** A .jsx file counts too: it needs the same compiler, and is written for the same rules of importing. */
export const isTypeScript = (path: string): boolean => /\.([cm]?ts|[jt]sx)$/.test(path);

/** A false alarm, as from a string, only costs the larger download. */
function compilerFor(text: string): CompilerName {
  return NEEDS_FULL_COMPILER.some((pattern) => pattern.test(text)) ? "typescript" : "sucrase";
}

/** The place in the source of the last token that starts at or before this position, on its line. */
function originalOf(positions: Int32Array, position: Position): Position {
  const at = (token: number, field: number): number => positions[4 * token + field] as number;
  const line = Math.max(1, position.line);
  let low = 0;
  for (let high = positions.length / 4; low < high; ) {
    const middle = (low + high) >>> 1;
    if (at(middle, 0) < line || (at(middle, 0) === line && at(middle, 1) <= position.column)) low = middle + 1;
    else high = middle;
  }
  return low > 0 && at(low - 1, 0) === line ? { line: at(low - 1, 2), column: at(low - 1, 3) } : position;
}

/** Removes the types. They are not checked. */
export function* compileTypeScript(process: Process, file: CompilerInput): Task<Outcome> {
  const name = compilerFor(file.text);
  const { units, bytes } = COSTS[name];
  const { length } = file.text;
  const result = yield* process.offload<ReturnType<Compiler>>(length * units, length * bytes, name, [file]);
  if ("message" in result) return result;
  return { code: result.code, toOriginal: (position) => originalOf(result.positions, position) };
}
