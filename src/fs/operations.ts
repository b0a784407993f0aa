import { SandboxError } from "../errors.ts";
import { type Content, copyContent, EMPTY_CONTENT, writeContent } from "./content.ts";
import { attempt, ErrnoError } from "./errno.ts";
import { explained, quote } from "./explain.ts";
import type { FileSystem } from "./file-system.ts";
import { EMPTY_DIRECTORY, type FileInode, type Inode, isFifo } from "./inode.ts";
import { checkedPath, existing, type Location } from "./locate.ts";
import { dirname, segmentsOf } from "./paths.ts";
import { childrenOf, inodeAt, isMountPoint } from "./tree.ts";

export interface FileToWrite {
  readonly path: string;
  readonly bytes: Uint8Array;
  readonly mode?: number | undefined;
}

/** A file if it has bytes, a link if it has a target, and else a folder. */
export type Arrival = Partial<FileToWrite> & { readonly path: string; readonly target?: string };

/** A change asked for through the public API. Paths are resolved. It survives structured cloning. */
export type FileOperation =
  | { readonly type: "write"; readonly files: readonly FileToWrite[] }
  | { readonly type: "edit"; readonly path: string; readonly find: string; readonly replace: string }
  /** Each arrival is below `path`, and comes after its folder. */
  | { readonly type: "copy"; readonly path: string; readonly arrivals: readonly Arrival[] }
  | { readonly type: "mkdir"; readonly path: string }
  | { readonly type: "rename"; readonly from: string; readonly to: string }
  | { readonly type: "symlink"; readonly target: string; readonly path: string }
  | { readonly type: "remove"; readonly path: string; readonly recursive: boolean };

export function regularFile(inode: Inode): FileInode {
  if (inode.kind === "file") return inode;
  if (inode.kind === "directory") throw new ErrnoError("EISDIR");
  throw new SandboxError("invalid_argument", "A device in /dev is not a regular file.", {
    hint: "Only a running program can read or write a device.",
  });
}

function makeFolders(fs: FileSystem, path: string): void {
  if (attempt((): Location => fs.locate(path, { follow: true }))?.inode) return;
  let prefix = "";
  for (const name of segmentsOf(checkedPath(path))) {
    prefix += `/${name}`;
    const at = fs.locate(prefix, { follow: true });
    if (!at.inode) fs.create(at, EMPTY_DIRECTORY, 0o755);
  }
}

function locateWithParents(fs: FileSystem, path: string, follow: boolean): Location {
  makeFolders(fs, dirname(path));
  return fs.locate(path, { follow });
}

function write(fs: FileSystem, { path, bytes, mode }: FileToWrite): void {
  const at = locateWithParents(fs, path, true);
  if (at.inode && isFifo(at.inode)) {
    throw new SandboxError("invalid_argument", "A named pipe is not a regular file.", {
      hint: "Only a running program can write to one. Remove it first to put a file in its place.",
    });
  }
  const file = regularFile(at.inode ?? fs.create(at, { kind: "file", content: EMPTY_CONTENT }, 0o644));
  fs.holding(file, (handle): void => {
    fs.truncate(handle, 0);
    fs.write(handle, 0, bytes);
    if (mode !== undefined) fs.setAttributes(handle, { mode });
  });
}

function findOnce(path: string, bytes: Uint8Array, needle: Uint8Array): number {
  // One character for each byte, so that offsets carry over and bytes that are not UTF-8 survive.
  const decoder = new TextDecoder("latin1");
  const [text, find] = [decoder.decode(bytes), decoder.decode(needle)];
  const start = text.indexOf(find);
  if (start < 0) {
    const hint = text.replaceAll("\r\n", "\n").includes(find)
      ? "The file's lines end in \\r\\n, so those in `find` must too."
      : "Read the file again: `find` must match exactly, whitespace included.";
    throw new SandboxError("edit_not_found", `The text to replace is not in ${quote(path)}.`, { hint });
  }
  if (text.includes(find, start + 1)) {
    throw new SandboxError("edit_not_unique", `The text to replace occurs more than once in ${quote(path)}.`, {
      hint: "Add neighbouring lines to `find` until it matches one place.",
    });
  }
  return start;
}

