import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, afterEach, expect } from "vitest";
import { toFragment } from "../../demo/projects/link.ts";
import { launchChromium } from "../../scripts/chromium.ts";
import { serve } from "../../scripts/static-server.ts";
import { createProject, execute } from "../../scripts/user-project.ts";

export const eventually = (read) => expect.poll(read, { timeout: 30_000, interval: 25 });

export function linkTo(files, name = "Test", more = {}) {
  const entries = Object.entries(files).map(([path, content]) => [path, new Uint8Array(Buffer.from(content))]);
  return toFragment({ name, open: entries[0]?.[0], files: Object.fromEntries(entries), ...more });
}

export const SUB_PATH = "/school/tools/playground/";

/** Vite makes one build of a project at a time, so files of tests that run side by side take turns. */
export async function buildPlayground(outDir, env = {}) {
  // Vitest's own NODE_ENV would make it a development build.
  const settings = Object.entries({ ...env, NODE_ENV: "production" }).map((pair) => pair.join("="));
  for (let tries = 1; ; tries++) {
    try {
      return await execute("env", [...settings, "npx", "vite", "build", "demo", "--outDir", outDir], process.cwd());
    } catch (error) {
      if (tries === 30 || !error.message.includes("another Vite build")) throw error;
      await sleep(1000 + 1000 * Math.random());
    }
  }
}

/** Builds and serves the playground for one file of tests, each of which fails if a page throws. */
export async function startPlayground(env = {}) {
  const scratch = createProject();
  const errors = [];
  await buildPlayground(join(scratch.folder, SUB_PATH), env);
  const [browser, server] = await Promise.all([launchChromium(), serve(scratch.folder)]);
  const url = server.url + SUB_PATH;
  async function visit(context, address = url) {
    const tab = await context.newPage();
    tab.on("pageerror", (error) => errors.push(error.message));
    await tab.goto(address);
    return drive(tab);
  }
  afterEach(() => expect(errors.splice(0)).toEqual([]));
  afterAll(async () => {
    await Promise.all([browser.close(), server.close()]);
    scratch.remove();
  });
  const user = await visit(await browser.newContext({ permissions: ["clipboard-read", "clipboard-write"] }));
  return { scratch, errors, browser, server, url, visit, user, page: user.page };
}

let projects = 0;

/** The playground as its user sees it. */
export function drive(page) {
  const button = (name) => page.getByRole("button", { name, exact: true });
  const press = (name) => button(name).click();
  const editor = page.getByRole("textbox", { name: /^Code of/ });
  const textOf = (locator) =>
    eventually(async () => (await locator.allInnerTexts()).join("\n").replaceAll("\xa0", " "));
  const status = () => textOf(page.getByRole("main").getByRole("status"));
  const opened = async (name) => {
    await eventually(() => page.title()).toContain(name);
    await page.locator(".workbench").waitFor();
  };
  return {
    page,
    button,
    press,
    editor,
    textOf,
    status,
    screen: () => textOf(page.locator(".xterm-rows:visible")),
    tree: () => eventually(() => page.locator(".tree .entry").allInnerTexts()),
    notice: () => textOf(page.locator("#notices")),
    tab: (name) => page.getByRole("tab", { name }).click(),
    /** A new project with these files, the first of them open. */
    async load(files, more) {
      const name = `Test ${++projects}`;
      await this.follow(await linkTo(files, name, more), name);
    },
    async pick(name) {
      await press(/^Project:/);
      await page.locator(".card", { has: page.getByText(name, { exact: true }) }).click();
      await opened(name);
    },
    async run(ending = /^Finished/) {
      await press("Run");
      await status().toMatch(ending);
    },
    /** Types a line at the Shell's prompt. */
    async shell(line) {
      await page.getByRole("tab", { name: "Shell" }).click();
      await textOf(page.locator(".xterm-rows:visible")).toMatch(/\$\s*$/);
      await page.locator(".xterm:visible").click();
      await page.keyboard.insertText(line);
      await page.keyboard.press("Enter");
    },
    /** The fragment of the project's share link. */
    async share() {
      await press("Share");
      const link = await page.getByRole("textbox", { name: "Link", exact: true }).inputValue();
      await page.keyboard.press("Escape");
      return new URL(link).hash;
    },
    /** Opens a link to a project of this name. */
    async follow(fragment, name) {
      await page.evaluate((hash) => Object.assign(location, { hash }) && null, fragment);
      await opened(`${name} (shared)`);
    },
    mainFile: () => eventually(() => page.getByLabel("Main file").inputValue()),
    async answer(text) {
      await page.getByRole("dialog").getByRole("textbox").fill(text);
      await page.keyboard.press("Enter");
    },
    async download(action) {
      const [download] = await Promise.all([page.waitForEvent("download"), action()]);
      return { name: download.suggestedFilename(), buffer: await readFile(await download.path()) };
    },
    async choose(name, files) {
      const [chooser] = await Promise.all([page.waitForEvent("filechooser"), press(name)]);
      await chooser.setFiles(files.map((file) => ({ mimeType: "application/octet-stream", ...file })));
    },
    /** Files and folders on disk, dragged in from outside the browser. */
    async drop(files) {
      const session = await page.context().newCDPSession(page);
      const data = { items: [], files, dragOperationsMask: 1 };
      for (const type of ["dragEnter", "dragOver", "drop"]) {
        await session.send("Input.dispatchDragEvent", { type, x: 400, y: 400, data });
      }
      await session.detach();
    },
    focused: () =>
      page.evaluate(() => document.activeElement.ariaLabel ?? document.activeElement.textContent.slice(0, 50)),
  };
}
