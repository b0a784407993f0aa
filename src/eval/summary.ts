import type { CaseResult, Summary } from "./types.ts";

/** The chance that k of n samples, of which c are right, hold a right one: 1 - C(n - c, k) / C(n, k). */
function passAtK(n: number, c: number, k: number): number {
  let allWrong = 1;
  for (let drawn = 0; drawn < k && allWrong > 0; drawn++) allWrong *= (n - c - drawn) / (n - drawn);
  return 1 - allWrong;
}

/** Totals for any results, such as those of several shards. */
export function summarize(results: readonly CaseResult[], k: readonly number[] = [1, 10, 100]): Summary {
  const verdicts: Summary["verdicts"] = {};
  const tasks = new Map<string, { samples: number; right: number }>();
  for (const { verdict, task, passed } of results) {
    verdicts[verdict] = (verdicts[verdict] ?? 0) + 1;
    if (task === undefined) continue;
    const { samples, right } = tasks.get(task) ?? { samples: 0, right: 0 };
    tasks.set(task, { samples: samples + 1, right: right + Number(passed) });
  }
  const { passed = 0 } = verdicts;
  const summary = { total: results.length, passed, failed: results.length - passed, verdicts };
  if (tasks.size === 0) return summary;
  const counts = [...tasks.values()];
  const mean = (drawn: number): number =>
    counts.reduce((sum, { samples, right }) => sum + passAtK(samples, right, drawn), 0) / counts.length;
  const possible = k.filter((drawn) => counts.every(({ samples }) => samples >= drawn));
  return { ...summary, tasks: tasks.size, passAtK: Object.fromEntries(possible.map((drawn) => [drawn, mean(drawn)])) };
}
