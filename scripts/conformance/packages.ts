import { readdirSync, readFileSync } from "node:fs";
import type { Page } from "playwright";
import * as onNode from "../built-package.ts";
import { type Score, type Suite, scoreChecks } from "./suite.ts";

const INSTALL = `npm i lodash zod date-fns express@5 express4@npm:express@4 mocha uvu &&
  pip install --no-index -f wheels pytest`;

const FILES = {
  "app.js": `const express = require(process.argv[2]);
    express().use(express.static("public"), express.urlencoded({ extended: true }))
      .post("/greet", (request, response) => response.send("<h1>Hello " + request.body.who + "</h1>")).listen(process.argv[3]);`,
  "public/index.html":
    '<link rel="stylesheet" href="a.css"><form method="post" action="/greet"><input name="who"><button>Go</button></form>',
  "public/a.css": "button { color: rgb(1, 2, 3) }",
  "good.js": 'it("adds", () => require("assert").equal(1 + 1, 2));',
  "bad.js": 'it("adds", () => require("assert").equal(1 + 1, 3));',
  "uvu/a.js": 'const { test } = require("uvu"); test("a", () => require("uvu/assert").is(1, 1)); test.run();',
  "test_good.py": "def test_a(tmp_path): assert tmp_path.is_dir()",
  "test_bad.py": "def test_a(): assert 1 + 1 == 3",
};

const CHECKS: [command: string, exitCode: number, output: string][] = [
  [`node -p 'require("lodash").chunk([1, 2, 3], 2).length'`, 0, "2"],
  [`node -p 'require("zod").string().safeParse(1).success'`, 0, "false"],
  [`node -p 'require("date-fns").format(0, "MMMM yyyy")'`, 0, "January 1970"],
  ["npx mocha good.js", 0, "1 passing"],
  ["npx mocha bad.js", 1, "1 failing"],
  ["npx uvu uvu", 0, "Passed:    1"],
  ["pytest test_good.py", 0, "1 passed"],
  ["pytest test_bad.py", 1, "assert (1 + 1) == 3"],
  ["npm install", 0, "up to date"],
];

const INPUT = { install: INSTALL, files: FILES, checks: CHECKS };

declare global {
  var offlineBox: import("sandglass").Sandbox;
}

/** Gives the reason for each miss, and leaves the offline sandbox open. It is sent to the page as text. */
async function exercise(
  { createSandbox }: Pick<typeof sandglass, "createSandbox">,
  { install, files, checks, registry, wheels }: typeof INPUT & { registry: string; wheels: [string, string][] },
): Promise<Record<string, string | false>> {
  const decoded = wheels.map(([path, text]) => [path, Uint8Array.from(atob(text), (byte) => byte.charCodeAt(0))]);
  const online = await createSandbox({
    files: { ...files, ...Object.fromEntries(decoded) },
    network: { allow: [new URL(registry).host] },
    env: { npm_config_registry: registry },
  });
  const installed = await online.run(install);
  const misses = { install: installed.exitCode !== 0 && `${installed.stoppedBy} ${installed.stderr.slice(-500)}` };
  globalThis.offlineBox = await createSandbox();
  await offlineBox.restore(await online.export());
  await online.close();
  for (const [command, code, output] of checks) {
    const { exitCode, stdout, stderr } = await offlineBox.run(command);
    const isRight = exitCode === code && stdout.includes(output);
    Object.assign(misses, { [command]: !isRight && `exit ${exitCode}: ${(stdout + stderr).slice(-900)}` });
  }
  return misses;
}

async function clickThrough(page: Page, name: string, port: number): Promise<string | false> {
  await page.evaluate(
    async ({ name, port }) => {
      await offlineBox.start(`node app.js ${name} ${port}`, { name, ready: { port } });
      const src = (await offlineBox.preview(port)).url;
      document.body.append(Object.assign(document.createElement("iframe"), { id: name, src }));
    },
    { name, port },
  );
  const frame = page.frameLocator(`#${name}`).frameLocator("iframe");
  await frame.locator("input").fill("you & me");
  const color = await frame.locator("button").evaluate((button) => getComputedStyle(button).color);
  await frame.locator("button").click();
  const seen = `${color} ${await frame.locator("h1").textContent()}`;
  return seen !== "rgb(1, 2, 3) Hello you & me" && seen;
}

export function packagesSuite(folder: string | undefined, registry: string | undefined): Suite {
  async function score(page: Page): Promise<Score> {
    if (!folder || !registry) return { skipped: "it needs --packages and --registry (see docs/packages.md)" };
    const wheels = readdirSync(folder)
      .filter((file) => file.endsWith(".whl"))
      .map((file): [string, string] => [`wheels/${file}`, readFileSync(`${folder}/${file}`, "base64")]);
    const input = { ...INPUT, registry, wheels };
    const [node, chromium] = await Promise.all([
      exercise(onNode, input).finally(() => globalThis.offlineBox?.close()),
      page.evaluate<Record<string, string | false>>(`(${exercise})(sandglass, ${JSON.stringify(input)})`),
    ]);
    for (const [index, name] of ["express", "express4"].entries())
      chromium[`${name} in a preview`] = await clickThrough(page, name, 3000 + index).catch(String);
    const checks = Object.entries({ node, chromium }).flatMap(([host, misses]) =>
      Object.entries(misses).map(([id, reason]) => [`${host}: ${id}`, reason]),
    );
    return scoreChecks(Object.fromEntries(checks), "on Node and in Chromium");
  }
  return { name: "packages", score };
}
