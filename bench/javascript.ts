import { runInNewContext } from "node:vm";
import { type Benchmark, oursRunning, peerRunning, type Sample } from "./benchmark.ts";
import { ALGORITHMS, LIBRARIES } from "./javascript-workloads.ts";

const HELLO = 'console.log("Hello, world")';

const KERNELS: Readonly<Record<string, string>> = {
  calls: "const fib = (n) => (n < 2 ? n : fib(n - 1) + fib(n - 2)); return fib(30);",
  "typed arrays": `const struck = new Uint8Array(2e6); let primes = 0;
    for (let i = 2; i < 2e6; i++) if (!struck[i]) { primes++; for (let j = i * i; j < 2e6; j += i) struck[j] = 1; }
    return primes;`,
  "objects and maps": `const rows = new Map(); for (let i = 0; i < 1e5; i++) rows.set("k" + i, { i, tags: [i % 7] });
    let sum = 0; for (const [, row] of rows) sum += row.tags[0]; return sum;`,
  "strings and sorting": `let text = ""; for (let i = 0; i < 1e5; i++) text += ((i * 7919) % 100003) + ",";
    return text.split(",").map(Number).sort((a, b) => b - a)[500];`,
  "JSON and patterns": `const text = JSON.stringify(Array.from({ length: 3e4 }, (_, id) => ({ id, mail: "user" + id + "@example.com" })));
    return JSON.parse(text).filter(({ mail }) => /^[a-z]+\\d*7@\\w+\\.com$/.test(mail)).length;`,
};

const PEER_NAMES = {
  quickjs: "quickjs-emscripten",
  sebastianwessel: "@sebastianwessel/quickjs",
  v8: "V8, with no sandbox",
};

/** What V8 prints is the right answer. It is asked only when the benchmark runs. */
function against(
  codeOf: () => string,
  count = 1,
  peer: keyof typeof PEER_NAMES = "quickjs",
): Pick<Benchmark, "peerName" | "ours" | "peer"> {
  let samples: Record<"ours" | "peer", Sample> | undefined;
  function prepare(): Record<"ours" | "peer", Sample> {
    const code = codeOf();
    const lines: unknown[] = [];
    runInNewContext(code, { console: { log: (...values: unknown[]): number => lines.push(values.join(" ")) } });
    const expected = `${lines.join("\n")}\n`;
    return { ours: oursRunning("javascript", code, expected, count), peer: peerRunning(peer, code, expected, count) };
  }
  const sampleOf =
    (side: "ours" | "peer"): Sample =>
    (page) => {
      samples ??= prepare();
      return samples[side](page);
    };
  return { peerName: PEER_NAMES[peer], ours: sampleOf("ours"), peer: sampleOf("peer") };
}

const WORKLOADS: readonly (readonly [name: string, codeOf: () => string])[] = [
  ...Object.entries(KERNELS).map(
    ([name, body]) => [`compute: ${name}`, () => `console.log((() => { ${body} })())`] as const,
  ),
  ...ALGORITHMS.map(([name, code]) => [`algorithm: ${name}`, () => code] as const),
  ...Object.entries(LIBRARIES).map(([name, codeOf]) => [`library: ${name}`, codeOf] as const),
];

export const javascriptBenchmarks: Benchmark[] = [
  { name: "JavaScript: fresh hello world", rounds: 15, ...against(() => HELLO, 100) },
  { name: "JavaScript: fresh hello world", rounds: 7, ...against(() => HELLO, 50, "sebastianwessel") },
  { name: "JavaScript: cold start to first output", isCold: true, rounds: 7, ...against(() => HELLO) },
  ...WORKLOADS.map(([name, codeOf]) => ({ name: `JavaScript ${name}`, rounds: 3, ...against(codeOf) })),
  ...WORKLOADS.map(([name, codeOf]) => ({
    name: `Native, JavaScript ${name}`,
    rounds: 3,
    ...against(codeOf, 1, "v8"),
  })),
];
