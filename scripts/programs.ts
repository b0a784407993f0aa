// Compares the built package with real Node, Python and bash on the programs in test/programs/<area>.txt.
//
//   npm run programs -- [--record] [area[/part of a name]]
//
// --record first runs them with the real tool and saves the results in <area>.json, which `npm test` replays.
// A program starts with a line "=== name" and runs as main.js, or as main.ts, main.py or main.sh if the name ends so.
// It may be followed by parts that each start with a line:
//   --- stdin        its input
//   --- file PATH    another file
//   --- argv         a JSON array to run in its place
//   --- stderr       text that stderr must include
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { parseArgs } from "node:util";
import { run } from "./built-package.ts";
import { type Case, faultsOf, runCase } from "./cases.ts";
import { type Program, parsePrograms, withResults } from "./program-files.ts";

const FOLDER = "test/programs";

const TOOLS: Readonly<Record<string, { main: string; command: string[] }>> = {
  javascript: { main: "main.js", command: [process.execPath] },
  typescript: { main: "main.ts", command: [process.execPath, "--import", import.meta.resolve("tsx")] },
  python: { main: "main.py", command: ["python3"] },
  bash: { main: "main.sh", command: ["bash"] },
};

function record({ id, language, code, argv, stdin, files, stderrIncludes }: Program): Case["expect"] {
  const folder = mkdtempSync(join(tmpdir(), "sandglass-"));
  const { main, command: tool } = TOOLS[language] as (typeof TOOLS)[string];
  for (const [path, text] of Object.entries({ ...files, ...(argv ? {} : { [main]: code }) })) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
  // turtle needs a screen, so record it under xvfb-run.
  const { DISPLAY, XAUTHORITY } = process.env;
  const env = { TZ: "UTC", LANG: "C.UTF-8", PATH: process.env.PATH, DISPLAY, XAUTHORITY };
  const options = { cwd: folder, input: stdin ?? "", env, encoding: "utf8", timeout: 20_000 } as const;
  // Through a real pipe: the socket that Node gives a child cannot be opened as /dev/stdin.
  const command = ["-c", 'cat | "$@"', "sh", ...tool, ...(argv?.slice(1) ?? [main])];
  const { status, stdout, stderr } = spawnSync("sh", command, options);
  rmSync(folder, { recursive: true, force: true });
  if (status === null || !stderr.includes(stderrIncludes ?? ""))
    throw new Error(`${id} did not run as written:\n${stderr}`);
  if (status !== 0 && !stderrIncludes && stderr)
    console.warn(`${id} exits ${status} in the real tool:\n${stderr.slice(0, 500)}`);
  return {
    exitCode: status,
    stdout: stdout.replaceAll(folder, "/workspace"),
    stderrEmpty: stderr === "" || undefined,
    stderrIncludes,
  };
}

const { values, positionals } = parseArgs({ options: { record: { type: "boolean" } }, allowPositionals: true });
const [wantedArea, wantedName = ""] = positionals[0]?.split("/") ?? [];
let [passed, failed] = [0, 0];
for (const file of readdirSync(FOLDER).filter((name) => name.endsWith(".txt"))) {
  const area = file.slice(0, -".txt".length);
  if (wantedArea && wantedArea !== area) continue;
  const programs = parsePrograms(area, readFileSync(join(FOLDER, file), "utf8"));
  const resultsPath = join(FOLDER, `${area}.json`);
  if (values.record) {
    const results = Object.fromEntries(programs.map((program) => [program.id, record(program)]));
    writeFileSync(resultsPath, `${JSON.stringify(results, null, 1)}\n`);
  }
  for (const entry of withResults(programs, JSON.parse(readFileSync(resultsPath, "utf8")))) {
    if (!entry.id.includes(wantedName)) continue;
    const faults = faultsOf(entry, await runCase(run, entry));
    if (faults.length === 0) passed++;
    else console.log(`FAIL ${++failed} ${entry.id}\n  ${faults.join("\n  ")}`);
  }
}
console.log(`${passed} passed, ${failed} failed`);
process.exitCode = failed > 0 ? 1 : 0;
