import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import type { Page } from "playwright";
import { parsePrograms } from "../program-files.ts";
import { hasBubblewrap } from "./native.ts";
import { type NativeResult, runNodeNatively } from "./native-node.ts";
import { openTree, runInCopy } from "./page-tree.ts";
import type { Miss, Score, Suite } from "./suite.ts";

// Real packages beside real Node. Both get the same node_modules, and must end alike. Each run has the default limits,
// but for time: a busy machine would decide the score, so the slowest is reported instead.

const TIMEOUT_MS = 180_000;
/** The share of npm-packages.txt that must agree. */
const TARGET = 0.97;
const RUNS_AT_ONCE = 2;
const CWD = "/workspace/project";

interface Comparison {
  readonly id: string;
  readonly argv: readonly string[];
  readonly files: Readonly<Record<string, string>>;
}

interface Plan {
  readonly folder: string;
  readonly packages: readonly string[];
  readonly comparisons: readonly Comparison[];
  /** What must be equal, beside the exit code. */
  summarize(result: NativeResult): string;
}

/** Once for a list of packages. None of their scripts runs, and nothing native is added. */
function install({ folder, packages }: Plan): void {
  const stamp = `${folder}/installed.txt`;
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === packages.join("\n")) return;
  mkdirSync(folder, { recursive: true });
  writeFileSync(`${folder}/package.json`, "{}");
  const flags = ["--ignore-scripts", "--omit=optional", "--legacy-peer-deps", "--no-audit", "--no-fund"];
  execFileSync("npm", ["install", ...flags, ...packages], { cwd: folder });
  writeFileSync(stamp, packages.join("\n"));
}

async function compare(page: Page, plan: Plan, only: string): Promise<Score> {
  if (!hasBubblewrap()) return { skipped: "it needs bubblewrap, to run the programs natively" };
  install(plan);
  const { folder, summarize } = plan;
  await openTree(page, folder, ["node_modules"]);
  const comparisons = plan.comparisons.filter(({ id }) => new RegExp(only).test(id));
  const misses: Miss[] = [];
  let slowest = { id: "", durationMs: 0 };
  async function compareOne({ id, argv, files: given }: Comparison): Promise<void> {
    const files = Object.fromEntries(Object.entries(given).map(([path, text]) => [`project/${path}`, text]));
    const native = await runNodeNatively(argv, {
      folder,
      parts: ["node_modules"],
      files,
      cwd: CWD,
      timeoutMs: TIMEOUT_MS,
    });
    const expected = summarize(native);
    if (native.exitCode !== 0 || !expected) {
      misses.push({ id, reason: `it fails on real Node: ${native.stderr.slice(0, 1000)}` });
      return;
    }
    const ours = await runInCopy(page, ["node", ...argv], { cwd: CWD, timeoutMs: TIMEOUT_MS }, files);
    if (ours.durationMs > slowest.durationMs) slowest = { id, durationMs: ours.durationMs };
    if (ours.exitCode === 0 && summarize(ours) === expected) return;
    const shown = [expected, summarize(ours), ours.stderr].map((text) => text.slice(0, 700));
    misses.push({
      id,
      reason: `${ours.stoppedBy ?? ours.exitCode}\nNode: ${shown[0]}\nOurs: ${shown[1]}\n${shown[2]}`,
    });
  }
  const waiting = comparisons.values();
  await Promise.all(
    Array.from({ length: RUNS_AT_ONCE }, async (): Promise<void> => {
      for (const comparison of waiting) await compareOne(comparison);
    }),
  );
  const note = `the slowest is ${slowest.id}, at ${(slowest.durationMs / 1000).toFixed(1)} s`;
  return { passed: comparisons.length - misses.length, misses, note };
}

/** Each program of npm-packages.txt is named by the packages that it needs, and must print what it does on Node. */
export function npmPackagesSuite(folder: string, only = ""): Suite {
  async function score(page: Page): Promise<Score> {
    const programs = parsePrograms("", readFileSync("scripts/conformance/npm-packages.txt", "utf8"));
    const comparisons = programs.map(({ id, code, files }) => ({
      id: id.slice(1),
      argv: ["main.cjs"],
      files: { ...(files as Record<string, string>), "main.cjs": code },
    }));
    const packages = comparisons.flatMap(({ id }) => id.split(" "));
    const result = await compare(page, { folder, packages, comparisons, summarize: ({ stdout }) => stdout }, only);
    if ("skipped" in result || result.passed < TARGET * comparisons.length) return result;
    return { ...result, misses: result.misses.map((miss) => ({ ...miss, excuse: miss.reason })) };
  }
  return { name: "npm-packages", isOptIn: true, score };
}

/** An exercise with its reference solution, and with no test left out, as the benchmark itself runs it. */
function exerciseIn(folder: string, id: string): Comparison {
  const read = (path: string): string => readFileSync(`${folder}/${id}/${path}`, "utf8");
  const paths = readdirSync(`${folder}/${id}`, { recursive: true, encoding: "utf8" });
  const files = Object.fromEntries(
    paths.filter((path) => /^[^.].*\.(js|json|txt)$/.test(path)).map((path) => [path, read(path)]),
  );
  files[`${id}.js`] = read(".meta/proof.ci.js").replaceAll("from '../", "from './");
  files[`${id}.spec.js`] = read(`${id}.spec.js`).replace(/\bx(test|it|describe)\(/g, "$1(");
  return { id, argv: ["../node_modules/jest/bin/jest.js"], files };
}

/** `folder` is a checkout of Aider-AI/polyglot-benchmark. */
export function polyglotSuite(folder: string, only = ""): Suite {
  async function score(page: Page): Promise<Score> {
    const practice = `${folder}/javascript/exercises/practice`;
    if (!existsSync(practice)) return { skipped: "it needs --polyglot (see docs/conformance.md)" };
    const comparisons = readdirSync(practice).map((id) => exerciseIn(practice, id));
    const wanted: Record<string, string> = JSON.parse(comparisons[0]?.files["package.json"] ?? "").devDependencies;
    const packages = Object.entries(wanted).flatMap(([name, range]) =>
      /eslint|@types/.test(name) ? [] : `${name}@${range}`,
    );
    const summarize = ({ stderr }: NativeResult): string => /^Tests:.*/m.exec(stderr)?.[0] ?? "";
    return compare(page, { folder: `${folder}/installed`, packages, comparisons, summarize }, only);
  }
  return { name: "polyglot", isOptIn: true, score };
}
