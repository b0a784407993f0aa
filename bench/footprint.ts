import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import type { Page } from "playwright";
import type { Benchmark, Sample } from "./benchmark.ts";

const IDLE_SANDBOXES = 500;

/** What the page has fetched so far, in KB. Assets are gzipped already. */
async function fetchedKb(page: Page): Promise<number> {
  const urls = await page.evaluate(() => performance.getEntriesByType("resource").map(({ name }) => name));
  const files = urls.map((url) => `.${new URL(url).pathname}`).filter((path) => path.startsWith("./dist/"));
  const sizeOf = (path: string): number =>
    (path.endsWith(".bin") ? readFileSync(path) : gzipSync(readFileSync(path))).length;
  return files.reduce((sum, path) => sum + sizeOf(path), 0) / 1000;
}

async function afterHello(page: Page, language: "javascript" | "python"): Promise<number> {
  const code = language === "python" ? "print(1)" : "console.log(1)";
  if ((await page.evaluate(async (command) => (await sandglass.run(command)).stdout, { language, code })) !== "1\n")
    throw new Error("The hello world failed.");
  return fetchedKb(page);
}

/** The page's heap for each sandbox that has been used once. Workers keep the files of only their last eight. */
const idleKb: Sample = async (page) => {
  const session = await page.context().newCDPSession(page);
  const heapAfter = async (count: number): Promise<number> => {
    await page.evaluate(async (count) => {
      const kept = Array.from({ length: count }, () => sandglass.createSandbox());
      Object.assign(globalThis, { [`kept${count}`]: kept });
      for (const box of kept) await (await box).run(["node", "-p", "1"]);
    }, count);
    await session.send("HeapProfiler.collectGarbage");
    const { usedSize, backingStorageSize, embedderHeapUsedSize } = await session.send("Runtime.getHeapUsage");
    return usedSize + backingStorageSize + embedderHeapUsedSize;
  };
  const before = await heapAfter(20);
  return ((await heapAfter(IDLE_SANDBOXES)) - before) / IDLE_SANDBOXES / 1000;
};

const within = (name: string, most: number, ours: Sample): Benchmark => ({
  name: `Size, KB: ${name}`,
  peerName: "the target",
  isSize: true,
  rounds: 1,
  ours,
  peer: async () => most,
});

export const footprintBenchmarks: Benchmark[] = [
  within("the page's entry", 40, fetchedKb),
  within("a JavaScript hello world in all", 500, (page) => afterHello(page, "javascript")),
  within(
    "Python, beyond that",
    6000,
    async (page) => -(await afterHello(page, "javascript")) + (await afterHello(page, "python")),
  ),
  within("an idle sandbox", 20, idleKb),
];
