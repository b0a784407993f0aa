import { runInNewContext } from "node:vm";
import { type Benchmark, oursRunning, peerRunning } from "./benchmark.ts";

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

/** What V8 prints is the right answer. */
function against(
  code: string,
  count = 1,
  peer: keyof typeof PEER_NAMES = "quickjs",
): Pick<Benchmark, "peerName" | "ours" | "peer"> {
  const lines: unknown[] = [];
  runInNewContext(code, { console: { log: (value: unknown): number => lines.push(value) } });
  const expected = `${lines.join("\n")}\n`;
  return {
    peerName: PEER_NAMES[peer],
    ours: oursRunning("javascript", code, expected, count),
    peer: peerRunning(peer, code, expected, count),
  };
}

export const javascriptBenchmarks: Benchmark[] = [
  { name: "JavaScript: fresh hello world", rounds: 15, ...against(HELLO, 100) },
  { name: "JavaScript: fresh hello world", rounds: 7, ...against(HELLO, 50, "sebastianwessel") },
  { name: "JavaScript: cold start to first output", isCold: true, rounds: 7, ...against(HELLO) },
  ...Object.entries(KERNELS).map(([name, body]) => ({
    name: `JavaScript compute: ${name}`,
    rounds: 7,
    ...against(`console.log((() => { ${body} })())`),
  })),
  ...Object.entries(KERNELS).map(([name, body]) => ({
    name: `Native, JavaScript: ${name}`,
    rounds: 3,
    ...against(`console.log((() => { ${body} })())`, 1, "v8"),
  })),
];
