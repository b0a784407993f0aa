import { type Content, piecesOf } from "../../fs/content.ts";
import { ErrnoError } from "../../fs/errno.ts";
import { explained, quote } from "../../fs/explain.ts";
import { bytesOf, type FileInode, type Inode, PERMISSIONS } from "../../fs/inode.ts";
import { existing, locate } from "../../fs/locate.ts";
import { regularFile } from "../../fs/operations.ts";
import { basename, childPath } from "../../fs/paths.ts";
import { childrenOf, descendants, type Entry, type Tree } from "../../fs/tree.ts";
import { pacer, type Steps } from "../../pacing.ts";
import { loadPart } from "../api/load-part.ts";
import { invalid } from "../options/arguments.ts";
import type { FileInfo } from "./types.ts";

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
  return { path, type, size: bytesOf(inode), mode: inode.mode & PERMISSIONS, modifiedAt: inode.times.mtimeMs };
}

export function contentAt(tree: Tree, path: string): Content {
  return explained(`read ${quote(path)}`, (): FileInode => regularFile(find(tree, path, true))).content;
}

/** Copies a piece only when it is read, and lets the page rest between pieces. */
export function streamOf(content: Content): ReadableStream<Uint8Array<ArrayBuffer>> {
  const pieces = piecesOf(content);
  const pause = pacer();
  return new ReadableStream({
    async pull(controller): Promise<void> {
      await pause();
      const { value } = pieces.next();
      if (value) controller.enqueue(value);
      else controller.close();
    },
  });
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

export function* listEntries(tree: Tree, path: string, recursive: boolean, wanted: PathFilter): Steps<FileInfo[]> {
  const entries = explained(`list ${quote(path)}`, (): Iterable<Entry> => {
    const folder = find(tree, path, true);
    if (folder.kind !== "directory") throw new ErrnoError("ENOTDIR");
    if (recursive) return descendants(tree, { path, inode: folder });
    return childrenOf(tree, folder).map(([name, inode]): Entry => ({ path: childPath(path, name), inode }));
  });
  const found: FileInfo[] = [];
  for (const entry of entries) {
    if (wanted(entry.path)) found.push(infoOf(entry));
    yield;
  }
  return found;
}
