import { type RunResult, SandboxError } from "sandglass";
import { clip } from "../integrations/clip.ts";
import { type Attempt, attempt, type CaseOptions } from "./attempt.ts";
import { optionsFor } from "./budgets.ts";
import { fingerprintOf } from "./fingerprint.ts";
import type { References } from "./references.ts";
import type { CaseResult, EvalCase } from "./types.ts";

const MAX_KEPT_CHARACTERS = 8000;
const LONG_CHARACTERS = 4096;
const NOT_RUN = { exitCode: null, stoppedBy: null, stdout: "", stderr: "", durationMs: 0, fuelUsed: 0 };
/** Faults of the host, which would be the same for every case. */
const FATAL_CODES = ["unavailable", "closed", "corrupt", "not_found"];

type Outcome = Omit<Attempt, "result"> & { readonly result: Pick<RunResult, keyof typeof NOT_RUN> };

/** Gives each case's fingerprint under these options. Secrets' values are left out, since results are stored. */
export function fingerprinter(options: CaseOptions): (entry: EvalCase) => string {
  const { signal: _signal, store: _store, labels: _labels, secrets = {}, from = "", ...rest } = options;
  const start = typeof from === "string" ? from : fingerprintOf(new TextDecoder("latin1").decode(from));
  const settings = Object.entries(rest).filter(([, value]) => typeof value !== "function");
  const common = JSON.stringify([settings.sort(), Object.keys(secrets), start]);
  // A benchmark's samples share their task's tests, which may be megabytes.
  const digests = new Map<string, string>();
  function shorten(_key: string, value: unknown): unknown {
    if (typeof value !== "string" || value.length < LONG_CHARACTERS) return value;
    if (!digests.has(value)) digests.set(value, fingerprintOf(value));
    return digests.get(value);
  }
  return ({ source, ...entry }): string => {
    // How many other tasks have samples is no reason to run this one again.
    const own = source ? { ...entry, source: { ...source, tasksWithoutSamples: undefined } } : entry;
    return fingerprintOf(common + JSON.stringify(own, source && shorten));
  };
}

/** A sample that fails where the reference fails too has not been shown to be wrong. */
function excused(outcome: Outcome, { verdict, reason, missingModule }: Attempt, isReference = false): Outcome {
  if (isReference) return { ...outcome, verdict, reason, missingModule };
  return { ...outcome, verdict: "unsupported", reason: `the reference fails here too: ${reason}`, missingModule };
}

/** Most samples pass on the least budget, and their reference is then never run. */
async function withReference(entry: EvalCase, options: CaseOptions, references: References): Promise<Outcome> {
  const keeps = entry.reference?.keeps ?? [];
  const least = optionsFor(entry, options);
  const first = keeps.length === 0 ? await attempt(entry, least) : undefined;
  if (first && (first.verdict === "passed" || first.result.stoppedBy === "abort" || !entry.reference)) return first;

  const reference = await references.of(entry, options);
  if (reference.result.stoppedBy === "abort") return reference;
  if (reference.verdict !== "passed") return excused(first ?? reference, reference, entry.source?.isReference);
  const full = optionsFor(entry, options, reference.result.fuelUsed);
  if (first && (first.verdict !== "fuel" || full.fuel === least.fuel)) return first;
  const kept = keeps.map((path) => [path, reference.result.artifacts[path] ?? new Uint8Array()]);
  return attempt(entry, { ...full, files: { ...full.files, ...Object.fromEntries(kept) } });
}

function refusal(error: unknown): Outcome {
  if (!(error instanceof SandboxError) || FATAL_CODES.includes(error.code)) throw error;
  const verdict = error.code === "unsupported" ? "unsupported" : error.code === "quota" ? "disk" : "error";
  return { verdict, reason: `${error.message} ${error.hint}`, diff: "", result: NOT_RUN };
}

/** Runs one case in a sandbox of its own. Nothing if the signal stopped it. */
export async function runCase(
  entry: EvalCase,
  options: CaseOptions,
  references: References,
  fingerprint: string,
): Promise<CaseResult | undefined> {
  const { id, task, source, expect } = entry;
  const outcome = await withReference(entry, options, references).catch(refusal);
  references.release(entry);
  const { verdict, reason, diff, basePassed = false, failedTest, missingModule, result } = outcome;
  if (result.stoppedBy === "abort") return undefined;
  return {
    id,
    ...(task !== undefined && { task }),
    passed: verdict === "passed",
    ...(expect?.baseLine !== undefined && { basePassed }),
    verdict,
    reason,
    diff,
    ...(failedTest && { failedTest }),
    ...(missingModule !== undefined && { missingModule }),
    exitCode: result.exitCode,
    stoppedBy: result.stoppedBy,
    stdout: clip(result.stdout, MAX_KEPT_CHARACTERS),
    stderr: clip(result.stderr, MAX_KEPT_CHARACTERS),
    durationMs: Math.round(result.durationMs * 10) / 10,
    fuelUsed: result.fuelUsed,
    ...(source && { source }),
    fingerprint,
  };
}
