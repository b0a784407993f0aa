import { readFileSync } from "node:fs";
import type { Page } from "playwright";
import { type Score, type Suite, scoreChecks } from "./suite.ts";

const SANDBOXES = 500;
const BATCHES = 10;
const BATCH_RUNS = 1000;
const MAX_GROWTH = 1.15;
const MAX_STOP_MS = 50;
/** The kind of collection that also gives back the empty part of the heap, which V8 grows and shrinks at will. */
const COLLECT = 'gc({ type: "major", execution: "sync", flavor: "last-resort" })';

async function scoreCrowd(page: Page): Promise<Score> {
  const { wrong, ms } = await page.evaluate(async (count) => {
    const code = `import fs from "fs"; const n = Number(fs.readFileSync("n"));
      await new Promise((resolve) => setTimeout(resolve, n % 20));
      let sum = 0; for (let i = 1; i <= n * 100; i++) sum += i;
      fs.writeFileSync("sum", String(sum)); console.log(n, sum);`;
    const start = performance.now();
    const isRight = async (n: number): Promise<boolean> => {
      const box = await sandglass.createSandbox({ files: { n: String(n) } });
      const { output } = await box.run({ language: "javascript", code }, { timeoutMs: 2000 });
      const sum = (n * 100 * (n * 100 + 1)) / 2;
      return output === `${n} ${sum}\n` && (await box.files.read("sum")) === String(sum);
    };
    const verdicts = await Promise.all(Array.from({ length: count }, (_, n) => isRight(n)));
    return { wrong: verdicts.flatMap((right, n) => (right ? [] : [n])), ms: performance.now() - start };
  }, SANDBOXES);
  const misses = wrong.map((n) => ({ id: `sandbox ${n}`, reason: "a wrong answer" }));
  return { passed: SANDBOXES - misses.length, misses, note: `all at once, in ${Math.round(ms)} ms` };
}

/** What the system says that the browser's page and frame processes hold, in MiB. */
async function residentMiB(page: Page): Promise<number> {
  const session = await page.context().browser()?.newBrowserCDPSession();
  const { processInfo = [] } = (await session?.send("SystemInfo.getProcessInfo")) ?? {};
  await session?.detach();
  const kibOf = (id: number): number =>
    Number(/RssAnon:\s*(\d+)/.exec(readFileSync(`/proc/${id}/status`, "utf8"))?.[1]);
  return processInfo.filter(({ type }) => type === "renderer").reduce((sum, { id }) => sum + kibOf(id) / 1024, 0);
}

function runMixedBatch(page: Page): Promise<number> {
  return page.evaluate(async (count) => {
    const good = [
      "require('fs').writeFileSync('f', 'x'.repeat(9999)); console.log(require('util').inspect({ a: 1 }))",
      null,
    ] as const;
    const runaways = [
      ["for (;;);", "timeout"],
      ["setTimeout(() => {}, 1e9)", "timeout"],
      ["const a = []; for (;;) a.push(new Uint8Array(1 << 20).fill(1));", "memory"],
      ["for (;;) console.log('x'.repeat(999));", "output"],
      ["for (let i = 0; ; i++) require('fs').writeFileSync('f' + i, Buffer.alloc(1 << 18));", "disk"],
      ["try { (function f() { f(); })(); } catch {}", null],
    ] as const;
    let wrong = 0;
    const lane = async (first: number): Promise<void> => {
      for (let index = first; index < count; index += 2) {
        const [code, stoppedBy] = (index % 5 === 0 && runaways[(index / 5) % runaways.length]) || good;
        const limits = {
          timeoutMs: stoppedBy === "timeout" ? 20 : 5000,
          memoryBytes: 16 << 20,
          maxOutputBytes: 1 << 16,
          diskBytes: 1 << 20,
        };
        const result = await sandglass.run({ language: "javascript", code }, limits);
        if (result.stoppedBy !== stoppedBy || result.ok !== (stoppedBy === null)) wrong++;
      }
    };
    await Promise.all([lane(0), lane(1)]);
    return wrong;
  }, BATCH_RUNS);
}

async function scoreEndurance(page: Page): Promise<Score> {
  if (process.platform !== "linux") return { skipped: "it reads memory figures from /proc" };
  const resident: number[] = [];
  let [wrong, highest] = [0, 0];
  for (let batch = 0; batch < BATCHES; batch++) {
    wrong += await runMixedBatch(page);
    highest = Math.max(highest, Math.round(await residentMiB(page)));
    await Promise.all([page.evaluate(COLLECT), ...page.workers().map((worker) => worker.evaluate(COLLECT))]);
    await page.waitForTimeout(300);
    resident.push(Math.round(await residentMiB(page)));
  }
  // The first batch is the engines warming up.
  const [early = 0, late = 0] = [resident[1], resident.at(-1)];
  const checks = {
    verdicts: wrong > 0 && `${wrong} runs ended for the wrong reason`,
    memory: late > early * MAX_GROWTH && `it rose from ${early} to ${late} MiB`,
  };
  return scoreChecks(
    checks,
    `${BATCHES * BATCH_RUNS} runs, one in five a runaway; MiB after each ${BATCH_RUNS} and a collection: ${resident.join(" ")}; before one, at most ${highest}`,
  );
}

async function scoreStops(page: Page): Promise<Score> {
  const spinners = {
    loop: "for (;;);",
    pattern: "/^(a+)+$/.test('a'.repeat(99) + '!')",
    "big integers": "for (;;) (7n ** 300000n).toString()",
    sorting: "for (;;) new Float64Array(3e6).map(Math.random).sort()",
    "key derivation": "require('crypto').pbkdf2Sync('a', 'b', 2e9, 32, 'sha256')",
    sleep: "setTimeout(() => {}, 1e9)",
  };
  const worst: [name: string, ms: number][] = [];
  for (const [name, code] of Object.entries(spinners)) {
    const ms = await page.evaluate(async (code) => {
      const times: number[] = [];
      for (let round = 0; round < 10; round++) {
        const running = sandglass.run({
          language: "javascript",
          code: `require("crypto").hash("md5", ""); console.log(); ${code}`,
        });
        await running[Symbol.asyncIterator]().next();
        await new Promise((resolve) => setTimeout(resolve, 20 + round * 3));
        const start = performance.now();
        const { stoppedBy } = await running.stop();
        times.push(stoppedBy === "abort" ? performance.now() - start : Number.POSITIVE_INFINITY);
      }
      return Math.max(...times);
    }, code);
    worst.push([name, Math.round(ms)]);
  }
  const checks = worst.map(([name, ms]) => [name, ms > MAX_STOP_MS && `stop() took ${ms} ms`]);
  return scoreChecks(
    Object.fromEntries(checks),
    `the slowest stop() took ${Math.max(...worst.map(([, ms]) => ms))} ms`,
  );
}

export const stressSuites: Suite[] = [
  { name: "stop", score: scoreStops },
  { name: "crowd", score: scoreCrowd },
  { name: "endurance", score: scoreEndurance },
];
