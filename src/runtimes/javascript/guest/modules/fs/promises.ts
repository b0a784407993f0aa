import { loadLazy } from "../../core/lazy.ts";
import type { AnyFunction } from "../../core/validate.ts";
import { toPath } from "../../fs/arguments.ts";
import { cp } from "../../fs/callbacks.ts";
import { constants } from "../../fs/constants.ts";
import { openSync } from "../../fs/contents.ts";
import { later, readWhole, resultsOf, writeWhole } from "../../fs/promised.ts";
import { syncCalls } from "../../fs/sync-calls.ts";

const PLAIN_CALLS = [
  ...["access", "chmod", "chown", "copyFile", "lchown", "link", "lstat", "lutimes", "mkdir", "mkdtemp", "opendir"],
  ...["readdir", "readlink", "rename", "rm", "rmdir", "stat", "statfs", "symlink", "truncate", "unlink"],
  "utimes",
];

/** A path, or the descriptor of a FileHandle. */
function toFile(file: unknown): string | number {
  const fd = (file as { fd?: unknown } | undefined)?.fd;
  return typeof fd === "number" ? fd : toPath(file);
}

const promises: Record<string, unknown> = {
  async open(path: unknown, flags?: unknown, mode?: unknown): Promise<object> {
    const { FileHandle } = loadLazy("fs/file-handle");
    return new FileHandle(await later((): number => openSync(path, flags, mode)));
  },
  readFile: async (file: unknown, options?: unknown): Promise<unknown> => readWhole(toFile(file), options),
  writeFile: async (file: unknown, data: unknown, options?: unknown): Promise<void> =>
    writeWhole(toFile(file), data, options, "w"),
  appendFile: async (file: unknown, data: unknown, options?: unknown): Promise<void> =>
    writeWhole(toFile(file), data, options, "a"),
  async cp(from: unknown, to: unknown, options?: unknown): Promise<void> {
    await resultsOf(cp, from, to, options);
  },
  realpath: (path: unknown, options?: unknown): Promise<unknown> =>
    later((): unknown => syncCalls.realpathSync.native(path, options)),
  watch: (path: unknown, options?: unknown): unknown => loadLazy("fs/watch").watchEvents(path, options),
  constants,
};

for (const name of PLAIN_CALLS) {
  const sync = syncCalls[`${name}Sync` as keyof typeof syncCalls] as AnyFunction;
  promises[name] = (...args: unknown[]): Promise<unknown> => later((): unknown => sync(...args));
}

export default promises;
