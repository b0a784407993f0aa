import { changedPaths } from "../changes.ts";
import { copyContent } from "../content.ts";
import type { Inode } from "../inode.ts";
import { isWithin } from "../paths.ts";
import { inodeFinder, type Tree } from "../tree.ts";
import { filePatch, type Version } from "./file-patch.ts";

export interface Review {
  readonly added: string[];
  readonly modified: string[];
  readonly removed: string[];
  makePatch(): string;
}

/** `git apply` refuses a patch that names these. */
const GIT_FOLDER = /(^|\/)(\.git|git~1)[. ]*(\/|$)/i;

function versionOf(inode: Inode | undefined): Version | undefined {
  if (inode?.kind === "symlink") return { mode: "120000", bytes: new TextEncoder().encode(inode.target) };
  return inode?.kind === "file"
    ? { mode: inode.mode & 0o100 ? "100755" : "100644", bytes: copyContent(inode.content) }
    : undefined;
}

/** The files and links below a folder that differ, by their paths from there. Only those in `part` count. */
export function review(before: Tree, after: Tree, folder: string, part: string = folder): Review {
  const finders = [inodeFinder(before), inodeFinder(after)];
  const changes = [...new Set(changedPaths(before, after).map(({ path }) => path))]
    .filter((path) => path.startsWith(`${folder}/`) && isWithin(part, path) && !GIT_FOLDER.test(path))
    .map((path) => {
      const [old, next] = finders
        .map((find) => find(path))
        .map((inode) => (inode?.kind === "directory" ? undefined : inode));
      return { path: path.slice(folder.length + 1), old, next };
    });
  const paths = (existed: boolean, exists: boolean): string[] =>
    changes.filter(({ old, next }) => !!old === existed && !!next === exists).map(({ path }) => path);
  return {
    added: paths(false, true),
    modified: paths(true, true),
    removed: paths(true, false),
    makePatch: (): string =>
      changes.map(({ path, old, next }) => filePatch(path, versionOf(old), versionOf(next))).join(""),
  };
}
