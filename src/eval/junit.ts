import type { CaseResult } from "./types.ts";

/** What XML 1.0 forbids even as a reference, and the control characters that would reach a terminal. */
const UNFIT = /[^\t\n\r\x20-\x7e\xa0-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu;

function escaped(text: string, special = /[<>&"\r]/g): string {
  return text
    .replace(UNFIT, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`)
    .replace(special, (character) => `&#${character.charCodeAt(0)};`);
}

const attribute = (text: string): string => `"${escaped(text, /[<>&"\t\n\r]/g)}"`;
const seconds = (ms: number): string => `"${(ms / 1000).toFixed(3)}"`;
const isFailure = ({ verdict }: CaseResult): boolean => verdict === "wrong_answer";

function testCase(result: CaseResult, suite: string): string {
  const { id, task = suite, passed, verdict, reason, diff, stdout, stderr, durationMs } = result;
  const start = `    <testcase name=${attribute(id)} classname=${attribute(task)} time=${seconds(durationMs)}`;
  if (passed) return `${start}/>`;
  const kind = isFailure(result) ? "failure" : "error";
  return [
    `${start}>`,
    `      <${kind} type=${attribute(verdict)} message=${attribute(reason)}>${escaped(diff)}</${kind}>`,
    `      <system-out>${escaped(stdout)}</system-out>`,
    `      <system-err>${escaped(stderr)}</system-err>`,
    "    </testcase>",
  ].join("\n");
}

/** A JUnit XML report. A wrong answer is a failure, and every other verdict but a pass is an error. */
export function toJUnit(results: readonly CaseResult[], suite = "sandglass"): string {
  const failures = results.filter(isFailure).length;
  const errors = results.filter(({ passed }) => !passed).length - failures;
  const time = seconds(results.reduce((sum, { durationMs }) => sum + durationMs, 0));
  const totals = `tests="${results.length}" failures="${failures}" errors="${errors}" time=${time}`;
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites ${totals}>`,
    `  <testsuite name=${attribute(suite)} ${totals}>`,
    ...results.map((result) => testCase(result, suite)),
    "  </testsuite>",
    "</testsuites>\n",
  ].join("\n");
}
