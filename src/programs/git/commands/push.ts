import type { Task } from "../../../worker/syscalls.ts";
import type { Options } from "../../kit/options.ts";
import { parseArguments } from "../arguments.ts";
import { fatal, refusal, unsupported } from "../failures.ts";
import { refOf, resolve } from "../history/revisions.ts";
import { setUpstream } from "../history/tracking.ts";
import { isAncestor } from "../history/walk.ts";
import { connectToRemote, usualRemote } from "../remote/connect.ts";
import { mapRef, parseRefspec, type Refspec, remoteNames, trackingRef } from "../remote/refspec.ts";
import { type Advertisement, objectsBetween, type RefUpdate } from "../remote/transport.ts";
import type { Repository } from "../repository.ts";
import { hideSecrets } from "../secrets.ts";
import { NO_ID } from "../store/formats.ts";
import { HEADS, isRefName, meaningsOf, shortRef, TAGS } from "../store/refs.ts";
import { peel } from "../store/trees.ts";

interface Push extends RefUpdate {
  /** The local ref, or the revision as it was given. */
  readonly source: string;
  readonly isForced: boolean;
}

function usualSpec(repo: Repository, remote: string, options: Options): string {
  const { branch, config } = repo;
  if (!branch) throw fatal("You are not currently on a branch.");
  const [upstream, mode] = [config.get(`branch.${branch}.merge`), config.get("push.default") ?? "simple"];
  if (!["simple", "current", "upstream"].includes(mode)) throw unsupported(`push.default=${mode}`);
  if (!upstream && config.isOn("push.autoSetupRemote")) options.list.push(["u", ""]);
  else if (mode !== "current" && remote === usualRemote(repo)) {
    if (!upstream)
      throw fatal(
        `The current branch ${branch} has no upstream branch.\nTo push the current branch and set the remote as upstream, use\n\n    git push --set-upstream ${remote} ${branch}\n`,
      );
    if (mode === "simple" && upstream !== HEADS + branch)
      throw fatal("The upstream branch of your current branch does not match\nthe name of your current branch.");
    return `HEAD:${upstream}`;
  }
  return "HEAD";
}

function* planPush(repo: Repository, { refs }: Advertisement, { from, to, isForced }: Refspec): Task<Push[]> {
  const push = (source: string, name: string, id: string): Push => ({
    source,
    name,
    id,
    old: refs.get(name) ?? NO_ID,
    isForced,
  });
  if (from.includes("*"))
    return [...(yield* repo.refs.list())].flatMap(([source, id]) => {
      const name = mapRef(source, from, to ?? from);
      return name ? [push(source, name, id)] : [];
    });
  const [id, source] = [from ? yield* resolve(repo, from) : NO_ID, repo.refs.follow(refOf(repo, from) ?? from)];
  if (!id) throw refusal(`src refspec ${from} does not match any`);
  const kind = [HEADS, TAGS].find((prefix) => source.startsWith(prefix));
  const name = !to
    ? source
    : (meaningsOf(to).find((full) => refs.has(full)) ?? (to.startsWith("refs/") ? to : (kind ?? "") + to));
  if (!from && !refs.has(name)) throw refusal(`unable to delete '${to}': remote ref does not exist`);
  if (!name.startsWith("refs/") || !isRefName(name))
    throw refusal(`The destination '${name}' is not a full refname (i.e., starting with "refs/").`);
  return [push(source, name, id)];
}

/** Why the update would lose what the remote has, if it would. */
function* objectionTo(repo: Repository, { name, old, id }: Push): Task<string | undefined> {
  if (old === NO_ID || id === NO_ID) return undefined;
  if (name.startsWith(TAGS)) return "already exists";
  if (!repo.objects.has(old)) return "fetch first";
  return (yield* isAncestor(repo, yield* peel(repo, old), yield* peel(repo, id))) ? undefined : "non-fast-forward";
}

