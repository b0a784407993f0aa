import { changedPaths, fileAt } from "../fs/changes.ts";
import type { Tree } from "../fs/tree.ts";
import { WORKSPACE } from "./run-spec.ts";

const PREFIX = `${WORKSPACE}/`;

/** Defined, not assigned, since a file may be named __proto__. */
export function defineLazily(target: object, name: string, compute: () => unknown): void {
  let value: unknown;
  Object.defineProperty(target, name, {
    enumerable: true,
    configurable: true,
    get(): unknown {
      value ??= compute();
      return value;
    },
    set(replacement: unknown): void {
      value = replacement;
    },
  });
}

/** Follows what one run writes, leaving out what the page and other runs write meanwhile. */
export class ArtifactTracker {
  /** The latest stretch of the sandbox's history in which no one else wrote. */
  #stretch: { before: Tree; after: Tree } | undefined;
  readonly #paths = new Set<string>();

  record(before: Tree, after: Tree): void {
    if (this.#stretch?.after !== before) this.#endStretch();
    this.#stretch = { before: this.#stretch?.before ?? before, after };
  }

  #endStretch(): void {
    if (!this.#stretch) return;
    for (const { type, path } of changedPaths(this.#stretch.before, this.#stretch.after)) {
      if (type !== "removed" && path.startsWith(PREFIX)) this.#paths.add(path);
    }
    this.#stretch = undefined;
  }

  collect(tree: Tree): Record<string, Uint8Array> {
    this.#endStretch();
    const artifacts: Record<string, Uint8Array> = {};
    for (const path of [...this.#paths].sort()) {
      const file = fileAt(tree, path);
      if (!file) continue;
      defineLazily(artifacts, path.slice(PREFIX.length), file.read);
    }
    return artifacts;
  }
}
