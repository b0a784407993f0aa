import { isWithin } from "../../fs/paths.ts";
import { childrenOf, directoryAt, ROOT_INO } from "../../fs/tree.ts";
import type { ProcessFiles } from "../../worker/syscalls.ts";
import type { Descriptors } from "./descriptors.ts";
import { CannotStart } from "./ending.ts";
import { ALL_RIGHTS } from "./rights.ts";

const FIRST_PREOPEN = 3;
const MAX_TOP_FOLDERS = 256;

function topFolders(files: ProcessFiles): string[] {
  const { cwd, fs } = files;
  if (cwd === "/") return [];
  const folders = childrenOf(fs.tree, directoryAt(fs.tree, ROOT_INO)).filter(
    ([name, { kind }]) => kind === "directory" || (kind === "symlink" && files.kindOf(`/${name}`) === "directory"),
  );
  if (folders.length > MAX_TOP_FOLDERS) throw new CannotStart(`there are over ${MAX_TOP_FOLDERS} folders in /`);
  // To a C library "tmp/x" and "/tmp/x" are one path. If the cwd has a "tmp" of its own, that is the one meant.
  return folders.map(([name]) => `/${name}`).filter((path) => isWithin(path, cwd) || !files.kindOf(`.${path}`));
}

/**
 * WASI has no working directory: a C library starts relative paths at the folder named "/", and any path at the
 * folder whose name matches most of it. So the cwd goes by "/", and each top-level folder by its own name.
 * Returns the next descriptor.
 */
export function preopenFolders(files: ProcessFiles, descriptors: Descriptors): number {
  const paths = [".", ...topFolders(files)];
  for (const [index, path] of paths.entries()) {
    const fd = FIRST_PREOPEN + index;
    files.renumber(files.openFolder(path), fd);
    descriptors.adopt(fd, ALL_RIGHTS, ALL_RIGHTS).preopen = path === "." ? "/" : path;
  }
  return FIRST_PREOPEN + paths.length;
}
