import { type Content, copyContent } from "../../../fs/content.ts";
import { attempt } from "../../../fs/errno.ts";
import { basename, dirname, resolvePath } from "../../../fs/paths.ts";
import { ModuleError } from "../../../limits/wasm/reader.ts";
import { type Loader, Loading, type Process, type Task } from "../../../worker/syscalls.ts";
import type { LibraryEntry } from "../library/library.ts";
import type { LibraryView } from "../library/view.ts";
import { SHARED_LIBRARIES } from "../packages/places.ts";
import { compileSideModule, type SideModule } from "./side-module.ts";

const MAX_LIBRARY_MIB = 128;
/** For metering and compiling a guest's own file. It is billed each time, so that a cache changes no run's fuel. */
const UNITS_PER_BYTE = 20;
const UNITS_PER_PATH = 5000;
const SYSTEM_FOLDERS = [SHARED_LIBRARIES, "/usr/local/lib", "/usr/lib"];

/** Each stays for as long as its file does. Neither kind of file can change. */
const compiled = new WeakMap<LibraryEntry | Content, Loading<SideModule>>();

export interface LibraryFile {
  readonly side: SideModule;
  readonly bytes: number;
  /** Whether it may call functions that nothing defines. See `PackageInfo.isOfficial`. */
  readonly bindsLazily: boolean;
}

/** Finds and compiles the shared libraries of one process: those of packages, and those in the sandbox's own files. */
export class LibraryFiles {
  readonly #process: Process;
  readonly #library: LibraryView;

  constructor(process: Process, library: LibraryView) {
    this.#process = process;
    this.#library = library;
  }

  /** The real path of a library, sought as Linux would. `user` is the library that needs it. */
  locate(name: string, user?: { readonly path: string; readonly side: SideModule }): string | undefined {
    if (name.includes("/")) return this.#realPath(name);
    const origin = user ? [dirname(user.path)] : [];
    const own = user?.side.needs.searchPath.map((folder) =>
      folder.replace(/^\$(ORIGIN|\{ORIGIN\})/, () => dirname(user.path)),
    );
    const given = this.#process.env.LD_LIBRARY_PATH?.split(":").filter(Boolean);
    for (const folder of [...(own ?? []), ...(given ?? []), ...SYSTEM_FOLDERS, ...origin]) {
      const path = this.#realPath(`${folder}/${name}`);
      if (path) return path;
    }
    return undefined;
  }

  /** A package's is compiled off the clock, as a runtime is. */
  *open(path: string): Task<LibraryFile> {
    const process = this.#process;
    const entry = this.#library.find(path);
    const source = entry ?? process.files.contentOf(path);
    if (source.size > MAX_LIBRARY_MIB * 2 ** 20)
      throw new ModuleError(`${basename(path)} is over ${MAX_LIBRARY_MIB} MiB`);
    if (!entry) process.charge(source.size * UNITS_PER_BYTE);
    const loading = compiled.get(source) ?? compilation(process.loader, this.#library.unpack, source);
    compiled.set(source, loading);
    const task = loading.result();
    const side = yield* loading.isDone ? task : entry ? process.load(task) : process.loadBilled(task);
    return { side, bytes: source.size, bindsLazily: entry?.bindsLazily ?? false };
  }

  #realPath(path: string): string | undefined {
    const { files } = this.#process;
    const whole = resolvePath(files.cwd, path);
    this.#process.charge(UNITS_PER_PATH + whole.length);
    if (this.#library.covers(whole)) return attempt(() => this.#library.find(whole))?.packed ? whole : undefined;
    return files.kindOf(path) === "file" ? files.realpath(path) : undefined;
  }
}

/** Apart from the class, so that what is cached holds on to no process. */
function compilation(
  loader: Loader,
  unpack: LibraryView["unpack"],
  source: LibraryEntry | Content,
): Loading<SideModule> {
  return new Loading(() => compileSideModule(loader, "ino" in source ? unpack(source) : copyContent(source)));
}
