import { spawnSync } from "node:child_process";
import { type Benchmark, oursRunning, PEERS, peerRunning, type Sample } from "./benchmark.ts";

const HELLO = 'print("Hello, world")';
const IMPORTS = `import collections, dataclasses, json, re, typing, unittest\n${HELLO}`;

const KERNELS: Readonly<Record<string, string>> = {
  calls: "def fib(n): return n if n < 2 else fib(n - 1) + fib(n - 2)\nprint(fib(29))",
  loops: `def sieve(n):
    struck, primes = bytearray(n), 0
    for i in range(2, n):
        if not struck[i]:
            primes += 1
            for j in range(i * i, n, i): struck[j] = 1
    return primes
print(sieve(700_000))`,
  "objects and dicts": `class Row:
    def __init__(self, i): self.i, self.tags = i, [i % 7]
def main():
    rows = {f"k{i}": Row(i) for i in range(100_000)}
    return sum(row.tags[0] for row in rows.values())
print(main())`,
  "strings and sorting": `text = ",".join(str(i * 7919 % 100003) for i in range(150_000))
print(sorted(map(int, text.split(",")), reverse=True)[500])`,
  "JSON and patterns": `import json, re
def main():
    text = json.dumps([{"id": i, "mail": f"user{i}@example.com"} for i in range(40_000)])
    return sum(1 for row in json.loads(text) if re.match(r"^[a-z]+\\d*7@\\w+\\.com$", row["mail"]))
print(main())`,
};

/** What the real python3 prints is the right answer. It is asked only when the benchmark runs. */
function checked(code: string, sampleOf: (expected: string) => Sample): Sample {
  let sample: Sample | undefined;
  return (page): Promise<number> => {
    sample ??= sampleOf(spawnSync("python3", ["-c", code], { encoding: "utf8" }).stdout);
    return sample(page);
  };
}

const ours = (code: string, count = 1): Sample =>
  checked(code, (expected) => oursRunning("python", code, expected, count));
const peer = (code: string): Sample => checked(code, (expected) => peerRunning("pyodide", code, expected));

/** The only way to fresh state in Pyodide is a new one. */
function newPeer(code: string): Sample {
  const sample = peer(code);
  return async (page): Promise<number> => {
    const ms = await sample(page);
    await page.evaluate((url) => {
      const workers = globalThis as unknown as Record<string, Worker | undefined>;
      workers[url]?.terminate();
      workers[url] = undefined;
    }, `${PEERS}/pyodide.js`);
    return ms;
  };
}

/** Timed from inside, which leaves out the start of the process. */
function natively(code: string): Sample {
  const timed = `import sys, time\nstart = time.perf_counter()\n${code}\nprint((time.perf_counter() - start) * 1000, file=sys.stderr)`;
  return async () => Number(spawnSync("python3", ["-c", timed], { encoding: "utf8" }).stderr);
}

export const pythonBenchmarks: Benchmark[] = [
  {
    name: "Python: fresh hello world",
    peerName: "a new Pyodide",
    rounds: 3,
    ours: ours(HELLO, 100),
    peer: newPeer(HELLO),
  },
  {
    name: "Python: fresh run with imports",
    peerName: "a new Pyodide",
    rounds: 3,
    ours: ours(IMPORTS, 100),
    peer: newPeer(IMPORTS),
  },
  {
    name: "Python: cold start to first output",
    peerName: "loadPyodide",
    isCold: true,
    rounds: 3,
    ours: ours(HELLO),
    peer: peer(HELLO),
  },
  ...Object.entries(KERNELS).map(([name, code]) => ({
    name: `Python compute: ${name}`,
    peerName: "Pyodide, reused",
    rounds: 5,
    ours: ours(code),
    peer: peer(code),
  })),
  ...Object.entries(KERNELS).map(([name, code]) => ({
    name: `Native, Python: ${name}`,
    peerName: "CPython, with no sandbox",
    rounds: 3,
    ours: ours(code),
    peer: natively(code),
  })),
];
