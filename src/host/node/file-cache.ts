import { randomUUID } from "node:crypto";
import { mkdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import type { FileCache } from "../file-cache.ts";

const folder = (): string =>
  join(process.env.XDG_CACHE_HOME || process.env.LOCALAPPDATA || join(homedir(), ".cache"), "sandglass", "downloads");

export const fileCache: FileCache = {
  read: (hash) =>
    readFile(join(folder(), hash)).then(
      (bytes) => new Uint8Array(bytes),
      () => undefined,
    ),
  async write(hash, bytes) {
    // Another process may be reading the file, or writing the same one.
    const draft = join(folder(), `${hash}.${randomUUID()}`);
    try {
      await mkdir(folder(), { recursive: true });
      await writeFile(draft, bytes);
      await rename(draft, join(folder(), hash));
    } catch {
      await rm(draft, { force: true }).catch(() => {});
    }
  },
};
