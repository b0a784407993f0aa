import type { Page } from "playwright";
import { openTree, runInCopy } from "./page-tree.ts";
import { type Score, type Suite, scoreChecks } from "./suite.ts";

const MIB = 2 ** 20;
/** Three quarters of the default limit. */
const MAX_PEAK_BYTES = 192 * MIB;

/** It has one mistake, and the default libraries. */
const PROJECT = {
  "tsconfig.json": JSON.stringify({ compilerOptions: { strict: true, noEmit: true } }),
  "shapes.ts": "export interface Square { side: number }\nexport const area = ({ side }: Square) => side ** 2;\n",
  "main.ts": 'import { area } from "./shapes";\nconsole.log([{ side: 2 }].map(area), area({ side: "3" }));\n',
};

async function score(page: Page): Promise<Score> {
  await openTree(page, ".", ["node_modules/typescript"]);
  const checks: Record<string, string | false> = {};
  const notes: string[] = [];
  // `tsc --init` turns it on. Without it, most of the work is checking the DOM's declarations.
  for (const skipsLibraries of ["true", "false"]) {
    const command = ["node", "node_modules/typescript/bin/tsc", "--skipLibCheck", skipsLibraries];
    const { stdout, stderr, stoppedBy, peakMemoryBytes, durationMs } = await runInCopy(page, command, {}, PROJECT);
    const peak = `${Math.ceil(peakMemoryBytes / MIB)} MiB`;
    const isFound = /^main\.ts\(2,\d+\): error TS2322: .*\n$/.test(stdout);
    const name = `skipLibCheck ${skipsLibraries}`;
    checks[name] = isFound ? peakMemoryBytes > MAX_PEAK_BYTES && peak : (stoppedBy ?? `it printed: ${stdout}${stderr}`);
    notes.push(`${name}: ${peak}, ${(durationMs / 1000).toFixed(1)} s`);
  }
  return scoreChecks(checks, notes.join("; "));
}

/** This project's own TypeScript checks a small project under the default limits. */
export const tscSuite: Suite = { name: "tsc", isOptIn: true, score };
