import { EMPTY_CONTENT, writeContent } from "../../fs/content.ts";
import { dirname, isWithin, resolvePath } from "../../fs/paths.ts";
import type { Task } from "../../worker/syscalls.ts";
import { Failure } from "../kit/messages.ts";
import { decode, encode } from "../kit/text.ts";
import type { Tool } from "../kit/tool.ts";
import { namesIn, readText } from "../packages/bytes.ts";
import type { Draft } from "../packages/draft.ts";
import type { Link } from "./finder.ts";
import { normalize } from "./requirement.ts";
import { fieldsOf } from "./wheel.ts";

/** Where packages go: the system's place, or a virtual environment. */
export interface Target {
  readonly prefix: string;
  readonly site: string;
  /** What scripts name as their interpreter. */
  readonly python: string;
}

export function targetAt(prefix = "/usr/local"): Target {
  const python = prefix === "/usr/local" ? "/usr/bin/python3" : `${prefix}/bin/python`;
  return { prefix, site: `${prefix}/lib/python3.14/site-packages`, python };
}

/** From the site folder, as RECORD has paths. */
const TO_PREFIX = "../../../";
const DATA_FOLDERS: Record<string, string> = { scripts: "bin/", data: "", headers: "include/" };

export interface Distribution {
  readonly name: string;
  readonly version: string;
  /** Its .dist-info folder. */
  readonly info: string;
  readonly metadata: string;
  /** Where its wheel is, if it is not installed. */
  readonly link?: Link;
  /** Set once its wheel is open, and for a project that was read from its folder. */
  readonly files?: ReadonlyMap<string, Uint8Array>;
}

export function describe(info: string, metadata: string): Distribution {
  const [[name = ""], [version = ""]] = [fieldsOf(metadata, "Name"), fieldsOf(metadata, "Version")];
  return { name, version, info, metadata };
}

/** By normalized name. */
export function readSite(tool: Tool, { site }: Target): Map<string, Distribution> {
  const all = namesIn(tool, site)
    .filter((info) => info.endsWith(".dist-info"))
    .map((info) => describe(info, readText(tool, `${site}/${info}/METADATA`) ?? ""));
  return new Map(all.map((one) => [normalize(one.name), one]));
}

export function* removeDistribution(
  tool: Tool,
  draft: Draft,
  { prefix, site }: Target,
  { info }: Distribution,
): Task<void> {
  for (const line of (readText(tool, `${site}/${info}/RECORD`) ?? "").split("\n")) {
    const path = resolvePath(site, line.split(",").slice(0, -2).join().replace(/^"|"$/g, "").replaceAll('""', '"'));
    if (!isWithin(prefix, path) || draft.inodeAt(path)?.kind !== "file") continue;
    yield* draft.remove(path);
    yield* draft.prune(dirname(path), site);
  }
  yield* draft.remove(`${site}/${info}`);
}

/** A `#!` line cannot name a path with a space in it. The shell runs the second line, and to Python it is a string. */
function firstLineFor(python: string): string {
  return /\s/.test(python)
    ? `#!/bin/sh\n'''exec' "${python.replace(/["$`\\]/g, "\\$&")}" "$0" "$@"\n' '''`
    : `#!${python}`;
}

function* scriptsOf(entryPoints: string, python: string): Generator<[string, Uint8Array]> {
  let section = "";
  for (const line of entryPoints.split("\n").map((text) => text.trim())) {
    if (line.startsWith("[")) section = line;
    if (!/^\[(console|gui)_scripts\]$/.test(section) || !/^[^#;[]/.test(line)) continue;
    const [, name, module, call = ""] = /^(\w[\w.+-]*)\s*=\s*([\w.]+)\s*:\s*([\w.]+)/.exec(line) ?? [];
    if (!name) throw new Failure(`Invalid script entry point: ${line}`);
    const code = `import sys\nfrom ${module} import ${call.split(".")[0]}\nif __name__ == "__main__":\n    sys.exit(${call}())\n`;
    yield [`${TO_PREFIX}bin/${name}`, encode(`${firstLineFor(python)}\n${code}`)];
  }
}

export function* addDistribution(
  draft: Draft,
  { site, python }: Target,
  { info, files = new Map() }: Distribution,
): Task<void> {
  const placed = new Map(scriptsOf(decode(files.get(`${info}/entry_points.txt`) ?? new Uint8Array()), python));
  for (const [name, bytes] of files) {
    const [, kind = "", rest = name] = /^[^/]+\.data\/(\w+)\/(.+)/s.exec(name) ?? [];
    const path = Object.hasOwn(DATA_FOLDERS, kind) ? TO_PREFIX + DATA_FOLDERS[kind] + rest : rest;
    placed.set(
      path,
      kind === "scripts" ? encode(decode(bytes).replace(/^#!pythonw?/, () => firstLineFor(python))) : bytes,
    );
  }
  placed.set(`${info}/INSTALLER`, encode("pip\n"));
  const paths = [...new Set([...placed.keys(), `${info}/RECORD`])];
  const rows = paths.map((path) => `${/[",]/.test(path) ? `"${path.replaceAll('"', '""')}"` : path},,\n`);
  placed.set(`${info}/RECORD`, encode(rows.join("")));
  for (const [path, bytes] of placed) {
    const mode = path.startsWith(`${TO_PREFIX}bin/`) ? 0o755 : 0o644;
    yield* draft.write(resolvePath(site, path), writeContent(EMPTY_CONTENT, 0, bytes), mode);
  }
}
