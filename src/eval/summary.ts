import type { CaseResult, Score, Summary } from "./types.ts";

/** The chance that k of n samples, of which c are right, hold a right one: 1 - C(n - c, k) / C(n, k). */
function passAtK(n: number, c: number, k: number): number {
  let allWrong = 1;
  for (let drawn = 0; drawn < k && allWrong > 0; drawn++) allWrong *= (n - c - drawn) / (n - drawn);
  return 1 - allWrong;
}

function scoreOf(
  results: readonly CaseResult[],
  k: readonly number[],
  isRight: (result: CaseResult) => boolean,
): Score {
  const tasks = new Map<string, { samples: number; right: number }>();
  for (const result of results) {
    if (result.task === undefined) continue;
    const { samples, right } = tasks.get(result.task) ?? { samples: 0, right: 0 };
    tasks.set(result.task, { samples: samples + 1, right: right + Number(isRight(result)) });
  }
  const totals = { total: results.length, passed: results.filter(isRight).length };
  if (tasks.size === 0) return totals;
  const counts = [...tasks.values()];
  const mean = (drawn: number): number =>
    counts.reduce((sum, { samples, right }) => sum + passAtK(samples, right, drawn), 0) / counts.length;
  const possible = k.filter((drawn) => counts.every(({ samples }) => samples >= drawn));
  return { ...totals, tasks: tasks.size, passAtK: Object.fromEntries(possible.map((drawn) => [drawn, mean(drawn)])) };
}

/** With the commonest first. A guest chose some of these names, so none is assigned to an object. */
function countsOf(names: readonly string[]): Record<string, number> {
  const counts = new Map<string, number>();
  for (const name of names) counts.set(name, (counts.get(name) ?? 0) + 1);
  return Object.fromEntries([...counts].sort(([, first], [, second]) => second - first));
}

function benchmarkOf(results: readonly CaseResult[]): Partial<Summary> {
  const sources = results.flatMap(({ source }) => source ?? []);
  if (sources.length === 0) return {};
  return {
    format: [...new Set(sources.map(({ format }) => format))].join(", "),
    scoredReferences: sources.some(({ isReference }) => isReference),
    tasksWithoutSamples: sources[0]?.tasksWithoutSamples ?? 0,
    takenFromReplies: sources.filter(({ isFromReply }) => isFromReply).length,
  };
}

/** Totals for any results, such as those of several shards. */
export function summarize(results: readonly CaseResult[], k: readonly number[] = [1, 10, 100]): Summary {
  const { total, passed, ...byTask } = scoreOf(results, k, (result) => result.passed);
  const verdicts = countsOf(results.map(({ verdict }) => verdict));
  const summary: Summary = { total, passed, failed: total - passed, verdicts, ...byTask, ...benchmarkOf(results) };
  if (results.some(({ basePassed }) => basePassed !== undefined)) {
    summary.base = scoreOf(results, k, (result) => result.basePassed ?? result.passed);
  }
  const unsupported = results.filter(({ verdict }) => verdict === "unsupported");
  if (unsupported.length > 0) {
    const unjudged = new Set(unsupported.map(({ id, task = id }) => task));
    const rest = results.filter(({ id, task = id }) => !unjudged.has(task));
    summary.missingModules = countsOf(unsupported.flatMap(({ missingModule }) => missingModule ?? []));
    summary.supported = scoreOf(rest, k, (result) => result.passed);
  }
  return summary;
}
