import { normalizeName } from "../../protocol/python-packages.ts";

export const LOCK_FILE = "pyodide-lock.json";

/** An entry of a lock file, in Pyodide's own words. Only what we read is listed. */
export interface LockEntry {
  readonly name: string;
  readonly version: string;
  /** From the lock file's folder, or a whole address. */
  readonly file_name: string;
  readonly sha256: string;
  readonly install_dir: string;
  readonly imports: readonly string[];
  readonly depends: readonly string[];
}

export interface Lock {
  readonly info: { readonly abi_version?: string };
  /** By each package's name in its normal form. */
  readonly packages: ReadonlyMap<string, LockEntry>;
}

const isText = (value: unknown): value is string => typeof value === "string";
const isTextList = (value: unknown): value is string[] => Array.isArray(value) && value.every(isText);

function readEntry(key: string, given: Partial<LockEntry> | null): LockEntry {
  const { name = key, version, file_name, sha256, install_dir = "site", imports = [], depends = [] } = given ?? {};
  const checks = {
    name: isText(name) && /^[\w.-]+$/.test(key),
    version: isText(version),
    file_name: isText(file_name) && file_name !== "",
    sha256: isText(sha256) && /^[\da-f]{64}$/i.test(sha256),
    imports: isTextList(imports),
    depends: isTextList(depends),
  };
  const [wrong] = Object.entries(checks).find(([, isRight]) => !isRight) ?? [];
  if (wrong) throw new Error(`its entry for ${key.slice(0, 100)} has no valid ${wrong}`);
  const checked = {
    name,
    version,
    file_name,
    sha256: sha256?.toLowerCase(),
    install_dir,
    imports,
    depends: depends.map(normalizeName),
  };
  return { ...given, ...checked } as LockEntry;
}

/** Throws an error whose message says what is wrong with the file. */
export function readLock(text: string, abi: string | undefined): Lock {
  let parsed: { info?: Lock["info"]; packages?: Record<string, LockEntry> } | null;
  try {
    parsed = JSON.parse(text);
  } catch {
    throw new Error("it is not JSON");
  }
  const { info = {}, packages } = parsed ?? {};
  if (typeof packages !== "object" || packages === null) throw new Error("it lists no packages");
  if (abi && info?.abi_version && info.abi_version !== abi) {
    throw new Error(`it is for Pyodide's ABI ${info.abi_version}, and this Python has ${abi}`);
  }
  return {
    info,
    packages: new Map(Object.entries(packages).map(([key, entry]) => [normalizeName(key), readEntry(key, entry)])),
  };
}

/** The package of this name, or the one that has this module. */
export function packageNamed({ packages }: Lock, name: string): string | undefined {
  if (packages.has(normalizeName(name))) return normalizeName(name);
  const [top = ""] = name.split(".");
  return [...packages].find(([, { imports }]) => imports.includes(top))?.[0];
}
