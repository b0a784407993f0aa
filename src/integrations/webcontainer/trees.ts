import { createSandbox, type Sandbox, SandboxError } from "sandglass";
import { checkOptions, invalid, isRecord, unsupported } from "../option-checks.ts";
import type { ExportOptions, FileSystemTree } from "./types.ts";

/** A file if it has contents, a link if it has a target, and else a folder. Each comes after its folder. */
export interface Entry {
  /** From the tree's top. */
  readonly path: string;
  readonly contents?: string | Uint8Array;
  readonly target?: string;
  readonly mode?: number;
}

const SYMLINK_MODE = 0o120777;

export function entriesOfTree(tree: unknown, folder = ""): Entry[] {
  if (!isRecord(tree)) throw invalid(folder ? `The directory ${folder}` : "What is mounted", "a FileSystemTree");
  return Object.entries(tree).flatMap(([name, node]): Entry[] => {
    const path = folder + name;
    if (/^\.{0,2}$|[/\0]/.test(name)) throw invalid(`The name ${JSON.stringify(path)}`, "a file's name, with no slash");
    const { directory, file } = isRecord(node) ? node : {};
    if (directory !== undefined) return [{ path }, ...entriesOfTree(directory, `${path}/`)];
    const { contents, symlink } = isRecord(file) ? file : {};
    if (typeof symlink === "string") return [{ path, target: symlink }];
    if (typeof contents === "string" || ArrayBuffer.isView(contents)) return [{ path, contents: contents as string }];
    throw invalid(`The node ${path}`, "{ directory }, { file: { contents } } or { file: { symlink } }");
  });
}

export async function entriesOfArchive(archive: Uint8Array): Promise<Entry[]> {
  const box = await createSandbox({ from: archive }).catch((error: unknown) => {
    if (!(error instanceof SandboxError && error.code === "corrupt")) throw error;
    const hint = "Mount a FileSystemTree, a .zip, a .tar.gz, or what export() gave here.";
    throw unsupported(`this snapshot, as it reads only archives (${error.message})`, hint);
  });
  return entriesOfFolder(box, "/workspace", {}).finally(() => box.destroy());
}

export async function entriesOfFolder(box: Sandbox, folder: string, options: ExportOptions): Promise<Entry[]> {
  const { includes = [], excludes = [] } = checkOptions("The options of export", options, [
    "format",
    "includes",
    "excludes",
  ]);
  const matching = async (globs: string[]): Promise<(path: string) => boolean> => {
    if (!Array.isArray(globs)) throw invalid("includes and excludes", "arrays of globs");
    const lists = await Promise.all(globs.map((glob) => box.files.list(folder, { recursive: true, glob })));
    const paths = new Set(lists.flat().map(({ path }) => path));
    return (path) => path.split("/").some((_, index, names) => paths.has(names.slice(0, index + 1).join("/")));
  };
  const [isIncluded, isExcluded] = await Promise.all([matching(includes), matching(excludes)]);
  const listed = (await box.files.list(folder, { recursive: true })).filter(
    ({ path }) => isIncluded(path) || !isExcluded(path),
  );
  const links = listed.filter(({ type }) => type === "symlink").map(({ path }) => path);
  const targets = links.length > 0 ? (await box.run(["readlink", "-z", ...links])).stdout.split("\0") : [];
  const entries: Entry[] = [];
  for (const { path: absolute, type, mode } of listed) {
    const path = absolute.slice(folder.replace(/\/$/, "").length + 1);
    if (type === "file") entries.push({ path, mode, contents: await box.files.read(absolute, { as: "bytes" }) });
    else entries.push({ path, target: type === "symlink" ? targets.shift() : undefined });
  }
  return entries;
}

export async function writeEntries({ files }: Sandbox, folder: string, entries: readonly Entry[]): Promise<void> {
  const isPlain = ({ contents, mode = 0o644 }: Entry): boolean => contents !== undefined && mode === 0o644;
  await files.write(
    Object.fromEntries(entries.filter(isPlain).map(({ path, contents = "" }) => [`${folder}/${path}`, contents])),
  );
  for (const { path: relative, contents, target, mode } of entries.filter((entry) => !isPlain(entry))) {
    const path = `${folder}/${relative}`;
    if (contents !== undefined) await files.write(path, contents, { mode });
    else if (target === undefined) await files.mkdir(path);
    else {
      if (await files.exists(path)) await files.remove(path);
      await files.symlink(target, path);
    }
  }
}

function textOrBytes(contents: string | Uint8Array): string | Uint8Array {
  try {
    return typeof contents === "string"
      ? contents
      : new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(contents);
  } catch {
    return contents;
  }
}

export function treeOf(entries: readonly Entry[]): FileSystemTree {
  const folders = new Map<string, FileSystemTree>([["", {}]]);
  const add = (path: string, node: FileSystemTree[string]): void => {
    const cut = path.lastIndexOf("/");
    // A guest may have named a file "__proto__".
    const property = { value: node, enumerable: true, writable: true, configurable: true };
    Object.defineProperty(folderAt(path.slice(0, Math.max(cut, 0))), path.slice(cut + 1), property);
  };
  const folderAt = (path: string): FileSystemTree => {
    const directory = folders.get(path) ?? {};
    if (!folders.has(path)) add(path, { directory });
    folders.set(path, directory);
    return directory;
  };
  for (const { path, contents, target } of entries) {
    if (contents !== undefined) add(path, { file: { contents: textOrBytes(contents) } });
    else if (target !== undefined) add(path, { file: { symlink: target } });
    else folderAt(path);
  }
  return folderAt("");
}

export async function zipOf(entries: readonly Entry[]): Promise<Uint8Array> {
  const { makeZip } = await import("client-zip");
  const members = entries.map(({ path: name, contents, target, mode }) => {
    if (target !== undefined) return { name, input: target, mode: SYMLINK_MODE };
    return contents === undefined ? { name } : { name, input: contents, mode };
  });
  return new Uint8Array(await new Response(makeZip(members)).arrayBuffer());
}
