import { readdirSync, readFileSync } from "node:fs";
import type { Page } from "playwright";
import * as onNode from "../built-package.ts";
import { evaluateInFirefox, firefoxPath } from "../firefox.ts";
import { type Program, parsePrograms } from "../program-files.ts";
import type { Score, Suite } from "./suite.ts";

const FOLDER = "test/programs";

/** The documented exceptions: the host's locale data, and how deep the stack goes. */
const DEPENDS_ON_HOST = /\bIntl\b|toLocale|localeCompare|deep-stack/;

/** Without JSPI, engines that start children take their turns in another order. Workers and test files are children. */
const DEPENDS_ON_JSPI = /^(children|curl)\/|new Worker\(|--test\b/;

/** Each program's fuel and a hash of all else about its result. It is sent to other hosts as text. */
async function fingerprints(
  { run }: Pick<typeof sandglass, "run">,
  programs: Program[],
): Promise<Record<string, string>> {
  const found: Record<string, string> = {};
  for (const { id, language, code, argv, stdin, files } of programs) {
    const result = await run(argv ?? ({ language, code } as never), { stdin, files, deterministic: true });
    const text = JSON.stringify([result.output, result.exitCode, result.stoppedBy, result.peakMemoryBytes]);
    const hash = new Uint32Array(await crypto.subtle.digest("SHA-256", new TextEncoder().encode(text)))[0];
    found[id] = `${result.fuelUsed} fuel, result ${hash}`;
  }
  return found;
}

async function score(page: Page): Promise<Score> {
  const programs = readdirSync(FOLDER)
    .filter((file) => file.endsWith(".txt"))
    .flatMap((file) => parsePrograms(file.slice(0, -".txt".length), readFileSync(`${FOLDER}/${file}`, "utf8")))
    .filter(({ id, code }) => !DEPENDS_ON_HOST.test(id + code));
  const inPage = (list: Program[]): string => `(${fingerprints})(sandglass, ${JSON.stringify(list)})`;
  const firefox = firefoxPath();
  const expected: Record<string, string> = await page.evaluate(inPage(programs));
  const others: Record<string, Record<string, string>> = {
    "Chromium in reverse order": await page.evaluate(inPage(programs.toReversed())),
    [`Node ${process.version}`]: await fingerprints(
      onNode,
      programs.filter(
        ({ id, code, argv }) => "Suspending" in WebAssembly || !DEPENDS_ON_JSPI.test(`${id} ${code} ${argv}`),
      ),
    ),
    ...(firefox && { Firefox: await evaluateInFirefox(firefox, inPage(programs)) }),
  };
  const misses = programs.flatMap(({ id }) => {
    const different = Object.entries(others).filter(([, found]) => id in found && found[id] !== expected[id]);
    const reasons = different.map(([host, found]) => `${host}: ${found[id]}`);
    return reasons.length > 0 ? [{ id, reason: [`Chromium: ${expected[id]}`, ...reasons].join("\n") }] : [];
  });
  const note = `Chromium against ${Object.keys(others).join(", ")}${firefox ? "" : "; Firefox is not on PATH"}`;
  return { passed: programs.length - misses.length, misses, note };
}

export const determinismSuite: Suite = { name: "determinism", score };
