import { attempt } from "../../fs/errno.ts";
import type { Task } from "../../worker/syscalls.ts";
import { mergeSort } from "../kit/merge-sort.ts";
import { Failure, orFail, quoteName, strerror } from "../kit/messages.ts";
import { parseChoice } from "../kit/options.ts";
import { compareText } from "../kit/text.ts";
import { type Tool, utility } from "../kit/tool.ts";
import { Pattern } from "../pattern/pattern.ts";
import { Regex } from "../regex/regex.ts";
import { compareFiles, type Settings, type Side } from "./compare-files.ts";

// The edits here are always minimal, so -d has nothing to change.
const SPEC = `normal q|brief s|report-identical-files c C= context=? u U= unified=? # y|side-by-side W|width=
  suppress-common-lines L|label= r|recursive N|new-file x|exclude= i|ignore-case Z|ignore-trailing-space
  b|ignore-space-change w|ignore-all-space B|ignore-blank-lines I|ignore-matching-lines= a|text strip-trailing-cr
  p|show-c-function d|minimal color=?`;

const TROUBLE = 2;
const ENTRY_UNITS = 5000;

type Pair = readonly [string, string];

const inside = (folder: string, name: string): string => `${folder.replace(/\/$/, "")}/${name}`;
const baseName = (path: string): string => path.slice(path.lastIndexOf("/") + 1);

function* namesIn(tool: Tool, folders: Pair, excluded: readonly Pattern[]): Task<string[]> {
  const { files } = tool.process;
  const list = (folder: string): string[] =>
    files.kindOf(folder) ? orFail(folder, () => files.readdir(folder)).map(([name]) => name) : [];
  const names = new Set(folders.flatMap(list));
  for (const name of names)
    for (const pattern of excluded) if (yield* pattern.matches(name, tool.process)) names.delete(name);
  return yield* mergeSort(tool, [...names], compareText);
}

function* comparePair(
  tool: Tool,
  settings: Settings,
  paths: Pair,
  absent: readonly boolean[],
  heading: string,
): Task<boolean> {
  const sides: Side[] = [];
  for (const [side, path] of paths.entries()) {
    try {
      sides.push({ path, reader: absent[side] ? undefined : tool.open(path) });
    } catch (error) {
      yield* tool.complain(`${path}: ${strerror(error)}`);
    }
  }
  const isStdinTwice = paths.every((path) => path === "-");
  const differs =
    sides.length === 2 && !isStdinTwice && (yield* compareFiles(tool, settings, sides as [Side, Side], heading));
  for (const { reader } of sides) reader?.close();
  return differs;
}

export const diff = utility(function* (tool: Tool): Task<number> {
  const { files } = tool.process;
  const options = tool.options(SPEC);
  const operands = options.expectOperands(2, 2) as [string, string];
  const sources = [
    ...options.all("I"),
    ...(options.has("B") ? [options.has("b", "w", "Z") ? "^[[:space:]]*$" : "^$"] : []),
  ];
  const color = parseChoice((options.get("color") ?? "never") || "auto", "--color", ["always", "never", "auto"]);
  const settings: Settings = {
    options,
    ignored: sources.length > 0 ? yield* Regex.anyOf(sources, { syntax: "basic" }, tool) : undefined,
    isColored: color === "always" || (color === "auto" && files.get(1).tty !== undefined),
  };
  const excluded = options.all("x").map((glob) => new Pattern(glob));
  const command = [
    "diff",
    ...tool.args
      .filter((word) => !operands.includes(word))
      .map((word) => (/[^\w=,./+-]/.test(word) ? quoteName(word) : word)),
  ].join(" ");
  const isFolder = (path: string): boolean => files.kindOf(path) === "directory";
  const [first, second] = operands;
  if (operands.includes("-") && operands.some(isFolder)) throw new Failure("cannot compare '-' to a directory");
  const named = (path: string, other: string): string =>
    isFolder(path) && files.kindOf(other) === "file" ? inside(path, baseName(other)) : path;
  const pending: { paths: Pair; parents?: Pair }[] = [{ paths: [named(first, second), named(second, first)] }];
  let differs = false;
  for (let entry = pending.pop(); entry; entry = pending.pop()) {
    const { paths, parents } = entry;
    if (tool.spend(ENTRY_UNITS)) yield* tool.pause();
    const missing = paths.map((path) => path !== "-" && !attempt(() => files.stat(path, false)));
    const absent = missing.map((isMissing, side) => isMissing && options.has("N") && !missing[1 - side]);
    const folders = paths.map((path, side) => isFolder(absent[side] ? (paths[1 - side] as string) : path));
    if (parents && missing.includes(true) && !options.has("N")) {
      differs = true;
      yield* tool.print(`Only in ${parents[missing.indexOf(false)]}: ${baseName(paths[0])}\n`);
    } else if (folders.every(Boolean)) {
      if (parents && !options.has("r")) yield* tool.print(`Common subdirectories: ${paths.join(" and ")}\n`);
      else
        for (const name of (yield* namesIn(tool, paths, excluded)).reverse())
          pending.push({ paths: [inside(paths[0], name), inside(paths[1], name)], parents: paths });
    } else if (folders.includes(true) && !missing.includes(true)) {
      differs = true;
      yield* tool.print(
        `File ${paths.map((path, side) => `${path} is a ${folders[side] ? "directory" : "regular file"}`).join(" while file ")}\n`,
      );
    } else if (yield* comparePair(tool, settings, paths, absent, parents ? `${command} ${paths.join(" ")}\n` : ""))
      differs = true;
  }
  return tool.status || Number(differs);
}, TROUBLE);
