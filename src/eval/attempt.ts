import type { Command, Language, RunOptions, RunResult, Workspace } from "sandglass";
import { clip } from "../integrations/clip.ts";
import { LANGUAGES, languageNamed, snippetFileOf } from "../protocol/languages.ts";
import { runWithBackstop } from "./budgets.ts";
import { isAccepted } from "./compare.ts";
import { type Judgement, judge } from "./judge.ts";
import { unpackTests } from "./packed-tests.ts";
import { badFile } from "./records.ts";
import type { CaseResult, ContestTest, EvalCase } from "./types.ts";

export interface CaseOptions extends RunOptions, Workspace {
  /** For a run that is held to fuel, unless it has a `timeoutMs`: the time that it starts with. */
  backstopMs?: number;
}

/** One go at a case, under one budget. */
export interface Attempt extends Judgement, Pick<CaseResult, "basePassed" | "failedTest"> {
  /** Of a contest's last test, with the time and fuel of them all. */
  readonly result: RunResult;
}

const DEFAULT_TOLERANCE = 1e-6;
const MAX_INPUT_CHARACTERS = 2000;
const PROGRAM = "main.wasm";
/** The limits of a contest are for the program, and not for its compiler. */
const COMPILER_LIMITS = { fuel: 5e11, timeoutMs: 600_000, memoryBytes: 2 ** 30 };

/** Takes the line out of stdout, and says whether it was there. */
function takeLine(result: RunResult, line: string): boolean {
  const at = result.stdout.lastIndexOf(`${line}\n`);
  if (at >= 0) result.stdout = result.stdout.slice(0, at) + result.stdout.slice(at + line.length + 1);
  return at >= 0;
}

async function runOnce(entry: EvalCase, options: CaseOptions): Promise<Attempt> {
  const { language, code, stdin, expect: { finishedLine, baseLine } = {} } = entry;
  const result = await runWithBackstop({ language: language as Language, code }, { stdin, ...options });
  const base = baseLine !== undefined && { basePassed: takeLine(result, baseLine) };
  const hasFinished = finishedLine === undefined || takeLine(result, finishedLine);
  return { ...judge(entry, result, hasFinished), ...base, result };
}

async function testsOf({ id, tests = [], packedTests }: EvalCase): Promise<ContestTest[]> {
  const all = [...tests, ...(packedTests === undefined ? [] : await unpackTests(packedTests, id))];
  if (all.length === 0) throw badFile(id, "it has no tests, so anything would pass.", "Get the file again.");
  return all;
}

/** Runs one program on each input in a fresh sandbox, up to the first that fails. */
async function runContest(entry: EvalCase, options: CaseOptions): Promise<Attempt> {
  const { code, compare = "tokens", tolerance = DEFAULT_TOLERANCE } = entry;
  const language = languageNamed(entry.language) as Language;
  let command: Command = { language, code };
  let files = { ...options.files };
  let last: Attempt | undefined;
  const spent = { durationMs: 0, fuelUsed: 0 };
  if (LANGUAGES[language].runtime) {
    const source = snippetFileOf(language);
    const argv = [LANGUAGES[language].command[0], "-O2", "-w", source, "-o", PROGRAM];
    const result = await runWithBackstop(argv, { ...options, ...COMPILER_LIMITS, files: { ...files, [source]: code } });
    if (!result.ok) return { ...judge(entry, result, true), result };
    command = [`./${PROGRAM}`];
    files = { ...files, [PROGRAM]: result.artifacts[PROGRAM] as Uint8Array };
  }
  for (const [index, test] of (await testsOf(entry)).entries()) {
    const result = await runWithBackstop(command, {
      ...options,
      stdin: test.stdin,
      files: { ...files, ...test.files },
    });
    spent.durationMs += result.durationMs;
    spent.fuelUsed += result.fuelUsed;
    const stdout = isAccepted(test.stdout, result.stdout, compare, tolerance) ? undefined : test.stdout;
    const judgement = judge({ ...entry, expect: { stdout } }, result, true);
    last = { ...judgement, result: Object.assign(result, spent) };
    if (judgement.verdict === "passed") continue;
    const failedTest = { index, stdin: clip(test.stdin, MAX_INPUT_CHARACTERS) };
    return { ...last, reason: `test ${index + 1}: ${judgement.reason}`, failedTest };
  }
  return last as Attempt;
}

/** `options` has the case's files and limits in it. */
export function attempt(entry: EvalCase, options: CaseOptions): Promise<Attempt> {
  return entry.tests ? runContest(entry, options) : runOnce(entry, options);
}