function edit(fs: FileSystem, path: string, find: string, replace: string): void {
  const file = regularFile(existing(fs.locate(path, { follow: true })));
  const encoder = new TextEncoder();
  const [bytes, needle] = [copyContent(file.content), encoder.encode(find)];
  const start = findOnce(path, bytes, needle);
  const content = [bytes.subarray(0, start), encoder.encode(replace), bytes.subarray(start + needle.length)].reduce(
    (sum, part): Content => writeContent(sum, sum.size, part),
    EMPTY_CONTENT,
  );
  fs.holding(file, (handle): void => fs.setContent(handle, content));
}

function mkdir(fs: FileSystem, path: string): void {
  const at = locateWithParents(fs, path, true);
  if (at.inode?.kind !== "directory") fs.create(at, EMPTY_DIRECTORY, 0o755);
}

function rename(fs: FileSystem, from: string, to: string): void {
  existing(fs.locate(from, { follow: false }));
  const target = locateWithParents(fs, to, false);
  try {
    fs.rename(fs.locate(from, { follow: false }), target);
  } catch (error) {
    if (!(error instanceof ErrnoError && error.code === "EINVAL")) throw error;
    throw new SandboxError("invalid_argument", `Could not move ${quote(from)} into itself.`, {
      hint: "Choose a destination outside the folder.",
    });
  }
}

function remove(fs: FileSystem, path: string, recursive: boolean): void {
  const at = fs.locate(path, { follow: false });
  if (isMountPoint(existing(at).ino)) throw new ErrnoError("EBUSY");
  // By inode, since a path may be thousands of folders deep. Each folder comes before its contents.
  const places: Location[] = [at];
  for (const { inode } of recursive ? places : []) {
    if (inode?.kind !== "directory") continue;
    for (const [name, child] of childrenOf(fs.tree, inode)) {
      places.push({ parent: inode.ino, name, inode: child, trailingSlash: false });
    }
  }
  for (const place of places.reverse()) {
    // Removing its contents, or another of its names, has changed it.
    const current = { ...place, inode: inodeAt(fs.tree, existing(place).ino) };
    if (current.inode?.kind === "directory") fs.rmdir(current);
    else fs.unlink(current);
  }
}

/** Replaces a link that is in the way, and so never writes outside the folder. */
function place(fs: FileSystem, { path, bytes, mode, target }: Arrival): void {
  const isFolder = !bytes && target === undefined;
  const old = fs.locate(path, { follow: false });
  if (old.inode && !(isFolder && old.inode.kind === "directory")) fs.unlink(old);
  if (bytes) write(fs, { path, bytes, mode });
  else if (target === undefined) mkdir(fs, path);
  else fs.create(fs.locate(path, { follow: false }), { kind: "symlink", target: checkedPath(target) }, 0o777);
}

function perform(fs: FileSystem, operation: FileOperation): void {
  if (operation.type === "write") {
    for (const file of operation.files) explained(`write ${quote(file.path)}`, (): void => write(fs, file));
  } else if (operation.type === "copy") {
    perform(fs, { type: "mkdir", path: operation.path });
    for (const arrival of operation.arrivals) explained(`write ${quote(arrival.path)}`, (): void => place(fs, arrival));
  } else if (operation.type === "rename") {
    const { from, to } = operation;
    explained(`rename ${quote(from)} to ${quote(to)}`, (): void => rename(fs, from, to));
  } else {
    const { path, type } = operation;
    explained(`${type === "edit" || type === "remove" ? type : "create"} ${quote(path)}`, (): void => {
      if (type === "edit") edit(fs, path, operation.find, operation.replace);
      else if (type === "mkdir") mkdir(fs, path);
      else if (type === "remove") remove(fs, path, operation.recursive);
      else
        fs.create(
          locateWithParents(fs, path, false),
          { kind: "symlink", target: checkedPath(operation.target) },
          0o777,
        );
    });
  }
}

/** Makes the whole change, or throws a `SandboxError` and makes none of it. */
export function applyOperation(fs: FileSystem, operation: FileOperation): void {
  fs.transact((draft): void => perform(draft, operation));
}
