import { changedPaths } from "../fs/changes.ts";
import { attempt } from "../fs/errno.ts";
import { explained, quote } from "../fs/explain.ts";
import type { Inode } from "../fs/inode.ts";
import type { FileOperation, FileToWrite } from "../fs/operations.ts";
import { isWithin } from "../fs/paths.ts";
import type { Tree } from "../fs/tree.ts";
import type { DiskLimits } from "../limits/limits.ts";
import { checkInteger, checkOptions, invalid, isRecord } from "./arguments.ts";
import { defineLazily } from "./artifacts.ts";
import { checkFile, checkFilled, checkFlag, checkPath, checkRawPath } from "./files-arguments.ts";
import { decode, find, globFilter, infoOf, listEntries, readBytes, searchTree } from "./files-queries.ts";
import type { Changes, FileEvent, FileInfo, FileMap, Files, Match } from "./files-types.ts";
import { loadPart } from "./load-part.ts";
import { notify } from "./notify.ts";
import { WORKSPACE } from "./run-spec.ts";

const DEFAULT_MAX_MATCHES = 10_000;

export interface FilesHost {
  /** Throws `closed` once the sandbox is closed. */
  tree(): Tree;
  mutate(operation: FileOperation): Promise<void>;
  readonly limits: DiskLimits;
  /** Keeps the sandbox from going idle meanwhile. */
  during<Result>(work: Promise<Result>): Promise<Result>;
  noteRead(action: "read" | "search" | "download" | "changes", path: string): void;
  mark(tree: Tree): string;
  baseline(since: string | undefined): Promise<Tree>;
  /** Returns the function that stops listening. */
  onChange(listener: (before: Tree, after: Tree) => void): () => void;
}

/** Checks the map and copies its bytes. */
export function writeOperation(files: FileMap): FileOperation {
  if (!isRecord(files)) throw invalid("The map of files", "a plain object", files);
  const entries = Object.entries(files);
  return { type: "write", files: entries.map(([path, data]): FileToWrite => checkFile(path, data)) };
}

const loadTransfer = (): Promise<typeof import("./transfer/transfer.ts")> => loadPart(import("./transfer/transfer.ts"));

const checkGlob = (glob: unknown): string | undefined => (glob === undefined ? undefined : checkFilled("glob", glob));

function watch(host: FilesHost, given: string, listener: (event: FileEvent) => void): () => void {
  const path = checkPath(given);
  if (typeof listener !== "function") throw invalid("The listener", "a function", listener);
  // Throws if the sandbox is closed.
  host.tree();
  let watching = true;
  const unsubscribe = host.onChange((before, after): void => {
    for (const event of changedPaths(before, after)) {
      if (watching && isWithin(path, event.path)) void notify("A files.watch()", listener, event);
    }
  });
  return (): void => {
    watching = false;
    unsubscribe();
  };
}

