import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { launchChromium } from "../../scripts/chromium.ts";
import { openPackagePage, servePackage } from "../../scripts/package-page.ts";

let browser;
beforeAll(async () => {
  browser = await launchChromium();
});
afterAll(() => browser?.close());

/** Reads bytecode, source and a time zone, none of which comes at the start. */
const READER = `import inspect, json, os, sqlite3, time
os.environ["TZ"] = "Asia/Tokyo"
time.tzset()
print(time.tzname[0], inspect.getsource(json.loads)[:9])`;

async function open() {
  const server = await servePackage();
  const page = await openPackagePage(browser, server);
  onTestFinished(() => Promise.all([page.close(), server.close()]));
  const python = (code) =>
    page.evaluate(async (code) => {
      const { output, fuelUsed } = await sandglass.run({ language: "python", code }, { deterministic: true });
      return { output, fuelUsed };
    }, code);
  const parts = () => server.requests.flatMap((path) => /python-(modules|sources)/.exec(path)?.[1] ?? []);
  return { page, python, parts };
}

test("the library's parts are fetched when first read, and fuel does not show it", async () => {
  const { page, python, parts } = await open();
  expect((await python("import asyncio, json, re, unittest; print(1); 1 / 0")).output).toMatch(/^1\nTraceback/);
  expect(parts()).toEqual([]);
  await page.route("**/python-modules-*", (route) => route.abort());
  await expect(python(READER)).rejects.toThrow(/Could not load python-modules/);
  await page.unrouteAll();
  const first = await python(READER);
  expect([first.output, parts()]).toEqual(["JST def loads\n", ["modules", "sources"]]);
  expect(await python(READER)).toEqual(first);
});

test("after preload, all of it works offline", async () => {
  const { page, python } = await open();
  await page.evaluate(() => sandglass.preload(["python"]));
  await page.context().setOffline(true);
  expect((await python(READER)).output).toBe("JST def loads\n");
});
