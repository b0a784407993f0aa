import { type Language, run } from "sandglass";
import { languageNamed } from "../protocol/languages.ts";
import type { CaseOptions } from "./attempt.ts";
import type { EvalCase } from "./types.ts";

const JAVASCRIPT = ["node", "-p", '"QuickJS as Node " + process.versions.node'];
const QUESTIONS: Readonly<Partial<Record<Language, string[]>>> = {
  javascript: JAVASCRIPT,
  typescript: JAVASCRIPT,
  python: ["python3", "--version"],
  bash: ["bash", "-c", 'echo "bash $BASH_VERSION"'],
  c: ["cc", "--version"],
  cpp: ["cc", "--version"],
};

/** Asks each engine that these cases use for its version. One that is not there is left out. */
export async function enginesOf(
  cases: readonly EvalCase[],
  { runtimes }: CaseOptions,
): Promise<Record<string, string>> {
  const engines: Record<string, string> = {};
  for (const language of new Set(cases.map((entry) => languageNamed(entry.language) as Language))) {
    const question = QUESTIONS[language];
    const answer = question && (await run(question, { runtimes }));
    if (answer?.ok) engines[language] = answer.stdout.replace(/( \(http|\n).*/s, "");
  }
  return engines;
}
