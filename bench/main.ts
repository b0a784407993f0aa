// Times the built package beside its peers, in one Chromium, taking turns, and prints the medians and their ratio.
//
//   npm run bench -- [pattern for names]
import { readdirSync } from "node:fs";
import { build } from "vite";
import { launchChromium } from "../scripts/chromium.ts";
import { openPackagePage, servePackage } from "../scripts/package-page.ts";
import { type Benchmark, PEERS, type Sample } from "./benchmark.ts";
import { evalBenchmarks } from "./eval.ts";
import { footprintBenchmarks } from "./footprint.ts";
import { hostFunctionBenchmarks } from "./host-functions.ts";
import { javascriptBenchmarks } from "./javascript.ts";
import { pythonBenchmarks } from "./python.ts";
import { closeWheelServer, pythonPackageBenchmarks } from "./python-packages.ts";
import { scalingBenchmarks } from "./scaling.ts";
import { shellBenchmarks } from "./shell.ts";
import { slowLinkBenchmarks } from "./slow-link.ts";
import { storeBenchmarks } from "./store.ts";
import { wasiBenchmarks } from "./wasi.ts";
import { webBenchmarks } from "./web.ts";

const BENCHMARKS: readonly Benchmark[] = [
  ...javascriptBenchmarks,
  ...pythonBenchmarks,
  ...slowLinkBenchmarks,
  ...pythonPackageBenchmarks,
  ...hostFunctionBenchmarks,
  ...shellBenchmarks,
  ...storeBenchmarks,
  ...wasiBenchmarks,
  ...webBenchmarks,
  ...scalingBenchmarks,
  ...footprintBenchmarks,
  ...evalBenchmarks,
];

const median = (samples: number[]): number => samples.sort((a, b) => a - b)[samples.length >> 1] ?? Number.NaN;

await build({
  configFile: false,
  logLevel: "error",
  base: "./",
  // @sebastianwessel/quickjs is written for Node.
  resolve: {
    alias: [
      { find: /^(node:)?path$/, replacement: "pathe" },
      { find: /^(node:)?stream$/, replacement: "readable-stream" },
      { find: /^node:(buffer|events)$/, replacement: "$1" },
    ],
  },
  build: {
    outDir: `.${PEERS}`,
    modulePreload: false,
    rolldownOptions: {
      input: readdirSync("bench/peers").map((file) => `bench/peers/${file}`),
      output: { entryFileNames: "[name].js" },
    },
  },
});

const ISOLATION = {
  "cross-origin-opener-policy": "same-origin",
  "cross-origin-embedder-policy": "require-corp",
  // No peer may reach its vendor.
  "content-security-policy": "connect-src 'self' blob: data:",
};
const [browser, plain, isolated] = await Promise.all([launchChromium(), servePackage(), servePackage(ISOLATION)]);

async function measure({
  isCold,
  isSize,
  isIsolated,
  rounds,
  ours,
  peer,
}: Benchmark): Promise<[ours: number, peer: number]> {
  const server = isIsolated ? isolated : plain;
  const shared = isCold || isSize ? undefined : await openPackagePage(browser, server);
  const take = async (sample: Sample): Promise<number> => {
    if (shared) return sample(shared);
    const page = await openPackagePage(browser, server);
    // The page has imported the package already, and a cold start pays for that.
    const importMs = sample === ours && isCold ? await page.evaluate(() => sandglassImportMs) : 0;
    return importMs + (await sample(page).finally(() => page.close()));
  };
  const pairs: [number, number][] = [];
  for (let round = 0; round < rounds + (shared ? 1 : 0); round++) pairs.push([await take(ours), await take(peer)]);
  await shared?.close();
  const kept = pairs.slice(-rounds);
  return [median(kept.map(([time]) => time)), median(kept.map(([, time]) => time))];
}

try {
  console.log(
    `Chromium ${browser.version()}\n${"".padEnd(56)}${"ours, ms".padStart(10)}${"peer, ms".padStart(10)}${"ratio".padStart(9)}  peer`,
  );
  for (const benchmark of BENCHMARKS.filter(({ name }) => new RegExp(process.argv[2] ?? "").test(name))) {
    const [ours, peer] = await measure(benchmark);
    const times = [ours, peer].map((ms) => ms.toFixed(2).padStart(10)).join("");
    console.log(
      `${benchmark.name.padEnd(56)}${times}${(ours / peer).toPrecision(3).padStart(9)}  ${benchmark.peerName}`,
    );
  }
} finally {
  await Promise.all([browser.close(), plain.close(), isolated.close(), closeWheelServer()]);
}
