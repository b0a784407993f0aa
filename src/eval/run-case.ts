import { type Language, type RunOptions, type RunResult, run, SandboxError, type Workspace } from "sandglass";
import { clip } from "../integrations/clip.ts";
import { fingerprintOf } from "./fingerprint.ts";
import { type Judgement, judge } from "./judge.ts";
import type { CaseLimits, CaseResult, EvalCase } from "./types.ts";

export type CaseOptions = RunOptions & Workspace;

const MAX_KEPT_CHARACTERS = 8000;
const NOT_RUN = { exitCode: null, stoppedBy: null, stdout: "", stderr: "", durationMs: 0, fuelUsed: 0 };
/** Faults of the host, which would be the same for every case. */
const FATAL_CODES = ["unavailable", "closed", "corrupt", "not_found"];

/** A program that is meant to hit a limit gets small ones. */
function limitsOf({ endsBy, limits }: EvalCase): CaseLimits | undefined {
  if (!endsBy) return limits;
  const timeoutMs = endsBy.includes("timeout") ? 1000 : 5000;
  return { timeoutMs, memoryBytes: 64 << 20, diskBytes: 16 << 20, maxOutputBytes: 256 << 10, ...limits };
}

/** Gives each case's fingerprint under these options. Secrets' values are left out, since results are stored. */
export function fingerprinter(options: CaseOptions): (entry: EvalCase) => string {
  const { signal: _signal, store: _store, labels: _labels, secrets = {}, from = "", ...rest } = options;
  const start = typeof from === "string" ? from : fingerprintOf(new TextDecoder("latin1").decode(from));
  const settings = Object.entries(rest).filter(([, value]) => typeof value !== "function");
  const common = JSON.stringify([settings.sort(), Object.keys(secrets), start]);
  return (entry): string => fingerprintOf(common + JSON.stringify(entry));
}

function withoutLine(result: RunResult, line: string | undefined): [RunResult, hasFinished: boolean] {
  const at = line === undefined ? -1 : result.stdout.lastIndexOf(`${line}\n`);
  if (line === undefined || at < 0) return [result, line === undefined];
  const stdout = result.stdout.slice(0, at) + result.stdout.slice(at + line.length + 1);
  return [Object.assign(result, { stdout }), true];
}

/** Runs one case in a sandbox of its own. Nothing if the signal stopped it. */
export async function runCase(
  entry: EvalCase,
  options: CaseOptions,
  fingerprint: string,
): Promise<CaseResult | undefined> {
  const { id, task, language, code, stdin, files } = entry;
  const resultOf = (
    { verdict, reason, diff }: Judgement,
    { exitCode, stoppedBy, stdout, stderr, durationMs, fuelUsed }: Pick<RunResult, keyof typeof NOT_RUN>,
  ): CaseResult => ({
    id,
    ...(task !== undefined && { task }),
    passed: verdict === "passed",
    verdict,
    reason,
    diff,
    exitCode,
    stoppedBy,
    stdout: clip(stdout, MAX_KEPT_CHARACTERS),
    stderr: clip(stderr, MAX_KEPT_CHARACTERS),
    durationMs: Math.round(durationMs * 10) / 10,
    fuelUsed,
    fingerprint,
  });
  try {
    const ran = await run({ language: language as Language, code }, { stdin, files, ...limitsOf(entry), ...options });
    if (ran.stoppedBy === "abort") return undefined;
    const [result, hasFinished] = withoutLine(ran, entry.expect?.finishedLine);
    return resultOf(judge(entry, result, hasFinished), result);
  } catch (error) {
    if (!(error instanceof SandboxError) || FATAL_CODES.includes(error.code)) throw error;
    const verdict = error.code === "unsupported" ? "unsupported" : error.code === "quota" ? "disk" : "error";
    return resultOf({ verdict, reason: `${error.message} ${error.hint}`, diff: "" }, NOT_RUN);
  }
}
