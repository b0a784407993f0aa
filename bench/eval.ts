import { execFile, execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import type { Benchmark } from "./benchmark.ts";

const CORPUS = process.env.SANDGLASS_CORPUS ?? "../shared/corpus";

const execute = promisify(execFile);

async function timed(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** The files are written before the clock starts. */
async function natively(path: string, program: string): Promise<number> {
  const folder = mkdtempSync(join(tmpdir(), "sandglass-bench-"));
  const files = readFileSync(path, "utf8")
    .trim()
    .split("\n")
    .map((line, at) => {
      writeFileSync(join(folder, `case${at}`), JSON.parse(line).code);
      return `case${at}`;
    });
  // Starting a process costs this one, which is large, several times what it costs xargs.
  const all = async (): Promise<void> => {
    const flags = ["-n", "1", "-P", `${availableParallelism()}`, program];
    const running = execute("xargs", flags, { cwd: folder, env: { PATH: process.env.PATH } });
    running.child.stdin?.end(files.join("\n"));
    const { stderr } = await running;
    if (stderr) throw new Error(`${program} failed: ${stderr}`);
  };
  return timed(all).finally(() => rmSync(folder, { recursive: true }));
}

/** The whole command, from the start of its process. It exits 1 if any case fails. */
function scoring(set: string, name: string, findProgram: () => string): Benchmark[] {
  const path = join(CORPUS, "public", `${set}.jsonl`);
  const benchmark: Benchmark = {
    name: `Eval: ${set}, with start-up`,
    peerName: `one ${name} for each case`,
    rounds: 5,
    ours: () => timed(() => execute(process.execPath, ["dist/cli.js", "eval", path])),
    peer: () => natively(path, findProgram()),
  };
  return existsSync(path) ? [benchmark] : [];
}

const SYSTEM_PYTHON = "/usr/bin/python3";

/** The system's own starts several times sooner than a version manager's, with its script and its added packages. */
function findPython(): string {
  if (existsSync(SYSTEM_PYTHON)) return SYSTEM_PYTHON;
  return execFileSync("python3", ["-c", "import sys; print(sys.executable)"]).toString().trim();
}

export const evalBenchmarks: readonly Benchmark[] = [
  ...scoring("humaneval-js", "node", () => process.execPath),
  ...scoring("humaneval-py", "python3", findPython),
  ...scoring("mbpp-py", "python3", findPython),
];
