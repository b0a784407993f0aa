import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { resolve } from "node:path";
import type { Page } from "playwright";
import type { RunResult } from "sandglass";
import { parsePrograms } from "../program-files.ts";
import { serve } from "../static-server.ts";
import { printedByStockPyodide } from "./stock-pyodide.ts";
import { type Miss, type Score, type Suite, scoreChecks } from "./suite.ts";

const PROGRAMS = "scripts/conformance/python-packages.txt";
const RUNNER = "scripts/conformance/numpy_runner.py";
/** Of the tests that pass in stock Pyodide, this share must pass here. */
const LEAST_SHARE = 0.99;
const FILES_PER_RUN = 8;
const LIMITS = { timeoutMs: 30 * 60_000, memoryBytes: 2 ** 31, maxOutputBytes: 2 ** 27 };
const OPEN_TO_ALL = { "access-control-allow-origin": "*" };

/** Each must make one display that has this type, and whose text starts so. */
const PICTURES: Readonly<Record<string, readonly [code: string, type: string, start: string]>> = {
  matplotlib: ["import matplotlib.pyplot as plt\nplt.plot([1, 3, 2])\nplt.show()", "image/png", "iVBORw0KGgo"],
  Pillow: [
    "from PIL import Image\nImage.new('RGB', (4, 3), 'red').show()",
    "image/png",
    "iVBORw0KGgoAAAANSUhEUgAAAAQAAAAD",
  ],
  pandas: [
    "import pandas\nfrom IPython.display import display\ndisplay(pandas.DataFrame({'a': [1]}))",
    "text/html",
    "<div>",
  ],
};

type RunInPage = (code: string) => Promise<Pick<RunResult, "stdout" | "stderr" | "displays">>;

/** Runs programs in the page, each in a fresh copy of one sandbox that has the packages and the files of a folder. */
async function withPackages(
  page: Page,
  wheels: string,
  folder: string | undefined,
  score: (run: RunInPage) => Promise<Score>,
): Promise<Score> {
  const [wheelServer, fileServer] = await Promise.all([
    serve(wheels, {}, OPEN_TO_ALL),
    serve(folder ?? wheels, {}, OPEN_TO_ALL),
  ]);
  const paths = folder
    ? readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((path) =>
        statSync(`${folder}/${path}`).isFile(),
      )
    : [];
  try {
    const box = await page.evaluateHandle(
      async ({ url, filesUrl, paths, limits }) => {
        const entry = "/dist/python-packages.js";
        const { pythonPackages }: typeof import("sandglass/python-packages") = await import(entry);
        const files: Record<string, Uint8Array> = {};
        for (const path of paths)
          files[path] = new Uint8Array(await (await fetch(`${filesUrl}/${path}`)).arrayBuffer());
        return sandglass.createSandbox({ files, limits, runtimes: [pythonPackages({ url })] });
      },
      { url: wheelServer.url, filesUrl: fileServer.url, paths, limits: LIMITS },
    );
    return await score((code) =>
      box.evaluate(async (original, code) => {
        const copy = await original.fork();
        const { stdout, stderr, displays } = await copy.run({ language: "python", code });
        await copy.destroy();
        return { stdout, stderr, displays };
      }, code),
    );
  } finally {
    await Promise.all([wheelServer.close(), fileServer.close()]);
  }
}

/** Each program must print what it prints in stock Pyodide. Those that draw print a hash of the picture. */
async function scorePrograms(run: RunInPage, wheels: string): Promise<Score> {
  const programs = parsePrograms("python", readFileSync(PROGRAMS, "utf8"));
  const misses: Miss[] = [];
  for (const { id, code } of programs) {
    const ending = '\nprint("done")\n';
    const [ours, expected] = await Promise.all([
      run(code + ending),
      printedByStockPyodide({ wheels, code: code + ending }),
    ]);
    if (!expected.endsWith("done\n")) misses.push({ id, reason: "it fails in stock Pyodide" });
    else if (ours.stdout !== expected)
      misses.push({ id, reason: `expected\n${expected}got\n${ours.stdout}${ours.stderr.slice(-1000)}` });
  }
  return { passed: programs.length - misses.length, misses, note: "against stock Pyodide" };
}

