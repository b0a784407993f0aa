import type { Page } from "playwright";
import { type Score, type Suite, scoreChecks } from "./suite.ts";

const MAX_STALL_MS = 100;

interface Scenario {
  /** A line that prepares the sandbox. */
  readonly setup?: string;
  /** A line, or a tool with its input. */
  readonly line?: string;
  readonly tool?: readonly [name: string, input: object];
  /** Reads the whole patch of `files.changes()`. */
  readonly readsPatch?: boolean;
  /** The line runs on a worker that has none of the sandbox's files. */
  readonly isOnNewWorker?: boolean;
}

const LINES = "yes '' | head -c 150000000 > log.txt";
const DEEP_FILES = `python3 -c 'import os
for name in ["a"] + ["d" * 250] * 15: os.mkdir(name); os.chdir(name)
for n in range(20000): open(str(n), "w").close()'`;
const LINKS = "head -c 10000000 /dev/urandom > 0; for n in $(seq 200); do ln 0 $n; done";

const SCENARIOS: Readonly<Record<string, Scenario>> = {
  "read one line of 150 MB": { setup: LINES, tool: ["read_file", { path: "log.txt", line_count: 1 }] },
  "search 150 MB": { setup: LINES, tool: ["search", { query: "x" }] },
  "changes with 150 MB": { setup: LINES, tool: ["changes", {}] },
  "changes with 200 hard links": { setup: LINKS, tool: ["changes", {}] },
  "the whole patch of 20 MB of lines": { setup: "seq 2600000 > log.txt", readsPatch: true },
  "the whole patch of 20 MB of bytes": { setup: "head -c 20000000 /dev/urandom > f", readsPatch: true },
  "list 20,000 deep files": { setup: DEEP_FILES, tool: ["list_files", { recursive: true, glob: "*7" }] },
  "make 20,000 deep files": { line: DEEP_FILES },
  "move them again and again": { setup: DEEP_FILES, line: "for n in $(seq 300); do mv a bb; mv bb a; done; mv a b" },
  "take them to a new worker": { setup: DEEP_FILES, line: "ls a", isOnNewWorker: true },
  "take 150 MB to a new worker": { setup: LINES, line: "ls log.txt", isOnNewWorker: true },
  "remove them": { setup: DEEP_FILES, line: "rm -r a" },
  "write 100 MB at once": { line: `node -e 'fs.writeFileSync("f", Buffer.alloc(1e8, 1))'` },
  "copy 100 MB": { setup: "yes | head -c 100000000 > f", line: "cp f g" },
  "print 8 MB of a secret's start": { line: `node -e 'process.stdout.write("tok-0".repeat(16e5))'` },
  "touch a file with 1,000 names": {
    setup: "touch 0; for n in $(seq 1000); do ln 0 $n; done",
    line: "for n in $(seq 20000); do echo $n > 0; done",
  },
};

/** The longest that the page's own timer was kept waiting, in a sandbox with a secret, a watcher and an audit log. */
function longestStall(page: Page, scenario: Scenario): Promise<number> {
  return page.evaluate(async ({ setup, line, tool, readsPatch, isOnNewWorker }) => {
    const address = "/dist/tools.js";
    const { sandboxTools } = (await import(address)) as typeof import("sandglass/tools");
    const box = await sandglass.createSandbox({ secrets: { TOKEN: "tok-0123456789" }, limits: { timeoutMs: 120_000 } });
    const tools = sandboxTools(box);
    await box.run(setup ?? "true");
    // A change of their number ends all the workers.
    if (isOnNewWorker) for (const workers of [1, 2]) sandglass.configure({ workers });
    box.files.watch("/", () => {});
    let longest = 0;
    let last = performance.now();
    const ticker = setInterval(() => {
      longest = Math.max(longest, performance.now() - last);
      last = performance.now();
    });
    if (line && !(await box.run(line)).ok) throw new Error(`This failed: ${line}`);
    if (tool) {
      const answer = await tools.find(({ name }) => name === tool[0])?.execute(tool[1]);
      // A call that was refused has done no work, and so could not stall.
      if (!answer || "error" in answer) throw new Error(`The tool ${tool[0]} failed: ${answer?.error}`);
    }
    if (readsPatch && !(await box.files.changes()).patch) throw new Error("The patch is empty.");
    await new Promise((resolve) => setTimeout(resolve, 200));
    clearInterval(ticker);
    await box.close();
    return Math.round(longest);
  }, scenario);
}

async function score(page: Page): Promise<Score> {
  const stalls: [name: string, ms: number][] = [];
  for (const [name, scenario] of Object.entries(SCENARIOS)) stalls.push([name, await longestStall(page, scenario)]);
  const checks = stalls.map(([name, ms]) => [name, ms > MAX_STALL_MS && `the page stalled for ${ms} ms`]);
  return scoreChecks(Object.fromEntries(checks), `the longest stalls, in ms: ${stalls.map(([, ms]) => ms).join(" ")}`);
}

export const responsivenessSuite: Suite = { name: "responsiveness", score };
