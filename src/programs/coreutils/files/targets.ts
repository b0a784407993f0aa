import type { Task } from "../../../worker/syscalls.ts";
import { Failure, orFail, quoteName, UsageFailure } from "../../kit/messages.ts";
import { type Options, parseChoice } from "../../kit/options.ts";
import type { Tool } from "../../kit/tool.ts";
import { confirm, joinPath, lastName, statOrNothing } from "./walk.ts";

/** The options that cp, mv, ln and install share. */
export const TARGET_OPTIONS = "b backup=? S|suffix= t|target-directory= T|no-target-directory v|verbose";

/** Pairs each source with the path that it goes to. */
export function pairsOf(
  tool: Tool,
  options: Options,
  nameOf = lastName,
  followsTarget = true,
): [source: string, target: string][] {
  const { operands } = options;
  const given = options.get("t");
  const last = given ?? operands.at(-1);
  const sources = given === undefined ? operands.slice(0, -1) : operands;
  const [first, second] = sources;
  if (last === undefined || operands.length === 0) throw new UsageFailure("missing file operand");
  if (first === undefined) throw new UsageFailure(`missing destination file operand after ${quoteName(last)}`);
  if (options.has("T") && second !== undefined)
    throw new UsageFailure(`extra operand ${quoteName(operands[2] ?? second)}`);
  const isFolder = !options.has("T") && statOrNothing(tool, last, followsTarget)?.kind === "directory";
  if (isFolder) return sources.map((source) => [source, joinPath(last, nameOf(source))]);
  if (given === undefined && second === undefined) return [[first, last]];
  const context = `target ${given === undefined ? "" : "directory "}${quoteName(last)}`;
  orFail(context, () => tool.process.files.stat(last));
  throw new Failure(`${context}: Not a directory`);
}

/** Whether `-n`, `-u` and `-i` let an existing target be replaced. */
export function* mayReplace(tool: Tool, options: Options, sourceMs: number, target: string): Task<boolean> {
  const manner = options.last("n", "i", tool.name === "cp" ? "n" : "f");
  if (manner === "n" || (options.has("u") && sourceMs <= (statOrNothing(tool, target)?.mtimeMs ?? 0))) return false;
  return manner !== "i" || (yield* confirm(tool, `overwrite ${quoteName(target)}`));
}

/** Moves an existing target aside if a backup was asked for, and returns its new name. */
export function backUp(tool: Tool, options: Options, target: string): string | undefined {
  if (!options.has("b", "backup", "S") || !statOrNothing(tool, target, false)) return undefined;
  const choices = ["none", "off", "simple", "never", "existing", "nil", "numbered", "t"];
  const style = choices.indexOf(parseChoice(options.get("backup") || "existing", "backup type", choices)) >> 1;
  if (style === 0) return undefined;
  let number = 1;
  while (statOrNothing(tool, `${target}.~${number}~`, false)) number++;
  const name =
    style === 3 || (style === 2 && number > 1) ? `${target}.~${number}~` : target + (options.get("S") ?? "~");
  tool.process.files.rename(target, name);
  return name;
}

export const describeStep = (source: string, target: string, backup: string | undefined): string =>
  `${quoteName(source)} -> ${quoteName(target)}${backup ? ` (backup: ${quoteName(backup)})` : ""}\n`;
