import type { Tree } from "../../fs/tree.ts";
import type { DiskLimits } from "../../protocol/limits.ts";
import { loadPart } from "../api/load-part.ts";
import { invalid, isBytes } from "../options/arguments.ts";

/** "PK", and then a file's header or the end of an empty zip. */
const ZIP_STARTS = ["80,75,3,4", "80,75,5,6"];

export async function treeFromArchive(archive: unknown, { diskBytes, maxFiles }: DiskLimits): Promise<Tree> {
  if (!isBytes(archive)) throw invalid("The archive", "its bytes, as a Uint8Array", archive);
  const bytes = new Uint8Array(archive);
  const options = { diskBytes, maxFiles, now: Date.now };
  if (ZIP_STARTS.includes(bytes.subarray(0, 4).join()))
    return (await loadPart(import("../../fs/archive/zip.ts"))).importZip(bytes, options);
  return (await loadPart(import("../../fs/archive/import.ts"))).importTree(bytes, options);
}

export async function exportOf(tree: Tree): Promise<Uint8Array> {
  return (await loadPart(import("../../fs/archive/export.ts"))).exportTree(tree);
}
