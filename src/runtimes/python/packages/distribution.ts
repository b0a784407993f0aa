import { SandboxError } from "../../../errors.ts";
import { resolvePath } from "../../../fs/paths.ts";
import { hasWasmMagic } from "../../../limits/wasm/module.ts";
import type { LoadableName } from "../../../protocol/messages.ts";
import { type PackageIndex, type PackageInfo, withDependencies } from "../../../protocol/python-packages.ts";
import type { Loader, Process, Task } from "../../../worker/syscalls.ts";
import { Library, type PackedFile } from "../library/library.ts";
import type { LibraryView } from "../library/view.ts";
import { readZip } from "../library/zip.ts";
import { expectLibraries } from "../native/dynamic-loader.ts";
import { SHARED_LIBRARIES, SITE_PACKAGES } from "./places.ts";

/** Of archives that a worker keeps for later processes, with the modules compiled from them. */
const MAX_KEPT_BYTES = 96 * 2 ** 20;
/** A wheel's files for other places than site-packages. Those in the two that mean the same place are kept. */
const DATA_FOLDER = /^[^/]+\.data\/((?:pure|plat)lib\/)?/;

/** By the name of the asset. The last used is at the end. */
const kept = new Map<string, { readonly files: Library; readonly bytes: number }>();
const distributions = new Map<string, Distribution>();

type Unpack = LibraryView["unpack"];

/** Some packages have a module both as source and compiled for a real processor. The latter would hide the former. */
function withoutForeignTwins(files: readonly PackedFile[], unpack: Unpack): PackedFile[] {
  const paths = new Set(files.map(({ path }) => path));
  const hasSource = (path: string): boolean => path.endsWith(".so") && paths.has(path.replace(/\.[^/]*$/, ".py"));
  return files.filter((file) => !hasSource(file.path) || hasWasmMagic(unpack(file)));
}

function unpackArchive(archive: Uint8Array, info: PackageInfo, number: number, unpack: Unpack): Library {
  const folder = info.isSharedLibrary ? SHARED_LIBRARIES : SITE_PACKAGES;
  const files = withoutForeignTwins(readZip(archive), unpack).flatMap((file) => {
    const data = DATA_FOLDER.exec(file.path);
    if (data && !data[1]) return [];
    // Resolved apart from the folder, so that no name leads out of it.
    const path = resolvePath("/", file.path.slice(data?.[0].length));
    return path === "/" ? [] : { ...file, path: folder + path, bindsLazily: info.isOfficial };
  });
  return new Library(files, number);
}

/** The packages of one `pythonPackages()`, as a worker knows them. Its tasks throw a `SandboxError` if a download fails. */
export class Distribution {
  readonly id: string;
  readonly #loader: Loader;
  readonly #unpack: Unpack;
  readonly #packages: ReadonlyMap<string, PackageInfo>;
  readonly #providers = new Map<string, string>();

  private constructor(loader: Loader, unpack: Unpack, id: string, index: PackageIndex) {
    this.id = id;
    this.#loader = loader;
    this.#unpack = unpack;
    this.#packages = new Map(Object.entries(index));
    for (const [name, { imports }] of this.#packages) for (const module of imports) this.#providers.set(module, name);
  }

  static known(id: string): Distribution | undefined {
    return distributions.get(id);
  }

  static *load(loader: Loader, unpack: Unpack, id: string): Task<Distribution> {
    const index = yield* loader.assets.load(`${id}#index`);
    const loaded =
      distributions.get(id) ?? new Distribution(loader, unpack, id, JSON.parse(new TextDecoder().decode(index)));
    distributions.set(id, loaded);
    return loaded;
  }

  has(name: string): boolean {
    return this.#packages.has(name);
  }

  /** The package that has this top-level module. */
  providerOf(module: string): string | undefined {
    return this.#providers.get(module);
  }

  /** These packages and all that they need. */
  withDependencies(names: readonly string[]): string[] {
    return withDependencies(this.#packages, names);
  }

  /** The files of each package. Those that the worker lacks are fetched side by side, off the process's clock. */
  filesOf(names: readonly string[], process: Process): Task<Library[]> {
    const task = this.#fetch(names);
    return names.every((name) => this.#isAtHand(name)) ? task : process.load(task);
  }

  #isAtHand(name: string): boolean {
    return kept.has(this.#assetOf(name));
  }

  *#fetch(names: readonly string[]): Task<Library[]> {
    const { assets } = this.#loader;
    for (const name of names) if (!this.#isAtHand(name)) assets.request(this.#assetOf(name));
    const libraries: Library[] = [];
    for (const name of names) {
      const asset = this.#assetOf(name);
      const archive = kept.has(asset) ? undefined : yield* assets.load(asset);
      // Another process may have waited for the same one.
      const entry = kept.get(asset) ?? this.#open(name, archive as Uint8Array);
      assets.forget(asset);
      kept.delete(asset);
      kept.set(asset, entry);
      libraries.push(entry.files);
    }
    if (libraries.some(({ hasNativeCode }) => hasNativeCode)) {
      // These come while Python works its way to the first native module. Such packages use much of the library too.
      expectLibraries(this.#loader);
      assets.request("python-modules");
    }
    let bytes = [...kept.values()].reduce((sum, entry) => sum + entry.bytes, 0);
    for (const [asset, entry] of [...kept].slice(0, -names.length)) {
      if (bytes <= MAX_KEPT_BYTES) break;
      kept.delete(asset);
      bytes -= entry.bytes;
    }
    return libraries;
  }

  #assetOf(name: string): LoadableName {
    return `${this.id}#archive ${name}`;
  }

  #open(name: string, archive: Uint8Array): { files: Library; bytes: number } {
    const number = 1 + [...this.#packages.keys()].indexOf(name);
    try {
      return {
        files: unpackArchive(archive, this.#packages.get(name) as PackageInfo, number, this.#unpack),
        bytes: archive.length,
      };
    } catch (error) {
      throw new SandboxError("unavailable", `Could not load the Python package ${name}: ${(error as Error).message}.`, {
        hint: "Check the file that pyodide-lock.json names for it.",
      });
    }
  }
}
