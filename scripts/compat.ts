// Holds the code that runs in browsers, and the built engines, to the oldest browsers that we support, by MDN's data.

import type { BrowserName } from "@mdn/browser-compat-data";
import ts from "typescript";
import { FLOOR, SENTINELS } from "../src/host/browser/floor.ts";
import { enginesTooNew } from "./compat/engines.ts";
import { firstVersion, pathOf } from "./compat/support.ts";
import { usedApis } from "./compat/used-apis.ts";

const BROWSERS: readonly [BrowserName, number][] = [
  ["safari", FLOOR.Safari],
  ["safari_ios", FLOOR.Safari],
  ["chrome", FLOOR.Chrome],
  ["chrome_android", FLOOR.Chrome],
  ["firefox", FLOOR.Firefox],
];

/** The guest library runs in our own engine, and the rest only on Node. */
const NOT_IN_BROWSERS = /^(scripts|bench|src\/(cli|host\/node|runtimes\/javascript\/guest))\/|^vite\.config/;

/** Newer APIs, each with the one file that may use it, since that file first looks whether it is there. */
const GUARDED: Readonly<Record<string, string>> = {
  "api.AbortSignal.any_static": "src/any-signal.ts",
  "api.FileSystemFileHandle.createWritable": "src/host/browser/folder.ts",
  "api.FileSystemWritableFileStream.write": "src/host/browser/folder.ts",
  "javascript.builtins.Symbol.asyncDispose": "src/sandbox/api/dispose.ts",
};

function lacking(path: string): string[] {
  return BROWSERS.filter(([browser, floor]) => firstVersion(path, browser) > floor).map((entry) => entry.join(" "));
}

const { config } = ts.readConfigFile("tsconfig.json", ts.sys.readFile);
const { fileNames, options } = ts.parseJsonConfigFileContent(config, ts.sys, ".");
const files = fileNames.filter((file) => !NOT_IN_BROWSERS.test(file));
const faults = new Set<string>();
const checked = new Set<string>();

for (const use of usedApis(files, options)) {
  const path = pathOf(use);
  if (!path || GUARDED[path] === use.file) continue;
  checked.add(path);
  const browsers = lacking(path);
  if (browsers.length > 0) faults.add(`${use.file} uses ${path}, which is not in ${browsers.join(", ")}.`);
}

for (const name of enginesTooNew((path) => lacking(path).length === 0)) {
  faults.add(`${name} needs a part of WebAssembly that one of the oldest browsers lacks.`);
}

const sentinels = SENTINELS.flatMap(([owner, name]) => pathOf({ owner, name, isStatic: true, file: "" }) ?? []);
for (const [browser, floor] of BROWSERS) {
  const first = Math.max(...sentinels.map((path) => firstVersion(path, browser)));
  if (first !== floor) faults.add(`floor.ts lets ${browser} in from ${first}, but names ${floor}.`);
}

console.log([...faults, `${checked.size} APIs in ${files.length} files: ${faults.size} too new.`].join("\n"));
process.exitCode = faults.size > 0 ? 1 : 0;
