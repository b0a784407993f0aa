import { existsSync } from "node:fs";
import type { Page } from "playwright";
import { serve } from "../scripts/static-server.ts";
import { type Benchmark, PEERS, type Sample } from "./benchmark.ts";

const WHEELS = process.env.PYTHON_PACKAGES ?? "../shared/python-packages";

const FIRST_RESULT = `import pandas as pd
print(pd.DataFrame({"kind": list("abab"), "size": [1, 2, 3, 4]}).groupby("kind")["size"].sum().to_dict())`;
const FIRST_EXPECTED = "{'a': 4, 'b': 6}\n";

const NUMPY = "import numpy as np\nrng = np.random.default_rng(1)";
const PANDAS = `${NUMPY}\nimport pandas as pd
frame = pd.DataFrame({"key": rng.integers(0, 1000, 1_000_000), "value": rng.random(1_000_000)})`;

/** What sets each up, and the expression that is timed. */
const KERNELS: Readonly<Record<string, [setUp: string, work: string]>> = {
  "numpy, matrix product": [`${NUMPY}\na = rng.random((500, 500))`, "(a @ a).sum()"],
  "numpy, arithmetic": [
    `${NUMPY}\na = rng.random(1_000_000)`,
    "sum((np.sqrt(a * a + 1) - np.exp(-a)).sum() for _ in range(12))",
  ],
  "numpy, sort": [`${NUMPY}\na = rng.random(2_000_000)`, "np.sort(a)[1000]"],
  "numpy, solve and FFT": [
    `${NUMPY}\na = rng.random((600, 600))`,
    "np.linalg.solve(a, a).trace() + abs(np.fft.fft2(a)).max()",
  ],
  "pandas, groupby": [
    PANDAS,
    'sum(frame.groupby("key").value.agg(["mean", "std", "max"]).sum().sum() for _ in range(4))',
  ],
  "pandas, merge and sort": [PANDAS, 'frame.merge(frame[:1000], on="key").sort_values("value_x").value_y.iloc[5]'],
  "pandas, CSV": [
    `${PANDAS}\nimport io\ntext = frame[:100_000].to_csv()`,
    "sum(pd.read_csv(io.StringIO(text)).value.sum() for _ in range(5))",
  ],
};

const server = existsSync(WHEELS) ? await serve(WHEELS, {}, { "access-control-allow-origin": "*" }) : undefined;
export const closeWheelServer = async (): Promise<void> => server?.close();

interface Outcome {
  readonly ms: number;
  readonly output: string;
}

function runOurs(page: Page, code: string): Promise<Outcome> {
  return page.evaluate(
    async ({ code, url }) => {
      const start = performance.now();
      const entry = "/dist/python-packages.js";
      const { pythonPackages }: typeof import("sandglass/python-packages") = await import(entry);
      const options = { runtimes: [pythonPackages({ url })], memoryBytes: 2 ** 30, timeoutMs: 120_000 };
      const { output } = await sandglass.run({ language: "python", code }, options);
      return { ms: performance.now() - start, output };
    },
    { code, url: server?.url },
  );
}

/** `isNew` gives it a Pyodide of its own, which is the only way to fresh state there. */
function runPeer(page: Page, code: string, isNew: boolean): Promise<Outcome> {
  return page.evaluate(
    async ({ code, url, isNew }) => {
      const start = performance.now();
      const workers = globalThis as unknown as Record<string, Worker | undefined>;
      const worker = workers[url] ?? new Worker(url, { type: "module" });
      workers[url] = isNew ? undefined : worker;
      const output = await new Promise<string>((resolve, reject) => {
        worker.onmessage = ({ data }): void => resolve(data);
        worker.onerror = ({ message }): void => reject(new Error(message));
        worker.postMessage(code);
      });
      const ms = performance.now() - start;
      if (isNew) worker.terminate();
      return { ms, output };
    },
    { code, url: `${PEERS}/pyodide.js?wheels=${server?.url}`, isNew },
  );
}

function timeOf({ ms, output }: Outcome): number {
  if (output !== FIRST_EXPECTED) throw new Error(`It printed ${JSON.stringify(output)}`);
  return ms;
}

const newPeer: Sample = async (page) => timeOf(await runPeer(page, FIRST_RESULT, true));

/** The kernel is timed from inside, after one pass that warms it. Both must print the same value. */
function kernelBenchmark(name: string, [setUp, work]: [string, string]): Benchmark {
  const code = `${setUp}\nimport time\n${work}\nstart = time.perf_counter()\nvalue = ${work}\nprint(value, (time.perf_counter() - start) * 1000)`;
  let expected: string | undefined;
  const msIn = ({ output }: Outcome): number => {
    const [value, ms] = output.split(" ");
    expected ??= value;
    if (value !== expected || !(Number(ms) > 0)) throw new Error(`${name} printed ${JSON.stringify(output)}`);
    return Number(ms);
  };
  return {
    name: `Packages compute: ${name}`,
    peerName: "Pyodide, reused",
    rounds: 7,
    ours: async (page) => msIn(await runOurs(page, code)),
    peer: async (page) => msIn(await runPeer(page, code, false)),
  };
}

const FRESH_RUNS = 10;

const benchmarks: Benchmark[] = [
  {
    name: "Packages: page load to a pandas result",
    peerName: "loadPyodide and loadPackage",
    isCold: true,
    rounds: 3,
    ours: async (page) => timeOf(await runOurs(page, FIRST_RESULT)),
    peer: newPeer,
  },
  {
    name: "Packages: fresh run that imports pandas",
    peerName: "a new Pyodide",
    rounds: 3,
    async ours(page): Promise<number> {
      let total = 0;
      for (let count = 0; count < FRESH_RUNS; count++) total += timeOf(await runOurs(page, FIRST_RESULT));
      return total / FRESH_RUNS;
    },
    peer: newPeer,
  },
  ...Object.entries(KERNELS).map(([name, kernel]) => kernelBenchmark(name, kernel)),
];

/** None without a folder of wheels. */
export const pythonPackageBenchmarks: Benchmark[] = server ? benchmarks : [];
