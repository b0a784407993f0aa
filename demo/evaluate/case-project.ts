import type { CaseResult, EvalCase } from "sandglass/eval";
import { type Language, snippetFileOf } from "../../src/protocol/languages.ts";
import { singleQuoted } from "../../src/single-quoted.ts";
import { isPlainPath } from "../code/paths.ts";
import type { Seed } from "../projects/open.ts";

/** Where a benchmark's harness finds the model's code. */
const SAMPLE = "sample.py";

/** What the model wrote, with the benchmark's tests if they follow it. */
export const codeOf = ({ source, files, code }: EvalCase): string => (source && files?.[SAMPLE]) ?? code;

/** A packed test is too large for a result to hold, so the first test stands in for it. */
export const isTestAtHand = ({ tests = [] }: EvalCase, { failedTest }: CaseResult): boolean =>
  failedTest === undefined || failedTest.index < tests.length;

function inFolder(folder: string, files: Record<string, string> = {}): Record<string, string> {
  const entries = Object.entries(files).map(([path, text]) => [path.replace(/^(\/workspace|\.)\//, ""), text] as const);
  return Object.fromEntries(entries.filter(([path]) => isPlainPath(path)).map(([path, text]) => [folder + path, text]));
}

function freeName(files: object, name: string): string {
  return Object.hasOwn(files, name) ? freeName(files, `case-${name}`) : name;
}

/** A harness removes its files as it reads them, so each run gets a copy. Some first need what the reference writes. */
function checkScript(keeps: readonly string[]): string {
  const reference = `cp -r reference /tmp/check/reference
(cd /tmp/check/reference && python3 main.py < /dev/null > /dev/null && cp -- ${keeps.map(singleQuoted).join(" ")} ..)\n`;
  return `# Runs the benchmark's tests on ${SAMPLE}.
set -eo pipefail
rm -rf /tmp/check
cp -r harness /tmp/check
cp ${SAMPLE} /tmp/check
${keeps.length > 0 ? reference : ""}cd /tmp/check
python3 main.py 2>&1 | sed 's|/tmp/check/${SAMPLE}|/workspace/${SAMPLE}|'
`;
}

/** A project that opens on the case's own code, and whose Run does what the evaluation did. */
export function projectOf(testCase: EvalCase, result: CaseResult, language: Language): Seed {
  const { id, code, source, reference, tests = [] } = testCase;
  const test = tests[result.failedTest?.index ?? 0] ?? tests[0];
  let files = inFolder("", { ...testCase.files, ...test?.files });
  let main = freeName(files, snippetFileOf(language));
  const { [SAMPLE]: sample, ...harness } = files;
  const hasHarness = source !== undefined && sample !== undefined;
  if (hasHarness && Object.keys(harness).length > 0) {
    const keeps = reference?.keeps ?? [];
    main = "check.sh";
    files = {
      ...inFolder("harness/", { ...harness, "main.py": code }),
      ...(keeps.length > 0 && inFolder("reference/", { ...reference?.files, "main.py": reference?.code ?? code })),
      [SAMPLE]: sample,
      [main]: checkScript(keeps),
    };
  } else files[main] = code;
  // Also when it is empty: the evaluation's program met the end of its input, and did not wait for more.
  const input = freeName(files, "input.txt");
  files[input] = test?.stdin ?? testCase.stdin ?? "";
  return { name: id, files, open: hasHarness ? SAMPLE : main, settings: { main, input } };
}
