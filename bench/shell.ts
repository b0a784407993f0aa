import { execFileSync } from "node:child_process";
import { type Benchmark, PEERS, type Sample } from "./benchmark.ts";

const LINES = 100_000;

const PIPELINES: Readonly<Record<string, string>> = {
  "cat | wc": "cat log | wc -l",
  "grep a word": "grep -c POST log",
  "grep a pattern": "grep -E 'item/[0-9]+7 (404|500)' log | wc -l",
  "grep -o": "grep -oE 'user[0-9]+' log | tail -n 2",
  "sed with groups": "sed -E 's/^([0-9]+) (user[0-9]+)/\\2 \\1/' log | tail -n 2",
  "sed, global": "sed 's/e/E/g' log | tail -n 2",
  "awk sum": "awk '$5 == 200 { sum += $6 } END { printf \"%.0f\\n\", sum }' log",
  "awk groups":
    "awk '{ n[$2]++; s[$2] += $6 } END { for (k in n) printf \"%s %.2f\\n\", k, s[k] / n[k] }' log | sort | head -n 2",
  "cut | sort | uniq": "cut -d' ' -f2 log | sort | uniq -c | sort -n | tail -n 1 | tr -d ' '",
  "sort by a number": "sort -k6,6n log | head -n 2",
  "tr | wc": "tr ' /' '\\n\\n' < log | wc -w",
  "seq | tac | paste": `seq ${LINES} | tac | paste - - | tail -n 1`,
  jq: "jq -r 'select(.status == 404) | .user' events | wc -l",
};

/** Makes the two inputs. */
const SETUP = `seq ${LINES} | awk '{ print $1, "user" ($1 * 7919) % 1000, ($1 % 5 ? "GET" : "POST"), "/item/" ($1 * 31) % 5000,
  ($1 % 11 ? 200 : $1 % 2 ? 404 : 500), ($1 * 104729) % 100003 }' > log
awk '{ printf "{\\"id\\":%d,\\"user\\":\\"%s\\",\\"status\\":%d}\\n", $1, $2, $5 }' log > events`;

let real: { files: Record<string, string>; outputs: Record<string, string> } | undefined;

/** The inputs, and what the real tools print for each pipeline. */
function reference(): NonNullable<typeof real> {
  if (real) return real;
  const scripts = ["cat log", "cat events", ...Object.values(PIPELINES)];
  const script = `cd "$(mktemp -d)"; ${SETUP}; ${scripts.join("; printf '\\0'; ")}; rm -r "$PWD"`;
  const env = { PATH: process.env.PATH, LANG: "C.UTF-8" };
  const [log = "", events = "", ...outputs] = execFileSync("bash", ["--norc", "-c", script], {
    env,
    encoding: "utf8",
    maxBuffer: 1e8,
  }).split("\0");
  real = {
    files: { "/workspace/log": log, "/workspace/events": events },
    outputs: Object.fromEntries(Object.values(PIPELINES).map((line, index) => [line, outputs[index] ?? ""])),
  };
  return real;
}

type Shell = (line: string) => Promise<string>;

/** Gives the page a global function, named `who`, that runs a line among the inputs. */
async function openShell({
  who,
  files,
  url,
}: {
  who: string;
  files: Record<string, string>;
  url: string;
}): Promise<void> {
  const shells = globalThis as unknown as Record<string, Shell>;
  if (who === "ours") {
    const box = await sandglass.createSandbox({ files });
    shells[who] = async (line): Promise<string> => (await box.run(line)).output;
    return;
  }
  const worker = new Worker(url, { type: "module" });
  const ask = (message: unknown): Promise<string> =>
    new Promise((resolve, reject) => {
      worker.onmessage = ({ data }): void => resolve(data);
      worker.onerror = ({ message }): void => reject(new Error(message));
      worker.postMessage(message);
    });
  await ask(files);
  shells[who] = ask;
}

/** The geometric mean of the lines' times. */
function running(who: "ours" | "peer", lines: readonly string[]): Sample {
  return async (page) => {
    const { files, outputs } = reference();
    if (!(await page.evaluate((name) => name in globalThis, who)))
      await page.evaluate(openShell, { who, files, url: `${PEERS}/just-bash.js` });
    let product = 1;
    for (const line of lines) {
      const { ms, output } = await page.evaluate(
        async ({ who, line }) => {
          const start = performance.now();
          const output = await (globalThis as unknown as Record<string, Shell>)[who]?.(line);
          return { output, ms: performance.now() - start };
        },
        { who, line },
      );
      if (output !== outputs[line]) throw new Error(`${who}: ${line} printed ${JSON.stringify(output?.slice(0, 200))}`);
      product *= ms;
    }
    return product ** (1 / lines.length);
  };
}

const against = (name: string, lines: readonly string[]): Benchmark => ({
  name: `Shell, 100,000 lines: ${name}`,
  peerName: "just-bash",
  rounds: 3,
  ours: running("ours", lines),
  peer: running("peer", lines),
});

/** The most memory, in MiB, that a whole Node process held while so many bytes went through a pipe. */
function peakOfPipe(bytes: number): Sample {
  const line = `yes 'a line of some thirty-two bytes' | head -c ${bytes} | cat | tr a-z A-Z | grep LINE | tee /dev/null | wc -c`;
  const script = `import { run } from "./dist/node.js";
    const { output } = await run(process.argv[1], { timeoutMs: 120_000 });
    if (output !== "${bytes}\\n") throw new Error(output);
    console.log(process.resourceUsage().maxRSS / 1024);`;
  return async () =>
    Number(execFileSync(process.execPath, ["--input-type=module", "-e", script, line], { encoding: "utf8" }));
}

export const shellBenchmarks: Benchmark[] = [
  ...Object.entries(PIPELINES).map(([name, line]) => against(name, [line])),
  against("geometric mean", Object.values(PIPELINES)),
  {
    name: "Shell: MiB (not ms) held by a 200 MB pipe",
    peerName: "a 50 MB pipe",
    rounds: 1,
    ours: peakOfPipe(200e6),
    peer: peakOfPipe(50e6),
  },
];
