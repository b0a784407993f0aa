import { existsSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import type { Page } from "playwright";
import type { Miss, Score, Suite } from "./suite.ts";
import { excuseFor, isInScope } from "./test262-expected.ts";
import { filesOf, listTests, readTest, type TestFile } from "./test262-files.ts";
import { runTrial, type Trial } from "./test262-guest.ts";

export interface Test262Options {
  readonly folder: string | undefined;
  /** A pattern for the paths to run. */
  readonly only: string | undefined;
  readonly nodeOptions?: string;
}

/** Tests to run in one exchange with the page, and the harness files that they share. */
interface Batch {
  readonly main: string;
  readonly nodeOptions: string;
  readonly harness: Record<string, string>;
  readonly tests: readonly { id: string; files: Record<string, string>; trials: Trial[] }[];
}

const BATCH_SIZE = 200;
/** Each of these tries a regular expression on every code point, which is slow and is the same in strict mode. */
const UNICODE_TABLES = /RegExp\/(property-escapes\/generated|CharacterClassEscapes)\//;

/** Gives each failing test's reason. It is sent to the page as text. */
async function runBatch(
  { run }: Pick<typeof sandglass, "run">,
  { main, nodeOptions, harness, tests }: Batch,
): Promise<Miss[]> {
  const misses: Miss[] = [];
  const queue = tests.values();
  async function drain(): Promise<void> {
    for (const { id, files, trials } of queue) {
      for (const trial of trials) {
        const { stdout, stderr, stoppedBy } = await run(["node", "main.cjs"], {
          timeoutMs: 120_000,
          env: { NODE_OPTIONS: nodeOptions },
          files: {
            ...files,
            ...Object.fromEntries(trial.includes.map((name) => [`harness/${name}`, harness[name] ?? ""])),
            "package.json": '{ "type": "module" }',
            "main.cjs": `const __name = (value) => value; (${main})(require, ${JSON.stringify(trial)});`,
          },
        });
        if (stdout === "passed") continue;
        const reason = stoppedBy ?? (stdout || stderr || "it never finished");
        misses.push({ id, reason: `${trial.goal}: ${reason.slice(0, 300)}` });
        break;
      }
    }
  }
  await Promise.all([drain(), drain()]);
  return misses;
}

function goalsOf({ id, flags }: TestFile): Trial["goal"][] {
  if (flags.includes("module")) return ["module"];
  if (flags.includes("onlyStrict")) return ["strict"];
  const isOnce = flags.includes("noStrict") || flags.includes("raw") || UNICODE_TABLES.test(id);
  return isOnce ? ["sloppy"] : ["sloppy", "strict"];
}

function batchOf(folder: string, tests: readonly TestFile[], nodeOptions: string): Batch {
  const harnessNames = [...new Set(tests.flatMap(({ includes }) => includes))];
  return {
    main: String(runTrial),
    nodeOptions,
    harness: Object.fromEntries(
      harnessNames.map((name) => [name, readFileSync(join(folder, "harness", name), "utf8")]),
    ),
    tests: tests.map((test) => {
      const { id, flags, includes, negative } = test;
      const shared = { file: basename(id), includes, negative, isAsync: flags.includes("async") };
      return { id, files: filesOf(folder, test), trials: goalsOf(test).map((goal) => ({ ...shared, goal })) };
    }),
  };
}

async function score(
  { folder, only, nodeOptions = "" }: Test262Options,
  run: (batch: Batch) => Promise<Miss[]>,
): Promise<Score> {
  if (!folder) return { skipped: "no --test262 FOLDER was given" };
  if (!existsSync(join(folder, "harness/assert.js"))) throw new Error(`${folder} is not a checkout of tc39/test262.`);
  const ids = listTests(folder).filter((id) => new RegExp(only ?? "").test(id));
  if (ids.length === 0) throw new Error(`No test's path matches ${only}.`);
  const misses: Miss[] = [];
  let total = 0;
  for (let start = 0; start < ids.length; start += BATCH_SIZE) {
    const tests = ids
      .slice(start, start + BATCH_SIZE)
      .map((id) => readTest(folder, id))
      .filter(isInScope);
    total += tests.length;
    for (const miss of await run(batchOf(folder, tests, nodeOptions)))
      misses.push({ ...miss, excuse: excuseFor(miss.id) });
  }
  return { passed: total - misses.length, misses, note: `${ids.length - total} more are of features left out` };
}

export function test262Suites(options: Test262Options): Suite[] {
  return [
    {
      name: "test262",
      score: (page: Page): Promise<Score> =>
        score(options, (batch) => page.evaluate(`(${runBatch})(sandglass, ${JSON.stringify(batch)})`)),
    },
    {
      name: "test262-compiled",
      isOptIn: true,
      score: (): Promise<Score> =>
        score({ ...options, nodeOptions: "--always-sparkplug" }, async (batch) =>
          runBatch(await import("../built-package.ts"), batch),
        ),
    },
    {
      name: "test262-node",
      score: (): Promise<Score> =>
        score(options, async (batch) => runBatch(await import("../built-package.ts"), batch)),
    },
  ];
}
