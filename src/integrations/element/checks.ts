import { type RunOptions, type RunResult, run, type Workspace } from "sandglass";
import type { Language } from "../../protocol/languages.ts";
import { describeEnding } from "../widgets/describe.ts";
import type { Exercise, Test } from "./exercise.ts";
import { dedent } from "./source-text.ts";
import type { TestResult } from "./types.ts";

const LONGEST_MESSAGE = 600;

/** In two halves, so that a program that prints its own source, as an open here-document does, has not printed it. */
type Proof = readonly [string, string];

const inNode = (test: string, [first, second]: Proof): string => `;
(async () => {
  const assert = (await import("node:assert")).default;
  console.assert = assert;
  await (async () => {
${test}
  })();
  (await import("node:fs")).writeSync(1, "${first}" + "${second}");
})().catch((error) => {
  console.error(error instanceof Error ? error.message : error);
  process.exit(1);
});`;

/** What follows the program: the test, and then a step that prints a proof that the test reached its end. */
const ENDINGS: Partial<Record<Language, (test: string, proof: Proof) => string>> = {
  python: (test, [first, second]) => `pass\n${test}\n__import__("os").write(1, b"${first}" b"${second}")`,
  javascript: inNode,
  typescript: inNode,
  bash: (test, proof) => `:\n(\nset -e\n${test}\n[[ $? == 0 ]] && command printf %s ${proof.join(" ")}\n)`,
};

/** A fresh sandbox with the exercise's files and limits. */
export function optionsOf({ files, limits }: Exercise, signal: AbortSignal): RunOptions & Workspace {
  return { ...limits, signal, files: Object.fromEntries(files.map(({ path, text }) => [path, text])) };
}

const clipped = (text: string): string => (text.length > LONGEST_MESSAGE ? `${text.slice(0, LONGEST_MESSAGE)}…` : text);

/** The error without its trace, whose line numbers would count the test's lines too. */
function errorIn(stderr: string, language: Language): string {
  const lines = stderr.trimEnd().split("\n");
  if (language !== "python") return lines.filter((line) => !/^\s+at |^\/workspace\//.test(line)).join("\n");
  const start = lines.findLastIndex((line) => line.startsWith("  ")) + 1;
  const error = lines.slice(start).join("\n");
  const assertion = lines.findLast((line) => /^\s+assert\b/.test(line));
  return error === "AssertionError" && assertion
    ? `Not true: ${assertion.trim().slice("assert".length).trim()}`
    : error;
}

const comparable = (text: string): string =>
  text
    .split("\n")
    .map((line) => line.trimEnd())
    .join("\n")
    .replace(/^\n+/, "")
    .trimEnd();

function faultOf(result: RunResult, test: Test, proof: string, { language, limits }: Exercise): string {
  if (result.stoppedBy) return describeEnding(result, limits);
  if (!result.ok) return clipped(errorIn(result.stderr, language)) || describeEnding(result, limits);
  if (test.kind === "code")
    return result.stdout.includes(proof) ? "" : "The program exited before this test had finished.";
  // The expected text lost its shared indentation along with the page's.
  const [expected, printed] = [comparable(test.text), comparable(dedent(result.stdout))];
  const gap = `${expected}${printed}`.includes("\n") ? "\n" : " ";
  const difference = `Expected:${gap}${clipped(expected)}\nPrinted:${gap}${clipped(printed) || "(nothing)"}`;
  return printed === expected ? "" : difference;
}

export async function runTest(exercise: Exercise, code: string, test: Test, signal: AbortSignal): Promise<TestResult> {
  const { language } = exercise;
  const proof: Proof = ["passed-", crypto.getRandomValues(new Uint32Array(4)).join("-")];
  const ending = test.kind === "code" ? ENDINGS[language]?.(test.text, proof) : "";
  if (ending === undefined) throw new Error(`A ${language} snippet can have data-output tests, but no data-test.`);
  const program = ending ? `${code}\n\n${ending}\n` : code;
  const result = await run(
    { language, code: program },
    { ...optionsOf(exercise, signal), stdin: test.stdin ?? exercise.stdin },
  );
  const message = faultOf(result, test, proof.join(""), exercise);
  return { name: test.name, passed: message === "", message };
}
