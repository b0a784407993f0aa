import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { cached } from "../build/cache.ts";

export interface StockRun {
  /** A folder of wheels with its lock file. */
  readonly wheels: string;
  /** Those to load besides what the code imports. */
  readonly packages?: readonly string[];
  /** A folder of this machine's, whose copy is /workspace. */
  readonly files?: string;
  readonly code: string;
}

const TIMEOUT_MS = 30 * 60_000;
/** Most of a thread's usual 8 MiB, so that Pyodide fails no test for lack of stack alone. */
const STACK_KIB = 7000;
const ITSELF = fileURLToPath(import.meta.url);

/** What a program prints in a new stock Pyodide, even if it then fails. It is slow, so the answer is kept. */
export async function printedByStockPyodide(run: StockRun): Promise<string> {
  const inputs = [
    JSON.stringify(run),
    readFileSync(`${run.wheels}/pyodide-lock.json`),
    readFileSync("node_modules/pyodide/package.json"),
  ];
  const printed = await cached("stock-pyodide", inputs, async () => {
    const args = [`--stack-size=${STACK_KIB}`, "--import", "tsx", ITSELF, JSON.stringify(run)];
    const options = { encoding: "buffer", timeout: TIMEOUT_MS, maxBuffer: 2 ** 28 } as const;
    return (await promisify(execFile)(process.execPath, args, options).catch((failure) => failure)).stdout;
  });
  return Buffer.from(printed).toString();
}

// A crash ends Pyodide for good, so each run has a process of its own.
if (process.argv[1] === ITSELF) {
  const { wheels, packages = [], files, code }: StockRun = JSON.parse(process.argv[2] as string);
  const { loadPyodide } = await import("pyodide");
  const places = { lockFileURL: `${wheels}/pyodide-lock.json`, packageBaseUrl: `${wheels}/`, packageCacheDir: wheels };
  const pyodide = await loadPyodide({ ...places, env: { PYTHONHASHSEED: "0" } });
  const quietly = { messageCallback(): void {} };
  await pyodide.loadPackage([...packages], quietly);
  await pyodide.loadPackagesFromImports(code, quietly);
  if (files) pyodide.mountNodeFS("/given", files);
  const setUp = files ? 'shutil.copytree("/given", "/workspace")' : 'os.mkdir("/workspace")';
  pyodide.runPython(`import os, shutil\n${setUp}\nos.chdir("/workspace")`, { globals: pyodide.toPy({}) });
  pyodide.runPython(code);
}
