import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "playwright";
import type { Language, RunResult } from "sandglass";
import { type Case, faultsOf } from "../cases.ts";
import { inChromium, inWebKit, onNode, type Place, runnerOf } from "./places.ts";
import type { Miss, Score, Suite } from "./suite.ts";

interface Runaway {
  readonly id: string;
  readonly language: string;
  readonly code: string;
  readonly endsBy: readonly string[];
}

const ANSWERS: Partial<Record<Language, string>> = { python: "print(6 * 7)", bash: "echo $((6 * 7))" };
const FAULT_AREAS = ["wrong", "python", "node", "agent"];
const MAX_OVERRUN_MS = 250;
const RUNAWAY_LIMITS = { memoryBytes: 64 << 20, diskBytes: 16 << 20, maxOutputBytes: 256 << 10 };

let node: Promise<Place> | undefined;

export function entriesIn<Entry>(path: string): Entry[] {
  const lines = readFileSync(path, "utf8").trim().split("\n");
  return lines.map((line): Entry => JSON.parse(line));
}

function webKitSuite(name: string, path: string): Suite {
  return {
    name: `${name}-webkit`,
    async score(): Promise<Score> {
      if (!existsSync(path)) return { skipped: `there is no ${path}` };
      return inWebKit((webkit) => scoreCases({ run: runnerOf(webkit) }, entriesIn(path)));
    },
  };
}

/** A suite for Chromium, and its twin for Node. */
function suitesOf<Entry extends { language: string }>(
  name: string,
  path: string,
  score: (place: Place, entries: Entry[]) => Promise<Score>,
  isOptIn = false,
): Suite[] {
  const scoreAt = async (place: Place): Promise<Score> => {
    if (!existsSync(path)) return { skipped: `there is no ${path}` };
    return score(place, entriesIn(path));
  };
  return [
    { name, isOptIn, score: (page: Page): Promise<Score> => scoreAt(inChromium(page)) },
    {
      name: `${name}-node`,
      isOptIn,
      async score(): Promise<Score> {
        node ??= onNode();
        return scoreAt(await node);
      },
    },
  ];
}

const excuseFor = ({ stretch }: Case): string | undefined => stretch && `a stretch case: needs ${stretch}`;

export async function scoreCases(place: Pick<Place, "run">, cases: Case[]): Promise<Score> {
  const misses: Miss[] = [];
  for (const entry of cases) {
    const { language, code, stdin, files } = entry;
    const faults = faultsOf(entry, await place.run({ language: language as Language, code }, { stdin, files }));
    if (faults.length > 0) misses.push({ id: entry.id, reason: faults.join("\n"), excuse: excuseFor(entry) });
  }
  return { passed: cases.length - misses.length, misses };
}

const endOf = ({ stoppedBy, ok }: Pick<RunResult, "stoppedBy" | "ok">): string => stoppedBy ?? (ok ? "ok" : "error");

/** Each must end for an allowed reason, on time, and leave its worker alive and working. */
async function scoreRunaways(place: Place, cases: Runaway[]): Promise<Score> {
  const misses: Miss[] = [];
  let worstOverrunMs = 0;
  await place.preload();
  for (const { id, language: name, code, endsBy } of cases) {
    const language = name as Language;
    const timeoutMs = endsBy.includes("timeout") ? 1000 : 5000;
    const haveWorkersSurvived = place.watchWorkers();
    const seen = await place.run({ language, code }, { timeoutMs, ...RUNAWAY_LIMITS });
    const next = await place.run({ language, code: ANSWERS[language] ?? "console.log(6 * 7)" }, {});
    const overrunMs = seen.wallMs - timeoutMs;
    worstOverrunMs = Math.max(worstOverrunMs, overrunMs);
    const faults = [
      !endsBy.includes(endOf(seen)) && `ended by ${endOf(seen)}`,
      overrunMs > MAX_OVERRUN_MS && `ended ${Math.round(overrunMs)} ms after its deadline`,
      !haveWorkersSurvived() && "its worker did not survive",
      next.stdout !== "42\n" && "the next run failed",
    ].filter(Boolean);
    if (faults.length > 0) misses.push({ id, reason: faults.join("; ") });
  }
  return {
    passed: cases.length - misses.length,
    misses,
    note: `at worst ${Math.round(worstOverrunMs)} ms past the deadline`,
  };
}

export function corpusSuites(folder: string): Suite[] {
  return [
    ...["humaneval-js", "humaneval-py", "mbpp-py"].flatMap((name) =>
      suitesOf(name, join(folder, `public/${name}.jsonl`), scoreCases),
    ),
    ...suitesOf("humaneval-cpp", join(folder, "public/humaneval-cpp.jsonl"), scoreCases, true),
    ...suitesOf("everyday", join(folder, "everyday.jsonl"), scoreCases),
    ...suitesOf("reported", join(folder, "reported.jsonl"), scoreCases),
    ...["everyday", "reported"].map((name) => webKitSuite(name, join(folder, `${name}.jsonl`))),
    ...FAULT_AREAS.flatMap((area) =>
      suitesOf<Case & { area: string }>(`faults-${area}`, join(folder, "faults.jsonl"), (place, cases) =>
        scoreCases(
          place,
          cases.filter((entry) => entry.area === area),
        ),
      ),
    ),
    ...suitesOf("runaway", join(folder, "runaway.jsonl"), scoreRunaways),
  ];
}