export function createFiles(host: FilesHost): Files {
  function read(path: string): Promise<string>;
  function read(path: string, options: { as: "bytes" }): Promise<Uint8Array>;
  async function read(path: string, options: { as?: "bytes" } = {}): Promise<string | Uint8Array> {
    const { as } = checkOptions("files.read", options, ["as"]);
    if (as !== undefined && as !== "bytes") throw invalid("as", '"bytes", or left out for text', as);
    const bytes = readBytes(host.tree(), checkPath(path));
    host.noteRead("read", checkPath(path));
    return as ? bytes : decode(bytes);
  }

  return {
    read,

    async write(target: string | FileMap, data?: string | Uint8Array, options: { mode?: number } = {}): Promise<void> {
      if (typeof target === "object" && data === undefined) return host.mutate(writeOperation(target));
      return host.mutate({
        type: "write",
        files: [checkFile(target, data, checkOptions("files.write", options, ["mode"]).mode)],
      });
    },

    async edit(path: string, edit: { find: string; replace: string }): Promise<void> {
      const { find, replace } = checkOptions("files.edit", edit, ["find", "replace"]);
      if (typeof replace !== "string") throw invalid("replace", "a string", replace);
      return host.mutate({ type: "edit", path: checkPath(path), find: checkFilled("find", find), replace });
    },

    async list(path = ".", options: { recursive?: boolean; glob?: string } = {}): Promise<FileInfo[]> {
      const given = checkOptions("files.list", options, ["recursive", "glob"]);
      const [folder, glob] = [checkPath(path), checkGlob(given.glob)];
      const recursive = checkFlag("recursive", given.recursive) ?? /\/|\*\*/.test(glob ?? "");
      const entries = listEntries(host.tree(), folder, recursive);
      const wanted = await globFilter(folder, glob);
      return entries.filter((entry): boolean => wanted(entry.path)).map(infoOf);
    },

    async stat(given: string): Promise<FileInfo> {
      const path = checkPath(given);
      return infoOf({ path, inode: explained(`stat ${quote(path)}`, (): Inode => find(host.tree(), path, false)) });
    },

    async exists(path: string): Promise<boolean> {
      return attempt((): Inode => find(host.tree(), checkPath(path), false)) !== undefined;
    },

    async mkdir(path: string): Promise<void> {
      return host.mutate({ type: "mkdir", path: checkPath(path) });
    },

    async rename(from: string, to: string): Promise<void> {
      return host.mutate({ type: "rename", from: checkPath(from, "The old path"), to: checkPath(to, "The new path") });
    },

    async symlink(target: string, path: string): Promise<void> {
      return host.mutate({ type: "symlink", target: checkRawPath(target, "The target"), path: checkPath(path) });
    },

    async remove(path: string, options: { recursive?: boolean } = {}): Promise<void> {
      const recursive = checkFlag("recursive", checkOptions("files.remove", options, ["recursive"]).recursive) ?? false;
      return host.mutate({ type: "remove", path: checkPath(path), recursive });
    },

    async search(query: string, options: { path?: string; glob?: string; maxMatches?: number } = {}): Promise<Match[]> {
      checkFilled("The query", query);
      const given = checkOptions("files.search", options, ["path", "glob", "maxMatches"]);
      const [tree, root] = [host.tree(), checkPath(given.path ?? ".")];
      const limit = checkInteger("maxMatches", given.maxMatches ?? DEFAULT_MAX_MATCHES, 1);
      host.noteRead("search", root);
      return searchTree(tree, root, query, await globFilter(root, checkGlob(given.glob)), limit);
    },

    async upload(source, target, options = {}): Promise<void> {
      const { ignore = [] } = checkOptions("files.upload", options, ["ignore"]);
      if (!Array.isArray(ignore)) throw invalid("ignore", "an array of globs", ignore);
      const [path, globs] = [checkPath(target), ignore.map((glob) => checkFilled("Each glob in ignore", glob))];
      host.tree();
      await host.mutate(
        await host.during(loadTransfer().then(({ upload }) => upload(source, path, globs, host.limits))),
      );
    },

    async download(source, target): Promise<void> {
      const [tree, path] = [host.tree(), checkPath(source)];
      await host.during(loadTransfer().then(({ download }) => download(tree, path, target)));
      host.noteRead("download", path);
    },

    mark: async (): Promise<string> => host.mark(host.tree()),

    async changes(options = {}): Promise<Changes> {
      const { since, path = "." } = checkOptions("files.changes", options, ["since", "path"]);
      const [after, part] = [host.tree(), checkPath(path)];
      host.noteRead("changes", part);
      const before = await host.baseline(since === undefined ? undefined : checkFilled("since", since));
      const { review } = await loadPart(import("../fs/review/review.ts"));
      const { makePatch, ...lists } = review(before, after, WORKSPACE, part);
      // Many callers want only the lists.
      defineLazily(lists, "patch", makePatch);
      return lists as Changes;
    },

    watch: (path, listener): (() => void) => watch(host, path, listener),
  };
}
