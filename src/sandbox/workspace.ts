import { initialTree } from "../fs/initial-tree.ts";
import type { Tree } from "../fs/tree.ts";
import { DEFAULT_DISK_LIMITS, type DiskLimits } from "../limits/limits.ts";
import { checkLimit, invalid, isBytes, isRecord, unsupported } from "./arguments.ts";
import { Disk } from "./disk.ts";
import { writeOperation } from "./files.ts";
import type { Workspace } from "./types.ts";

export const WORKSPACE_OPTION_NAMES = ["from", "files", "diskBytes", "maxFiles", "network"] as const;
/** Options of the full API that nothing enforces yet. */
export const PLANNED_WORKSPACE_OPTIONS = ["readOnly", "secrets", "labels", "runtimes", "store", "onAudit"] as const;

export async function treeFromArchive(from: unknown, limits: DiskLimits): Promise<Tree> {
  if (typeof from === "string")
    throw unsupported("This version has no stored snapshots.", "Pass the bytes of export().");
  if (!isBytes(from)) throw invalid("from", "the bytes of an archive, as a Uint8Array", from);
  const bytes = new Uint8Array(from);
  const { importTree } = await import("../fs/archive/import.ts");
  return importTree(bytes, { ...limits, now: Date.now });
}

/** Makes the files that a sandbox starts with. It takes time only when there is an archive to unpack. */
export function createDisk({ from, files, diskBytes, maxFiles, network = "none" }: Workspace): Disk | Promise<Disk> {
  if (isRecord(network)) throw unsupported("This version has no network access to allow.", 'Pass network: "none".');
  if (network !== "none") throw invalid("network", '"none"', network);
  const limits = {
    diskBytes: checkLimit("diskBytes", diskBytes ?? DEFAULT_DISK_LIMITS.diskBytes, 0),
    maxFiles: checkLimit("maxFiles", maxFiles ?? DEFAULT_DISK_LIMITS.maxFiles, 0),
  };
  const write = files === undefined ? undefined : writeOperation(files);
  const fill = (tree: Tree): Disk => {
    const disk = new Disk(tree, limits);
    if (write) disk.applyHere(write);
    return disk;
  };
  return from === undefined ? fill(initialTree()) : treeFromArchive(from, limits).then(fill);
}
