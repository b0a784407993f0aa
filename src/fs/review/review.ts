import type { Steps } from "../../pacing.ts";
import { visitChanges } from "../changes.ts";
import { EMPTY_CONTENT, writeContent } from "../content.ts";
import type { Inode } from "../inode.ts";
import { isWithin, segmentsOf } from "../paths.ts";
import type { Tree } from "../tree.ts";
import { type Version, writeFilePatch } from "./file-patch.ts";

export interface Review {
  readonly added: string[];
  readonly modified: string[];
  readonly removed: string[];
  /** The size of both sides of every change. */
  readonly bytes: number;
  /** With a `maxLength` it is an excerpt, which costs what it shows and not what has changed. */
  makePatch(maxLength?: number): Steps<{ patch: string; truncated: boolean }>;
}

interface FileChange {
  readonly path: string;
  readonly before: Version | undefined;
  readonly after: Version | undefined;
}

/** `git apply` refuses a patch that names these. */
const GIT_FOLDER = /^(\.git|git~1)[. ]*$/i;

class PatchIsFull {}

function versionOf(inode: Inode | undefined): Version | undefined {
  if (inode?.kind === "file") return { mode: inode.mode & 0o100 ? "100755" : "100644", content: inode.content };
  if (inode?.kind !== "symlink") return undefined;
  return { mode: "120000", content: writeContent(EMPTY_CONTENT, 0, new TextEncoder().encode(inode.target)) };
}

const sizeOf = (version: Version | undefined): number => version?.content.size ?? 0;

function* patchOf(changes: readonly FileChange[], maxLength?: number): ReturnType<Review["makePatch"]> {
  let patch = "";
  const write = (text: string): void => {
    patch += text;
    if (maxLength !== undefined && patch.length > maxLength) throw new PatchIsFull();
  };
  try {
    for (const { path, before, after } of changes) {
      yield* writeFilePatch({ write, isExcerpt: maxLength !== undefined }, path, before, after);
      yield;
    }
    return { patch, truncated: false };
  } catch (error) {
    if (!(error instanceof PatchIsFull)) throw error;
    return { patch: patch.slice(0, maxLength).replace(/[\ud800-\udbff]$/, ""), truncated: true };
  }
}

/** The files and links below a folder that differ, by their paths from there. Only those in `part` count. */
export function* review(first: Tree, second: Tree, folder: string, part: string = folder): Steps<Review> {
  const changes: FileChange[] = [];
  const under = isWithin(part, folder) ? folder : part;
  const label = under.slice(folder.length + 1);
  if (isWithin(folder, under) && !segmentsOf(label).some((name) => GIT_FOLDER.test(name))) {
    yield* visitChanges(first, second, { under, label, skips: GIT_FOLDER }, ({ type, path, before, after }) => {
      // A path that changes kind is visited twice.
      if (type === "removed" && after) return;
      const change = { path, before: versionOf(before), after: versionOf(after) };
      if (change.before || change.after) changes.push(change);
    });
  }
  const paths = (existed: boolean, exists: boolean): string[] =>
    changes.filter(({ before, after }) => !!before === existed && !!after === exists).map(({ path }) => path);
  return {
    added: paths(false, true),
    modified: paths(true, true),
    removed: paths(true, false),
    bytes: changes.reduce((sum, { before, after }) => sum + sizeOf(before) + sizeOf(after), 0),
    makePatch: (maxLength) => patchOf(changes, maxLength),
  };
}
