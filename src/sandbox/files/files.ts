import { copyContent } from "../../fs/content.ts";
import { attempt } from "../../fs/errno.ts";
import { explained, quote } from "../../fs/explain.ts";
import type { Inode } from "../../fs/inode.ts";
import type { FileOperation, FileToWrite } from "../../fs/operations.ts";
import type { Tree } from "../../fs/tree.ts";
import { atOnce, inSlices } from "../../pacing.ts";
import type { DiskLimits } from "../../protocol/limits.ts";
import { loadPart } from "../api/load-part.ts";
import type { Turn } from "../lifecycle/call-order.ts";
import { checkInteger, checkOptions, invalid, isRecord } from "../options/arguments.ts";
import { WORKSPACE } from "../options/run-spec.ts";
import { checkFile, checkFilled, checkFlag, checkPath, checkRawPath } from "./arguments.ts";
import { defineLazily } from "./define-lazily.ts";
import { contentAt, decode, find, globFilter, infoOf, listEntries, streamOf } from "./queries.ts";
import type { Changes, FileEvent, FileInfo, FileMap, Files, Match } from "./types.ts";

const DEFAULT_MAX_MATCHES = 10_000;
const DEFAULT_MAX_LINE_LENGTH = 65_536;

/** Its calls take their turn among the sandbox's, and throw `closed` once it is closed. */
export interface FilesHost {
  readonly limits: DiskLimits;
  /** Gives the work the files as all earlier calls have left them. */
  query<Result>(work: (tree: Tree) => Result | Promise<Result>, turn?: Turn): Promise<Result>;
  /** A function is called once the turn has come, and later calls wait for it. */
  mutate(operation: FileOperation | (() => Promise<FileOperation>)): Promise<void>;
  watch(path: string, listener: (event: FileEvent) => void): () => void;
  noteRead(action: "read" | "search" | "download" | "changes", path: string): void;
  mark(tree: Tree): string;
  baseline(since: string | undefined): Promise<Tree>;
}

/**
 * A getter cannot pause, so a patch is made ahead, in slices. Past this size that would cost too much time and memory
 * for the many callers who want only the lists.
 */
const MAX_UNASKED_PATCH_BYTES = 32 * 2 ** 20;

/** Checks the map and copies its bytes. */
export function writeOperation(files: FileMap): FileOperation {
  if (!isRecord(files)) throw invalid("The map of files", "a plain object", files);
  const entries = Object.entries(files);
  return { type: "write", files: entries.map(([path, data]): FileToWrite => checkFile(path, data)) };
}

const loadTransfer = (): Promise<typeof import("../transfer/transfer.ts")> =>
  loadPart(import("../transfer/transfer.ts"));

const checkGlob = (glob: unknown): string | undefined => (glob === undefined ? undefined : checkFilled("glob", glob));

export function createFiles(host: FilesHost): Files {
  async function read(given: string, options: { as?: "bytes" | "stream" } = {}): Promise<unknown> {
    const { as } = checkOptions("files.read", options, ["as"]);
    if (as !== undefined && as !== "bytes" && as !== "stream")
      throw invalid("as", '"bytes" or "stream", or left out for text', as);
    const path = checkPath(given);
    return host.query((tree) => {
      const content = contentAt(tree, path);
      host.noteRead("read", path);
      if (as === "stream") return streamOf(content);
      return as === "bytes" ? copyContent(content) : decode(copyContent(content));
    });
  }

  return {
    read: read as Files["read"],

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
      return host.query(async (tree) => inSlices(listEntries(tree, folder, recursive, await globFilter(folder, glob))));
    },

    async stat(given: string): Promise<FileInfo> {
      const path = checkPath(given);
      return host.query((tree) =>
        infoOf({ path, inode: explained(`stat ${quote(path)}`, () => find(tree, path, false)) }),
      );
    },

    async exists(given: string): Promise<boolean> {
      const path = checkPath(given);
      return host.query((tree) => attempt((): Inode => find(tree, path, false)) !== undefined);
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

    async search(query, options = {}): Promise<Match[]> {
      if (checkFilled("The query", query).includes("\n")) throw invalid("The query", "text within one line", query);
      const given = checkOptions("files.search", options, ["path", "glob", "maxMatches", "maxLineLength"]);
      const root = checkPath(given.path ?? ".");
      const glob = checkGlob(given.glob);
      const limits = {
        maxMatches: checkInteger("maxMatches", given.maxMatches ?? DEFAULT_MAX_MATCHES, 1),
        maxLineLength: checkInteger("maxLineLength", given.maxLineLength ?? DEFAULT_MAX_LINE_LENGTH, 1),
      };
      return host.query(async (tree) => {
        host.noteRead("search", root);
        const { searchTree } = await loadPart(import("./search.ts"));
        return inSlices(searchTree(tree, root, query, await globFilter(root, glob), limits));
      });
    },

    async upload(source, target, options = {}): Promise<void> {
      const { ignore = [] } = checkOptions("files.upload", options, ["ignore"]);
      if (!Array.isArray(ignore)) throw invalid("ignore", "an array of globs", ignore);
      const path = checkPath(target);
      const globs = ignore.map((glob) => checkFilled("Each glob in ignore", glob));
      await host.mutate(async () => (await loadTransfer()).upload(source, path, globs, host.limits));
    },

    async download(source, target): Promise<void> {
      const path = checkPath(source);
      // Later calls wait, since one of them may upload the same folder.
      await host.query(async (tree) => {
        await (await loadTransfer()).download(tree, path, target);
        host.noteRead("download", path);
      }, "exclusive");
    },

    mark: async (): Promise<string> => host.query(host.mark),

    async changes(options = {}): Promise<Changes> {
      const {
        since,
        path = ".",
        maxPatchLength,
      } = checkOptions("files.changes", options, ["since", "path", "maxPatchLength"]);
      const part = checkPath(path);
      if (since !== undefined) checkFilled("since", since);
      if (maxPatchLength !== undefined) checkInteger("maxPatchLength", maxPatchLength, 0);
      // Later calls wait for the baseline, since one of them may move the tag that names it.
      const baseline = host.query(() => host.baseline(since), "exclusive");
      // It is awaited below, but may fail before that.
      baseline.catch(() => {});
      return host.query(async (after) => {
        host.noteRead("changes", part);
        const before = await baseline;
        const { review } = await loadPart(import("../../fs/review/review.ts"));
        const { makePatch, bytes, ...lists } = await inSlices(review(before, after, WORKSPACE, part));
        if (maxPatchLength !== undefined) return { ...lists, ...(await inSlices(makePatch(maxPatchLength))) };
        if (bytes <= MAX_UNASKED_PATCH_BYTES) return { ...lists, patch: (await inSlices(makePatch())).patch };
        defineLazily(lists, "patch", () => atOnce(makePatch()).patch);
        return lists as Changes;
      });
    },

    watch(path, listener): () => void {
      if (typeof listener !== "function") throw invalid("The listener", "a function", listener);
      return host.watch(checkPath(path), listener);
    },
  };
}
