import { existsSync } from "node:fs";
import type { Page } from "playwright";
import { hasBubblewrap } from "./native.ts";
import { countedTests, SKIPPED, TEST_FOLDERS, TEST_TIMEOUT_MS } from "./node-test-files.ts";
import { openTree, runInCopy } from "./page-tree.ts";
import type { Miss, Score, Suite } from "./suite.ts";

const TARGET = 0.85;
/** Many of them only wait for timers. */
const TESTS_AT_ONCE = 4;

/** Node's own test/parallel. `folder` is a checkout of denoland/node_test at Node 20. */
export function nodeTestsSuite(folder: string, only = ""): Suite {
  async function score(page: Page): Promise<Score> {
    if (!existsSync(`${folder}/test/parallel`)) return { skipped: "it needs --node-tests (see docs/conformance.md)" };
    if (!hasBubblewrap()) return { skipped: "it needs bubblewrap, to run the tests natively" };
    const tests = (await countedTests(folder)).filter(({ name }) => new RegExp(only).test(name));
    await openTree(page, folder, TEST_FOLDERS);
    const misses: Miss[] = [];
    const waiting = tests.values();
    async function runSome(): Promise<void> {
      for (const { name, argv } of waiting) {
        const { exitCode, stoppedBy, stdout, stderr } = await runInCopy(page, ["node", ...argv], {
          timeoutMs: TEST_TIMEOUT_MS,
        });
        if (exitCode === 0 && !SKIPPED.test(stdout)) continue;
        const said = /^\w*Error\b.*/m.exec(stderr)?.[0] ?? (stderr || stdout).trim().split("\n", 1)[0];
        misses.push({ id: name, reason: (stoppedBy ?? said ?? "").slice(0, 160) });
      }
    }
    await Promise.all(Array.from({ length: TESTS_AT_ONCE }, runSome));
    const passed = tests.length - misses.length;
    const isEnough = passed >= TARGET * tests.length;
    return {
      passed,
      misses: misses.map((miss) => (isEnough ? { ...miss, excuse: miss.reason || "no message" } : miss)),
      note: `${((100 * passed) / tests.length).toFixed(1)}%, and ${100 * TARGET}% must pass`,
    };
  }
  return { name: "node-tests", isOptIn: true, score };
}
