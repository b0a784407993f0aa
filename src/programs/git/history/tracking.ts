import type { Task } from "../../../worker/syscalls.ts";
import { plural } from "../arguments.ts";
import type { Repository } from "../repository.ts";
import { HEADS, shortRef } from "../store/refs.ts";
import { upstreamOf } from "./revisions.ts";
import { commitsBetween } from "./walk.ts";

export interface Tracking {
  readonly name: string;
  readonly isGone: boolean;
  readonly ahead: number;
  readonly behind: number;
}

export function* trackingOf(repo: Repository, branch: string | undefined): Task<Tracking | undefined> {
  const upstream = upstreamOf(repo, branch);
  if (!upstream) return undefined;
  const [name, ours, theirs] = [shortRef(upstream), repo.refs.get(HEADS + branch), repo.refs.get(upstream)];
  if (!ours || !theirs || ours === theirs) return { name, isGone: !theirs, ahead: 0, behind: 0 };
  const [ahead, behind] = [
    yield* commitsBetween(repo, [theirs], [ours]),
    yield* commitsBetween(repo, [ours], [theirs]),
  ];
  return { name, isGone: false, ahead: ahead.size, behind: behind.size };
}

/** Such as "ahead 1, behind 2". */
export const spellDistance = ({ isGone, ahead, behind }: Tracking): string =>
  [isGone && "gone", ahead && `ahead ${ahead}`, behind && `behind ${behind}`].filter(Boolean).join(", ");

export function explainTracking({ name, isGone, ahead, behind }: Tracking): string {
  if (isGone)
    return `Your branch is based on '${name}', but the upstream is gone.\n  (use "git branch --unset-upstream" to fixup)`;
  if (ahead && behind)
    return `Your branch and '${name}' have diverged,\nand have ${ahead} and ${behind} different commits each, respectively.\n  (use "git pull" to merge the remote branch into yours)`;
  if (ahead)
    return `Your branch is ahead of '${name}' by ${plural(ahead, "commit")}.\n  (use "git push" to publish your local commits)`;
  if (behind)
    return `Your branch is behind '${name}' by ${plural(behind, "commit")}, and can be fast-forwarded.\n  (use "git pull" to update your local branch)`;
  return `Your branch is up to date with '${name}'.`;
}

export function* setUpstream(
  repo: Repository,
  branch: string,
  [remote, name]: readonly [string, string],
  isQuiet: boolean,
): Task<void> {
  yield* repo.config.set(`branch.${branch}.remote`, remote);
  yield* repo.config.set(`branch.${branch}.merge`, name);
  if (!isQuiet)
    yield* repo.git.say(`branch '${branch}' set up to track '${remote === "." ? "" : `${remote}/`}${shortRef(name)}'.`);
}
