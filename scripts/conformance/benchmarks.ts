import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Worker } from "node:worker_threads";
import type { CaseResult, EvalCase, EvalOptions, Report } from "sandglass/eval";
import { builtFileOf } from "../build/subpaths.ts";
import { hasBubblewrap, runNatively } from "./native.ts";
import type { Miss, Score, Suite } from "./suite.ts";

export interface BenchmarkOptions {
  readonly corpus: string;
  readonly packages: string;
  /** A CPython of 3.12 or later, which for BigCodeBench has the same packages. */
  readonly python: string | undefined;
}

const GPT4_FILES = ["HumanEvalPlus", "humaneval-gpt4-samples"];
const GPT4_BASE_PASSES = 140;

const built = <Exports>(specifier: string): Promise<Exports> =>
  import(new URL(`../../dist/${builtFileOf(specifier, "node")}`, import.meta.url).href);

/** Published benchmarks in their own files, as `sandglass eval` scores them on Node. */
export function benchmarkSuites({ corpus, packages, python }: BenchmarkOptions): Suite[] {
  const pathOf = (name: string): string => join(corpus, `published/${name}.jsonl.gz`);
  const native = python !== undefined && hasBubblewrap() ? python : undefined;

  async function evaluated(names: readonly string[], options?: EvalOptions): Promise<[EvalCase[], Report]> {
    const { evaluate, readCases } = await built<typeof import("sandglass/eval")>("sandglass/eval");
    const cases = await readCases(...names.map((name) => readFileSync(pathOf(name))));
    return [cases, await evaluate(cases, options)];
  }

  function suite(name: string, files: readonly string[], score: () => Promise<Score>): Suite {
    const missing = files.map(pathOf).find((path) => !existsSync(path));
    return { name, score: async () => (missing ? { skipped: `there is no ${missing}` } : score()) };
  }

  async function missOf(entry: EvalCase, { id, verdict, reason }: CaseResult, mayLack: boolean): Promise<Miss> {
    const miss = { id, reason: `${verdict}: ${reason}` };
    if (mayLack && verdict === "unsupported") return { ...miss, excuse: miss.reason };
    const failsToo = native !== undefined && !(await runNatively(native, entry)).passed;
    return failsToo ? { ...miss, excuse: "it fails natively too" } : miss;
  }

  async function scoreReferences(file: string, options?: EvalOptions): Promise<Score> {
    const [cases, { results, passed, verdicts }] = await evaluated([file], options);
    const misses: Miss[] = [];
    for (const [index, result] of results.entries()) {
      if (!result.passed) misses.push(await missOf(cases[index] as EvalCase, result, options !== undefined));
    }
    if (passed < results.length / 2) misses.push({ id: file, reason: "fewer than half pass" });
    return { passed, misses, note: JSON.stringify(verdicts) };
  }

  async function scoreSamples(): Promise<Score> {
    if (!native) return { skipped: "it needs bubblewrap, and --python PATH" };
    const [cases, { results, base, passed }] = await evaluated(GPT4_FILES);
    const misses: Miss[] = [];
    for (const [index, ours] of results.entries()) {
      const theirs = await runNatively(native, cases[index] as EvalCase);
      if (ours.passed === theirs.passed && ours.basePassed === theirs.basePassed) continue;
      const excuse = theirs.timedOut || ours.verdict === "fuel" ? "only one of the two ran out of time" : undefined;
      misses.push({ id: ours.id, reason: `${ours.verdict} here, and natively ${JSON.stringify(theirs)}`, excuse });
    }
    const same = results.length - misses.length;
    if (base?.passed !== GPT4_BASE_PASSES) misses.push({ id: "the base tests", reason: `${base?.passed} pass` });
    return { passed: same, misses, note: `${base?.passed} pass the base tests, and ${passed} the plus tests too` };
  }

  async function scoreUnderLoad(): Promise<Score> {
    const [, quiet] = await evaluated(GPT4_FILES);
    const spinners = [0, 1].map(() => new Worker("for (;;);", { eval: true }));
    const [, busy] = await evaluated(GPT4_FILES).finally(() => Promise.all(spinners.map((each) => each.terminate())));
    const describe = (result?: CaseResult): string => `${result?.verdict} on ${result?.fuelUsed} units`;
    const misses = quiet.results.flatMap((result, index) => {
      const [first, second] = [describe(result), describe(busy.results[index])];
      return first === second ? [] : { id: result.id, reason: `${first}, and under load ${second}` };
    });
    return { passed: quiet.total - misses.length, misses, note: "the same verdict and fuel" };
  }

  async function scoreBigCodeBench(): Promise<Score> {
    if (!existsSync(packages)) return { skipped: `there is no ${packages}` };
    const { pythonPackages } = await built<typeof import("sandglass/python-packages")>("sandglass/python-packages");
    return scoreReferences("BigCodeBench", { runtimes: [pythonPackages({ url: packages })] });
  }

  return [
    suite("eval-gpt4", GPT4_FILES, scoreSamples),
    suite("eval-under-load", GPT4_FILES, scoreUnderLoad),
    ...["HumanEvalPlus", "MbppPlus", "mbpp", "cruxeval"].map((file) =>
      suite(`eval-${file.toLowerCase()}`, [file], () => scoreReferences(file)),
    ),
    suite("eval-bigcodebench", ["BigCodeBench"], scoreBigCodeBench),
  ];
}
