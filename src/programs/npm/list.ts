import type { Task } from "../../worker/syscalls.ts";
import { parseCount } from "../kit/options.ts";
import { readFolder, readInstalled, rootEntry } from "./load.ts";
import type { Entry } from "./manifest.ts";
import type { Project } from "./project.ts";
import { isInRange } from "./sources.ts";
import { parseSpec } from "./spec.ts";
import { childOf, type Edge, edgesOf, lookUp, nameAt, parentOf, reachable } from "./tree.ts";

interface Row {
  readonly name: string;
  readonly text: string;
  readonly version?: string;
  readonly rows: Row[];
}

function draw(rows: readonly Row[], indent: string): string {
  const lines = rows.map(({ text, rows: inner }, index) => {
    const isLast = index === rows.length - 1;
    const branch = `${isLast ? "└" : "├"}─${inner.length > 0 ? "┬" : "─"}`;
    return `${indent}${branch} ${text}\n${draw(inner, indent + (isLast ? "  " : "│ "))}`;
  });
  return lines.join("");
}

const asJson = (rows: readonly Row[]): object | undefined =>
  rows.length > 0
    ? Object.fromEntries(rows.map((row) => [row.name, { version: row.version, dependencies: asJson(row.rows) }]))
    : undefined;

/** `npm ls`. With names, it shows only the paths that lead to those. */
export function* list(project: Project, names: readonly string[]): Task<number> {
  const { config, tool, root, manifest } = project;
  const isDeep = config.isOn("all") || names.length > 0;
  const depth = parseCount(config.get("depth") ?? (isDeep ? "100" : "0"), "invalid depth");
  const omitsDev = config.omitted(tool.process.env.NODE_ENV).includes("dev");
  const tree = (yield* readInstalled(project)).set("", rootEntry(project));
  for (const { link, resolved } of tree.values())
    if (link && resolved) tree.set(resolved, readFolder(project, resolved));
  const [seen, problems] = [new Set<string>(), [] as string[]];

  function rowOf({ from, name, spec, optional }: Edge, level: number): Row[] {
    const location = lookUp(tree, from, name);
    if (!location && !optional) problems.push(`missing: ${name}@${spec}`);
    if (!location) return optional ? [] : [{ name, text: `UNMET DEPENDENCY ${name}@${spec}`, rows: [] }];
    const { link, resolved = "" } = tree.get(location) as Entry;
    const target = link ? resolved : location;
    const { version, name: real } = tree.get(target) as Entry;
    const wanted = parseSpec(name, spec, root);
    const isInvalid = wanted.kind === "range" && !isInRange(version, wanted.wanted);
    if (isInvalid) problems.push(`invalid: ${name}@${version}`);
    const isRepeat = seen.has(target) || (from !== "" && own.has(location));
    if (!isRepeat) seen.add(target);
    const notes = `${isRepeat ? " deduped" : ""}${isInvalid ? ` invalid: "${spec}"` : ""}${link ? ` -> ./${resolved}` : ""}`;
    const text = `${name}@${real && real !== name ? `npm:${real}@` : ""}${version}${notes}`;
    const rows = isRepeat || level >= depth ? [] : rowsAt(target, level + 1);
    return names.length === 0 || names.includes(name) || rows.length > 0 ? [{ name, text, version, rows }] : [];
  }
  const rowsAt = (location: string, level: number): Row[] =>
    edgesOf(location, tree.get(location) as Entry).flatMap((edge) => (edge.dev && omitsDev ? [] : rowOf(edge, level)));

  const own = new Set(edgesOf("", tree.get("") as Entry).map(({ name }) => childOf("", name)));
  const rows = rowsAt("", 0);
  const needed = reachable(tree, () => true);
  for (const [location, { version }] of names.length > 0 ? [] : tree) {
    if (needed.has(location) || parentOf(location)) continue;
    rows.push({ name: nameAt(location), text: `${nameAt(location)}@${version} extraneous`, version, rows: [] });
  }
  tool.spend(50_000 * tree.size);
  const { name, version } = manifest;
  const title = name ? `${name}@${version ?? ""} ${root}` : root;
  if (config.isOn("json")) yield* tool.print(project.format({ version, name, dependencies: asJson(rows) }));
  else yield* tool.print(`${title}\n${draw(rows, "") || "└── (empty)\n"}\n`);
  for (const problem of problems) yield* tool.printError(`npm error ${problem}\n`);
  return problems.length > 0 || (names.length > 0 && rows.length === 0) ? 1 : 0;
}
