import type { CaseResult, Progress, Report, Score } from "sandglass/eval";
import { factsOf } from "../eval/facts.ts";
import { inert, inertLine } from "./print.ts";

const BAR_CELLS = 24;
const REDRAW_MS = 100;
/** In a log, such as CI's, each update is a line of its own. */
const LOG_EVERY_MS = 10_000;
const MAX_STDERR_LINES = 8;

/** Draws on stderr. Call it with nothing to clear the line. */
export function progressBar(): (progress?: Progress) => void {
  const { stderr } = process;
  let drawnAt = stderr.isTTY ? -REDRAW_MS : performance.now();
  return (progress): void => {
    if (!progress) return void (stderr.isTTY && stderr.write("\r\x1b[K"));
    const { done, total, failed } = progress;
    if (performance.now() - drawnAt < (stderr.isTTY ? REDRAW_MS : LOG_EVERY_MS)) return;
    drawnAt = performance.now();
    const bar = "#".repeat(Math.round((BAR_CELLS * done) / total)).padEnd(BAR_CELLS, "-");
    const line = `[${bar}] ${done}/${total}, ${failed} failed`;
    stderr.write(stderr.isTTY ? `\r${line}\x1b[K` : `${line}\n`);
  };
}

function failureOf({ id, verdict, reason, diff, stderr, failedTest }: CaseResult): string {
  // It is no finding about the sample, and the totals list what was lacking.
  if (verdict === "unsupported") return inertLine(`FAIL ${id}: ${verdict}: ${reason}`);
  const lastWords = stderr.trimEnd().split("\n").slice(-MAX_STDERR_LINES).join("\n");
  const input = failedTest ? `input:\n${failedTest.stdin.trimEnd().split("\n", MAX_STDERR_LINES).join("\n")}` : "";
  const detail = [input, diff.trimEnd(), lastWords].filter(Boolean).flatMap((text) => inert(text).split("\n"));
  return [inertLine(`FAIL ${id}: ${verdict}: ${reason}`), ...detail.map((line) => `    ${line}`), ""].join("\n");
}

function scoreLines({ tasks, passAtK = {} }: Score, note = ""): string[] {
  return Object.entries(passAtK).map(([k, score]) => `pass@${k} = ${score.toFixed(4)} over ${tasks} tasks${note}`);
}

export function describeReport(report: Report): string {
  const { results, passed, failed, total, verdicts, base, supported } = report;
  const { unsupported = 0, passed: _, ...mistakes } = verdicts;
  const kinds = Object.entries(mistakes).map(([verdict, count]) => `${count} ${inertLine(verdict)}`);
  const failures = `${failed - unsupported} failed${kinds.length > 0 ? ` (${kinds.join(", ")})` : ""}`;
  return [
    ...results.filter((result) => !result.passed).map(failureOf),
    ...factsOf(report).map(inertLine),
    `${passed} passed, ${failures}, ${unsupported > 0 ? `${unsupported} unsupported, ` : ""}${total} in all`,
    ...(base ? scoreLines(base, `, on the base tests (${base.passed} passed)`) : []),
    ...scoreLines(report, base && ", on the base and plus tests"),
    ...(supported ? scoreLines(supported, " that have no unsupported sample") : []),
  ].join("\n");
}
