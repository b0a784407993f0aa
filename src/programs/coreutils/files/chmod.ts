import { USER_ID } from "../../../fs/inode.ts";
import { done, type Task } from "../../../worker/syscalls.ts";
import { USER_NAME } from "../../kit/identity.ts";
import { orFail, quoteName } from "../../kit/messages.ts";
import { spellPermissions } from "../../kit/mode.ts";
import { utility } from "../../kit/tool.ts";
import { modeOf } from "./create.ts";
import { statOrNothing, tryTo, walk } from "./walk.ts";

const spell = (mode: number): string => `${mode.toString(8).padStart(4, "0")} (${spellPermissions(mode)})`;

export const chmod = utility(function* (tool): Task<void> {
  const { files } = tool.process;
  // A mode such as -x looks like an option.
  const dashed = tool.args.find((word) => /^-[rwxXst][-+=,rwxXstugoa]*$/.test(word));
  const args = tool.args.filter((word) => word !== dashed);
  const options = tool.options(
    "c|changes f|silent|quiet v|verbose R|recursive reference= preserve-root no-preserve-root",
    args,
  );
  const reference = options.get("reference");
  const given =
    reference === undefined
      ? dashed
      : orFail(
          `failed to get attributes of ${quoteName(reference)}`,
          () => `0${files.stat(reference).mode.toString(8).padStart(4, "0")}`,
        );
  const [text = "", ...paths] =
    given === undefined ? options.expectOperands(2, Infinity) : [given, ...options.expectOperands(1, Infinity)];
  modeOf(text, 0, false, 0);
  for (const root of paths) {
    if (options.has("f") && !statOrNothing(tool, root)) {
      tool.status = 1;
      continue;
    }
    yield* walk(tool, root, {
      follows: "named",
      *enter({ path, stat }): Task<boolean> {
        if (stat.kind === "symlink") return false;
        const mode = modeOf(text, stat.mode, stat.kind === "directory", files.umask);
        if (
          !(yield* tryTo(tool, `changing permissions of ${quoteName(path)}`, () => files.setAttributes(path, { mode })))
        )
          return false;
        const change =
          mode === stat.mode ? `retained as ${spell(mode)}` : `changed from ${spell(stat.mode)} to ${spell(mode)}`;
        if (options.has("v") || (options.has("c") && mode !== stat.mode))
          yield* tool.print(`mode of ${quoteName(path)} ${change}\n`);
        return options.has("R");
      },
    });
  }
});

/** Also `chgrp`. There is one user, so the only change allowed is none. */
export const chown = utility(function* (tool): Task<void> {
  const options = tool.options("R|recursive h|no-dereference");
  const [owner = "", ...paths] = options.expectOperands(2, Infinity);
  const isSame = owner.split(":").every((name) => ["", USER_NAME, `${USER_ID}`].includes(name));
  const what = tool.name === "chown" ? "ownership" : "group";
  for (const root of paths) {
    yield* walk(tool, root, {
      enter: () => done(options.has("R")),
      leave: ({ path }) =>
        isSame ? done(undefined) : tool.complain(`changing ${what} of ${quoteName(path)}: Operation not permitted`),
    });
  }
});
