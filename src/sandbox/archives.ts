import type { Tree } from "../fs/tree.ts";
import type { DiskLimits } from "../limits/limits.ts";
import { invalid, isBytes } from "./arguments.ts";
import { loadPart } from "./load-part.ts";

export async function treeFromArchive(archive: unknown, { diskBytes, maxFiles }: DiskLimits): Promise<Tree> {
  if (!isBytes(archive)) throw invalid("The archive", "its bytes, as a Uint8Array", archive);
  const bytes = new Uint8Array(archive);
  const { importTree } = await loadPart(import("../fs/archive/import.ts"));
  return importTree(bytes, { diskBytes, maxFiles, now: Date.now });
}

export async function exportOf(tree: Tree): Promise<Uint8Array> {
  return (await loadPart(import("../fs/archive/export.ts"))).exportTree(tree);
}
