import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "playwright";
import type { Language, Limits, RunResult } from "sandglass";
import { type Case, faultsOf } from "../cases.ts";
import type { Miss, Score, Suite } from "./suite.ts";

interface Runaway {
  readonly id: string;
  readonly language: string;
  readonly code: string;
  readonly endsBy: readonly string[];
}

type Snippet = { language: Language; code: string };
type Options = Pick<Case, "stdin" | "files"> & Limits & { diskBytes?: number };
type Outcome = RunResult & { wallMs: number };

/** A host on which the package runs. */
interface Place {
  run(command: Snippet, options: Options): Promise<Outcome>;
  preload(): Promise<void>;
  /** Returns a function that tells whether the workers of this moment still live. */
  watchWorkers(): () => boolean;
}

const LANGUAGES: Language[] = ["javascript", "typescript", "python", "bash"];
const ANSWERS: Partial<Record<Language, string>> = { python: "print(6 * 7)", bash: "echo $((6 * 7))" };
const MAX_OVERRUN_MS = 250;
const RUNAWAY_LIMITS = { memoryBytes: 64 << 20, diskBytes: 16 << 20, maxOutputBytes: 256 << 10 };

const isCompiled = ({ language }: Snippet): boolean => !LANGUAGES.includes(language);

let node: Promise<Place> | undefined;

/** A suite for Chromium, and its twin for Node. */
function suitesOf<Entry extends { language: string }>(
  name: string,
  path: string,
  score: (place: Place, entries: Entry[]) => Promise<Score>,
  isOptIn = false,
): Suite[] {
  const scoreAt = async (place: Place): Promise<Score> => {
    if (!existsSync(path)) return { skipped: `there is no ${path}` };
    const entries = readFileSync(path, "utf8")
      .trim()
      .split("\n")
      .map((line): Entry => JSON.parse(line));
    return score(place, entries);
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

function inChromium(page: Page): Place {
  return {
    async run(command: Snippet, options: Options): Promise<Outcome> {
      const { artifacts, ...result } = await page.evaluate(
        async ({ command, options, compiler }) => {
          const runtimes = compiler ? [(await import(compiler)).clang()] : [];
          const start = performance.now();
          const result = await sandglass.run(command, { ...options, runtimes });
          const wallMs = performance.now() - start;
          const artifacts = Object.entries(result.artifacts).map(([path, bytes]) => [path, [...bytes]] as const);
          return { ...result, wallMs, artifacts };
        },
        { command, options, compiler: isCompiled(command) ? "/dist/clang.js" : undefined },
      );
      return {
        ...result,
        artifacts: Object.fromEntries(artifacts.map(([path, bytes]) => [path, Uint8Array.from(bytes)])),
      };
    },
    preload: (): Promise<void> => page.evaluate((languages) => sandglass.preload(languages), LANGUAGES),
    watchWorkers(): () => boolean {
      const workers = page.workers();
      return (): boolean => workers.length > 0 && workers.every((worker) => page.workers().includes(worker));
    },
  };
}

async function onNode(): Promise<Place> {
  let deaths = 0;
  process.on("worker", (worker) => worker.once("exit", () => deaths++));
  const { run, preload } = await import("../built-package.ts");
  const { clang }: typeof import("sandglass/clang") = await import(
    new URL("../../dist/clang.node.js", import.meta.url).href
  );
  return {
    async run(command: Snippet, options: Options): Promise<Outcome> {
      const start = performance.now();
      const result = await run(command, { ...options, runtimes: isCompiled(command) ? [clang()] : [] });
      return { ...result, artifacts: result.artifacts, wallMs: performance.now() - start };
    },
    preload: (): Promise<void> => preload(LANGUAGES),
    watchWorkers(): () => boolean {
      const before = deaths;
      return (): boolean => deaths === before;
    },
  };
}

async function scoreCases(place: Place, cases: Case[]): Promise<Score> {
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
    ...suitesOf("runaway", join(folder, "runaway.jsonl"), scoreRunaways),
  ];
}
