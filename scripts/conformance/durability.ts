import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { Page } from "playwright";
import type { Miss, Score, Suite } from "./suite.ts";

const LONGEST_LIFE_MS = 120;

/**
 * Checks what the last one left, and then saves for ever: files, snapshots and collections. It says "found N" for a
 * whole state, and "saved N" after each save. It runs as text, on Node and in the page.
 */
async function saveForEver(
  { createSandbox, localStore }: typeof sandglass,
  name: string,
  say: (line: string) => void,
): Promise<never> {
  const filesOf = (n: number): Record<string, string> => ({
    n: `${n}`,
    "d/large": `${n} `.repeat(100_000),
    "d/e/small": `${n}`,
  });
  const numberIn = async ({ files }: import("sandglass").Sandbox): Promise<number> => {
    const n = Number(await files.read("n"));
    for (const [path, text] of Object.entries(filesOf(n)))
      if ((await files.read(path)) !== text) throw new Error(`${path} is not of state ${n}`);
    return n;
  };
  const store = localStore(name);
  const box = await createSandbox({ store, key: "k", files: filesOf(0) });
  for (const { id } of await store.snapshots.list()) await numberIn(await createSandbox({ store, from: id }));
  let n = await numberIn(box);
  say(`found ${n}`);
  for (;;) {
    await box.files.write(filesOf(++n));
    say(`saved ${n}`);
    if (n % 3 > 0) continue;
    await box.snapshot({ tag: "latest" });
    for (const { id, tags } of await store.snapshots.list()) if (tags.length === 0) await store.snapshots.delete(id);
  }
}

/** `live` starts the saver, cuts it off that long after its first line, and gives all that it said. */
async function scoreCuts(count: number, live: (ms: number) => Promise<string[]>): Promise<Score> {
  const misses: Miss[] = [];
  let [saved, unconfirmed] = [0, 0];
  for (let cut = 0; cut <= count; cut++) {
    const lines = await live((cut * 37) % LONGEST_LIFE_MS);
    const found = Number(/^found (\d+)$/.exec(lines[0] ?? "")?.[1]);
    if (found !== saved && found !== saved + 1)
      misses.push({ id: `cut ${cut}`, reason: `${lines.join("; ")}, after ${saved} was saved` });
    if (found === saved + 1) unconfirmed++;
    saved = Number(lines.at(-1)?.split(" ")[1]);
  }
  return {
    passed: count - misses.length,
    misses,
    note: `${saved} saves; ${unconfirmed} cuts left a state that was new but not yet confirmed`,
  };
}

export async function scoreKills(count: number): Promise<Score> {
  const folder = mkdtempSync(join(tmpdir(), "sandglass-"));
  const script = `globalThis.__name = (value) => value; import { writeSync } from "node:fs";
    await (${saveForEver})(await import("./dist/node.js"), process.argv[1], (line) => writeSync(1, line + "\\n"));`;
  return scoreCuts(count, async (ms) => {
    const child = spawn(process.execPath, ["--input-type=module", "-e", script, folder], {
      stdio: ["ignore", "pipe", "inherit"],
    });
    const lines: string[] = [];
    createInterface(child.stdout).on(
      "line",
      (line) => lines.push(line) === 1 && setTimeout(() => child.kill("SIGKILL"), ms),
    );
    await once(child, "close");
    return lines;
  }).finally(() => rmSync(folder, { recursive: true }));
}

export function scoreReloads(page: Page, count: number): Promise<Score> {
  const script = (ms: number): string => `sessionStorage.lines = "";
    (${saveForEver})(sandglass, "durability", (line) => {
      if (!sessionStorage.lines) setTimeout(() => location.reload(), ${ms});
      sessionStorage.lines += line + "\\n";
    }).catch((error) => { if (!sessionStorage.lines) { sessionStorage.lines = error.message; location.reload(); } }); 0`;
  return scoreCuts(count, async (ms) => {
    await Promise.all([page.waitForEvent("load"), page.evaluate(script(ms))]);
    await page.waitForFunction("globalThis.sandglassImportMs");
    return (await page.evaluate(() => sessionStorage.lines as string)).trim().split("\n");
  });
}

export const durabilitySuites: Suite[] = [
  { name: "kills", score: () => scoreKills(100) },
  { name: "reloads", score: (page) => scoreReloads(page, 100) },
];
