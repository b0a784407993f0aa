import { copyContent } from "../fs/content.ts";
import { ErrnoError } from "../fs/errno.ts";
import { explained, quote } from "../fs/explain.ts";
import { bytesOf, type FileInode, type Inode } from "../fs/inode.ts";
import { existing, locate } from "../fs/locate.ts";
import { regularFile } from "../fs/operations.ts";
import { basename, childPath } from "../fs/paths.ts";
import { childrenOf, descendants, type Entry, type Tree } from "../fs/tree.ts";
import { invalid } from "./arguments.ts";
import type { FileInfo, Match } from "./files-types.ts";
import { loadPart } from "./load-part.ts";

export type PathFilter = (path: string) => boolean;

export function find(tree: Tree, path: string, follow: boolean): Inode {
  return existing(locate(tree, path, { follow }));
}

/** Keeps a byte order mark, so that text reads back as it was written. */
export function decode(bytes: Uint8Array): string {
  return new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes);
}

export function infoOf({ path, inode }: Entry): FileInfo {
  const type = inode.kind === "device" ? "file" : inode.kind;
  return { path, type, size: bytesOf(inode), mode: inode.mode, modifiedAt: inode.times.mtimeMs };
}

export function readBytes(tree: Tree, path: string): Uint8Array {
  const file = explained(`read ${quote(path)}`, (): FileInode => regularFile(find(tree, path, true)));
  return copyContent(file.content);
}

export async function globFilter(folder: string, glob: string | undefined): Promise<PathFilter> {
  if (glob === undefined) return (): boolean => true;
  const { default: picomatch } = await loadPart(import("picomatch/posix.js"));
  try {
    const matches = picomatch(glob, { dot: true });
    if (glob.startsWith("/")) return (path): boolean => matches(path);
    if (!glob.includes("/")) return (path): boolean => matches(basename(path));
    return (path): boolean => matches(path.slice(childPath(folder, "").length));
  } catch {
    throw invalid("glob", "a glob pattern", glob);
  }
}

export function listEntries(tree: Tree, path: string, recursive: boolean): Entry[] {
  return explained(`list ${quote(path)}`, (): Entry[] => {
    const folder = find(tree, path, true);
    if (folder.kind !== "directory") throw new ErrnoError("ENOTDIR");
    if (recursive) return [...descendants(tree, { path, inode: folder })];
    return childrenOf(tree, folder).map(([name, inode]): Entry => ({ path: childPath(path, name), inode }));
  });
}

function* matchesIn(path: string, text: string, query: string): Generator<Match, void, void> {
  let line = 1;
  let start = 0;
  const endOfLine = (): number => {
    const newline = text.indexOf("\n", start);
    return newline < 0 ? text.length : newline;
  };
  for (let found = text.indexOf(query); found >= 0; found = text.indexOf(query, start)) {
    let end = endOfLine();
    for (; end < found; end = endOfLine()) {
      start = end + 1;
      line++;
    }
    yield { path, line: line++, text: text.slice(start, text[end - 1] === "\r" ? end - 1 : end) };
    start = end + 1;
  }
}

export function searchTree(tree: Tree, root: string, query: string, wanted: PathFilter, maxMatches: number): Match[] {
  const top = { path: root, inode: explained(`search ${quote(root)}`, (): Inode => find(tree, root, true)) };
  const found: Match[] = [];
  for (const { path, inode } of top.inode.kind === "directory" ? descendants(tree, top) : [top]) {
    if (inode.kind !== "file" || !wanted(path)) continue;
    const bytes = copyContent(inode.content);
    if (bytes.includes(0)) continue;
    for (const match of matchesIn(path, new TextDecoder().decode(bytes), query)) {
      if (found.push(match) === maxMatches) return found;
    }
  }
  return found;
}
