import { availableParallelism } from "node:os";
import { basename, resolve } from "node:path";
import { configure, type Language } from "sandglass";
import { type EvalCase, evaluate, readCases, toJUnit } from "sandglass/eval";
import { LANGUAGES, languageNamed } from "../../protocol/languages.ts";
import { badUsage, type Call, type Command } from "../command.ts";
import { describeReport, progressBar } from "../eval-report.ts";
import { ResultsFile } from "../eval-results.ts";
import { readHostFile, writeHostFile } from "../host-files.ts";
import { DETERMINISTIC_FLAG, FROM_FLAG, limitsOf, POLICY_FLAGS, STORE_FLAG, workspaceOf } from "../options.ts";
import { print, toJson, warn } from "../print.ts";

const count = (text: string): number | undefined => (/^[1-9]\d{0,5}$/.test(text) ? Number(text) : undefined);

function counts(text: string): number[] | undefined {
  const found = text.split(",").map(count);
  return found.includes(undefined) ? undefined : (found as number[]);
}

function shard(text: string): [index: number, of: number] | undefined {
  const [index = 0, of = 0, extra] = text.split("/").map((part) => count(part) ?? 0);
  return index >= 1 && index <= of && extra === undefined ? [index, of] : undefined;
}

/** A task's samples stay together, so that each shard's pass@k is right. */
function shareOf(cases: readonly EvalCase[], [index, of]: readonly [number, number]): EvalCase[] {
  const numbers = new Map<string, number>();
  return cases.filter(({ id, task = id }) => {
    if (!numbers.has(task)) numbers.set(task, numbers.size);
    return (numbers.get(task) as number) % of === index - 1;
  });
}

function checkOutputs(call: Call, inputs: readonly string[]): void {
  if (call.has("resume") && !call.has("out"))
    throw badUsage("--resume needs --out, the file that holds the results so far.");
  const taken = inputs.map((path) => resolve(path));
  for (const flag of ["out", "junit"]) {
    for (const path of call.all(flag)) {
      if (taken.includes(resolve(path)))
        throw badUsage(`--${flag} would overwrite ${path}.`, "Give it a file of its own.");
      taken.push(resolve(path));
    }
  }
}

export const evalCommand: Command = {
  name: "eval",
  operands: "FILE...",
  counts: [1, Number.POSITIVE_INFINITY],
  summary: "Score cases, or a benchmark's problems and samples",
  flags: {
    problems: { value: "FILE", help: "The problems, if FILE is the samples" },
    samples: { value: "FILE", help: "The samples, if FILE is the problems" },
    out: { value: "FILE", short: "o", help: "Write each result as a line of JSON" },
    junit: { value: "FILE", help: "Write JUnit XML" },
    resume: { help: "Keep the results in --out, and run the rest" },
    shard: { value: "I/N", help: "Run part I of N, counted from 1" },
    k: { value: "LIST", short: "k", help: "For pass@k (1,10,100)" },
    jobs: { value: "COUNT", short: "j", help: "Cases at once (one for each core)" },
    json: { help: "Print one summary object" },
    ...POLICY_FLAGS,
    timeout: { value: "TIME", help: "For each case (30s). A benchmark's samples are held to fuel instead" },
    ...DETERMINISTIC_FLAG,
    ...FROM_FLAG,
    ...STORE_FLAG,
  },
  examples: [
    "eval cases.jsonl --junit report.xml",
    "eval HumanEval.jsonl.gz samples.jsonl --out results.jsonl --resume",
    "eval cases.jsonl --shard 2/8 --fuel 5e9 --json",
  ],
  async run(call) {
    const paths = [...call.operands, ...call.all("problems"), ...call.all("samples")];
    const part = call.parsed("shard", shard, "I/N with I from 1 to N, such as 2/8") ?? [1, 1];
    const k = call.parsed("k", counts, "numbers such as 1,10,100");
    const concurrency = call.parsed("jobs", count, "a number above 0") ?? availableParallelism();
    checkOutputs(call, paths);
    const cases = shareOf(await readCases(...paths.map((name) => ({ name, data: readHostFile(name) }))), part);
    const needsClang = cases.some(
      ({ language }) => LANGUAGES[languageNamed(language) as Language].runtime?.name === "clang",
    );
    const options = {
      ...(await workspaceOf(call, needsClang)),
      ...limitsOf(call),
      deterministic: call.has("deterministic") || undefined,
    };
    // Bad limits and paths must show before earlier results are replaced, or hours are spent.
    await evaluate([], options);
    const [out, junit] = [call.text("out"), call.text("junit")];
    if (junit !== undefined) writeHostFile(junit, "");
    const file = out === undefined ? undefined : new ResultsFile(out, call.has("resume"));
    const draw = progressBar();
    configure({ workers: concurrency });
    const report = await evaluate(cases, {
      ...options,
      concurrency,
      k,
      signal: call.signal,
      resume: file?.earlier,
      onResult(result, progress): void {
        file?.add(result);
        draw(progress);
      },
    }).finally(draw);
    const { results, ...summary } = report;
    if (!report.cancelled) file?.finish(results);
    if (junit !== undefined) writeHostFile(junit, toJUnit(results, basename(paths[0] as string)));
    print(call.has("json") ? toJson(summary) : describeReport(report));
    if (report.cancelled)
      warn(`stopped after ${results.length} of ${cases.length} cases${file ? ". Go on with --resume" : ""}`);
    for (const drawn of k?.filter((each) => report.passAtK?.[each] === undefined) ?? [])
      warn(`there is no pass@${drawn}: it needs that many samples for every task`);
    return report.failed > 0 ? 1 : 0;
  },
};
