import { type RunResult, run } from "sandglass";
import { LANGUAGES, snippetFileOf } from "../../protocol/languages.ts";
import { counted, describeEnding } from "../widgets/describe.ts";
import { errorPlace } from "../widgets/error-places.ts";
import { follow, loadRuntime, typedLines } from "../widgets/running.ts";
import { optionsOf, runTest } from "./checks.ts";
import type { Exercise } from "./exercise.ts";
import type { SnippetEvents, TestResult } from "./types.ts";
import type { View } from "./view.ts";

export interface Attempt {
  readonly exercise: Exercise;
  readonly code: string;
  readonly view: View;
  readonly signal: AbortSignal;
  emit<Name extends keyof SnippetEvents>(name: Name, detail: SnippetEvents[Name]): void;
}

async function runProgram({ exercise, code, view, signal, emit }: Attempt): Promise<RunResult> {
  let isOver = false;
  const ask = async (): Promise<string | null> => {
    view.say("Waiting for input…");
    const line = await view.output.ask();
    if (!isOver) view.say("Running…");
    return line;
  };
  const stdin = exercise.stdin ?? typedLines(ask);
  const running = run({ language: exercise.language, code }, { ...optionsOf(exercise, signal), stdin });
  try {
    return await follow(running, ({ stream, text }) => {
      view.output.add(stream, text);
      emit("sandglass-output", { stream, text });
    });
  } finally {
    isOver = true;
    view.output.finish();
  }
}

async function runTests({ exercise, code, view, signal, emit }: Attempt): Promise<void> {
  const tests: TestResult[] = [];
  for (const test of exercise.tests) {
    view.say(`Running test ${tests.length + 1} of ${exercise.tests.length}…`);
    const result = await runTest(exercise, code, test, signal);
    if (signal.aborted) return view.say("Stopped.");
    tests.push(result);
    view.showTests(exercise.tests, tests);
  }
  const count = tests.filter(({ passed }) => passed).length;
  const passed = count === tests.length;
  view.say(`${count} of ${counted(tests.length, "test")} passed.`, passed ? "success" : "error");
  emit("sandglass-tests", { passed, tests });
}

/** One press of Run: loads the runtime, runs the program and then its tests. Null if it was stopped while loading. */
export async function attempt(given: Attempt): Promise<RunResult | null> {
  const { exercise, view, signal, emit } = given;
  const { title } = LANGUAGES[exercise.language];
  const file = snippetFileOf(exercise.language);
  await loadRuntime(exercise.language, signal, (done, total) => view.showLoading(title, done / total));
  view.say(signal.aborted ? "Stopped." : "Running…");
  if (signal.aborted) return null;
  const result = await runProgram(given);
  const isFailure = !result.ok && result.stoppedBy !== "abort";
  view.say(describeEnding(result, exercise.limits), isFailure ? "error" : undefined);
  if (isFailure) view.offerLine(errorPlace(result.stderr, (path) => path === file)?.line);
  emit("sandglass-result", result);
  // A program that ran into a limit would do so again in each test.
  if (exercise.tests.length > 0 && !result.stoppedBy) await runTests(given);
  return result;
}
