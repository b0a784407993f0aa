import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { createProject } from "../../scripts/user-project.ts";
import { SUB_PATH, startPlayground } from "../support/playground.ts";
import { serveRegistry } from "../support/registry.ts";
import { distributionOf, zipOf } from "../support/side-modules.ts";

const wheels = createProject();
for (const [name, content] of await distributionOf({ tables: { files: { "tables.py": "rows = 7" } } })) {
  writeFileSync(join(wheels.folder, name), content);
}
const registry = await serveRegistry();
registry.publish("left@1.0.0");
// A browser takes this name for loopback, and a sandbox for a host like any other.
const address = registry.url.replace("127.0.0.1", "registry.localhost");
const listing = registry.table.get("/left");
listing.body = listing.body.replace(registry.url, address);
const WHEEL = "leaf-1.0-py3-none-any.whl";
const leaf = await zipOf({ "leaf.py": "print('a leaf')", "leaf-1.0.dist-info/METADATA": "Name: leaf\nVersion: 1.0\n" });
registry.table.set("/simple/leaf/", { body: `<a href="/${WHEEL}">${WHEEL}</a>`, type: "text/html" });
registry.table.set(`/${WHEEL}`, { body: leaf });
afterAll(() => {
  registry.close();
  wheels.remove();
});

const { scratch, server, user, page } = await startPlayground({
  PLAYGROUND_WHEELS: wheels.folder,
  PLAYGROUND_NPM_REGISTRY: address,
  PLAYGROUND_PIP_INDEX: `${address}simple`,
});

test("installs are off until the project turns them on, and a refusal names the page's own switch", async () => {
  await user.load({ "main.sh": `npm install left && node -p 'require("left")'` });
  await user.shell("clear; pip install leaf");
  await user
    .textOf(page.getByRole("log", { name: "Shell output" }))
    .toMatch(/turn on Package installs under Files\s+[^{]*$/);
  await user.run(/^Failed/);
  expect(registry.requests).toEqual([]);
  await user.press("Turn on Package installs and run");
  await user.screen().toMatch(/\[1\/1\] left.*\nleft@1.0.0/s);
  await user.shell("pip install leaf && python3 -c 'import leaf'");
  await user.screen().toContain("a leaf");
  await page.getByLabel("Package installs").uncheck();
  await user.status().toBe("Ready. Code runs in this tab, with no network.");
});

test("Python packages come from the site's own folder, with progress, and then work offline", async () => {
  await page.evaluate(() => {
    window.fetching = new Set();
    const note = () => fetching.add(document.querySelector(".fetching .name")?.textContent);
    new MutationObserver(note).observe(document.body, { subtree: true, childList: true });
  });
  await user.load({ "main.py": "import tables\nprint('rows:', tables.rows)" });
  await user.run(/^Failed/);
  await user
    .textOf(page.getByRole("log", { name: "Console output" }))
    .toContain("turn on Python packages under Files.");
  expect(server.requests.filter((path) => /wheels-|esbuild-|\/web-/.test(path))).toEqual([]);
  await user.press("Turn on Python packages and run");
  await user.screen().toContain("rows: 7");
  expect(await page.evaluate(() => [...fetching])).toContain("Fetching tables");
  expect(await page.locator(".fetching").isVisible()).toBe(false);
  expect(readFileSync(join(scratch.folder, SUB_PATH, "lesson.html"), "utf8")).toContain('packages="assets/wheels-');

  await page.evaluate(async () => void (await navigator.serviceWorker.ready));
  await Promise.all([server.close(), page.context().setOffline(true)]);
  await page.reload();
  await user.run();
  await user.screen().toContain("rows: 7");
});
