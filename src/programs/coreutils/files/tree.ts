import { attempt } from "../../../fs/errno.ts";
import type { Stat } from "../../../fs/inode.ts";
import type { Task } from "../../../worker/syscalls.ts";
import { Failure } from "../../kit/messages.ts";
import { spellMode } from "../../kit/mode.ts";
import { parseCount } from "../../kit/options.ts";
import { utility } from "../../kit/tool.ts";
import { Pattern } from "../../pattern/pattern.ts";
import { markOf } from "./ls.ts";
import { CALL_UNITS, joinPath, namesIn, statOrNothing, withoutSlashes } from "./walk.ts";

interface Node {
  readonly name: string;
  readonly path: string;
  readonly stat: Stat;
  /** What is drawn before it, and before what it holds. */
  readonly lines: readonly [own: string, below: string];
  readonly depth: number;
}

const LINES = {
  unicode: ["├── ", "└── ", "│\u00a0\u00a0 ", "    "],
  ascii: ["|-- ", "`-- ", "|   ", "    "],
  none: ["", "", "", ""],
};

function shortSize(bytes: number): string {
  const power = Math.floor(Math.log2(bytes || 1) / 10);
  const size = bytes / 1024 ** power;
  return (power === 0 ? String(bytes) : size.toFixed(size < 9.95 ? 1 : 0) + " KMGT"[power]).padStart(4);
}

export const tree = utility(function* (tool): Task<void> {
  const { process } = tool;
  const { files } = process;
  const options = tool.options("a d f F h i I= L= n p P= r s t charset= dirsfirst noreport");
  const deepest = options.has("L") ? parseCount(options.get("L") as string, "invalid level") : Infinity;
  if (deepest === 0) throw new Failure("Invalid level, must be greater than 0.");
  const [middle, last, line, blank] =
    LINES[options.has("i") ? "none" : /^utf-?8$/i.test(options.get("charset") ?? "utf8") ? "unicode" : "ascii"];
  const patternsOf = (key: string): Pattern[] =>
    options.all(key).flatMap((text) => text.split("|").map((each) => new Pattern(withoutSlashes(each))));
  const [ignored, wanted] = [patternsOf("I"), patternsOf("P")];
  function* matches(patterns: readonly Pattern[], name: string): Task<boolean> {
    for (const pattern of patterns) if (yield* pattern.matches(name, process)) return true;
    return false;
  }
  const isFolder = (path: string): boolean => files.kindOf(path) === "directory";
  function* childrenOf({ path: folder, lines, depth }: Node): Task<Node[]> {
    const found: Pick<Node, "name" | "path" | "stat">[] = [];
    for (const name of attempt(() => namesIn(tool, folder)) ?? []) {
      const path = joinPath(folder, name);
      const stat = statOrNothing(tool, path, false);
      if (tool.spend(CALL_UNITS)) yield* tool.pause();
      if (!stat || (name.startsWith(".") && !options.has("a")) || (yield* matches(ignored, name))) continue;
      if (isFolder(path) || (!options.has("d") && (wanted.length === 0 || (yield* matches(wanted, name)))))
        found.push({ name, path, stat });
    }
    if (options.has("t")) found.sort((first, second) => first.stat.mtimeMs - second.stat.mtimeMs);
    if (options.has("r")) found.reverse();
    if (options.has("dirsfirst")) found.sort((first, second) => +isFolder(second.path) - +isFolder(first.path));
    return found.map((each, index) => {
      const isLast = index === found.length - 1;
      return {
        ...each,
        depth: depth + 1,
        lines: [lines[1] + (isLast ? last : middle), lines[1] + (isLast ? blank : line)],
      };
    });
  }
  let [folders, others] = [0, 0];
  for (const root of options.operands.length > 0 ? options.operands : ["."]) {
    const top = statOrNothing(tool, root);
    if (top?.kind !== "directory") {
      yield* tool.print(`${root}  [error opening dir]\n`);
      if (top) others++;
      else tool.status = 2;
      continue;
    }
    const stack: Node[] = [{ name: root, path: root, stat: top, lines: ["", ""], depth: 0 }];
    for (let node = stack.pop(); node; node = stack.pop()) {
      const { name, path, stat, lines, depth } = node;
      const children = stat.kind === "directory" && depth < deepest ? yield* childrenOf(node) : [];
      const facts = [
        options.has("p") && spellMode(stat),
        options.has("h") ? shortSize(stat.size) : options.has("s") && String(stat.size).padStart(11),
      ].filter(Boolean);
      const real = statOrNothing(tool, path);
      const target = stat.kind === "symlink" ? ` -> ${files.readlink(path)}` : "";
      const mark = options.has("F") && !options.has("d") && real ? markOf(real) : "";
      yield* tool.print(
        `${lines[0]}${facts.length > 0 ? `[${facts.join(" ")}]  ` : ""}${options.has("f") ? path : name}${target}${mark}\n`,
      );
      if (!isFolder(path)) others++;
      else if (depth > 0 || children.length > 0) folders++;
      for (const child of children.reverse()) stack.push(child);
    }
  }
  const count = `${folders} director${folders === 1 ? "y" : "ies"}${options.has("d") ? "" : `, ${others} file${others === 1 ? "" : "s"}`}`;
  if (!options.has("noreport")) yield* tool.print(`\n${count}\n`);
});
