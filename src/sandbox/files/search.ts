import type { Content } from "../../fs/content.ts";
import { explained, quote } from "../../fs/explain.ts";
import type { Inode } from "../../fs/inode.ts";
import { type LineMatch, type SearchLimits, searchContent } from "../../fs/search.ts";
import { descendants, type Tree } from "../../fs/tree.ts";
import type { Steps } from "../../pacing.ts";
import { find, type PathFilter } from "./queries.ts";
import type { Match } from "./types.ts";

export function* searchTree(
  tree: Tree,
  root: string,
  query: string,
  wanted: PathFilter,
  limits: SearchLimits,
): Steps<Match[]> {
  const top = { path: root, inode: explained(`search ${quote(root)}`, (): Inode => find(tree, root, true)) };
  const found: Match[] = [];
  // A file is read once, however many names it has.
  const searched = new Map<Content, LineMatch[]>();
  for (const { path, inode } of top.inode.kind === "directory" ? descendants(tree, top) : [top]) {
    yield;
    if (inode.kind !== "file" || !wanted(path)) continue;
    const matches = searched.get(inode.content) ?? (yield* searchContent(inode.content, query, limits));
    searched.set(inode.content, matches);
    for (const match of matches) if (found.push({ path, ...match }) === limits.maxMatches) return found;
  }
  return found;
}
