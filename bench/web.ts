import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { stripVTControlCharacters } from "node:util";
import type { Page } from "playwright";
import { openTemplate, showTemplate, templateArchive, templateFolder } from "../scripts/vite-templates.ts";
import type { Benchmark, Sample } from "./benchmark.ts";

// The react-ts template of create-vite, in an iframe on both sides. An edit to main.tsx makes Vite reload the page.

const TEMPLATE = "react-ts";
const MAIN = "src/main.tsx";
const EDITS = 7;

/** The template's main.tsx, which also tells the top page once React has shown the heading. */
function mainSaying(word: string): string {
  const [original] = readFileSync(`${templateFolder(TEMPLATE)}/${MAIN}`, "utf8").split("\nnew MutationObserver");
  return `${original}\nnew MutationObserver(() => document.querySelector("h1") && top?.postMessage("${word}", "*"))
    .observe(document.body, { childList: true, subtree: true });`;
}

/** The milliseconds from the start of `act` until the app says the word. */
async function timeUntil(page: Page, word: string, act: () => unknown): Promise<number> {
  await page.evaluate((word) => {
    const said = new Promise((done) => addEventListener("message", ({ data }) => data === word && done(Date.now())));
    Object.assign(globalThis, { said });
  }, word);
  const start = Date.now();
  await act();
  return (await page.evaluate<number>("said")) - start;
}

async function medianEdit(page: Page, write: (text: string) => unknown): Promise<number> {
  const times: number[] = [];
  for (let edit = 0; edit < EDITS; edit++) {
    // As between two of a person's edits. A watcher may drop a change that follows another at once.
    await page.waitForTimeout(500);
    const text = mainSaying(`edit ${edit}`);
    times.push(await timeUntil(page, `edit ${edit}`, () => write(text)));
  }
  return times.sort((a, b) => a - b)[EDITS >> 1] as number;
}

/** Restores a snapshot in a page that has just loaded, with no worker yet, and starts the server. */
async function startOurs(page: Page, isBundled: boolean): Promise<number> {
  await openTemplate(page, await templateArchive(TEMPLATE));
  await page.evaluate(([path, text]) => webBox.files.write(path, text), [MAIN, mainSaying("shown")] as const);
  if (isBundled) await timeUntil(page, "shown", () => showTemplate(page));
  const { id } = await page.evaluate(() => webBox.snapshot().finally(() => webBox.close()));
  await page.reload();
  await page.waitForFunction("globalThis.sandglassImportMs");
  return timeUntil(page, "shown", () => openTemplate(page, id).then(() => showTemplate(page)));
}

async function withVite(page: Page, then?: () => Promise<number>): Promise<number> {
  const cwd = templateFolder(TEMPLATE);
  let stop = async (): Promise<unknown> => undefined;
  writeFileSync(`${cwd}/${MAIN}`, mainSaying("shown"));
  try {
    const startMs = await timeUntil(page, "shown", async () => {
      const vite = spawn(process.execPath, ["node_modules/vite/bin/vite.js", "--host", "127.0.0.1"], { cwd });
      stop = (): Promise<unknown> => (vite.kill() ? once(vite, "exit") : Promise.resolve());
      const src = await new Promise<string>((resolve, reject) => {
        vite.on("exit", (code) => reject(new Error(`Vite exited with ${code}`)));
        vite.stdout.on("data", (chunk) => {
          const [url] = /http:\/\/\S+/.exec(stripVTControlCharacters(String(chunk))) ?? [];
          if (url) resolve(url);
        });
      });
      const properties = { src, width: 1200, height: 680 };
      await page.evaluate(
        (all) => document.body.append(Object.assign(document.createElement("iframe"), all)),
        properties,
      );
    });
    return then ? await then() : startMs;
  } finally {
    await stop();
  }
}

const viteUnbundled: Sample = (page) => {
  rmSync(`${templateFolder(TEMPLATE)}/node_modules/.vite`, { recursive: true, force: true });
  return withVite(page);
};

export const webBenchmarks: Benchmark[] = [
  {
    name: "Web: React shows, nothing bundled yet",
    peerName: "Vite's start, without its cache",
    isCold: true,
    rounds: 3,
    ours: (page) => startOurs(page, false),
    peer: viteUnbundled,
  },
  {
    name: "Web: React shows, from a snapshot",
    peerName: "Vite's start, with its cache",
    isCold: true,
    rounds: 3,
    ours: (page) => startOurs(page, true),
    peer: (page) => withVite(page),
  },
  {
    name: "Web: an edit shows",
    peerName: "Vite's full reload",
    // A new page for each, without the time of its import.
    isSize: true,
    rounds: 3,
    async ours(page): Promise<number> {
      await startOurs(page, true);
      return medianEdit(page, (text) =>
        page.evaluate(([path, text]) => webBox.files.write(path, text), [MAIN, text] as const),
      );
    },
    peer: (page) =>
      withVite(page, () => medianEdit(page, (text) => writeFileSync(`${templateFolder(TEMPLATE)}/${MAIN}`, text))),
  },
];
