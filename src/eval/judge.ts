import { structuredPatch } from "diff";
import type { RunResult } from "sandglass";
import { clip } from "../integrations/clip.ts";
import type { EvalCase, Expectation, Verdict } from "./types.ts";

export interface Judgement {
  readonly verdict: Verdict;
  readonly reason: string;
  readonly diff: string;
  readonly missingModule?: string;
}

const MAX_DIFF_EDITS = 500;
const MAX_DIFF_CHARACTERS = 8000;
const MAX_REASON_CHARACTERS = 300;

/** How the runtimes say that a module, a program, a call or the network is missing. */
const LACK =
  /(is not (available|supported|a git command) in|too large for) this sandbox|[Tt]his sandbox (does not|has TCP)|that the sandbox does not|network: \{ allow \}|Cannot find (module|package) '[^./]|: command not found|coder \w+ not available|(Function|Operation) not (implemented|supported)/;
/** The name in such a line. */
const MISSING =
  /No module named '([\w-]+)|Cannot find (?:module|package) '([^./][^']*)'|([\w.+-]+): command not found|^(?:\w+Error: )?([\w.:]+) is not (?:available|supported)/m;
/** A package that lacks a part of itself. */
const GAP_IN_PACKAGE = /\/site-packages\/.*\n(?: {4}.*\n)*(ModuleNotFoundError: .*)/;
/** A test that wanted numpy's default integer to be Linux's. */
const NARROW_INTEGERS = /\bint32\b.{0,80}\bint64\b|\bint64\b.{0,80}\bint32\b|dtypes? == ['"]int64/s;
const FAILED_ASSERTION = /^(\w+\.)?AssertionError\b|^Assertion failed|^FAILED \(failures=\d+\)|Assertion `.*' failed/m;
const ERROR_LINE = /^[\w.]*(Error|Exception|Exit|Interrupt)\b|\berror: /;

const LIMIT_REASONS: Readonly<Record<string, string>> = {
  timeout: "ran out of time",
  fuel: "ran out of fuel",
  memory: "ran out of memory",
  disk: "ran out of disk",
  output: "wrote too much output",
  stack: "ran out of stack",
  processes: "started too many processes",
};

function diffOf(name: string, expected: string, actual: string): string {
  const options = { context: 2, maxEditLength: MAX_DIFF_EDITS };
  const signed = (sign: string, text: string): string[] => text.split("\n", MAX_DIFF_EDITS).map((line) => sign + line);
  const lines = structuredPatch("", "", expected, actual, "", "", options)?.hunks.flatMap((hunk) => [
    `@@ -${hunk.oldStart},${hunk.oldLines} +${hunk.newStart},${hunk.newLines} @@`,
    ...hunk.lines,
  ]) ?? [...signed("-", expected), ...signed("+", actual)];
  return clip([`--- expected ${name}`, `+++ actual ${name}`, ...lines, ""].join("\n"), MAX_DIFF_CHARACTERS);
}

/** Each text that is not as expected, by name. */
function differences({ files }: EvalCase, expect: Expectation, { stdout, artifacts }: RunResult): Map<string, string> {
  const found = new Map<string, string>();
  if (expect.stdout !== undefined && stdout !== expect.stdout)
    found.set("stdout", diffOf("stdout", expect.stdout, stdout));
  for (const [path, expected] of Object.entries(expect.files ?? {})) {
    const name = path.replace(/^(\/workspace|\.)\//, "");
    const written = Object.hasOwn(artifacts, name) ? artifacts[name] : undefined;
    const actual = written ? new TextDecoder("utf-8", { ignoreBOM: true }).decode(written) : files?.[path];
    if (actual !== expected) found.set(`the file ${path}`, diffOf(path, expected, actual ?? ""));
  }
  return found;
}

function lineOf(text: string, pattern: RegExp): string | undefined {
  const line = text.split("\n").findLast((each) => pattern.test(each.slice(0, 2000)));
  return line?.trim().slice(0, MAX_REASON_CHARACTERS);
}

/** What is wrong apart from texts that differ. */
function faultOf(expect: Expectation, { exitCode, stderr }: RunResult, hasFinished: boolean): string | undefined {
  const { exitCode: expected = 0, stderrEmpty, stderrIncludes = "" } = expect;
  if (exitCode !== expected) return `exit code ${exitCode}, not ${expected}`;
  if (!hasFinished) return "exited before its tests finished";
  if (stderrEmpty && stderr !== "") return "stderr is not empty";
  return stderr.includes(stderrIncludes) ? undefined : `stderr lacks ${JSON.stringify(stderrIncludes)}`;
}

function explain(fault: string, { exitCode, stoppedBy, stderr }: RunResult, isCrash: boolean): Omit<Judgement, "diff"> {
  const limit = stoppedBy && LIMIT_REASONS[stoppedBy];
  if (limit) return { verdict: stoppedBy as Verdict, reason: limit };
  const ending = stderr.slice(-MAX_DIFF_CHARACTERS);
  const lack = lineOf(stderr, LACK) ?? GAP_IN_PACKAGE.exec(ending)?.[1];
  const missingModule = MISSING.exec(stderr)?.slice(1).find(Boolean)?.slice(0, MAX_REASON_CHARACTERS);
  if (lack) return { verdict: "unsupported", reason: lack, missingModule };
  if (NARROW_INTEGERS.test(ending))
    return { verdict: "unsupported", reason: "numpy's default integer has 32 bits here" };
  const assertion = lineOf(stderr, FAILED_ASSERTION);
  if (assertion) return { verdict: "wrong_answer", reason: assertion };
  if (isCrash || exitCode === null) return { verdict: "error", reason: lineOf(stderr, ERROR_LINE) ?? fault };
  return { verdict: "wrong_answer", reason: fault };
}

const PASSED: Judgement = { verdict: "passed", reason: "", diff: "" };

/** `result.stdout` is without the finished line. */
export function judge(entry: EvalCase, result: RunResult, hasFinished: boolean): Judgement {
  const { expect = {}, endsBy } = entry;
  if (endsBy) {
    const end = result.stoppedBy ?? (result.ok ? "ok" : "error");
    if (endsBy.includes(end)) return PASSED;
    return { ...explain(`ended by ${end}, not ${endsBy.join(" or ")}`, result, !result.ok), diff: "" };
  }
  const texts = differences(entry, expect, result);
  const fault = faultOf(expect, result, hasFinished) ?? (texts.size > 0 && `${[...texts.keys()].join(", ")} differs`);
  if (!fault) return PASSED;
  const isCrash = !hasFinished || (!result.ok && result.exitCode !== expect.exitCode);
  return { ...explain(fault, result, isCrash), diff: [...texts.values()].join("") };
}
