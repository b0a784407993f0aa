import type { Benchmark, Sample } from "./benchmark.ts";

/** Runs in the page. Each does work in proportion to `scale`, and gives what a run reported of its memory. */
type Work = (scale: number) => Promise<number>;

const WORKS: Readonly<Record<string, Work>> = {
  async output(scale) {
    const code = `for (let i = 0; i < ${5000 * scale}; i++) console.log("x".repeat(99))`;
    const { stdout, peakMemoryBytes } = await sandglass.run({ language: "javascript", code });
    if (stdout.length !== 500_000 * scale) throw new Error("The output is not whole.");
    return peakMemoryBytes;
  },
  async "file size"(scale) {
    const code = "const fs = require('fs'); fs.writeFileSync('copy', fs.readFileSync('big'))";
    const files = { big: new Uint8Array(5e6 * scale).fill(7) };
    const { artifacts, peakMemoryBytes } = await sandglass.run({ language: "javascript", code }, { files });
    if (artifacts.copy?.length !== files.big.length) throw new Error("The copy is not whole.");
    return peakMemoryBytes;
  },
  async "file count"(scale) {
    const code =
      "const fs = require('fs'); for (const name of fs.readdirSync('.')) fs.copyFileSync(name, name + '.new')";
    const files = Object.fromEntries(Array.from({ length: 2000 * scale }, (_, n) => [`f${n}`, `${n}`]));
    const box = await sandglass.createSandbox({ files });
    const { artifacts, peakMemoryBytes } = await box.run({ language: "javascript", code });
    if (Object.keys(artifacts).length !== 2000 * scale) throw new Error("Some copies are missing.");
    await box.destroy();
    return peakMemoryBytes;
  },
  async "source size"(scale) {
    const lines = Array.from(
      { length: 1000 * scale },
      (_, n) => `table.push(function f${n}(a: number): number { return a + ${n}; });`,
    );
    const code = `const table: Function[] = [];\n${lines.join("\n")}\nconsole.log(table.length)`;
    const { stdout, peakMemoryBytes } = await sandglass.run({ language: "typescript", code });
    if (Number(stdout) !== lines.length) throw new Error("The program did not run.");
    return peakMemoryBytes;
  },
};

/** A method's text is no expression by itself. */
const callOf = (work: Work, scale: number): string => `Object.values({ ${work} })[0](${scale})`;

const timeOf =
  (work: Work, scale: number): Sample =>
  (page) =>
    page.evaluate(`(async (start) => (await ${callOf(work, scale)}, performance.now() - start))(performance.now())`);
const memoryOf =
  (work: Work, scale: number): Sample =>
  async (page) =>
    (await page.evaluate<number>(callOf(work, scale))) / 2 ** 20;

function forkAndRun(fileCount: number): Sample {
  return (page) =>
    page.evaluate(async (count) => {
      const boxes = globalThis as unknown as Record<string, import("sandglass").Sandbox>;
      const files = (): Record<string, string> =>
        Object.fromEntries(Array.from({ length: count }, (_, n) => [`f${n}`, `${n}`]));
      boxes[`forked${count}`] ??= await sandglass.createSandbox({ files: files() });
      const code = "const fs = require('fs'); fs.writeFileSync('out', 'x'); console.log(fs.readFileSync('f7', 'utf8'))";
      const start = performance.now();
      for (let done = 0; done < 50; done++) {
        const copy = await (boxes[`forked${count}`] as import("sandglass").Sandbox).fork();
        if ((await copy.run({ language: "javascript", code })).stdout !== "7\n") throw new Error("A fork is wrong.");
        await copy.destroy();
      }
      return (performance.now() - start) / 50;
    }, fileCount);
}

export const scalingBenchmarks: Benchmark[] = [
  {
    name: "Scale: fork and run, 20,000 files",
    peerName: "2,000 files",
    rounds: 7,
    ours: forkAndRun(20_000),
    peer: forkAndRun(2000),
  },
  ...Object.entries(WORKS).flatMap(([name, work]) => [
    {
      name: `Scale: 10 times the ${name}`,
      peerName: "a tenth",
      rounds: 5,
      ours: timeOf(work, 10),
      peer: timeOf(work, 1),
    },
    {
      name: `Scale: 10 times the ${name}, MiB`,
      peerName: "a tenth",
      rounds: 1,
      ours: memoryOf(work, 10),
      peer: memoryOf(work, 1),
    },
  ]),
];