async function scorePictures(run: RunInPage): Promise<Score> {
  const checks: Record<string, string | false> = {};
  for (const [name, [code, type, start]] of Object.entries(PICTURES)) {
    const { displays, stderr } = await run(code);
    const isShown = displays.length === 1 && displays[0]?.data[type]?.startsWith(start);
    checks[name] = !isShown && `it made ${displays.length} displays, and not one of ${type}. ${stderr}`;
  }
  return scoreChecks(checks, "displays of real packages");
}

/** By test, from the lines that the runner prints. A test that ends the interpreter has none. */
async function outcomesOf(files: string[], print: (code: string) => Promise<string>): Promise<Map<string, string>> {
  const outcomes = new Map<string, string>();
  for (let first = 0; Number.isInteger(first); ) {
    const printed = await print(`${readFileSync(RUNNER, "utf8")}\nrun_files(${JSON.stringify(files)}, ${first})\n`);
    for (const [, json = ""] of printed.matchAll(/^outcome: (.*)$/gm))
      outcomes.set(...(JSON.parse(json) as [string, string]));
    first = Number([...printed.matchAll(/^next: (.*)$/gm)].at(-1)?.[1]);
  }
  return outcomes;
}

async function scoreNumpy(run: RunInPage, wheels: string, folder: string, only: RegExp): Promise<Score> {
  const files = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter(
    (path) => /^numpy\/\w+\/tests\/test_\w+\.py$/.test(path) && only.test(path),
  );
  const failures: Miss[] = [];
  let passed = 0;
  files.sort();
  for (let at = 0; at < files.length; at += FILES_PER_RUN) {
    const batch = files.slice(at, at + FILES_PER_RUN);
    const stock = await outcomesOf(batch, (code) =>
      printedByStockPyodide({ wheels, packages: ["sortedcontainers"], files: folder, code }),
    );
    const ours = await outcomesOf(batch, async (code) => (await run(code)).stdout);
    for (const [id, outcome] of stock) {
      if (outcome !== "passed") continue;
      if (ours.get(id) === "passed") passed++;
      else failures.push({ id, reason: ours.get(id) ?? "it was not collected, or ended the run" });
    }
  }
  const share = passed / (passed + failures.length);
  const misses = failures.map((miss) =>
    share >= LEAST_SHARE ? { ...miss, excuse: `within the 1%: ${miss.reason}` } : miss,
  );
  if (passed === 0) misses.push({ id: "numpy", reason: "no test passed" });
  return {
    passed,
    misses,
    note: `${(share * 100).toFixed(2)}% of those in ${files.length} files that pass in stock Pyodide`,
  };
}

export function pythonPackageSuites(options: { wheels: string; numpyTests: string; only?: string }): Suite[] {
  const [wheels, numpyTests] = [resolve(options.wheels), resolve(options.numpyTests)];
  const lacking = (...folders: string[]): Score | undefined => {
    const missing = folders.find((folder) => !existsSync(folder));
    return missing ? { skipped: `there is no folder ${missing}` } : undefined;
  };
  return [
    {
      name: "python-packages",
      score: async (page) =>
        lacking(wheels) ?? withPackages(page, wheels, undefined, (run) => scorePrograms(run, wheels)),
    },
    {
      name: "python-pictures",
      score: async (page) => lacking(wheels) ?? withPackages(page, wheels, undefined, scorePictures),
    },
    {
      name: "numpy",
      score: async (page) =>
        lacking(wheels, numpyTests) ??
        withPackages(page, wheels, numpyTests, (run) =>
          scoreNumpy(run, wheels, numpyTests, new RegExp(options.only ?? "")),
        ),
    },
  ];
}
