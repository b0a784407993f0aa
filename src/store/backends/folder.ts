import { mkdir, open, readdir, readFile, rename } from "node:fs/promises";
import { dirname, join } from "node:path";
import { SandboxError } from "../../errors.ts";
import { type Backend, type Bytes, storeIsFull } from "./backend.ts";
import { removeFile, whenFree } from "./busy-files.ts";
import { lockFolder } from "./folder-lock.ts";

const MAX_OPEN_FILES = 32;

const codeOf = (error: unknown): string | undefined => (error as NodeJS.ErrnoException).code;

async function inBatches<Item, Result>(
  items: readonly Item[],
  use: (item: Item) => Promise<Result>,
): Promise<Result[]> {
  const results: Result[] = [];
  for (let at = 0; at < items.length; at += MAX_OPEN_FILES) {
    // All have ended before a failure is thrown, so that none goes on after the lock is released.
    for (const outcome of await Promise.allSettled(items.slice(at, at + MAX_OPEN_FILES).map(use))) {
      if (outcome.status === "rejected") throw outcome.reason;
      results.push(outcome.value);
    }
  }
  return results;
}

async function ifPresent<Result>(reading: Promise<Result>): Promise<Result | undefined> {
  try {
    return await reading;
  } catch (error) {
    if (codeOf(error) !== "ENOENT") throw error;
    return undefined;
  }
}

async function flush(path: string, bytes?: Bytes): Promise<void> {
  const file = await open(path, bytes ? "w" : "r", 0o600);
  try {
    if (bytes) await file.writeFile(bytes);
    await file.sync();
  } finally {
    await file.close();
  }
}

export function folderBackend(folder: string): Backend {
  const drafts = join(folder, "drafts");

  function explain(error: unknown): never {
    if (codeOf(error) === "ENOSPC" || codeOf(error) === "EDQUOT" || codeOf(error) === "EFBIG") throw storeIsFull(error);
    throw new SandboxError("unavailable", `The store in ${folder} cannot be used: ${(error as Error).message}`, {
      hint: "Give localStore() a folder that this user can write to.",
      cause: error,
    });
  }

  /** Writers take turns, so a draft's name need only differ within a step, and a crash leaves few behind. */
  async function put(name: string, bytes: Bytes, draft: string): Promise<void> {
    const path = join(folder, name);
    try {
      await whenFree(() => flush(draft, bytes));
      await mkdir(dirname(path), { recursive: true });
      await whenFree(() => rename(draft, path));
    } catch (error) {
      await removeFile(draft).catch(() => {});
      throw error;
    }
  }

  async function write(steps: Parameters<Backend["write"]>[0]): Promise<void> {
    await mkdir(drafts, { recursive: true });
    for (const step of steps) {
      await inBatches([...[...step].entries()], ([number, [name, bytes]]) =>
        bytes ? put(name, bytes, join(drafts, String(number))) : removeFile(join(folder, name)),
      );
      const parents = new Set(Array.from(step.keys(), (name) => dirname(join(folder, name))));
      // Windows cannot open a folder.
      if (process.platform !== "win32") await inBatches([...parents], (parent) => ifPresent(flush(parent)));
    }
  }

  return {
    get: (names) => inBatches(names, (name) => ifPresent(whenFree(() => readFile(join(folder, name))))).catch(explain),
    async list(kind): Promise<string[]> {
      const names = (await ifPresent(readdir(join(folder, kind))).catch(explain)) ?? [];
      // Whatever else is in the folder is not ours to read or collect.
      return names.filter((name) => /^[0-9a-f]{64}$/.test(name)).map((name) => `${kind}/${name}`);
    },
    write: (steps) => write(steps).catch(explain),
    lock: (name, waitMs) => lockFolder(join(folder, "locks"), name, waitMs).catch(explain),
  };
}
