import { type Command, type RunResult, run } from "sandglass";
import { languageNamed } from "../protocol/languages.ts";
import type { CaseOptions } from "./attempt.ts";
import type { CaseLimits, EvalCase } from "./types.ts";

// A benchmark's own harness gives a sample some seconds, so its score depends on the machine and on what else is running.
// Here a sample gets fuel, and a clock and random numbers that are the same everywhere. Time is only a backstop.

/** What any sample gets, since a right one may be far slower than a reference that takes no time: some 10 s of work. */
const MIN_FUEL = 3e10;
/** A shell's unit of fuel takes longer, and C++'s fuel includes the compiler's. */
const MIN_FUEL_BY_LANGUAGE: Readonly<Record<string, number>> = { bash: 5e9, c: 1e11, cpp: 1e11 };
const TIMES_REFERENCE = 10;
const REFERENCE_FUEL = 2e12;
/** A twentieth of a laptop's speed. */
const SLOWEST_FUEL_PER_MS = 1e5;
/** Far below that, so that a busy machine is not taken for a program that only waits. */
const IDLE_FUEL_PER_MS = 1e4;
const SLACK_MS = 60_000;

/** A program that is meant to hit a limit gets small ones. */
function runawayLimits(endsBy: readonly string[]): CaseLimits {
  const timeoutMs = endsBy.includes("timeout") ? 1000 : 5000;
  return { timeoutMs, memoryBytes: 64 << 20, diskBytes: 16 << 20, maxOutputBytes: 256 << 10 };
}

/** How long the slowest machine takes to burn that much. It has a bound, since fuel may be unlimited. */
const slowestMsFor = (fuel: number): number => Math.ceil(Math.min(fuel, REFERENCE_FUEL) / SLOWEST_FUEL_PER_MS);

function fuelled(entry: EvalCase, options: CaseOptions, budget: number, referenceFuel = 0): CaseOptions {
  const fuel = options.fuel ?? budget;
  const backstopMs = SLACK_MS + slowestMsFor(referenceFuel);
  // A deterministic run has no network.
  const deterministic = (options.network ?? "none") === "none";
  return { backstopMs, deterministic, files: entry.files, ...entry.limits, fuel, ...options };
}

/** The options for a case's run. The caller's come first, and then the case's own limits. */
export function optionsFor(entry: EvalCase, options: CaseOptions, referenceFuel = 0): CaseOptions {
  const { endsBy, source, reference, tests, files, limits } = entry;
  if (!source && !reference && !tests) return { files, ...(endsBy && runawayLimits(endsBy)), ...limits, ...options };
  if (source?.isReference && !reference) return fuelled(entry, options, REFERENCE_FUEL);
  const least = (!tests && MIN_FUEL_BY_LANGUAGE[languageNamed(entry.language) ?? ""]) || MIN_FUEL;
  return fuelled(entry, options, Math.max(limits?.fuel ?? least, TIMES_REFERENCE * referenceFuel), referenceFuel);
}

/** The caller's time and fuel are for the samples. */
export function optionsForReference(
  entry: EvalCase,
  { fuel: _fuel, timeoutMs: _time, ...options }: CaseOptions,
): CaseOptions {
  return fuelled(entry, options, REFERENCE_FUEL);
}

/**
 * A program that waits for what never comes burns no fuel, and a timeout with room for all of its budget would keep it
 * for minutes or hours. So a run starts with little time. If it may still have been at work when that ran out, it is
 * run again with more, until it gets no further or has had all the time that the slowest machine would need.
 */
export async function runWithBackstop(command: Command, { backstopMs, ...options }: CaseOptions): Promise<RunResult> {
  if (backstopMs === undefined || options.timeoutMs !== undefined) return run(command, options);
  const longestMs = SLACK_MS + slowestMsFor(options.fuel ?? REFERENCE_FUEL);
  let timeoutMs = Math.min(backstopMs, longestMs);
  let fuelBefore: number | undefined;
  for (;;) {
    const result = await run(command, { ...options, timeoutMs });
    const { timedOut, fuelUsed } = result;
    const isWaiting = fuelUsed < timeoutMs * IDLE_FUEL_PER_MS || fuelUsed === fuelBefore;
    if (!timedOut || isWaiting || timeoutMs === longestMs) return result;
    fuelBefore = fuelUsed;
    timeoutMs = Math.min(2 * Math.max(timeoutMs, slowestMsFor(fuelUsed)), longestMs);
  }
}
