import { readFile } from "node:fs/promises";
import { expect } from "vitest";
import { toFragment } from "../../demo/projects/link.ts";

export const eventually = (read) => expect.poll(read, { timeout: 30_000, interval: 25 });

export function linkTo(files, name = "Test") {
  const entries = Object.entries(files).map(([path, content]) => [path, new Uint8Array(Buffer.from(content))]);
  return toFragment({ name, open: entries[0]?.[0], files: Object.fromEntries(entries) });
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
    async load(files) {
      const name = `Test ${++projects}`;
      await page.evaluate((hash) => Object.assign(location, { hash }) && null, await linkTo(files, name));
      await opened(`${name} (shared)`);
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
