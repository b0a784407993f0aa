import { afterAll, beforeAll, expect, test } from "vitest";
import { launchChromium } from "../../scripts/chromium.ts";
import { openPackagePage, servePackage } from "../../scripts/package-page.ts";
import { callingProgram, EVALUATING_PROGRAM, WASIX_PROGRAMS } from "../wasi/wasix-programs.ts";

// The SDK needs a page with these headers, and JSPI for its bridge to JavaScript. test/api/wasix.test.ts has the rest.
const HEADERS = { "Cross-Origin-Opener-Policy": "same-origin", "Cross-Origin-Embedder-Policy": "require-corp" };
let browser;
let server;
let page;

beforeAll(async () => {
  browser = await launchChromium();
  server = await servePackage(HEADERS);
  page = await openPackagePage(browser, server);
  await page.evaluate(`import("/dist/wasix.js").then(({ wasix }) => {
    globalThis.runtimes = [wasix({ url: "/node_modules/@wasmer/sdk" })];
  })`);
});

afterAll(async () => {
  await browser?.close();
  await server?.close();
});

function runInPage(program, { others = {}, ...limits } = {}) {
  const modules = Object.entries({ ...others, "a.wasm": program }).map(([name, bytes]) => [name, [...bytes]]);
  return page.evaluate(
    async ([entries, options]) => {
      const files = Object.fromEntries(entries.map(([name, bytes]) => [name, Uint8Array.from(bytes)]));
      const { exitCode, output } = await sandglass.run(["./a.wasm"], { files, runtimes, ...options });
      return { exitCode, output };
    },
    [modules, limits],
  );
}

test("a program cannot have JavaScript evaluated", async () => {
  const output = expect.stringContaining("it imports what WASIX does not have: napi");
  expect(await runInPage(EVALUATING_PROGRAM)).toEqual({ exitCode: 126, output });
});

test("the memory limit holds for a module that the program starts by itself", async () => {
  const others = { "grow.wasm": WASIX_PROGRAMS["grow.wasm"] };
  const pages = 64;
  const result = await runInPage(WASIX_PROGRAMS["exec.wasm"], { others, memoryBytes: pages * 65_536 });
  expect(result).toEqual({ exitCode: pages, output: "" });
});

test("a file can be made only where it lasts", async () => {
  const EROFS = 69;
  const { output } = await runInPage(callingProgram(["create /lost", "create /workspace/kept", "mkdir /tmp/kept"]));
  expect(output).toBe(String.fromCharCode(EROFS, 0, 0));
});
