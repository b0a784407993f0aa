import { legacyHookDecode } from "@exodus/bytes/encoding-browser.js";
import { dirname, resolvePath } from "../../fs/paths.ts";
import type { Task } from "../../worker/syscalls.ts";
import { Failure } from "../kit/messages.ts";
import { type Options, parseOptions } from "../kit/options.ts";
import type { Tool } from "../kit/tool.ts";
import { readBytes } from "../packages/bytes.ts";
import { Draft } from "../packages/draft.ts";
import { Finder, type Link, linkTo, readFileName } from "./finder.ts";
import { readProject } from "./project.ts";
import { readProvided } from "./provided.ts";
import { holds, normalize, parseRequirement, type Requirement } from "./requirement.ts";
import { newerElsewhere, resolve } from "./resolver.ts";
import { addDistribution, type Distribution, readSite, removeDistribution, type Target } from "./site.ts";
import { PYTHON, suitsPython } from "./version.ts";
import { fieldsOf } from "./wheel.ts";

const DEFAULT_INDEX = "https://pypi.org/simple/";
const MAX_FILES = 100;

/** Those that a requirements file may hold too. */
export const FILE_OPTIONS =
  "r|requirement= e|editable= i|index-url= extra-index-url= f|find-links= no-index pre require-hashes";

export function* install(tool: Tool, options: Options, target: Target): Task<void> {
  const { env, files } = tool.process;
  const [finder, pinned, wanted] = [new Finder(tool), new Map<string, Link | Distribution>(), [] as Requirement[]];
  /** Gives the name of what is at the path. */
  function* pin(path: string, isEditable: boolean): Task<string> {
    const isProject = files.kindOf(path) === "directory";
    const found = isProject ? yield* readProject(tool, path, isEditable) : linkTo(path);
    const { name, refusal } =
      "file" in found ? readFileName(found.file) : { name: normalize(found.name), refusal: undefined };
    if (!isProject && (isEditable || !/\.(whl|tar\.gz|zip)$/.test(path)))
      throw new Failure(`${path} is no folder of a project`);
    if (refusal) throw new Failure(refusal);
    const [python] = "metadata" in found ? fieldsOf(found.metadata, "Requires-Python") : [];
    if (!suitsPython(python)) throw new Failure(`${name} requires Python ${python}, not ${PYTHON}`);
    pinned.set(name, found);
    return name;
  }
  function* add(text: string, hashes: string[], isEditable = false): Task<void> {
    const [, place = "", extras = ""] = /^([^[]*)(\[[^[]*\])?$/.exec(text) ?? [];
    const isPath = !place.includes(":") && (isEditable || /^\.|\/|\.(whl|tar\.gz|zip)$/.test(place));
    const requirement = parseRequirement(
      isPath ? (yield* pin(resolvePath(files.cwd, place), isEditable)) + extras : text,
    );
    // This pip cannot be replaced, and many scripts begin by upgrading it.
    if (!holds(requirement.marker, "") || requirement.name === "pip") return;
    wanted.push(requirement);
    if (hashes.length > 0) finder.hashes.set(requirement.name, hashes);
  }
  for (const word of options.operands) yield* add(word, []);
  for (const path of options.all("e")) yield* add(path, [], true);
  const lists = options.all("r").map((path) => resolvePath(files.cwd, path));
  if (lists.length + options.operands.length === 0 && !options.has("e"))
    throw new Failure("You must give at least one requirement to install");
  for (const path of lists) {
    if (files.kindOf(path) !== "file") throw new Failure(`Could not open requirements file: ${path}`);
    // PowerShell saves `pip freeze > requirements.txt` as UTF-16, with a byte order mark.
    const text = legacyHookDecode(readBytes(tool, path));
    if (lists.length > MAX_FILES) throw new Failure(`${path} includes itself, or too many other files`);
    for (const line of text.replace(/\\\r?\n/g, " ").split("\n")) {
      if (tool.spend(5000 + 50 * line.length)) yield* tool.pause();
      const words: string[] = (line.split(/(?:^|\s)#/)[0] as string).match(/\S+/g) ?? [];
      const given = parseOptions(words, `${FILE_OPTIONS} hash=`);
      if (given.operands.length > 0) yield* add(given.operands.join(" "), given.all("hash"));
      for (const folder of given.all("e")) yield* add(folder, [], true);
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
  const site = readSite(tool, target);
  const provided = yield* readProvided(tool);
  const installed = new Map([...provided, ...(options.has("force-reinstall") ? [] : site)]);
  for (const { name } of options.has("U") ? wanted : [])
    if (installed.get(name) === site.get(name)) installed.delete(name);
  const takes = { takesPrereleases: options.has("pre"), takesDependencies: !options.has("no-deps") };
  const chosen = yield* resolve({ tool, finder, installed, pinned, ...takes }, wanted);
  const [draft, added] = [new Draft(tool), [] as string[]];
  for (const [name, choice] of chosen) {
    const old = site.get(name);
    const isKept = old?.version === choice.version && !options.has("force-reinstall") && !pinned.has(name);
    if (isKept || choice === provided.get(name)) {
      if (!options.has("q")) yield* tool.print(`Requirement already satisfied: ${name} (${choice.version})\n`);
      continue;
    }
    const newer = choice.link && !pinned.has(name) ? newerElsewhere(choice, yield* finder.linksOf(name)) : undefined;
    if (newer)
      yield* tool.printError(`WARNING: ${name} ${choice.version} is old: ${newer} has no wheel for this platform\n`);
    if (old) yield* removeDistribution(tool, draft, target, old);
    yield* addDistribution(draft, target, choice.link ? yield* finder.open(choice.link) : choice);
    added.push(`${choice.name}-${choice.version}`);
  }
  draft.commit();
  if (added.length > 0 && !options.has("q")) yield* tool.print(`Successfully installed ${added.sort().join(" ")}\n`);
}
