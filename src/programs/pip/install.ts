import { dirname, resolvePath } from "../../fs/paths.ts";
import type { Task } from "../../worker/syscalls.ts";
import { Failure } from "../kit/messages.ts";
import { type Options, parseOptions } from "../kit/options.ts";
import type { Tool } from "../kit/tool.ts";
import { readText } from "../packages/bytes.ts";
import { Draft } from "../packages/draft.ts";
import { Finder, type Link, linkTo, readFileName } from "./finder.ts";
import { holds, parseRequirement, type Requirement } from "./requirement.ts";
import { resolve } from "./resolver.ts";
import { addDistribution, readSite, removeDistribution } from "./site.ts";

const DEFAULT_INDEX = "https://pypi.org/simple/";
const MAX_FILES = 100;

/** Those that a requirements file may hold too. */
export const FILE_OPTIONS = "r|requirement= i|index-url= extra-index-url= f|find-links= no-index pre require-hashes";

export function* install(tool: Tool, options: Options): Task<void> {
  const { env, files } = tool.process;
  const [finder, pinned, wanted] = [new Finder(tool), new Map<string, Link>(), [] as Requirement[]];
  function add(text: string, hashes: string[]): void {
    const [, path, extras = ""] = /^([^:]*(?:\.whl|\.tar\.gz|\.zip)|[./][^[]*)(\[[^[]*\])?$/.exec(text) ?? [];
    const link = path ? linkTo(resolvePath(files.cwd, path)) : undefined;
    const { name, refusal } = readFileName(link?.file ?? "");
    if (link && refusal) throw new Failure(refusal);
    if (link) pinned.set(name, link);
    const requirement = parseRequirement(link ? name + extras : text);
    if (!holds(requirement.marker, "")) return;
    wanted.push(requirement);
    if (hashes.length > 0) finder.hashes.set(requirement.name, hashes);
  }
  for (const word of options.operands) add(word, []);
  const lists = options.all("r").map((path) => resolvePath(files.cwd, path));
  if (lists.length + options.operands.length === 0)
    throw new Failure("You must give at least one requirement to install");
  for (const path of lists) {
    const text = readText(tool, path);
    if (text === undefined) throw new Failure(`Could not open requirements file: ${path}`);
    if (lists.length > MAX_FILES) throw new Failure(`${path} includes itself, or too many other files`);
    for (const line of text.replace(/\\\r?\n/g, " ").split("\n")) {
      if (tool.spend(5000 + 50 * line.length)) yield* tool.pause();
      const words: string[] = (line.split(/(?:^|\s)#/)[0] as string).match(/\S+/g) ?? [];
      const given = parseOptions(words, `${FILE_OPTIONS} hash=`);
      if (given.operands.length > 0) add(given.operands.join(" "), given.all("hash"));
      lists.push(...given.all("r").map((inner) => resolvePath(dirname(path), inner)));
      options.list.push(...given.list);
    }
  }
  finder.needsHashes = options.has("require-hashes") || finder.hashes.size > 0;
  finder.folders.push(...options.all("f"), ...(env.PIP_FIND_LINKS?.match(/\S+/g) ?? []));
  const absent = finder.folders.find((folder) => files.kindOf(folder) !== "directory");
  if (absent) throw new Failure(`--find-links takes a folder, which ${absent} is not`);
  if (!options.has("no-index") && !/^(1|true|yes|on)$/i.test(env.PIP_NO_INDEX ?? ""))
    finder.indexes.push(options.get("i") ?? env.PIP_INDEX_URL ?? DEFAULT_INDEX, ...options.all("extra-index-url"));
  const site = readSite(tool);
  const installed = new Map(options.has("force-reinstall") ? [] : site);
  for (const { name } of options.has("U") ? wanted : []) installed.delete(name);
  const takes = { takesPrereleases: options.has("pre"), takesDependencies: !options.has("no-deps") };
  const chosen = yield* resolve({ tool, finder, installed, pinned, ...takes }, wanted);
  const [draft, added] = [new Draft(tool), [] as string[]];
  for (const [name, choice] of chosen) {
    const old = site.get(name);
    if (old?.version === choice.version && !options.has("force-reinstall") && !pinned.has(name)) {
      if (!options.has("q")) yield* tool.print(`Requirement already satisfied: ${name} (${old.version})\n`);
      continue;
    }
    if (old) yield* removeDistribution(tool, draft, old);
    yield* addDistribution(draft, choice);
    added.push(`${choice.name}-${choice.version}`);
  }
  draft.commit();
  if (added.length > 0 && !options.has("q")) yield* tool.print(`Successfully installed ${added.sort().join(" ")}\n`);
}
