import type { FileInfo, Sandbox } from "sandglass";
import type { Shared } from "./link.ts";

const USUAL_MODE = 0o644;

const parentOf = (path: string): string => path.slice(0, Math.max(0, path.lastIndexOf("/")));

/** `box.files` does not tell where a link leads, so a command does. */
async function targetsOf(box: Sandbox, paths: readonly string[]): Promise<Record<string, string>> {
  if (paths.length === 0) return {};
  const { ok, stdout, stderr } = await box.run(["/usr/bin/readlink", "-z", "--", ...paths]);
  if (!ok) throw new Error(`The project's links could not be read. ${stderr}`);
  const targets = stdout.split("\0");
  return Object.fromEntries(paths.map((path, at) => [path, targets[at] as string]));
}

/** These entries of the workspace, as a link or a zip holds them. */
export async function contentsOf(box: Sandbox, entries: readonly FileInfo[]): Promise<Omit<Shared, "name">> {
  const pathsOf = (wanted: FileInfo["type"]): string[] =>
    entries.filter(({ type }) => type === wanted).map(({ path }) => path);
  const reading = pathsOf("file").map(async (path) => [path, await box.files.read(path, { as: "bytes" })] as const);
  const unusual = entries.filter(({ type, mode }) => type === "file" && mode !== USUAL_MODE);
  const parents = new Set(entries.map(({ path }) => parentOf(path)));
  return {
    files: Object.fromEntries(await Promise.all(reading)),
    modes: Object.fromEntries(unusual.map(({ path, mode }) => [path, mode])),
    links: await targetsOf(box, pathsOf("symlink")),
    folders: pathsOf("directory").filter((path) => !parents.has(path)),
  };
}
