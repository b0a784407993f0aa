import { SandboxError } from "../errors.ts";
import { invalid } from "./arguments.ts";
import { downloadAll } from "./asset-loader.ts";
import { pool } from "./pool.ts";
import { languageOf } from "./run-spec.ts";
import { settings, settingsWith } from "./settings.ts";
import { FIRST_ASSETS } from "./start-run.ts";
import type { Configuration, Language } from "./types.ts";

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
