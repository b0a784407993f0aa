import { run } from "sandglass";
import { folderAt } from "../../host/peer-files.ts";
import { PYTHON_PACKAGES, withDependencies } from "../../protocol/python-packages.ts";
import type { Runtime } from "../../sandbox/api/types.ts";
import { checkOptions, invalid } from "../../sandbox/options/arguments.ts";
import { createRuntime } from "../../sandbox/run/runtimes.ts";
import { folderOf } from "./download.ts";
import { type PackageProgress, PackageSource } from "./source.ts";

export type { PackageProgress };

export interface PythonPackagesOptions {
  /** A folder of wheels with its `pyodide-lock.json`; on Node also a path. By default, Pyodide's own for our version. */
  url?: string | URL;
  /** Packages, or modules such as "matplotlib.pyplot", that `preload()` fetches and prepares ahead. */
  preload?: readonly string[];
  /** Hears how each download from that folder goes. */
  onProgress?: (progress: PackageProgress) => void;
}

const ARCHIVE = "archive ";
/** Python's own script does the worker's part, since native code also loads without this runtime. */
const SCRIPT = "var sandglassAsset = {};";
/** A stand-in for the size of a download until its server has answered. */
const TYPICAL_BYTES = 2 ** 20;

/** One for each folder, so that all runtimes for it share their downloads. */
const sources = new Map<string, PackageSource>();

function checkNames(what: string, names: unknown): string[] {
  if (Array.isArray(names) && names.every((name) => typeof name === "string")) return [...names];
  throw invalid(what, "an array of names", names);
}

function sourceAt(url: unknown, onProgress: PythonPackagesOptions["onProgress"]): PackageSource {
  if (onProgress !== undefined && typeof onProgress !== "function")
    throw invalid("onProgress", "a function", onProgress);
  const folder =
    url === undefined ? undefined : folderAt(url, "pythonPackages", "Pass the folder that holds pyodide-lock.json.");
  const source = sources.get(folder?.href ?? "") ?? new PackageSource(folder);
  sources.set(folder?.href ?? "", source);
  if (onProgress) source.watchers.add(onProgress);
  return source;
}

async function load(source: PackageSource, file: string): Promise<Uint8Array<ArrayBuffer>> {
  if (file.startsWith(ARCHIVE)) return source.archive(file.slice(ARCHIVE.length));
  return new TextEncoder().encode(file === "index" ? JSON.stringify(await source.index()) : SCRIPT);
}

async function downloadAll(
  source: PackageSource,
  names: readonly string[],
  onProgress: (loadedBytes: number, totalBytes: number) => void,
): Promise<void> {
  const figures = new Map(names.map((name) => [name, { loaded: 0, total: TYPICAL_BYTES }]));
  const watch = ({ name, loadedBytes, totalBytes }: PackageProgress): void => {
    if (!figures.has(name)) return;
    figures.set(name, { loaded: loadedBytes, total: totalBytes ?? loadedBytes + TYPICAL_BYTES });
    const sum = (which: "loaded" | "total"): number =>
      [...figures.values()].reduce((all, each) => all + each[which], 0);
    onProgress(sum("loaded"), sum("total"));
  };
  source.watchers.add(watch);
  const finish = async (name: string): Promise<void> => {
    const { length } = await source.archive(name);
    watch({ name, loadedBytes: length, totalBytes: length });
  };
  await Promise.all(names.map(finish)).finally(() => source.watchers.delete(watch));
}

/** The module that a name in `preload` stands for, if it is the name of no shared library. */
function moduleFor(name: string, imports: readonly string[]): string | undefined {
  const module = name.replaceAll("-", "_");
  return imports.includes(module.split(".")[0] as string) && /^[\w.]+$/.test(module)
    ? module
    : imports.find((each) => /^\w+$/.test(each));
}

/**
 * For the `runtimes` option: makes every package of a Pyodide distribution importable, native ones included. The page
 * fetches a package when a guest first imports it, and checks its hash. The guest still has no network.
 */
export function pythonPackages(options: PythonPackagesOptions = {}): Runtime {
  const { url, preload = [], onProgress } = checkOptions("pythonPackages", options, ["url", "preload", "onProgress"]);
  const names = checkNames("The preload of pythonPackages()", preload);
  const source = sourceAt(url, onProgress);

  async function prepare(report: (loadedBytes: number, totalBytes: number) => void): Promise<void> {
    const [lock, packages] = await Promise.all([source.lock(), source.resolve(names)]);
    await downloadAll(source, withDependencies(lock.packages, packages), report);
    const modules = packages.flatMap(
      (name, index) => moduleFor(names[index] as string, lock.packages.get(name)?.imports ?? []) ?? [],
    );
    // A program that imports them has their image made.
    if (modules.length > 0)
      await run({ language: "python", code: `import ${modules.join(", ")}` }, { runtimes: [runtime] });
  }

  const runtime = createRuntime({
    spec: { name: PYTHON_PACKAGES, id: `${PYTHON_PACKAGES} ${url === undefined ? "" : source.folder}`, commands: [] },
    load: (file) => load(source, file),
    download: names.length > 0 ? prepare : undefined,
  });
  return runtime;
}

export interface DownloadOptions extends Omit<PythonPackagesOptions, "preload"> {
  /** The text of a `pyodide-lock.json` whose packages the new one is to list too. */
  addTo?: string;
}

/** The files, by name, of a folder for `pythonPackages({ url })`: these packages, all that they need, and the lock file. */
export async function downloadPackages(
  names: readonly string[],
  options: DownloadOptions = {},
): Promise<Record<string, Uint8Array>> {
  const { url, onProgress, addTo } = checkOptions("downloadPackages", options, ["url", "onProgress", "addTo"]);
  if (addTo !== undefined && typeof addTo !== "string") throw invalid("addTo", "a string", addTo);
  const wanted = checkNames("names", names);
  // A function of its own, so that taking it away leaves a runtime that was given the same one.
  const watcher = typeof onProgress === "function" ? onProgress.bind(undefined) : onProgress;
  const source = sourceAt(url, watcher);
  return folderOf(source, wanted, addTo).finally(() => watcher && source.watchers.delete(watcher));
}
