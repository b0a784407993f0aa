import { cpSync, mkdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { build, createLogger, createServer } from "vite";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import webpack from "webpack";
import { launchChromium } from "../../scripts/chromium.ts";
import { serve } from "../../scripts/static-server.ts";
import { createProject } from "../../scripts/user-project.ts";
import { WASIX_PROGRAMS } from "../wasi/wasix-programs.ts";

const project = createProject();
const at = (path) => join(project.folder, path);
const headers = { "Cross-Origin-Opener-Policy": "same-origin", "Cross-Origin-Embedder-Policy": "require-corp" };
let browser;

const app = (specifier, report) => `import { preload, run } from "${specifier("index")}";
  import { clang } from "${specifier("clang")}";
  import { wasix } from "${specifier("wasix")}";
  const files = { "a.wasm": Uint8Array.of(${WASIX_PROGRAMS["threads.wasm"]}) };
  const threads = () => run(["./a.wasm"], { files, runtimes: [wasix()] }).then(({ exitCode, output }) => exitCode + " " + output);
  // Finding the compiler is what differs between hosts, and starting it takes seconds.
  const compiler = () => new Promise((resolve, reject) =>
    preload([clang()], (loaded, total) => loaded === total && resolve(Math.round(total / 1e6) + " MB")).catch(reject));
  const explain = (error) => error.code + " " + error.hint.split(" ")[3];
  threads().catch(explain).then(async (first) => ${report}(await compiler().catch(explain) + ", " + first));`;
const byName = (name) => (name === "index" ? "sandglass" : `sandglass/${name}`);
const TO_TITLE = "((text) => { document.title = text; })";
const WORKS = "104 MB, 6 /workspace";
const { peerDependencies } = JSON.parse(readFileSync("package.json", "utf8"));
const MISSING = ["@yowasp/clang", "@wasmer/sdk"]
  .map((name) => `unavailable ${name}@${peerDependencies[name]}.`)
  .join(", ");

function install(from, name) {
  mkdirSync(dirname(at(`node_modules/${name}`)), { recursive: true });
  cpSync(from, at(`node_modules/${name}`), { recursive: true, dereference: true });
}

async function titleOf(url) {
  const page = await browser.newPage();
  const origins = new Set();
  page.on("request", (request) => request.url().startsWith("http") && origins.add(new URL(request.url()).origin));
  await page.goto(url);
  await page.waitForFunction(() => document.title !== "");
  expect([...origins]).toEqual([new URL(url).origin]);
  return page.title().finally(() => page.close());
}

async function titleServed(folder, path = "/") {
  const server = await serve(at(folder), {}, headers);
  return titleOf(server.url + path).finally(server.close);
}

const onNode = async () => (await project.node("--input-type=module", "-e", app(byName, "console.log"))).trim();

beforeAll(async () => {
  for (const path of ["dist", "package.json"]) install(path, `sandglass/${path}`);
  project.write({
    "app.js": app(byName, TO_TITLE),
    "index.html": '<!doctype html><script type="module" src="./app.js"></script>',
    "site/plain.html": `<!doctype html><script type="module">${app((name) => `../node_modules/sandglass/dist/${name}.js`, TO_TITLE)}</script>`,
  });
  browser = await launchChromium();
});

afterAll(async () => {
  await browser?.close();
  project.remove();
});

describe("without the peers, each error names the package to install", () => {
  test("on Node", async () => {
    expect(await onNode()).toBe(MISSING);
  });

  test("in a plain page", async () => {
    expect(await titleServed(".", "/site/plain.html")).toBe(MISSING);
  });
});

describe("once they are installed, clang() and wasix() need no configuration", () => {
  beforeAll(() => {
    for (const name of ["@yowasp/clang", "@wasmer/sdk"]) install(`node_modules/${name}`, name);
  });

  test("in a plain page", async () => {
    expect(await titleServed(".", "/site/plain.html")).toBe(WORKS);
  });

  test("in a webpack build", async () => {
    const stats = await promisify(webpack)({
      mode: "production",
      context: project.folder,
      entry: "./app.js",
      output: { path: at("webpack") },
      performance: false,
    });
    project.write({ "webpack/index.html": '<!doctype html><script src="main.js"></script>' });
    expect(stats.toJson()).toMatchObject({ errors: [], warnings: [] });
    expect(await titleServed("webpack")).toBe(WORKS);
  });

  test("with Vite", async () => {
    const customLogger = createLogger("warn");
    const config = { root: project.folder, configFile: false, customLogger, logLevel: "warn" };
    await build(config);
    expect(await titleServed("dist")).toBe(WORKS);
    const server = await createServer({ ...config, server: { host: "127.0.0.1", port: 0, headers } });
    onTestFinished(() => server.close());
    await server.listen();
    expect(await titleOf(server.resolvedUrls.local[0])).toBe(WORKS);
    expect(customLogger.hasWarned).toBe(false);
  });
});
