import { Failure } from "../../../programs/kit/messages.ts";
import { escapePattern } from "../../../programs/pattern/parse.ts";
import type { Task } from "../../../worker/syscalls.ts";
import type { Shell } from "../executor/shell.ts";
import { glob } from "../expansion/glob.ts";
import { namesOf } from "./commands.ts";
import { parseFlags, printLines, USAGE } from "./flags.ts";

const ACTIONS: ReadonlyMap<string, string> = new Map(
  Object.entries({
    alias: "a",
    builtin: "b",
    command: "c",
    directory: "d",
    export: "e",
    file: "f",
    function: "F",
    keyword: "k",
    variable: "v",
  }),
);

export function* compgen(shell: Shell, args: readonly string[]): Task<number> {
  const { given, operands } = parseFlags(args, "abcdefkvA:G:W:");
  const [prefix = ""] = operands;
  let names: string[] = [];
  for (const [flag, value] of given) {
    const letter = flag === "A" ? ACTIONS.get(value) : flag;
    if (!letter) throw new Failure(`${value}: invalid action name`, USAGE);
    const paths = "dfG".includes(letter)
      ? yield* glob(shell, letter === "G" ? value : `${escapePattern(prefix)}*`)
      : undefined;
    const literal = letter === "G" && shell.process.files.kindOf(value) ? [value] : [];
    const kept = paths?.filter((path) => letter !== "d" || shell.process.files.kindOf(path) === "directory");
    const words = letter === "W" ? (value.match(/\S+/g) ?? []) : namesOf(shell, letter);
    names = names.concat(
      kept ?? literal,
      words.filter((word) => word.startsWith(prefix)),
    );
  }
  return names.length > 0 ? yield* printLines(shell, names) : 1;
}
