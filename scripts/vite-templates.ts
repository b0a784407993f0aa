import { execSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import type { Page } from "playwright";
import { createSandbox } from "./built-package.ts";

const CREATE_VITE = "create-vite@9.4.1";
/** Not below node_modules, where Vite and devserver would take a project for a package. */
const CACHE = ".cache/templates";

declare global {
  var webBox: import("sandglass").Sandbox;
}

const install = (cwd: string, name = ""): unknown =>
  execSync(`npm install --prefix . --include=dev --no-audit --no-fund --loglevel=error ${name}`, {
    cwd,
    stdio: "pipe",
  });

/** The folder of one of create-vite's templates, with its packages. npm installs them the first time. */
export function templateFolder(name: string): string {
  const folder = `${CACHE}/${name}`;
  if (existsSync(`${folder}/package-lock.json`)) return folder;
  mkdirSync(`${CACHE}/source`, { recursive: true });
  install(`${CACHE}/source`, CREATE_VITE);
  cpSync(`${CACHE}/source/node_modules/create-vite/template-${name}`, folder, { recursive: true });
  install(folder);
  return folder;
}

/** The template as an export of a sandbox, less the packages for one platform, which a sandbox's npm leaves out. */
export async function templateArchive(name: string): Promise<string> {
  const folder = templateFolder(name);
  const archive = `${folder}.tar.gz`;
  if (existsSync(archive)) return archive;
  const lock = JSON.parse(readFileSync(`${folder}/package-lock.json`, "utf8"));
  const native = Object.keys(lock.packages).filter((path) => lock.packages[path].os);
  const files = readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => relative(folder, join(entry.parentPath, entry.name)))
    .filter((path) => ![...native, "node_modules/.vite"].some((left) => path.startsWith(`${left}/`)))
    .map((path) => [path, readFileSync(join(folder, path))]);
  const box = await createSandbox({ files: Object.fromEntries(files) });
  writeFileSync(archive, await box.export());
  await box.close();
  return archive;
}

/** Opens `webBox` in the page, with no network, from a snapshot's id or an archive's path. */
export function openTemplate(page: Page, from: string): Promise<void> {
  return page.evaluate(async (from) => {
    const { web }: typeof import("sandglass/web") = await import(String("/dist/web.js"));
    const start = from.endsWith(".tar.gz") ? new Uint8Array(await (await fetch(`/${from}`)).arrayBuffer()) : from;
    globalThis.webBox = await sandglass.createSandbox({ from: start, runtimes: [web()] });
  }, from);
}

/** Starts devserver in it, and shows that in the iframe "#app". */
export function showTemplate(page: Page): Promise<void> {
  return page.evaluate(async () => {
    await webBox.start("devserver", { name: "web", ready: { port: 5173 } });
    const src = (await webBox.preview(5173)).url;
    document.querySelector("#app")?.remove();
    document.body.append(Object.assign(document.createElement("iframe"), { id: "app", src, width: 1200, height: 680 }));
  });
}
