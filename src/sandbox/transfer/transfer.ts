import { host } from "#host";
import type { FileOperation } from "../../fs/operations.ts";
import type { Tree } from "../../fs/tree.ts";
import { explainHostError, type HostFolder } from "../../host/host-folder.ts";
import type { DiskLimits } from "../../protocol/limits.ts";
import { invalid } from "../options/arguments.ts";
import { planDownload } from "./download.ts";
import { readFolder } from "./upload.ts";

async function using<Result>(
  action: string,
  place: unknown,
  use: (folder: HostFolder) => Promise<Result>,
): Promise<Result> {
  try {
    const folder = await host.openFolder(place, action === "download");
    if (folder) return await use(folder);
  } catch (error) {
    throw explainHostError(action, error);
  }
  throw invalid(
    `The folder to ${action === "download" ? "download to" : action}`,
    host.hasFrames ? "a directory handle" : "a path",
    place,
  );
}

export function upload(
  source: unknown,
  target: string,
  ignore: readonly string[],
  limits: DiskLimits,
): Promise<FileOperation> {
  return using("upload", source, (folder) => readFolder(folder, target, ignore, limits));
}

export function download(tree: Tree, source: string, target: unknown): Promise<void> {
  return using("download", target, planDownload(tree, source, typeof target === "string"));
}
