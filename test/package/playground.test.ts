import { createServer } from "vite";
import { afterAll, beforeAll, expect, test } from "vitest";
import { launchChromium } from "../../scripts/chromium.ts";

let browser;
let server;
let page;

beforeAll(async () => {
  server = await (
    await createServer({ root: "demo", logLevel: "error", server: { host: "127.0.0.1", port: 0 } })
  ).listen();
  browser = await launchChromium();
  page = await browser.newPage();
  await page.goto(server.resolvedUrls.local[0]);
});
afterAll(() => Promise.all([browser?.close(), server?.close()]));

const textOf = (role) => expect.poll(() => page.getByRole(role).textContent(), { timeout: 30_000 });
const press = (name) => page.getByRole("button", { name }).click();

test("each example runs", async () => {
  for (const [language, output] of [
    ["TypeScript", "180"],
    ["Python", "the ##"],
    ["JavaScript", "'glass'"],
  ]) {
    await page.getByLabel("Language").selectOption(language);
    await press("Run");
    await textOf("log").toContain(output);
    await textOf("status").toMatch(/^Finished/);
  }
});

test("Stop ends a loop, and its output stays text", async () => {
  await page.getByRole("textbox").fill("console.log('<b>up</b>'); for (;;);");
  await page.keyboard.press("Control+Enter");
  await textOf("log").toBe("<b>up</b>\n");
  await press("Stop");
  await textOf("status").toMatch(/^Stopped/);
  expect(await page.locator("#output b").count()).toBe(0);
});
