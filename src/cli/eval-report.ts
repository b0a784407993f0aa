import type { CaseResult, Progress, Report } from "sandglass/eval";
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

function failureOf({ id, verdict, reason, diff, stderr }: CaseResult): string {
  const lastWords = stderr.trimEnd().split("\n").slice(-MAX_STDERR_LINES).join("\n");
  const detail = [diff.trimEnd(), lastWords].filter(Boolean).flatMap((text) => inert(text).split("\n"));
  return [inertLine(`FAIL ${id}: ${verdict}: ${reason}`), ...detail.map((line) => `    ${line}`), ""].join("\n");
}

export function describeReport({ results, passed, failed, total, verdicts, tasks, passAtK = {} }: Report): string {
  const kinds = Object.entries(verdicts).filter(([verdict]) => verdict !== "passed");
  const counts = kinds.map(([verdict, count]) => `${count} ${inertLine(verdict)}`).join(", ");
  return [
    ...results.filter((result) => !result.passed).map(failureOf),
    `${passed} passed, ${failed} failed${counts && ` (${counts})`}, ${total} in all`,
    ...Object.entries(passAtK).map(([k, score]) => `pass@${k} = ${score.toFixed(4)} over ${tasks} tasks`),
  ].join("\n");
}
