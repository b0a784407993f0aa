import { SandboxError } from "../../errors.ts";
import { quote } from "../../fs/explain.ts";
import type { Tree } from "../../fs/tree.ts";
import { NO_DISK_LIMITS } from "../../protocol/limits.ts";
import { randomId } from "../api/random-id.ts";
import type { Core } from "../lifecycle/core.ts";
import { treeFrom } from "../options/starting-point.ts";

/** Each keeps alive what has been replaced since. */
const MAX_MARKS = 10_000;
const MARK = /^mark-[0-9a-f]{24}$/;

export function markOf({ marks }: Core, tree: Tree): string {
  const mark = `mark-${randomId()}`;
  marks.set(mark, tree);
  if (marks.size > MAX_MARKS) marks.delete(marks.keys().next().value as string);
  return mark;
}

/** The files at a mark or a snapshot, or else when the sandbox had just been made. */
export async function baselineOf(core: Core, since: string | undefined): Promise<Tree> {
  if (since === undefined) {
    core.origin ??= await core.autosaver?.claim.load("origin", NO_DISK_LIMITS);
    return core.origin as Tree;
  }
  const marked = core.marks.get(since);
  if (marked || !MARK.test(since)) return marked ?? treeFrom(since, core.store, NO_DISK_LIMITS);
  throw new SandboxError("not_found", `This sandbox has no mark ${quote(since)}.`, {
    hint: `It keeps its last ${MAX_MARKS} marks until it is closed. A snapshot lasts.`,
  });
}
