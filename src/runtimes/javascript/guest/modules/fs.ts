import { defineLazy, loadBuiltin, loadLazy } from "../core/lazy.ts";
import { toMilliseconds, toOptions } from "../fs/arguments.ts";
import { constants } from "../fs/constants.ts";
import { Dirent, Stats } from "../fs/stats.ts";
import { syncCalls } from "../fs/sync-calls.ts";

const callbacks = (): typeof import("../fs/callback-forms.ts") => loadLazy("fs/callback-forms");
const streams = (): typeof import("../fs/streams.ts") => loadLazy("fs/streams");
const { F_OK, R_OK, W_OK, X_OK } = constants;

// Not arrows, since programs call them with `new`.
function createReadStream(path: unknown, options?: unknown): object {
  return new (streams().ReadStream)(path, options);
}

function createWriteStream(path: unknown, options?: unknown): object {
  return new (streams().WriteStream)(path, options);
}

const fs = {
  ...syncCalls,
  createReadStream,
  createWriteStream,
  _toUnixTimestamp: (time: unknown): number => toMilliseconds(time) / 1000,
  async openAsBlob(path: unknown, options?: unknown): Promise<Blob> {
    return new Blob([syncCalls.readFileSync(path) as BlobPart], { type: toOptions<BlobPropertyBag>(options).type });
  },
  Dirent,
  Stats,
  constants,
  F_OK,
  R_OK,
  W_OK,
  X_OK,
};

for (const [syncName, sync] of Object.entries(syncCalls)) {
  const name = syncName.slice(0, -"Sync".length);
  defineLazy(fs, name, (): unknown => callbacks().callbackForm(name, sync), true);
}
// Packages copy these at load, and few ever call them.
for (const name of ["watch", "watchFile", "unwatchFile"]) {
  const file = name === "watch" ? "fs/watch" : "fs/watch-file";
  Reflect.set(fs, name, (...args: unknown[]): unknown => Reflect.get(loadLazy(file), name)(...args));
}
defineLazy(fs, "ReadStream", (): unknown => streams().ReadStream, true);
defineLazy(fs, "WriteStream", (): unknown => streams().WriteStream, true);
defineLazy(fs, "Dir", (): unknown => loadLazy("fs/trees").Dir, true);
defineLazy(fs, "promises", (): unknown => loadBuiltin("fs/promises"), true);

export default fs;
