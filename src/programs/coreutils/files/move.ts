import { attempt, ErrnoError } from "../../../fs/errno.ts";
import type { Task } from "../../../worker/syscalls.ts";
import { Failure, orFail, quoteName, strerror } from "../../kit/messages.ts";
import { utility } from "../../kit/tool.ts";
import { orComplain } from "./copy.ts";
import { canonical, relativePath } from "./paths.ts";
import { backUp, describeStep, mayReplace, pairsOf, TARGET_OPTIONS } from "./targets.ts";
import { CALL_UNITS, confirm, folderOf, lastName, statOrNothing } from "./walk.ts";

export const mv = utility(function* (tool): Task<void> {
  const { files } = tool.process;
  const options = tool.options(`${TARGET_OPTIONS} f|force i|interactive n|no-clobber u|update`);
  function* move(source: string, target: string): Task<void> {
    const [from, to] = [quoteName(source), quoteName(target)];
    const stat = orFail(`cannot stat ${from}`, () => files.stat(source, false));
    const old = statOrNothing(tool, target, false);
    if (old && !(yield* mayReplace(tool, options, stat.mtimeMs, target))) return;
    if (old?.ino === stat.ino) throw new Failure(`${from} and ${to} are the same file`);
    const backup = backUp(tool, options, target);
    if (old && !backup && (old.kind === "directory") !== (stat.kind === "directory")) {
      throw new Failure(
        old.kind === "directory"
          ? `cannot overwrite directory ${to} with non-directory`
          : `cannot overwrite non-directory ${to} with directory ${from}`,
      );
    }
    try {
      files.rename(source, target);
    } catch (error) {
      if (error instanceof ErrnoError && error.code === "EINVAL")
        throw new Failure(`cannot move ${from} to a subdirectory of itself, ${to}`);
      throw new Failure(`cannot move ${from} to ${to}: ${strerror(error)}`);
    }
    tool.spend(3 * CALL_UNITS);
    yield* tool.print(options.has("v") ? `renamed ${describeStep(source, target, backup)}` : "");
  }
  for (const [source, target] of pairsOf(tool, options)) yield* orComplain(tool, move(source, target));
});

export const ln = utility(function* (tool): Task<void> {
  const { files } = tool.process;
  const options = tool.options(
    `${TARGET_OPTIONS} f|force i|interactive L|logical n|no-dereference P|physical r|relative s|symbolic`,
  );
  const isSymbolic = options.has("s");
  if (options.has("r") && !isSymbolic) throw new Failure("cannot do --relative without --symbolic");
  if (options.operands.length === 1 && !options.has("t")) options.operands.push(".");
  function* link(source: string, target: string): Task<void> {
    const follows = options.last("L", "P") === "L";
    const stat = isSymbolic
      ? undefined
      : orFail(`failed to access ${quoteName(source)}`, () => files.stat(source, follows));
    if (stat?.kind === "directory") throw new Failure(`${source}: hard link not allowed for directory`);
    const old = statOrNothing(tool, target, false);
    const replaces = old && options.has("f", "i", "b", "backup");
    if (replaces && old.kind === "directory") throw new Failure(`${target}: cannot overwrite directory`);
    if (replaces && old.kind !== "symlink" && canonical(tool, source, "m") === canonical(tool, target, "m")) {
      throw new Failure(`${quoteName(source)} and ${quoteName(target)} are the same file`);
    }
    if (replaces && options.last("f", "i") === "i" && !(yield* confirm(tool, `replace ${quoteName(target)}`))) return;
    const text = options.has("r")
      ? relativePath(canonical(tool, folderOf(target), "m"), canonical(tool, source, "m"))
      : source;
    const backup = backUp(tool, options, target);
    if (replaces) attempt(() => files.unlink(target));
    orFail(`failed to create ${isSymbolic ? "symbolic" : "hard"} link ${quoteName(target)}`, () =>
      isSymbolic ? files.symlink(text, target) : files.link(source, target, follows),
    );
    tool.spend(3 * CALL_UNITS);
    yield* tool.print(
      options.has("v")
        ? `${backup ? `${quoteName(backup)} ~ ` : ""}${quoteName(target)} ${isSymbolic ? "-" : "="}> ${quoteName(text)}\n`
        : "",
    );
  }
  for (const [source, target] of pairsOf(tool, options, lastName, !options.has("n")))
    yield* orComplain(tool, link(source, target));
});
