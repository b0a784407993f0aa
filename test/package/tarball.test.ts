import { cpSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { publint } from "publint";
import { build, createServer } from "vite";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import webpack from "webpack";
import { launchChromium } from "../../scripts/chromium.ts";
import { serve } from "../../scripts/static-server.ts";
import { createProject, execute } from "../../scripts/user-project.ts";

const project = createProject();
const at = (path) => join(project.folder, path);
let browser;

// It reaches each kind of part that loads late: a compiler, a service and the page's own archive code.
const app = (specifier, report) => `import { createSandbox } from "${specifier}";
  async function main() {
    const box = await createSandbox({ files: { "a.txt": "abc" } });
    const copy = await createSandbox({ from: await box.export() });
    const code = "const text: string = require('fs').readFileSync('a.txt', 'utf8'); console.log(require('crypto').hash('md5', text))";
    return (await copy.run({ language: "typescript", code })).output.trim();
  }
  main().catch((error) => error.message).then(${report});`;
const inPage = (specifier) => app(specifier, "(text) => { document.title = text; }");
const MD5 = "900150983cd24fb0d6963f7d28e17f72";

async function titleOf(url) {
  const page = await browser.newPage();
  const requested = [];
  page.on("request", (request) => requested.push(request.url()));
  await page.goto(url);
  await page.waitForFunction(() => document.title !== "");
  expect(await page.evaluate(() => crossOriginIsolated)).toBe(false);
  expect(requested.filter((address) => /^https?:/.test(address) && !address.startsWith(new URL(url).origin))).toEqual(
    [],
  );
  return page.title().finally(() => page.close());
}

async function titleServed(path) {
  const server = await serve(project.folder);
  return titleOf(server.url + path).finally(server.close);
}

beforeAll(async () => {
  // npm runs `prepare` when it packs a folder, and this must be the build that the other tests used.
  const { scripts: _scripts, ...manifest } = JSON.parse(readFileSync("package.json", "utf8"));
  project.write({ "source/package.json": JSON.stringify(manifest) });
  for (const path of ["dist", "LICENSE"]) cpSync(path, at(`source/${path}`), { recursive: true });
  const { stdout } = await execute("npm", ["pack", "--silent", "./source"], project.folder);
  await project.install(`./${stdout.trim()}`);
  project.write({
    "app.js": inPage("sandglass"),
    "index.html": '<!doctype html><script type="module" src="./app.js"></script>',
  });
  browser = await launchChromium();
});

afterAll(async () => {
  await browser?.close();
  project.remove();
});

describe("the tarball works with no configuration", () => {
  test("in a plain page", async () => {
    project.write({
      "plain.html": `<!doctype html><script type="module">${inPage("./node_modules/sandglass/dist/index.js")}</script>`,
    });
    expect(await titleServed("/plain.html")).toBe(MD5);
  });

  test("under Vite's dev server", async () => {
    const server = await createServer({
      root: project.folder,
      configFile: false,
      logLevel: "error",
      server: { host: "127.0.0.1", port: 0 },
    });
    onTestFinished(() => server.close());
    await server.listen();
    expect(await titleOf(server.resolvedUrls.local[0])).toBe(MD5);
  });

  test("in a Vite build", async () => {
    await build({ root: project.folder, configFile: false, logLevel: "error" });
    const server = await serve(at("dist"));
    expect(await titleOf(server.url).finally(server.close)).toBe(MD5);
  });

  test("in a webpack build, from a sub-path", async () => {
    const stats = await promisify(webpack)({
      mode: "production",
      context: project.folder,
      entry: "./app.js",
      output: { path: at("webpack") },
    });
    expect(stats.toJson().errors).toEqual([]);
    expect(stats.toJson().warnings.filter(({ message }) => !/size limit|performance/.test(message))).toEqual([]);
    project.write({ "webpack/index.html": '<!doctype html><script src="main.js"></script>' });
    expect(await titleServed("/webpack/")).toBe(MD5);
  });

  test("on Node, which then exits by itself, whatever flags it was given", async () => {
    expect(await project.node("--input-type=module", "-e", app("sandglass", "console.log"))).toBe(`${MD5}\n`);
  });

  test("from CommonJS", async () => {
    expect(
      await project.node(
        "--input-type=commonjs",
        "-e",
        "require('sandglass').run(['node', '-p', '1 + 1']).then((r) => console.log(r.stdout))",
      ),
    ).toBe("2\n\n");
  });

  test("with its types", async () => {
    project.write({
      "typed.ts": `import { createSandbox, type RunResult } from "sandglass";
        await using box = await createSandbox({ limits: { timeoutMs: 1 } });
        export const result: RunResult = await box.run({ language: "javascript", code: "" });
        export const bytes: Uint8Array = await box.files.read("a", { as: "bytes" });
        // @ts-expect-error
        box.run({ language: "cobol", code: "" });`,
    });
    const flags = ["--noEmit", "--strict", "--module", "nodenext", "--target", "es2022", "typed.ts"];
    expect(await project.node(resolve("node_modules/typescript/bin/tsc"), ...flags)).toBe("");
  });
});

test("it passes publint, has no dependencies, and carries the licences of what it bundles", async () => {
  expect((await publint({ pkgDir: at("node_modules/sandglass"), pack: false })).messages).toEqual([]);
  expect(readdirSync(at("node_modules")).filter((name) => !name.startsWith("."))).toEqual(["sandglass"]);
  const notices = readFileSync(at("node_modules/sandglass/dist/THIRD_PARTY_NOTICES.txt"), "utf8");
  for (const name of ["Fabrice Bellard", "zod", "sucrase", "typescript", "readable-stream", "@noble/hashes"])
    expect(notices).toContain(name);
});

test("no file has a `new Worker` of Node's, which Turbopack takes for an import of the whole package", () => {
  const dist = at("node_modules/sandglass/dist");
  const uses = readdirSync(dist)
    .filter((name) => name.endsWith(".js"))
    .flatMap((name) => {
      const code = readFileSync(join(dist, name), "utf8");
      const local = /Worker as ([\w$]+)\}from"node:worker_threads"/.exec(code)?.[1];
      return local ? [code.includes(`Reflect.construct(${local},`)] : [];
    });
  expect(uses).toEqual([true, true]);
});

