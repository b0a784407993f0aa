import { fileCache } from "#file-cache";
import { peers } from "#peers";
import { SandboxError } from "../../errors.ts";
import type { PackageIndex } from "../../protocol/python-packages.ts";
import { hashOf } from "../../store/hash.ts";
import { LOCK_FILE, type Lock, type LockEntry, packageNamed, readLock } from "./lock.ts";

type Bytes = Uint8Array<ArrayBuffer>;

/** How far one package's download has come. */
export interface PackageProgress {
  readonly name: string;
  readonly loadedBytes: number;
  /** Null until the end, if the server does not say. */
  readonly totalBytes: number | null;
}

/** The version of the package `pyodide` that the engine is built from. A test checks that the two agree. */
const PYODIDE_VERSION = "314.0.8";
const OFFICIAL_FOLDER = `https://cdn.jsdelivr.net/pyodide/v${PYODIDE_VERSION}/full/`;
const MAX_ADDRESS_LENGTH = 300;

let officialLock: Promise<Lock> | undefined;

/** It ships with this package, so Pyodide's own files are checked against hashes that no server can change. */
function loadOfficialLock(): Promise<Lock> {
  officialLock ??= import("pyodide/pyodide-lock.json?raw").then(({ default: text }) => readLock(text, undefined));
  officialLock.catch(() => {
    officialLock = undefined;
  });
  return officialLock;
}

/** A guest reads these messages too, so they show no password or token that an address may hold. */
function shown(url: URL): string {
  return `${url.protocol}//${url.host}${url.pathname}`.slice(0, MAX_ADDRESS_LENGTH);
}

const reasonOf = (error: unknown): string => (error as NodeJS.ErrnoException).code ?? (error as Error).message;

/** A folder of packages with its lock file. Each file is checked by its hash, wherever it comes from. */
export class PackageSource {
  readonly folder: URL;
  /** Each hears of every download. */
  readonly watchers: Set<(progress: PackageProgress) => void> = new Set();
  readonly #isOfficial: boolean;
  readonly #downloads = new Map<string, Promise<Blob>>();
  #lock: Promise<Lock> | undefined;

  constructor(folder: URL | undefined) {
    this.folder = folder ?? new URL(OFFICIAL_FOLDER);
    this.#isOfficial = folder === undefined;
  }

  /** A failure is forgotten, so the next use tries again. So it is with each download. */
  lock(): Promise<Lock> {
    this.#lock ??= this.#isOfficial ? loadOfficialLock() : this.#fetchLock();
    this.#lock.catch(() => {
      this.#lock = undefined;
    });
    return this.#lock;
  }

  async index(): Promise<PackageIndex> {
    const [lock, official] = await Promise.all([this.lock(), loadOfficialLock()]);
    const entries = [...lock.packages].map(([name, { version, imports, depends, install_dir, sha256 }]) => {
      const isOfficial = official.packages.get(name)?.sha256 === sha256;
      return [name, { version, imports, depends, isSharedLibrary: install_dir === "dynlib", isOfficial }];
    });
    return Object.fromEntries(entries);
  }

  /** The packages that these names of packages or modules mean. */
  async resolve(names: readonly string[]): Promise<string[]> {
    const lock = await this.lock();
    return names.map((name) => {
      const found = packageNamed(lock, name);
      if (found) return found;
      throw new SandboxError("not_found", `There is no Python package ${name} in ${shown(this.folder)}.`, {
        hint: `Check the name against that folder's ${LOCK_FILE}. A pure-Python package can also come from pip.`,
      });
    });
  }

  async archive(name: string): Promise<Bytes> {
    const download = this.#downloads.get(name) ?? this.#download(name);
    this.#downloads.set(name, download);
    download.catch(() => this.#downloads.delete(name));
    return new Uint8Array(await (await download).arrayBuffer());
  }

  async #fetchLock(): Promise<Lock> {
    const url = new URL(LOCK_FILE, this.folder);
    try {
      const [bytes, official] = await Promise.all([peers.read(url, () => {}), loadOfficialLock()]);
      return readLock(new TextDecoder().decode(bytes), official.info.abi_version);
    } catch (cause) {
      throw new SandboxError(
        "unavailable",
        `Could not load the list of Python packages from ${shown(url)}: ${reasonOf(cause)}.`,
        {
          hint: `The url of pythonPackages() must be a folder of wheels with a ${LOCK_FILE}. \`sandglass packages download\` makes one.`,
          cause,
        },
      );
    }
  }

  /** A browser may keep a blob on disk. */
  async #download(name: string): Promise<Blob> {
    const entry = (await this.lock()).packages.get(name) as LockEntry;
    let place = "";
    try {
      const url = new URL(entry.file_name, this.folder);
      place = ` from ${shown(url)}`;
      if (url.protocol === "file:" && this.folder.protocol !== "file:")
        throw new Error("a list from a server cannot name local files");
      return new Blob([await this.#fetchChecked(name, url, entry.sha256)]);
    } catch (cause) {
      throw new SandboxError("unavailable", `Could not load the Python package ${name}${place}: ${reasonOf(cause)}.`, {
        hint: "Check the connection and the page's connect-src, or serve a folder made by `sandglass packages download` and pass it as pythonPackages({ url }).",
        cause,
      });
    }
  }

  async #fetchChecked(name: string, url: URL, sha256: string): Promise<Bytes> {
    const isLocal = url.protocol === "file:";
    const cached = isLocal ? undefined : await fileCache.read(sha256);
    const isIntact = cached !== undefined && (await hashOf(cached)) === sha256;
    let loadedBytes = 0;
    const count = (more: number, totalBytes?: number): void => {
      loadedBytes += more;
      this.#report({
        name,
        loadedBytes,
        totalBytes: totalBytes === undefined ? null : Math.max(totalBytes, loadedBytes),
      });
    };
    const bytes = isIntact ? cached : await peers.read(url, count);
    if (!isIntact && (await hashOf(bytes)) !== sha256) throw new Error(`its SHA-256 is not the one in ${LOCK_FILE}`);
    if (!isIntact && !isLocal) await fileCache.write(sha256, bytes);
    this.#report({ name, loadedBytes: bytes.length, totalBytes: bytes.length });
    return bytes;
  }

  #report(progress: PackageProgress): void {
    // A callback that throws must not fail a download that others share.
    for (const watcher of this.watchers) queueMicrotask(() => watcher(progress));
  }
}
