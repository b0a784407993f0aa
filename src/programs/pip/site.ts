import { EMPTY_CONTENT, writeContent } from "../../fs/content.ts";
import { dirname, isWithin, resolvePath } from "../../fs/paths.ts";
import type { Task } from "../../worker/syscalls.ts";
import { Failure } from "../kit/messages.ts";
import { decode, encode } from "../kit/text.ts";
import type { Tool } from "../kit/tool.ts";
import { namesIn, readText } from "../packages/bytes.ts";
import type { Draft } from "../packages/draft.ts";
import { normalize } from "./requirement.ts";
import { fieldsOf } from "./wheel.ts";

const PREFIX = "/usr/local";
export const SITE = `${PREFIX}/lib/python3.14/site-packages`;
/** From the site folder, as RECORD has paths. */
const TO_PREFIX = "../../../";
const DATA_FOLDERS: Record<string, string> = { scripts: "bin/", data: "", headers: "include/" };

export interface Distribution {
  readonly name: string;
  readonly version: string;
  /** Its .dist-info folder. */
  readonly info: string;
  readonly metadata: string;
  /** Unset if it is installed. */
  readonly files?: ReadonlyMap<string, Uint8Array>;
}

export function describe(info: string, metadata: string): Distribution {
  const [[name = ""], [version = ""]] = [fieldsOf(metadata, "Name"), fieldsOf(metadata, "Version")];
  return { name, version, info, metadata };
}

/** By normalized name. */
export function readSite(tool: Tool): Map<string, Distribution> {
  const all = namesIn(tool, SITE)
    .filter((info) => info.endsWith(".dist-info"))
    .map((info) => describe(info, readText(tool, `${SITE}/${info}/METADATA`) ?? ""));
  return new Map(all.map((one) => [normalize(one.name), one]));
}

export function* removeDistribution(tool: Tool, draft: Draft, { info }: Distribution): Task<void> {
  for (const line of (readText(tool, `${SITE}/${info}/RECORD`) ?? "").split("\n")) {
    const path = resolvePath(SITE, line.split(",").slice(0, -2).join().replace(/^"|"$/g, "").replaceAll('""', '"'));
    if (!isWithin(PREFIX, path) || draft.inodeAt(path)?.kind !== "file") continue;
    yield* draft.remove(path);
    yield* draft.prune(dirname(path), SITE);
  }
  yield* draft.remove(`${SITE}/${info}`);
}

function* scriptsOf(entryPoints: string): Generator<[string, Uint8Array]> {
  let section = "";
  for (const line of entryPoints.split("\n").map((text) => text.trim())) {
    if (line.startsWith("[")) section = line;
    if (!/^\[(console|gui)_scripts\]$/.test(section) || !/^[^#;[]/.test(line)) continue;
    const [, name, module, call = ""] = /^(\w[\w.+-]*)\s*=\s*([\w.]+)\s*:\s*([\w.]+)/.exec(line) ?? [];
    if (!name) throw new Failure(`Invalid script entry point: ${line}`);
    const code = `import sys\nfrom ${module} import ${call.split(".")[0]}\nif __name__ == "__main__":\n    sys.exit(${call}())\n`;
    yield [`${TO_PREFIX}bin/${name}`, encode(`#!/usr/bin/python3\n${code}`)];
  }
}

export function* addDistribution(draft: Draft, { info, files = new Map() }: Distribution): Task<void> {
  const placed = new Map(scriptsOf(decode(files.get(`${info}/entry_points.txt`) ?? new Uint8Array())));
  for (const [name, bytes] of files) {
    const [, kind = "", rest = name] = /^[^/]+\.data\/(\w+)\/(.+)/s.exec(name) ?? [];
    const path = Object.hasOwn(DATA_FOLDERS, kind) ? TO_PREFIX + DATA_FOLDERS[kind] + rest : rest;
    placed.set(path, kind === "scripts" ? encode(decode(bytes).replace(/^#!pythonw?/, "#!/usr/bin/python3")) : bytes);
  }
  placed.set(`${info}/INSTALLER`, encode("pip\n"));
  const paths = [...new Set([...placed.keys(), `${info}/RECORD`])];
  const rows = paths.map((path) => `${/[",]/.test(path) ? `"${path.replaceAll('"', '""')}"` : path},,\n`);
  placed.set(`${info}/RECORD`, encode(rows.join("")));
  for (const [path, bytes] of placed) {
    const mode = path.startsWith(`${TO_PREFIX}bin/`) ? 0o755 : 0o644;
    yield* draft.write(resolvePath(SITE, path), writeContent(EMPTY_CONTENT, 0, bytes), mode);
  }
}
