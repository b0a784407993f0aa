import { SandboxError } from "../../errors.ts";
import { withDependencies } from "../../protocol/python-packages.ts";
import { LOCK_FILE, type Lock, type LockEntry, readLock } from "./lock.ts";
import type { PackageSource } from "./source.ts";

/** A name that is safe in any folder. A lock file may give a whole address, and may come from anyone. */
function fileNameOf({ file_name, sha256 }: LockEntry): string {
  const name = file_name.split(/[?#]/)[0]?.split("/").at(-1) ?? "";
  return /^\w[\w.+!-]*\.(whl|zip)$/.test(name) ? name : `${sha256}.zip`;
}

function readEarlier(text: string, abi: string | undefined): Lock {
  try {
    return readLock(text, abi);
  } catch (cause) {
    throw new SandboxError(
      "invalid_argument",
      `The ${LOCK_FILE} to add to cannot be used: ${(cause as Error).message}.`,
      {
        hint: "Choose an empty folder.",
        cause,
      },
    );
  }
}

/** The files of a folder that holds these packages and all that they need. */
export async function folderOf(
  source: PackageSource,
  names: readonly string[],
  addTo: string | undefined,
): Promise<Record<string, Uint8Array>> {
  const lock = await source.lock();
  const packages = new Map(addTo === undefined ? [] : readEarlier(addTo, lock.info.abi_version).packages);
  const wanted = withDependencies(lock.packages, await source.resolve(names));
  const archives = await Promise.all(wanted.map((name) => source.archive(name)));
  const files: Record<string, Uint8Array> = {};
  for (const [index, name] of wanted.entries()) {
    const entry = lock.packages.get(name) as LockEntry;
    packages.set(name, { ...entry, file_name: fileNameOf(entry) });
    files[fileNameOf(entry)] = archives[index] as Uint8Array;
  }
  const text = JSON.stringify({ info: lock.info, packages: Object.fromEntries(packages) }, null, 1);
  return { ...files, [LOCK_FILE]: new TextEncoder().encode(text) };
}
