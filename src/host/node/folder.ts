import { lstat, mkdir, readdir, readFile, readlink, symlink, unlink, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { HostEntry, HostFolder } from "../host-folder.ts";

/** On Windows these would name another folder, a stream or a device. */
const WINDOWS_TRAPS = /[\\:]|[. ]$|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)/i;

async function entryOf(folder: string, name: string): Promise<HostEntry> {
  const path = join(folder, name);
  const stats = await lstat(path);
  if (stats.isDirectory()) return { name, kind: "directory", open: () => folderAt(path) };
  if (stats.isSymbolicLink()) return { name, kind: "symlink", target: await readlink(path) };
  return stats.isFile()
    ? { name, kind: "file", size: stats.size, mode: stats.mode & 0o777, read: () => readFile(path) }
    : { name, kind: "special" };
}

function folderAt(folder: string): HostFolder {
  /** Removes the file or link that is in the way, so that nothing is written through it. */
  async function clear(name: string, forFolder = false): Promise<string> {
    if (process.platform === "win32" && WINDOWS_TRAPS.test(name))
      throw new TypeError(`Windows has no such name as ${JSON.stringify(name)}`);
    const path = join(folder, name);
    const stats = await lstat(path).catch(() => undefined);
    if (stats && (stats.isSymbolicLink() || !(forFolder || stats.isDirectory()))) await unlink(path);
    return path;
  }
  return {
    list: async () => Promise.all((await readdir(folder)).map((name) => entryOf(folder, name))),
    async makeFolder(name): Promise<HostFolder> {
      const path = await clear(name, true);
      await mkdir(path, { recursive: true });
      return folderAt(path);
    },
    writeFile: async (name, bytes, mode) => writeFile(await clear(name), bytes, { flag: "wx", mode: mode & 0o777 }),
    link: async (name, target) => symlink(target, await clear(name)),
  };
}

export async function openFolder(place: unknown, makes: boolean): Promise<HostFolder | undefined> {
  if (typeof place !== "string" || place === "") return undefined;
  if (makes) await mkdir(place, { recursive: true });
  return folderAt(place);
}
