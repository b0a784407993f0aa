// Installs peers/package.json, which `npm start` does without, and links each package into the root's node_modules.
// Through a link it resolves as it does in a user's project, while its own dependencies stay in peers/node_modules.
//
// npm's own workspaces will not do: they install the root's optional peers, and warn of engines, even when left out.

import { execSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";

const STAMP = "peers/node_modules/.installed";

const read = (name: string): string => readFileSync(`peers/${name}`, "utf8");
const wanted = (): string => read("package.json") + read("package-lock.json");
const links = Object.keys(JSON.parse(read("package.json")).devDependencies).map((name) => `node_modules/${name}`);

// An `npm install` in the root removes the links, and with them what was nested in their packages.
if (!links.every(existsSync) || !existsSync(STAMP) || readFileSync(STAMP, "utf8") !== wanted()) {
  // Their install scripts only build optional native add-ons. Their warnings are about newer versions of Node.
  const command = "npm install --include=dev --ignore-scripts --no-audit --no-fund --loglevel=error";
  execSync(command, { cwd: "peers", stdio: "inherit" });
  writeFileSync(STAMP, wanted());
  for (const link of links) {
    rmSync(link, { force: true, recursive: true });
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(resolve("peers", link), link, "junction");
  }
}