function reportPush(
  repo: Repository,
  { source, name, old, id }: Push,
  failure: string | undefined,
  reason: string | undefined,
): string {
  const line = (flag: string, summary: string, note?: string): string =>
    ` ${flag} ${summary.padEnd(17)} ${source && `${shortRef(source)} -> `}${shortRef(name)}${note ? ` (${note})` : ""}`;
  if (failure) return line("!", `[${failure}]`, reason);
  if (id === NO_ID) return line("-", "[deleted]");
  if (old === NO_ID) return line("*", name.startsWith(TAGS) ? "[new tag]" : "[new branch]");
  return reason
    ? line("+", `${repo.short(old)}...${repo.short(id)}`, "forced update")
    : line(" ", `${repo.short(old)}..${repo.short(id)}`);
}

export function* gitPush(repo: Repository, args: readonly string[]): Task<number> {
  const { options, operands } = parseArguments(
    args,
    "u|set-upstream f|force force-with-lease d|delete all tags n|dry-run q|quiet no-verify no-progress",
  );
  const [{ git }, [remote = usualRemote(repo), ...words]] = [repo, operands];
  const isNamed = remoteNames(repo).includes(remote);
  if (operands.length === 0 && !isNamed) throw fatal("No configured push destination.");
  if (options.has("d") && words.length === 0) throw fatal("--delete doesn't make sense without any refs");
  if (!options.has("no-verify") && repo.hookPath("pre-push"))
    throw unsupported("a pre-push hook (pass --no-verify to do without it)");
  const specs = [
    ...words.map((word) => (options.has("d") ? `:${word}` : word)),
    ...(options.has("all") ? [`${HEADS}*`] : []),
    ...(options.has("tags") ? [`${TAGS}*`] : []),
  ];
  if (specs.length === 0) specs.push(usualSpec(repo, remote, options));
  const transport = connectToRemote(repo, remote, true);
  const [offer, pushes]: [Advertisement, Push[]] = [yield* transport.list("receive-pack"), []];
  for (const spec of specs) for (const push of yield* planPush(repo, offer, parseRefspec(spec))) pushes.push(push);
  const trackerOf = ({ name }: Push): string | undefined => (isNamed ? trackingRef(repo, remote, name) : undefined);
  const [changes, reasons, rejected] = [
    pushes.filter(({ old, id }) => old !== id),
    new Map<Push, string | undefined>(),
    new Set<Push>(),
  ];
  for (const push of changes) {
    const isStale = options.has("force-with-lease") && (repo.refs.get(trackerOf(push) ?? "") ?? NO_ID) !== push.old;
    reasons.set(push, isStale ? "stale info" : yield* objectionTo(repo, push));
    if (!push.isForced && !options.has("f") && (options.has("force-with-lease") ? isStale : reasons.get(push)))
      rejected.add(push);
  }
  const sent = options.has("n") ? [] : changes.filter((push) => !rejected.has(push));
  const wants = sent.map(({ id }) => id).filter((id) => id !== NO_ID);
  const refused =
    sent.length > 0
      ? yield* transport.push(repo, sent, yield* objectsBetween(repo, [...offer.refs.values()], wants))
      : new Map<string, string>();
  const hasFailed = rejected.size + refused.size > 0;
  const lines = changes.map((push) =>
    reportPush(
      repo,
      push,
      rejected.has(push) ? "rejected" : refused.has(push.name) ? "remote rejected" : undefined,
      refused.get(push.name) ?? reasons.get(push),
    ),
  );
  if (hasFailed || !options.has("q"))
    yield* git.warn(lines.length > 0 ? [`To ${transport.label}`, ...lines].join("\n") : "Everything up-to-date");
  for (const push of options.has("n") ? [] : pushes.filter((each) => !rejected.has(each) && !refused.has(each.name))) {
    const tracker = trackerOf(push);
    if (tracker)
      yield* push.id === NO_ID ? repo.refs.delete(tracker) : repo.refs.set(tracker, push.id, "update by push");
    if (options.has("u") && push.source.startsWith(HEADS))
      yield* setUpstream(
        repo,
        shortRef(push.source),
        [hideSecrets(git.tool.process, remote), push.name],
        options.has("q"),
      );
  }
  if (hasFailed) throw refusal(`failed to push some refs to '${transport.label}'`);
  return 0;
}
