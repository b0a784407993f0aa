import type { Language, RunResult } from "sandglass";
import { judge } from "../src/eval/judge.ts";
import type { EvalCase, Expectation } from "../src/eval/types.ts";

/** A program with what the real tool made of it, in the format of the shared corpus. */
export interface Case extends EvalCase {
  /** Runs this argv in place of the snippet. */
  readonly argv?: string[];
  /** What it needs that may be out of reach. */
  readonly stretch?: string;
  readonly expect: Expectation & { exitCode: number; stdout: string };
}

export function runCase(
  run: typeof import("sandglass").run,
  { language, code, argv, stdin, files }: Case,
): Promise<RunResult> {
  return run(argv ?? { language: language as Language, code }, { stdin, files });
}

/** What is wrong with a result, or nothing. */
export function faultsOf(entry: Case, result: RunResult): string[] {
  const { verdict, reason, diff } = judge(entry, result, true);
  if (verdict === "passed") return [];
  return [reason, diff, result.stderr && `stderr: ${result.stderr.slice(0, 1000)}`].filter(Boolean);
}
