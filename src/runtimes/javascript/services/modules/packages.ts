import { childPath, dirname } from "../../../../fs/paths.ts";
import type { ProcessContext } from "../service.ts";

export interface Package {
  readonly folder: string;
  readonly name?: string;
  readonly type?: unknown;
  readonly main?: unknown;
  readonly exports?: unknown;
  readonly imports?: unknown;
}

export function codedError(code: string, message: string, Kind: ErrorConstructor = Error): Error {
  return Object.assign(new Kind(message), { code });
}

/** The folder and each one above it. */
export function* ancestors(folder: string): Generator<string> {
  for (let current = folder; ; current = dirname(current)) {
    yield current;
    if (current === "/") return;
  }
}

/** Windows tools save text as UTF-16 with a byte order mark, or as UTF-8 with one. */
function decode(bytes: Uint8Array): string {
  const mark = ((bytes[0] ?? 0) << 8) | (bytes[1] ?? 0);
  return new TextDecoder(mark === 0xfffe ? "utf-16le" : mark === 0xfeff ? "utf-16be" : "utf-8").decode(bytes);
}

export function readText({ files, charge, hold }: ProcessContext, path: string): string {
  const release = hold(files.stat(path).size);
  try {
    const bytes = files.readFile(path);
    charge(bytes.length);
    return decode(bytes);
  } finally {
    release();
  }
}

const MOST_CACHED = 2000;

/** Reads package.json files for one process. As in Node, one that has been read is not read again. */
export class Packages {
  readonly #context: ProcessContext;
  readonly #known = new Map<string, Package>();

  constructor(context: ProcessContext) {
    this.#context = context;
  }

  at(folder: string): Package | undefined {
    const path = childPath(folder, "package.json");
    const known = this.#known.get(folder);
    if (known || this.#context.files.kindOf(path) !== "file") return known;
    const text = readText(this.#context, path);
    let fields: Omit<Package, "folder">;
    try {
      fields = JSON.parse(text) ?? {};
    } catch (error) {
      throw codedError("ERR_INVALID_PACKAGE_CONFIG", `Invalid package config ${path}: ${(error as Error).message}`);
    }
    const { name, type, main, exports, imports } = fields;
    const found = { folder, name, type, main, exports, imports };
    if (this.#known.size < MOST_CACHED) {
      this.#context.hold(text.length);
      this.#known.set(folder, found);
    }
    return found;
  }

  /** The package that a file in this folder belongs to. */
  around(folder: string): Package | undefined {
    for (const candidate of ancestors(folder)) {
      const found = candidate.endsWith("/node_modules") ? undefined : this.at(candidate);
      if (found || candidate.endsWith("/node_modules")) return found;
    }
    return undefined;
  }
}
