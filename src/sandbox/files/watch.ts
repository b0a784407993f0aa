import { visitChanges } from "../../fs/changes.ts";
import type { Tree } from "../../fs/tree.ts";
import { inSlices } from "../../pacing.ts";
import { notify } from "../api/notify.ts";
import type { Disk } from "./disk.ts";
import type { FileEvent } from "./types.ts";

/**
 * Tells the listener of each change at or below a path, and returns the function that stops it. One rename can change
 * every path in the sandbox, so the events come a slice at a time, and changes made meanwhile are reported as one.
 */
export function watch(disk: Disk, under: string, listener: (event: FileEvent) => void): () => void {
  let reported: Tree = disk.tree;
  let latest = reported;
  let isWatching = true;
  let isReporting = false;
  function* report(): Generator<undefined, void> {
    isReporting = true;
    while (isWatching && reported !== latest) {
      const before = reported;
      reported = latest;
      yield* visitChanges(before, reported, { under }, ({ type, path }) => {
        if (isWatching) void notify("A files.watch()", listener, { type, path });
      });
    }
    isReporting = false;
  }
  const unsubscribe = disk.onChange(() => {
    latest = disk.tree;
    if (!isReporting) void inSlices(report());
  });
  return (): void => {
    isWatching = false;
    unsubscribe();
  };
}
