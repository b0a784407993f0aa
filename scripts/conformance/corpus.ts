import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "playwright";
import type { Language, RunResult } from "sandglass";
import { type Case, faultsOf } from "../cases.ts";
import type { Miss, Score, Suite } from "./suite.ts";

interface Runaway {
  readonly id: string;
  readonly language: string;
  readonly code: string;
  readonly endsBy: readonly string[];
}

const LANGUAGES = ["javascript", "typescript"];
const MOST_OVERRUN_MS = 250;

function suiteOf<Entry extends { language: string }>(
  name: string,
  path: string,
  score: (page: Page, entries: Entry[]) => Promise<Score>,
): Suite {
  return {
    name,
    async score(page: Page): Promise<Score> {
      if (!existsSync(path)) return { skipped: `there is no ${path}` };
      const entries = readFileSync(path, "utf8")
        .trim()
        .split("\n")
        .map((line): Entry => JSON.parse(line));
      return score(
        page,
        entries.filter(({ language }) => LANGUAGES.includes(language)),
      );
    },
  };
}

function excuseFor({ stretch, code }: Case): string | undefined {
  if (stretch) return `a stretch case: needs ${stretch}`;
  return /child_process|subprocess/.test(code) ? "needs child processes" : undefined;
}

async function scoreCases(page: Page, cases: Case[]): Promise<Score> {
  const misses: Miss[] = [];
  for (const entry of cases) {
    const { artifacts, ...result } = await page.evaluate(async ({ language, code, stdin, files }) => {
      const result = await sandglass.run({ language: language as Language, code }, { stdin, files });
      return {
        ...result,
        artifacts: Object.entries(result.artifacts).map(([path, bytes]) => [path, [...bytes]] as const),
      };
    }, entry);
    const written = Object.fromEntries(artifacts.map(([path, bytes]) => [path, Uint8Array.from(bytes)]));
    const faults = faultsOf(entry, { ...result, artifacts: written });
    if (faults.length > 0) misses.push({ id: entry.id, reason: faults.join("\n"), excuse: excuseFor(entry) });
  }
  return { passed: cases.length - misses.length, misses };
}

const endOf = ({ stoppedBy, ok }: Pick<RunResult, "stoppedBy" | "ok">): string => stoppedBy ?? (ok ? "ok" : "error");

/** Each must end for an allowed reason, on time, and leave its worker alive and working. */
async function scoreRunaways(page: Page, cases: Runaway[]): Promise<Score> {
  const misses: Miss[] = [];
  let worstOverrunMs = 0;
  await page.evaluate((languages) => sandglass.preload(languages as Language[]), LANGUAGES);
  for (const { id, language, code, endsBy } of cases) {
    const timeoutMs = endsBy.includes("timeout") ? 1000 : 5000;
    const workers = page.workers();
    const seen = await page.evaluate(
      async ({ command, timeoutMs }) => {
        const start = performance.now();
        const { stoppedBy, ok } = await sandglass.run(command, {
          timeoutMs,
          memoryBytes: 64 << 20,
          diskBytes: 16 << 20,
          maxOutputBytes: 256 << 10,
        });
        const overrunMs = performance.now() - start - timeoutMs;
        return { stoppedBy, ok, overrunMs, next: (await sandglass.run(["node", "-p", "6 * 7"])).stdout };
      },
      { command: { language: language as Language, code }, timeoutMs },
    );
    worstOverrunMs = Math.max(worstOverrunMs, seen.overrunMs);
    const faults = [
      !endsBy.includes(endOf(seen)) && `ended by ${endOf(seen)}`,
      seen.overrunMs > MOST_OVERRUN_MS && `ended ${Math.round(seen.overrunMs)} ms after its deadline`,
      (workers.length === 0 || workers.some((worker) => !page.workers().includes(worker))) &&
        "its worker did not survive",
      seen.next !== "42\n" && "the next run failed",
    ].filter(Boolean);
    if (faults.length > 0) misses.push({ id, reason: faults.join("; ") });
  }
  return {
    passed: cases.length - misses.length,
    misses,
    note: `at worst ${Math.round(worstOverrunMs)} ms past the deadline`,
  };
}

export function corpusSuites(folder: string): Suite[] {
  return [
    suiteOf("humaneval-js", join(folder, "public/humaneval-js.jsonl"), scoreCases),
    suiteOf("everyday", join(folder, "everyday.jsonl"), scoreCases),
    suiteOf("reported", join(folder, "reported.jsonl"), scoreCases),
    suiteOf("runaway", join(folder, "runaway.jsonl"), scoreRunaways),
  ];
}
