import { visitChanges } from "../../fs/changes.ts";
import { type Content, copyContent } from "../../fs/content.ts";
import { type Inode, sameLink } from "../../fs/inode.ts";
import type { Patch } from "../../fs/patch.ts";
import { directoryAt, inodeAt, type Tree } from "../../fs/tree.ts";
import type { Steps } from "../../pacing.ts";
import type { RunResult } from "../api/types.ts";
import { defineLazily } from "../files/define-lazily.ts";
import { WORKSPACE } from "../options/run-spec.ts";

/** It holds no tree, so a result that is kept does not keep the sandbox's other files. */
export type ArtifactList = [path: string, content: Content][];

/** Follows what one run writes, leaving out what the page and other runs write meanwhile. */
export class ArtifactTracker {
  /** The files just before the run's first change. */
  #start: Tree | undefined;
  /** The files that it changed, and the folders that it moved. */
  readonly #touched = new Set<number>();

  record(before: Tree, { changed, removed }: Patch): void {
    this.#start ??= before;
    for (const ino of removed) this.#touched.delete(ino);
    for (const { ino, kind, links } of changed) {
      const old = inodeAt(before, ino);
      if (kind === "file" || (old && links[0] && !sameLink(old.links[0], links[0]))) this.#touched.add(ino);
    }
  }

  get hasChanges(): boolean {
    return this.#start !== undefined;
  }

  *collect(tree: Tree): Steps<ArtifactList> {
    const start = this.#start ?? tree;
    this.#start = undefined;
    const verdicts = new Map<number, boolean>();
    const isOwn = ({ ino, links }: Inode): boolean => {
      if (!verdicts.has(ino)) {
        verdicts.set(ino, this.#touched.has(ino) || links.some(({ parent }) => isOwn(directoryAt(tree, parent))));
      }
      return verdicts.get(ino) as boolean;
    };
    const found: ArtifactList = [];
    yield* visitChanges(start, tree, { under: WORKSPACE, label: "" }, ({ type, path, after }) => {
      // Asking about each folder on the way down keeps `isOwn` from recursing deeply.
      if (type !== "removed" && after && isOwn(after) && after.kind === "file") found.push([path, after.content]);
    });
    return found;
  }
}

/** Bytes are copied when they are first read, and once for all the names of one file. */
export function defineArtifacts(result: object, list: ArtifactList): void {
  defineLazily(result, "artifacts", (): RunResult["artifacts"] => {
    const artifacts = {};
    const copies = new Map<Content, Uint8Array>();
    for (const [path, content] of list) {
      defineLazily(artifacts, path, () => {
        if (!copies.has(content)) copies.set(content, copyContent(content));
        return copies.get(content);
      });
    }
    return artifacts;
  });
}