test.each(["node.js", "index.js"])(
  "importing %s does nothing, so a server can render a page that uses it",
  async (entry) => {
    const code = `const before = Object.getOwnPropertyNames(globalThis);
    for (const name of ["fetch", "Worker", "MessageChannel", "setTimeout", "setInterval"]) {
      if (name in globalThis) Object.defineProperty(globalThis, name, { get() { throw new Error(name); } });
    }
    await import("./node_modules/sandglass/dist/${entry}");
    console.log(Object.getOwnPropertyNames(globalThis).filter((name) => !before.includes(name)));`;
    expect(await project.node("--input-type=module", "-e", code)).toBe("[]\n");
  },
);

test("Node stays alive for a run that no one awaits, and after a preload it exits", async () => {
  const code = `import { preload, run } from "sandglass"; await preload(["typescript"]);
    run({ language: "js", code: "setTimeout(console.log, 300, 'late')" }).then(({ stdout }) => process.stdout.write(stdout));`;
  expect(await project.node("--input-type=module", "-e", code)).toBe("late\n");
});

test("on Node, a missing asset is named, and assetsUrl mends it", async () => {
  symlinkSync(at("node_modules/sandglass/dist/assets"), at("moved"));
  const code = `import { configure, run } from "sandglass";
    configure({ assetsUrl: "nowhere" });
    await run(["node", "-p", "1"]).catch((error) => console.log(error.code, error.message, error.hint));
    configure({ assetsUrl: "moved" });
    console.log((await run(["node", "-p", "1"])).stdout);`;
  expect(await project.node("--input-type=module", "-e", code)).toMatch(
    /^unavailable Could not load kernel.*\.bin.*nowhere.*assetsUrl.*\n1\n/,
  );
});
