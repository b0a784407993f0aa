import { existsSync } from "node:fs";
import type { Runtime } from "sandglass";
import type { PackageProgress } from "sandglass/python-packages";
import { LOCK_FILE } from "../integrations/python-packages/lock.ts";
import type { Call, Flags } from "./command.ts";

/** The word after the flag may as well be a file to run, or a sandbox's name. */
const isPlace = (word: string): boolean =>
  /^(file|https?):/.test(word) ||
  word.endsWith("/") ||
  existsSync(`${word}/${LOCK_FILE}`) ||
  (word.includes("/") && !existsSync(word));

export const PYTHON_PACKAGES_FLAG: Flags = {
  "python-packages": {
    value: "[URL|FOLDER]",
    takes: isPlace,
    help: "Let Python import numpy, pandas and the rest of Pyodide's packages",
  },
};

/** One line that is written over, and only on a terminal. */
export function showProgress({ name, loadedBytes, totalBytes }: PackageProgress): void {
  if (!process.stderr.isTTY) return;
  const megabytes = (bytes: number): string => (bytes / 1e6).toFixed(1);
  const line = `Fetching ${name}: ${megabytes(loadedBytes)}${totalBytes ? ` of ${megabytes(totalBytes)}` : ""} MB`;
  process.stderr.write(`\r\x1b[K${loadedBytes === totalBytes ? "" : line}`);
}

export async function packageRuntimesOf(call: Call): Promise<Runtime[]> {
  if (!call.has("python-packages")) return [];
  const { pythonPackages } = await import("sandglass/python-packages");
  return [pythonPackages({ url: call.text("python-packages") || undefined, onProgress: showProgress })];
}
