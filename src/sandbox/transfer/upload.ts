import { SandboxError } from "../../errors.ts";
import { quote } from "../../fs/explain.ts";
import type { Arrival, FileOperation } from "../../fs/operations.ts";
import { childPath } from "../../fs/paths.ts";
import type { HostFolder } from "../../host/host-folder.ts";
import type { DiskLimits } from "../../protocol/limits.ts";
import { globFilter } from "../files/queries.ts";

/** Reads a folder into one change. It is measured first, so that one that is too large is refused unread. */
export async function readFolder(
  source: HostFolder,
  target: string,
  ignore: readonly string[],
  limits: DiskLimits,
): Promise<FileOperation> {
  const filters = await Promise.all(ignore.map((glob) => globFilter(target, glob.replace(/^\.?\/|\/$/g, ""))));
  const reads: (() => Promise<Arrival>)[] = [];
  let bytes = 0;
  const folders = [{ folder: source, at: target }];
  for (const { folder, at } of folders) {
    for (const entry of await folder.list()) {
      const path = childPath(at, entry.name);
      if (filters.some((matches) => matches(path))) continue;
      if (entry.kind === "special") {
        throw new SandboxError("unsupported", `Could not upload ${quote(path)}: it is a device, a pipe or a socket.`, {
          hint: "Add it to `ignore`.",
        });
      }
      if (entry.kind === "directory") folders.push({ folder: entry.open(), at: path });
      if (entry.kind === "file") bytes += entry.size;
      reads.push(async () =>
        entry.kind === "file"
          ? { path, bytes: await entry.read(), mode: entry.mode }
          : entry.kind === "symlink"
            ? { path, target: entry.target }
            : { path },
      );
      if (bytes <= limits.diskBytes && reads.length <= limits.maxFiles) continue;
      throw new SandboxError("quota", "The folder does not fit in the sandbox.", {
        hint: "Leave parts out with `ignore`, or raise diskBytes or maxFiles.",
      });
    }
  }
  const arrivals: Arrival[] = [];
  for (const read of reads) arrivals.push(await read());
  return { type: "copy", path: target, arrivals };
}
