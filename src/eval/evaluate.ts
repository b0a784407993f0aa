import { run } from "sandglass";
import { anySignal } from "../any-signal.ts";
import { invalid } from "../integrations/option-checks.ts";
import type { CaseOptions } from "./attempt.ts";
import { checkCase, isObject } from "./check-case.ts";
import { enginesOf } from "./engines.ts";
import { References } from "./references.ts";
import { fingerprinter, runCase } from "./run-case.ts";
import { summarize } from "./summary.ts";
import type { CaseResult, EvalCase, EvalOptions, Report } from "./types.ts";

/** As many as the pool has workers by default. */
const MAX_AT_ONCE = 16;

function cores(): number {
  return globalThis.navigator?.hardwareConcurrency ?? process.getBuiltinModule("node:os").availableParallelism();
}

function demand(condition: boolean, name: string, expected: string): void {
  if (!condition) throw invalid(name, expected);
}

const isCount = (value: number): boolean => Number.isInteger(value) && value > 0;

/** Runs each case in a fresh sandbox. A signal ends it early, with the results so far. */
export async function evaluate(cases: readonly EvalCase[], options: EvalOptions = {}): Promise<Report> {
  demand(Array.isArray(cases) && cases.every(isObject), "cases", "an array of cases, as readCases gives");
  demand(isObject(options), "options", "an object");
  const { concurrency = Math.min(cores(), MAX_AT_ONCE), k, resume = [], onResult, signal, ...given } = options;
  demand(isCount(concurrency), "concurrency", "a whole number above 0");
  demand(k === undefined || (Array.isArray(k) && k.every(isCount)), "k", "an array of whole numbers above 0");
  demand(Array.isArray(resume) && resume.every(isObject), "resume", "an array of results");
  demand(onResult === undefined || typeof onResult === "function", "onResult", "a function");
  demand(signal === undefined || signal instanceof AbortSignal, "signal", "an AbortSignal");
  demand(!("files" in given || "stdin" in given), "files and stdin", "fields of a case, not options");
  const checked = cases.map((fields, index) =>
    checkCase({ fields: { ...fields }, place: `Case ${index + 1}` }, index + 1),
  );

  const failure = new AbortController();
  const stop = signal ? anySignal([signal, failure.signal]) : failure.signal;
  const shared: CaseOptions = Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined));
  // A run that is stopped before it starts checks the options, and costs nothing.
  await run(["true"], { ...shared, onAudit: undefined, signal: AbortSignal.abort() });

  const fingerprintOf = fingerprinter(shared);
  const fingerprints = checked.map(fingerprintOf);
  const earlier = new Map(resume.map((result: CaseResult) => [result.fingerprint, result]));
  const slots = checked.map(({ source }, index) => {
    const kept = earlier.get(fingerprints[index] as string);
    return kept && source ? { ...kept, source } : kept;
  });
  const { passed, failed } = summarize(slots.filter((result) => result !== undefined));
  const progress = { done: passed + failed, total: cases.length, passed, failed };
  const queue = [...checked.entries()].filter(([index]) => !slots[index]).values();
  const references = new References(
    checked.filter((_, index) => !slots[index]),
    fingerprintOf,
  );

  async function work(): Promise<void> {
    // A signal of its own, since Node warns of more than ten listeners on one.
    const own = { ...shared, signal: anySignal([stop]) };
    for (const [index, entry] of queue) {
      const result = stop.aborted ? undefined : await runCase(entry, own, references, fingerprints[index] as string);
      if (!result) return;
      slots[index] = result;
      progress.done++;
      progress[result.passed ? "passed" : "failed"]++;
      onResult?.(result, { ...progress });
    }
  }
  const lanes = Array.from({ length: Math.min(concurrency, cases.length) }, work);
  await Promise.all(lanes.map((lane) => lane.catch((error: unknown) => failure.abort(error))));
  failure.signal.throwIfAborted();
  const results = slots.filter((result) => result !== undefined);
  const engines = checked.some(({ source }) => source) && { engines: await enginesOf(checked, shared) };
  return { ...summarize(results, k), ...engines, cancelled: results.length < cases.length, results };
}
