// The second tier against the interpreter, with its thresholds forced down. For test262, see `test262-compiled`.

import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "playwright";
import type { Case } from "../cases.ts";
import { randomProgram } from "../random-javascript.ts";
import { entriesIn, scoreCases } from "./corpus.ts";
import { inChromium } from "./places.ts";
import { type Score, type Suite, scoreChecks } from "./suite.ts";

/** After one run, with all that it saw assumed; and before the first, with nothing assumed. */
const FLAGS = ["--always-turbofan", "--always-sparkplug"];
const CORPUS_FILES = ["public/humaneval-js", "everyday", "reported", "faults"];
const RANDOM_PROGRAMS = 60;
const FUNCTIONS_EACH = 10;

const optionsFor = (flag: string): { env: Record<string, string>; timeoutMs: number } => ({
  env: { NODE_OPTIONS: flag },
  timeoutMs: 120_000,
});

async function scoreRandom(page: Page): Promise<Score> {
  const { run } = inChromium(page);
  const checks: Record<string, string | false> = {};
  for (let seed = 0; seed < RANDOM_PROGRAMS; seed++) {
    const command = { language: "javascript", code: randomProgram(seed, FUNCTIONS_EACH) } as const;
    const expected = await run(command, optionsFor("--jitless"));
    for (const flag of FLAGS) {
      const { output } = await run(command, optionsFor(flag));
      const fault = expected.ok ? output !== expected.output && "its output differs" : "it fails in the interpreter";
      checks[`seed ${seed}, ${flag}`] = fault;
    }
  }
  return scoreChecks(checks, `${FUNCTIONS_EACH} functions in each program`);
}

function corpusSuite(folder: string, flag: string): Suite {
  return {
    name: `tier-corpus${flag.replace("--always", "")}`,
    async score(page: Page): Promise<Score> {
      if (!existsSync(folder)) return { skipped: `there is no ${folder}` };
      const { run } = inChromium(page);
      const cases = CORPUS_FILES.flatMap((name) => entriesIn<Case>(join(folder, `${name}.jsonl`)));
      return scoreCases(
        { run: (command, options) => run(command, { ...options, ...optionsFor(flag) }) },
        cases.filter(({ language }) => language === "javascript" || language === "typescript"),
      );
    },
  };
}

export function tierSuites(corpus: string): Suite[] {
  return [{ name: "tier-random", score: scoreRandom }, ...FLAGS.map((flag) => corpusSuite(corpus, flag))];
}
