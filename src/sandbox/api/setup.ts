import { host } from "#host";
import { SandboxError } from "../../errors.ts";
import { retryStalledDownloads } from "../../host/fetch-bytes.ts";
import { invalid, isRecord } from "../options/arguments.ts";
import { languageOf, runtimeFor } from "../options/run-spec.ts";
import { settings, settingsWith } from "../options/settings.ts";
import { downloadAll } from "../pool/asset-loader.ts";
import { assetsOf } from "../pool/first-assets.ts";
import { pool } from "../pool/pool.ts";
import { checkRuntimes, knownRuntimes, partsOf } from "../run/runtimes.ts";
import { warmSideWorker } from "../side-workers/load.ts";
import { notify } from "./notify.ts";
import type { Configuration, Language, Runtime } from "./types.ts";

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

type Download = (onProgress: (loadedBytes: number, totalBytes: number) => void) => Promise<void>;

/** Loads runtimes ahead of their first use. "c" and "cpp" need `clang()` in the list, unless a sandbox has had it. */
export async function preload(
  languages: readonly (Language | Runtime)[],
  onProgress: (loadedBytes: number, totalBytes: number) => void = (): void => {},
): Promise<void> {
  host.demandSupport();
  if (!Array.isArray(languages)) throw invalid("languages", "an array of languages", languages);
  if (typeof onProgress !== "function") throw invalid("onProgress", "a function", onProgress);
  const runtimes = checkRuntimes(languages.filter(isRecord));
  const wanted = languages.filter((entry) => !isRecord(entry)).map(languageOf);
  if (languages.length === 0) return;
  retryStalledDownloads();
  const known = [...knownRuntimes.values()].map(({ spec }) => spec);
  for (const language of wanted)
    runtimes.push(...runtimeFor(language, [...runtimes, ...known], (call) => `${call} in the list`));
  const given = languages.map(partsOf);
  // A program in any language may start a WASI module.
  const assets = new Set(["kernel" as const, "wasi" as const, ...wanted.flatMap(assetsOf)]);
  const downloads: Download[] = [
    (report): Promise<void> => downloadAll([...assets], report),
    ...[...new Set(runtimes)].flatMap(
      ({ id }) => (given.find((parts) => parts?.spec.id === id) ?? knownRuntimes.get(id))?.download ?? [],
    ),
  ];
  const progress = downloads.map((): [loaded: number, total: number] => [0, 0]);
  const sum = (which: 0 | 1): number => progress.reduce((all, figures) => all + figures[which], 0);
  const started = downloads.map((download, index) =>
    download((...figures) => {
      progress[index] = figures;
      if (progress.some(([, total]) => total === 0)) return;
      void notify("A preload() progress", (figures) => onProgress(...figures), [sum(0), sum(1)] as const);
    }),
  );
  const compiler = wanted.includes("typescript") && warmSideWorker("sucrase");
  await Promise.all([...started, pool.warm(wanted, runtimes), compiler]);
}
