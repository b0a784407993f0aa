import { attempt } from "../../../fs/errno.ts";
import type { Task } from "../../../worker/syscalls.ts";
import { quoteName } from "../../kit/messages.ts";
import { utility } from "../../kit/tool.ts";
import { kindName } from "./stat.ts";
import { confirm, type Entry, folderOf, lastName, statOrNothing, tryTo, walk } from "./walk.ts";

export const rm = utility(function* (tool): Task<void> {
  const { files } = tool.process;
  const options = tool.options(
    "f|force i I r|R|recursive d|dir v|verbose one-file-system preserve-root no-preserve-root",
  );
  const manner = options.last("f", "i", "I");
  const paths = options.expectOperands(manner === "f" ? 0 : 1, Infinity);
  const isRecursive = options.has("r");
  const question = `remove ${paths.length} argument${paths.length > 1 ? "s" : ""}${isRecursive ? " recursively" : ""}`;
  if (manner === "I" && (isRecursive || paths.length > 3) && !(yield* confirm(tool, question))) return;
  /** Folders that still hold something. */
  const kept = new WeakSet<Entry>();
  function* enter(entry: Entry): Task<boolean> {
    const asks =
      manner === "i" && isRecursive && entry.stat.kind === "directory" && files.readdir(entry.path).length > 0;
    if (asks && !(yield* confirm(tool, `descend into directory ${quoteName(entry.path)}`))) kept.add(entry);
    return isRecursive && !kept.has(entry);
  }
  function* leave(entry: Entry): Task<void> {
    const { path, stat, parent } = entry;
    const isFolder = stat.kind === "directory";
    const remove = (): void => (isFolder && options.has("r", "d") ? files.rmdir(path) : files.unlink(path));
    const isWanted =
      !kept.has(entry) && (manner !== "i" || (yield* confirm(tool, `remove ${kindName(stat)} ${quoteName(path)}`)));
    if (!(isWanted && (yield* tryTo(tool, `cannot remove ${quoteName(path)}`, remove)))) kept.add(parent ?? entry);
    else if (options.has("v")) yield* tool.print(`removed ${isFolder ? "directory " : ""}${quoteName(path)}\n`);
  }
  for (const path of paths) {
    const stat = statOrNothing(tool, path, false);
    if (!stat && manner === "f") continue;
    if (isRecursive && /^\.\.?$/.test(lastName(path)))
      yield* tool.complain(`refusing to remove '.' or '..' directory: skipping ${quoteName(path)}`);
    else if (
      isRecursive &&
      stat?.ino === files.stat("/").ino &&
      options.last("preserve-root", "no-preserve-root") !== "no-preserve-root"
    ) {
      yield* tool.complain(
        `it is dangerous to operate recursively on ${quoteName(path)}\nrm: use --no-preserve-root to override this failsafe`,
      );
    } else yield* walk(tool, path, { enter, leave, describe: (each) => `cannot remove ${quoteName(each)}` });
  }
});

export const rmdir = utility(function* (tool): Task<void> {
  const { files } = tool.process;
  const options = tool.options("ignore-fail-on-non-empty p|parents v|verbose");
  for (const operand of options.expectOperands(1, Infinity)) {
    for (let path = operand; ; path = folderOf(path)) {
      if (options.has("v")) yield* tool.print(`rmdir: removing directory, ${quoteName(path)}\n`);
      if (options.has("ignore-fail-on-non-empty") && attempt(() => files.readdir(path).length)) break;
      if (
        !(yield* tryTo(tool, `failed to remove ${path === operand ? "" : "directory "}${quoteName(path)}`, () =>
          files.rmdir(path),
        ))
      )
        break;
      if (!options.has("p") || !/[^/]\/+[^/]/.test(path)) break;
    }
  }
});

export const unlink = utility(function* (tool): Task<void> {
  const [path = ""] = tool.options("").expectOperands(1, 1);
  yield* tryTo(tool, `cannot unlink ${quoteName(path)}`, () => tool.process.files.unlink(path));
});
