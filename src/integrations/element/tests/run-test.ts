import { type Command, createSandbox, type RunOptions, type RunResult, run, type Workspace } from "sandglass";
import { LANGUAGES, type Language, snippetFileOf } from "../../../protocol/languages.ts";
import { describeEnding } from "../../widgets/describe.ts";
import type { Exercise, Test } from "../exercise.ts";
import type { PastRun } from "../session.ts";
import { dedent } from "../source-text.ts";
import type { TestResult } from "../types.ts";

const MAX_MESSAGE_CHARACTERS = 600;

/** In two halves, so that a program that prints its own source, as an open here-document does, has not printed it. */
type Proof = readonly [string, string];

/** How one language is tested. */
export interface Harness {
  /** A program that runs the reader's and then the test, and prints the proof if the test reached its end. */
  join(program: string, test: string, proof: Proof, isCell: boolean): string;
  /** Why it failed, for the reader. */
  explain(stderr: string): string;
}

export interface Subject {
  readonly exercise: Exercise;
  readonly code: string;
  readonly workspace: Workspace;
  /** In a session: the runs that the code builds on. */
  readonly earlier: readonly PastRun[] | undefined;
  readonly signal: AbortSignal;
}

async function harnessOf(language: Language): Promise<Harness> {
  if (language === "python") return (await import("./python.ts")).python;
  return language === "bash" ? (await import("./bash.ts")).bash : (await import("./javascript.ts")).javascript;
}

const clipped = (text: string): string =>
  text.length > MAX_MESSAGE_CHARACTERS ? `${text.slice(0, MAX_MESSAGE_CHARACTERS)}…` : text;

const comparable = (text: string): string =>
  text
    .split("\n")
    .map((line) => line.trimEnd())
    .join("\n")
    .replace(/^\n+/, "")
    .trimEnd();

function differenceOf(test: Test, stdout: string): string {
  // The expected text lost its shared indentation along with the page's.
  const [expected, printed] = [comparable(test.text), comparable(dedent(stdout))];
  const gap = `${expected}${printed}`.includes("\n") ? "\n" : " ";
  return printed === expected
    ? ""
    : `Expected:${gap}${clipped(expected)}\nPrinted:${gap}${clipped(printed) || "(nothing)"}`;
}

/** A session is made anew, by running again what its other snippets last ran, so that no test can change the reader's. */
async function runAfter(
  earlier: readonly PastRun[],
  last: PastRun,
  workspace: Workspace,
  options: RunOptions,
): Promise<RunResult> {
  const box = await createSandbox(workspace);
  const interpreters = new Map<Language, ReturnType<typeof box.interpreter>>();
  const again = async ({ language, code, stdin }: PastRun): Promise<RunResult> => {
    if (!LANGUAGES[language].hasCells) return box.run({ language, code }, { ...options, stdin });
    if (!interpreters.has(language)) interpreters.set(language, box.interpreter(language));
    return (await interpreters.get(language))?.run(code, { ...options, stdin }) as Promise<RunResult>;
  };
  try {
    for (const past of earlier) await again(past);
    return await again(last);
  } finally {
    await box.destroy();
  }
}

function runFresh(
  { exercise, code, workspace, earlier, signal }: Subject,
  program: string,
  stdin: string,
): Promise<RunResult> {
  const { language } = exercise;
  const { diskBytes: _diskBytes, maxFiles: _maxFiles, ...limits } = exercise.limits;
  const options = { ...limits, signal, countSleep: false };
  if (earlier) return runAfter(earlier, { language, code: program, stdin }, workspace, options);
  // Python's harness reads the program from a string, and the program may want to read its own file.
  const isHarnessed = language === "python" && program !== code;
  const files = isHarnessed ? { ...workspace.files, [snippetFileOf(language)]: code } : workspace.files;
  const command: Command = isHarnessed ? ["python3", "-c", program] : { language, code: program };
  return run(command, { ...workspace, ...options, files, stdin });
}

export async function runTest(subject: Subject, test: Test): Promise<TestResult> {
  const { exercise, code } = subject;
  const harness = await harnessOf(exercise.language);
  const proof: Proof = ["passed-", crypto.getRandomValues(new Uint32Array(4)).join("-")];
  const program = test.kind === "code" ? harness.join(code, test.text, proof, subject.earlier !== undefined) : code;
  const result = await runFresh(subject, program, test.stdin ?? exercise.stdin ?? "");
  const faultOf = (): string => {
    if (result.stoppedBy) return describeEnding(result, exercise.limits);
    if (!result.ok) return clipped(harness.explain(result.stderr)) || describeEnding(result, exercise.limits);
    if (test.kind === "output") return differenceOf(test, result.stdout);
    return result.stdout.includes(proof.join("")) ? "" : "The program exited before this test had finished.";
  };
  const message = faultOf();
  return { name: test.name, passed: message === "", message };
}
