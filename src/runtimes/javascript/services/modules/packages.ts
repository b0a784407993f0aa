import { legacyHookDecode } from "@exodus/bytes/encoding-browser.js";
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

export function readText({ files, charge, hold }: ProcessContext, path: string): string {
  const release = hold(files.stat(path).size);
  try {
    const bytes = files.readFile(path);
    charge(bytes.length);
    // UTF-8, unless a byte order mark says UTF-16, as Windows tools write it.
    return legacyHookDecode(bytes);
  } finally {
    release();
  }
}

const MAX_CACHED = 2000;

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
    if (this.#known.size < MAX_CACHED) {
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
