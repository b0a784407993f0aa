import { assetFiles } from "#generated";
import { SandboxError } from "../errors.ts";
import type { RuntimeLanguage } from "../worker/protocol.ts";
import type { ActiveRun } from "./active-run.ts";
import { invalid } from "./arguments.ts";
import { download, downloadAll, type PackageAsset } from "./asset-loader.ts";
import { pool } from "./pool.ts";
import { languageOf } from "./run-spec.ts";
import { settings, settingsWith } from "./settings.ts";
import type { Configuration, Language } from "./types.ts";

const JAVASCRIPT: readonly PackageAsset[] = ["kernel", "quickjs", "node-library"];
const FIRST_ASSETS: Readonly<Record<RuntimeLanguage, readonly PackageAsset[]>> = {
  javascript: JAVASCRIPT,
  typescript: [...JAVASCRIPT, "sucrase"],
  python: ["kernel", "python", "python-host", "python-image", "python-library"],
  bash: ["kernel", ...(Object.keys(assetFiles).filter((name) => name.startsWith("shell-")) as PackageAsset[])],
};

/** Optional, before the first run. Later calls are allowed while nothing is running. */
export function configure(options: Configuration): void {
  const next = settingsWith(options);
  if (next.isolation !== settings.isolation || next.workers !== settings.workers) {
    if (pool.isBusy) {
      throw new SandboxError("invalid_argument", "isolation and workers cannot change while something is running.", {
        hint: "Call configure before the first run.",
      });
    }
    pool.reset();
  }
  Object.assign(settings, next);
}

/** Loads runtimes ahead of their first use. */
export async function preload(
  languages: readonly Language[],
  onProgress: (loadedBytes: number, totalBytes: number) => void = (): void => {},
): Promise<void> {
  if (!Array.isArray(languages)) throw invalid("languages", "an array of languages", languages);
  if (typeof onProgress !== "function") throw invalid("onProgress", "a function", onProgress);
  const wanted = languages.map(languageOf);
  if (wanted.length === 0) return;
  const assets = new Set(wanted.flatMap((language) => FIRST_ASSETS[language]));
  await Promise.all([downloadAll([...assets], onProgress), pool.warm(wanted)]);
}

/** Starts the downloads that this command is sure to need, without waiting for a worker to start and ask. */
function prefetch([program = "", file = ""]: readonly string[]): void {
  if (program === "node") FIRST_ASSETS[/\.[cm]?ts$/.test(file) ? "typescript" : "javascript"].forEach(download);
  else if (program === "bash") (["kernel", "shell-bash"] as const).forEach(download);
  else if (/^python3?$/.test(program)) FIRST_ASSETS.python.forEach(download);
}

export function startRun(run: ActiveRun): ActiveRun {
  if (!run.isStopping) prefetch(run.spec.argv);
  pool.submit(run);
  return run;
}
