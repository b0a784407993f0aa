import { type FileInfo, type Files, SandboxError } from "sandglass";
import { checkOptions, invalid } from "../option-checks.ts";
import { codecOf } from "./encodings.ts";
import type { DirEnt, FileSystemAPI, FSWatchCallback, FSWatchOptions, IFSWatcher } from "./types.ts";

type Encoded<More = object> = string | ({ encoding?: string | null } & More) | null;

const ERRNOS = {
  file_not_found: ["ENOENT", "no such file or directory"],
  file_exists: ["EEXIST", "file already exists"],
  is_directory: ["EISDIR", "illegal operation on a directory"],
  not_directory: ["ENOTDIR", "not a directory"],
  not_empty: ["ENOTEMPTY", "directory not empty"],
  permission_denied: ["EACCES", "permission denied"],
  quota: ["ENOSPC", "no space left on device"],
} as const;

/** Code that was written for the original looks for Node's codes, in `code` or in the message. */
function nodeError(kind: keyof typeof ERRNOS, call: string, path: string): Error {
  const [code, text] = ERRNOS[kind];
  return Object.assign(new Error(`${code}: ${text}, ${call} '${path}'`), { code });
}

const parentOf = (path: string): string => path.slice(0, path.lastIndexOf("/")) || "/";
const nameOf = (path: string): string => path.slice(path.lastIndexOf("/") + 1);

export function within(workdir: string, path: unknown): string {
  if (typeof path !== "string") throw invalid("The path", "a string");
  const names: string[] = [];
  for (const name of `${workdir}/${path}`.split("/")) {
    if (name === "..") names.pop();
    else if (name !== "" && name !== ".") names.push(name);
  }
  return `/${names.join("/")}`;
}

function optionsOf<More extends object>(
  call: string,
  options: Encoded<More> | undefined,
  more: readonly (keyof More & string)[] = [],
): { encoding?: string | null } & Partial<More> {
  const given = typeof options === "string" ? { encoding: options } : (options ?? {});
  return checkOptions(`The options of fs.${call}`, given as { encoding?: string } & Partial<More>, [
    "encoding",
    ...more,
  ]);
}

function encodeName(name: string, encoding: string | null | undefined): string | Uint8Array {
  const bytes = new TextEncoder().encode(name);
  return encoding === "buffer" ? bytes : codecOf(encoding ?? undefined).decode(bytes);
}

/** Node's `fs.promises`, as far as the original has it. Unlike `box.files`, it makes no parents unasked. */
class FileSystem {
  readonly #files: Files;
  readonly #workdir: string;
  /** Calls take effect in the order in which they were made, awaited or not. */
  #last: Promise<unknown> = Promise.resolve();

  constructor(files: Files, workdir: string) {
    this.#files = files;
    this.#workdir = workdir;
  }

  inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = this.#last.then(work);
    this.#last = result.catch(() => {});
    return result;
  }

  readdir(given: string, options?: Encoded<{ withFileTypes?: boolean }>): Promise<unknown[]> {
    return this.#call("scandir", given, async (path) => {
      const { encoding, withFileTypes } = optionsOf("readdir", options, ["withFileTypes"]);
      const entryOf = ({ path: child, type }: FileInfo): DirEnt<string | Uint8Array> => ({
        name: encodeName(nameOf(child), encoding),
        isFile: (): boolean => type === "file",
        isDirectory: (): boolean => type === "directory",
      });
      const entries = (await this.#files.list(path)).map(entryOf);
      return withFileTypes ? entries : entries.map(({ name }) => name);
    });
  }

  readFile(given: string, options?: Encoded): Promise<string | Uint8Array> {
    return this.#call("open", given, async (path) => {
      const { encoding } = optionsOf("readFile", options);
      const bytes = await this.#files.read(path, { as: "bytes" });
      return encoding ? codecOf(encoding).decode(bytes) : bytes;
    });
  }

  async writeFile(given: string, data: string | Uint8Array, options?: Encoded): Promise<void> {
    const { encoding } = optionsOf("writeFile", options);
    const bytes = typeof data === "string" ? codecOf(encoding ?? undefined).encode(data) : data;
    return this.#call("open", given, async (path) => {
      await this.#files.stat(parentOf(path));
      await this.#files.write(path, bytes);
    });
  }

  /** With `recursive`, gives the first folder that it made. */
  mkdir(given: string, options: { recursive?: boolean } = {}): Promise<string | undefined> {
    return this.#call("mkdir", given, async (path) => {
      const { recursive } = checkOptions("The options of fs.mkdir", options, ["recursive"]);
      let first: string | undefined;
      for (let folder = path; !(await this.#files.exists(folder)); folder = parentOf(folder)) first = folder;
      if (!recursive && first !== path) throw nodeError(first ? "file_not_found" : "file_exists", "mkdir", path);
      await this.#files.mkdir(path);
      return recursive ? first : undefined;
    });
  }

  rm(given: string, options: { force?: boolean; recursive?: boolean } = {}): Promise<void> {
    return this.#call("rm", given, async (path) => {
      const { force, recursive = false } = checkOptions("The options of fs.rm", options, ["force", "recursive"]);
      if (force && !(await this.#files.exists(path))) return;
      if (!recursive && (await this.#files.stat(path)).type === "directory")
        throw nodeError("is_directory", "rm", path);
      // Processes start in the workdir, so it is only emptied.
      const targets = path === this.#workdir ? (await this.#files.list(path)).map((entry) => entry.path) : [path];
      for (const target of targets) await this.#files.remove(target, { recursive });
    });
  }

  rename(from: string, to: string): Promise<void> {
    return this.#call("rename", from, async (path) => {
      const target = within(this.#workdir, to);
      await this.#files.stat(parentOf(target));
      await this.#files.rename(path, target);
    });
  }

  watch(given: string, second?: FSWatchOptions | FSWatchCallback, third?: FSWatchCallback): IFSWatcher {
    const [options, listener] = typeof second === "function" ? [undefined, second] : [second, third];
    const { encoding, recursive } = optionsOf("watch", options, ["persistent", "recursive"]);
    const watched = within(this.#workdir, given);
    const close = this.#files.watch(watched, ({ type, path }) => {
      const name = path === watched ? nameOf(path) : path.slice(watched.length + 1);
      if (recursive || !name.includes("/"))
        listener?.(type === "modified" ? "change" : "rename", encodeName(name, encoding));
    });
    return { close };
  }

  #call<Result>(call: string, given: string, work: (path: string) => Promise<Result>): Promise<Result> {
    return this.inTurn(async () => {
      const path = within(this.#workdir, given);
      return work(path).catch((error: unknown) => {
        if (!(error instanceof SandboxError && Object.hasOwn(ERRNOS, error.code))) throw error;
        throw Object.assign(nodeError(error.code as keyof typeof ERRNOS, call, path), { cause: error });
      });
    });
  }
}

export interface OrderedFileSystem extends FileSystemAPI {
  inTurn<Result>(work: () => Promise<Result>): Promise<Result>;
}

export const createFileSystem = (files: Files, workdir: string): OrderedFileSystem =>
  new FileSystem(files, workdir) as OrderedFileSystem;
