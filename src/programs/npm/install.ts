import { basename } from "../../fs/paths.ts";
import type { Task } from "../../worker/syscalls.ts";
import { Failure } from "../kit/messages.ts";
import { objectOf } from "../packages/bytes.ts";
import { Draft } from "../packages/draft.ts";
import { arrange, type Outcome } from "./disk.ts";
import { formatLockfile, lockfileOf, readFolder, readInstalled, readLockfile, rootEntry } from "./load.ts";
import {
  type Entry,
  INSTALL_SCRIPTS,
  isPackageName,
  relativePath,
  SECTIONS,
  type Section,
  sortedByKey,
} from "./manifest.ts";
import type { Project } from "./project.ts";
import { Resolver } from "./resolver.ts";
import { Sources } from "./sources.ts";
import { parseSpec, splitArgument } from "./spec.ts";
import { childOf, isBelow, type Tree } from "./tree.ts";

const SAVE_FLAGS: Record<Section, string> = {
  dependencies: "save-prod",
  devDependencies: "save-dev",
  optionalDependencies: "save-optional",
  peerDependencies: "save-peer",
};

const sectionsWith = ({ manifest }: Project, name: string): Section[] =>
  SECTIONS.filter((section) => Object.hasOwn(objectOf(manifest[section]), name));

function forget({ manifest }: Project, name: string, sections: readonly Section[]): void {
  for (const section of sections) {
    delete objectOf(manifest[section])[name];
    if (Object.keys(objectOf(manifest[section])).length === 0) delete manifest[section];
  }
}

function record(project: Project, name: string, spec: string): void {
  const old = sectionsWith(project, name);
  const section = SECTIONS.find((known) => project.config.isOn(SAVE_FLAGS[known])) ?? old.at(-1) ?? "dependencies";
  const replaced = old.filter((other) => other !== section && other !== "peerDependencies");
  forget(project, name, replaced);
  project.manifest[section] = sortedByKey(Object.entries({ ...objectOf(project.manifest[section]), [name]: spec }));
}

/** Puts a package that the command line names in package.json, and at the top of the tree. */
function* add(project: Project, sources: Sources, tree: Tree, word: string): Task<void> {
  const { config, tool, root, manifest } = project;
  const [given = "", asked] = splitArgument(word);
  const [section] = sectionsWith(project, given).slice(-1);
  const isRecorded = !asked && section;
  const text = isRecorded ? String(objectOf(manifest[section])[given]) : asked;
  const spec = parseSpec(given, text, isRecorded ? root : tool.process.files.cwd);
  const folder = spec.kind === "folder" ? relativePath(root, spec.path) : undefined;
  const found = folder === undefined ? yield* sources.find(spec) : readFolder(project, folder);
  const name = given || found.name || basename(project.pathOf(folder ?? ""));
  if (!isPackageName(name)) throw new Failure(`${word} has an invalid name: ${name}`);
  let saved: string;
  if ("wanted" in spec) {
    const prefix = config.isOn("save-exact") ? "" : (config.get("save-prefix") ?? "^");
    // A range that is narrower than the usual one is kept as it was given.
    const isKept = prefix && spec.kind === "range" && /^~|[<|]| - |^\d+\.\d+(\.[x*])?$/.test(spec.wanted);
    saved = (spec.name === name ? "" : `npm:${spec.name}@`) + (isKept ? spec.wanted : prefix + found.version);
  } else saved = sources.resolvedOf(spec);
  record(project, name, saved);
  const location = childOf("", name);
  const isSame = "wanted" in spec && tree.get(location)?.version === found.version;
  for (const old of isSame ? [] : tree.keys()) if (isBelow(location, old)) tree.delete(old);
  const entry: Entry = { ...found, name: found.name === name ? undefined : found.name };
  tree.set(location, folder === undefined ? entry : { resolved: folder, link: true });
}

function* report(project: Project, outcome: Outcome): Task<void> {
  const own = [...INSTALL_SCRIPTS, "prepare"].filter((name) => objectOf(project.manifest.scripts)[name]);
  const skipped = [...outcome.skipped, ...own.map((name) => `this project's "${name}"`)];
  if (skipped.length > 0 && !project.config.isOn("ignore-scripts"))
    yield* project.warn(`install scripts do not run here. Skipped: ${skipped.join(", ")}`);
  const counts = (["added", "removed", "changed"] as const)
    .filter((verb) => outcome[verb] > 0)
    .map((verb) => `${verb} ${outcome[verb]} package${outcome[verb] === 1 ? "" : "s"}`);
  yield* project.say(`\n${counts.join(", ") || "up to date"}\n`);
}

interface Work {
  /** Changes package.json or the tree before the tree is mended. */
  prepare?(sources: Sources, tree: Tree): Task<void>;
  readonly savesManifest?: boolean;
  readonly isClean?: boolean;
}

function* settle(project: Project, { prepare, savesManifest, isClean = false }: Work): Task<void> {
  const { config } = project;
  if (config.isOn("global")) throw new Failure("global installs are not supported: install in a project, and use npx");
  const nested = Object.entries(objectOf(project.manifest.overrides)).find(
    ([name, spec]) => typeof spec !== "string" || !isPackageName(name),
  );
  if (nested) throw new Failure(`only overrides of the form "name": "version" are supported, not ${nested[0]}`);
  const usesLockfile = config.isOn("package-lock", true);
  const locked = usesLockfile || isClean ? readLockfile(project) : undefined;
  if (isClean && !locked) throw new Failure("EUSAGE: `npm ci` needs a package-lock.json. Run `npm install`.");
  const tree = locked ?? (yield* readInstalled(project));
  const [sources, settled] = [new Sources(project), new Set(tree.values())];
  if (prepare) yield* prepare(sources, tree);
  tree.set("", rootEntry(project));
  yield* new Resolver(project, sources, tree, settled).resolve(isClean);
  sources.forgetListings();
  const draft = new Draft(project.tool);
  const outcome = config.isOn("package-lock-only")
    ? { added: 0, removed: 0, changed: 0, skipped: [] }
    : yield* arrange(project, sources, tree, draft, isClean);
  if (config.isOn("save", true) && !isClean) {
    if (savesManifest) yield* project.save(draft);
    if (usesLockfile) yield* draft.rewrite(project.pathOf(lockfileOf(project)), formatLockfile(project, tree));
  }
  if (!config.isOn("dry-run")) draft.commit();
  yield* report(project, outcome);
}

export function install(project: Project, words: readonly string[]): Task<void> {
  if (words.length === 0) project.demandManifest();
  return settle(project, {
    savesManifest: words.length > 0,
    *prepare(sources, tree): Task<void> {
      for (const word of words) yield* add(project, sources, tree, word);
    },
  });
}

export function cleanInstall(project: Project, words: readonly string[]): Task<void> {
  if (words.length > 0) throw new Failure("`npm ci` takes no names: use `npm install`");
  project.demandManifest();
  return settle(project, { isClean: true });
}

export function uninstall(project: Project, names: readonly string[]): Task<void> {
  if (names.length === 0) throw new Failure("Must provide a package name to remove");
  const recorded = names.filter((name) => sectionsWith(project, name).length > 0);
  for (const name of recorded) forget(project, name, sectionsWith(project, name));
  return settle(project, { savesManifest: recorded.length > 0 });
}
