import { createSandbox, run } from "sandglass";
import { web } from "sandglass/web";
import { expect, onTestFinished, test } from "vitest";

const runtimes = [web()];
const PAGE = '<!doctype html><title>%VITE_NAME%</title><script type="module" src="/src/main.ts"></script>';

async function serving(files, options) {
  const box = await createSandbox({ runtimes, files: files && { "index.html": PAGE, ...files }, ...options });
  onTestFinished(() => box.close());
  const server = await box.start("devserver", { name: "web", ready: { port: 5173 } });
  const get = async (path) => (await box.fetch(5173, path)).text();
  await get("/");
  return { box, get, log: async () => (await server.logs()).text };
}

test("esbuild has its usual command line, with true paths, under the run's limits", async () => {
  const files = { "app/a.ts": 'import { b } from "../b"; console.log(b as number)', "b.ts": "export const b = 6 * 7" };
  const command = "cd app && esbuild a.ts --bundle --log-level=error --outfile=/tmp/out.js && node /tmp/out.js";
  expect(await run(command, { runtimes, files })).toMatchObject({ ok: true, output: "42\n" });
  expect(await run("esbuild --minify", { runtimes, stdin: "let a  =  1", fuel: 1e6 })).toMatchObject({
    stoppedBy: "fuel",
  });
});

test("devserver serves a project of Vite's shape", async () => {
  const { box, get } = await serving({
    ".env": "VITE_NAME='Tea'\nSECRET=no",
    "tsconfig.json": '{ "references": [{ "path": "./app.json" }] }',
    "app.json": '\uFEFF{ /* aliases */ "include": ["src"], "compilerOptions": { "paths": { "@/*": ["./src/*"] }, } }',
    "src/main.ts": `import { a } from "@/lib"; import type { T } from "nowhere"; import logo from "./my logo.svg";
      import text from "./lib/index.ts?raw"; import "./a.css";
      console.log(a as T, logo, text, import.meta.env.VITE_NAME, import.meta.glob("./lib/*.ts"));`,
    "src/lib/index.ts": "export enum a { b }",
    "src/my logo.svg": "<svg/>",
    "src/a.css": '@import "lib/b.css" print; /* url(no.png) */',
    "src/lib/b.css": "p { background: url('../my%20logo.svg#x') }",
    "public/robots.txt": "none",
  });
  expect(await get("/some/route")).toContain("<title>Tea</title>");
  const main = await get("/src/main.ts");
  expect(main).toMatch(/from "\/src\/lib\/index.ts";.*from "\/src\/my%20logo.svg\?import"/);
  expect(main.split("\n")[2]).toContain('{"./lib/index.ts": () => import("/src/lib/index.ts")');
  expect(main).not.toMatch(/SECRET|nowhere/);
  expect(await get("/src/lib/index.ts?raw")).toBe('export default "export enum a { b }";');
  expect(await get("/src/a.css")).toMatch(/@media +print {\np { background: url\("\/src\/my%20logo.svg#x"\)/);
  expect([await get("/robots.txt"), await get("/src/my%20logo.svg")]).toEqual(["none", "<svg/>"]);
  const statuses = ["/.env", "/@fs/workspace/.env", "/missing.png", "/%E0"].map(
    async (path) => (await box.fetch(5173, path)).status,
  );
  expect(await Promise.all(statuses)).toEqual([403, 403, 404, 400]);
});

test("dependencies are bundled once, also after an export, and again when one changes", async () => {
  const first = await serving({
    "src/main.ts": 'import { a } from "esm/sub"; console.log(a)',
    "node_modules/esm/package.json": '{ "exports": { "./sub": { "node": "./no.js", "browser": "./a.js" } } }',
    "node_modules/esm/a.js": 'export const a = "one " + process.env.NODE_ENV',
  });
  expect(await first.log()).toContain("Bundling");
  const { box, get, log } = await serving(undefined, { from: await first.box.export() });
  const [address] = /\/@deps\/[^"]+/.exec(await get("/src/main.ts"));
  expect(await get(address)).toContain("one development");
  expect(await log()).not.toContain("Bundling");
  await box.files.write("node_modules/esm/a.js", 'export const a = "two " + process.env.NODE_ENV');
  await get("/");
  expect(await get(address)).toContain("two development");
});

test("each mistake is logged with its file and line, and the server goes on", async () => {
  const { box, get, log } = await serving({ "src/main.ts": "", "src/a.json": "{\n,}", "src/a.vue": "" });
  const mistakes = {
    "\r\nconst a: = 1": 'src/main.ts:2:10: error: Unexpected "="',
    '\n\nimport "left-pad"': 'src/main.ts:3:8: error: Could not resolve "left-pad". Is its package installed?',
    'import "./a.json"': "src/a.json:2:1: error: Invalid JSON",
    'import "./a.vue"': "src/a.vue: error: This file needs the package vue",
    "namespace A { export const b = 1 }": "No errors",
  };
  for (const [source, message] of Object.entries(mistakes)) {
    await box.files.write("src/main.ts", source);
    await get("/");
    expect(await log()).toContain(message);
  }
  expect(await get("/src/main.ts")).toContain("A2.b = 1");
});

test("a wrong command line, and a vite that fails, say what to do", async () => {
  const files = {
    "node_modules/vite/bin/vite.js": 'throw new Error("Cannot find native binding")',
    "app/index.html": "",
  };
  const stderr = async (command, given = runtimes) => (await run(command, { runtimes: given, files })).stderr;
  expect(await stderr("devserver")).toBe("devserver: /workspace has no index.html\n");
  expect(await stderr("devserver app --port x")).toMatch(/invalid port "x"\nUsage/);
  expect(await stderr("node node_modules/vite/bin/vite.js")).toMatch(/native binding.*Run `devserver` in its place/s);
  expect(await stderr("node node_modules/vite/bin/vite.js", [])).toContain('Add web() from "sandglass/web"');
});
