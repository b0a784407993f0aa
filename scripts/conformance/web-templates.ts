import type { Page } from "playwright";
import { openTemplate, showTemplate, templateArchive } from "../vite-templates.ts";
import { type Score, type Suite, scoreChecks } from "./suite.ts";

/** For each: the file that has the heading, the style sheet, and a mistake to put on the heading's line. */
const TEMPLATES: Readonly<Record<string, readonly [page: string, styles: string, mistake: string]>> = {
  "react-ts": ["src/App.tsx", "src/index.css", "{1 +}"],
  vue: ["src/components/HelloWorld.vue", "src/style.css", "{{ 1 + }}"],
  svelte: ["src/App.svelte", "src/app.css", "{1 +}"],
};
const WAIT = { timeout: 60_000 };

async function* steps(page: Page, name: string): AsyncGenerator<string> {
  const [file, styles, mistake] = TEMPLATES[name] as (typeof TEMPLATES)[string];
  const frame = page.frameLocator("#app").frameLocator("iframe");
  const shows = (text: string): Promise<void> => frame.getByText(text).first().waitFor(WAIT);
  const holds = async (check: () => boolean): Promise<void> => {
    for (let tries = 0; !(await frame.locator("html").evaluate(check)); tries++) {
      if (tries === 100) throw new Error(`It never held that ${check}`);
      await page.waitForTimeout(50);
    }
  };
  const write = (path: string, text: string): Promise<void> =>
    page.evaluate(({ path, text }) => webBox.files.write(path, text), { path, text });
  const read = (path: string): Promise<string> => page.evaluate((path) => webBox.files.read(path), path);

  yield "shows after its install";
  await openTemplate(page, await templateArchive(name));
  await showTemplate(page);
  await shows("Get started");

  yield "shows from a snapshot, with no second bundling";
  const { id } = await page.evaluate(() => webBox.snapshot().finally(() => webBox.close()));
  await openTemplate(page, id);
  await showTemplate(page);
  await shows("Get started");
  const log = await page.evaluate(() => webBox.process("web").logs());
  if (log.text.includes("Bundling")) throw new Error("It bundled again");

  yield "has its images and icons";
  await holds(() => document.images.length > 2 && [...document.images].every((image) => image.naturalWidth > 0));
  await holds(() => (document.querySelector("use")?.getBBox().width ?? 0) > 0);
  await page.screenshot({ path: `.cache/templates/${name}.png` });

  yield "counts a click";
  await frame.locator("button.counter").click();
  await shows("Count is 1");

  yield "takes new styles and keeps its state";
  await write(styles, `${await read(styles)}\nh1 { color: rgb(1, 2, 3) !important }`);
  await holds(() => getComputedStyle(document.querySelector("h1") as Element).color === "rgb(1, 2, 3)");
  await shows("Count is 1");

  yield "shows a mistake with its file and line";
  const source = await read(file);
  await write(file, source.replace("Get started", mistake));
  await shows(`${file}:${source.slice(0, source.indexOf("Get started")).split("\n").length}:`);
  await page.screenshot({ path: `.cache/templates/${name}-error.png` });

  yield "follows an edit";
  await write(file, source.replace("Get started", "Edited"));
  await shows("Edited");

  yield "points from vite to devserver";
  const { stderr } = await page.evaluate(async () => await webBox.run("node node_modules/vite/bin/vite.js"));
  if (!stderr.includes("Run `devserver` in its place")) throw new Error(stderr);
}

async function score(page: Page): Promise<Score> {
  const checks: Record<string, string | false> = {};
  for (const name of Object.keys(TEMPLATES)) {
    let id = name;
    try {
      for await (const step of steps(page, name)) {
        id = `${name} ${step}`;
        checks[id] = false;
      }
    } catch (error) {
      checks[id] = String(error);
    }
    await page.evaluate(() => globalThis.webBox?.close());
  }
  return scoreChecks(checks, "screenshots are in .cache/templates");
}

export const webTemplatesSuite: Suite = { name: "web-templates", score };
