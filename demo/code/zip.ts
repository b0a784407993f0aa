import { downloadZip } from "client-zip";
import type { Sandbox } from "sandglass";
import { contentsOf } from "../projects/contents.ts";
import { entriesUnder } from "./paths.ts";

/** As Unix's zip marks a symbolic link, whose content is then its target. */
const LINK_MODE = 0o120777;

/** Windows would take a backslash for a separator, and could be led out of the folder. */
const nameFor = (path: string): string => path.replaceAll("\\", "_");

/** A folder with all that is in it: files with their modes, links and empty folders. */
export async function zipOf(box: Sandbox, folder: string): Promise<Blob> {
  const entries = await entriesUnder(box, folder);
  const { files, links = {}, folders = [] } = await contentsOf(box, entries);
  const modes = new Map(entries.map(({ path, mode }) => [path, mode]));
  return downloadZip([
    ...Object.entries(files).map(([path, input]) => ({ name: nameFor(path), input, mode: modes.get(path) })),
    ...folders.map((path) => ({ name: `${nameFor(path)}/`, mode: modes.get(path) })),
    ...Object.entries(links).map(([path, input]) => ({ name: nameFor(path), input, mode: LINK_MODE })),
  ]).blob();
}
