import type { Task } from "../../../worker/syscalls.ts";
import type { Options } from "../../kit/options.ts";
import { Pattern } from "../../pattern/pattern.ts";
import { countOption, parseArguments } from "../arguments.ts";
import { fatal, GitFailure, unsupported } from "../failures.ts";
import { upstreamOf } from "../history/revisions.ts";
import { isAncestor } from "../history/walk.ts";
import { rebaseOnto } from "../merge/rebase.ts";
import { connectTo, connectToRemote, usualRemote } from "../remote/connect.ts";
import { describeFetched, fetchRefs } from "../remote/fetch.ts";
import { parseRefspec, refspecsOf, remoteNames } from "../remote/refspec.ts";
import { Repository } from "../repository.ts";
import type { Session } from "../session.ts";
import { Config, globalConfigPath, parseBoolean } from "../store/config.ts";
import { HEADS, TAGS } from "../store/refs.ts";
import { peel } from "../store/trees.ts";
import { demandNoMerge, MERGE_OPTIONS, mergeInto } from "./merge.ts";

const FETCH_OPTIONS = "p|prune t|tags no-tags f|force depth= unshallow no-progress";
const WHOLE_DEPTH = 2 ** 31 - 1;

export function depthOption(options: Options): number | undefined {
  if (options.has("depth") && countOption(options, "depth", 0) === 0)
    throw fatal(`depth ${options.get("depth")} is not a positive number`);
  return options.has("unshallow") ? WHOLE_DEPTH : countOption(options, "depth", 0) || undefined;
}

/** Returns the refs that a pull would merge, with a description of each. */
function* fetchFrom(
  repo: Repository,
  remote: string,
  words: readonly string[],
  options: Options,
  action: string,
): Task<[id: string, description: string][]> {
  const [transport, { config, branch }] = [connectToRemote(repo, remote), repo];
  const isNamed = remoteNames(repo).includes(remote);
  const given = (words.length > 0 || isNamed ? words : ["HEAD"]).map(parseRefspec);
  const specs = [
    ...(given.length > 0 ? given : refspecsOf(repo, remote)),
    ...(options.has("t") ? [parseRefspec(`${TAGS}*:${TAGS}*`)] : []),
  ];
  const followsTags =
    !options.has("no-tags") &&
    specs.some(({ to }) => to) &&
    !(isNamed && config.get(`remote.${remote}.tagOpt`) === "--no-tags");
  const fetched = yield* fetchRefs(repo, transport, yield* transport.list("upload-pack"), {
    specs: specs.map((spec) => ({ ...spec, isForced: spec.isForced || options.has("f") })),
    remote: isNamed ? remote : undefined,
    depth: depthOption(options),
    tags: followsTags ? "follow" : "none",
    prunes: options.has("p") || config.isOn("fetch.prune"),
    isQuiet: options.has("q"),
    action,
  });
  const upstream = branch && usualRemote(repo) === remote && config.get(`branch.${branch}.merge`);
  const merged = given.length > 0 ? fetched.slice(0, given.length) : fetched.filter(({ name }) => name === upstream);
  const lines = [...new Set([...merged, ...fetched])].map(
    (ref, at) => `${ref.id}\t${at < merged.length ? "" : "not-for-merge"}\t${describeFetched(ref.name, transport)}\n`,
  );
  yield* repo.setState("FETCH_HEAD", lines.join(""));
  return merged.map(({ id, name }) => [id, describeFetched(name, transport)]);
}

export function* gitFetch(repo: Repository, args: readonly string[]): Task<void> {
  const { options, operands } = parseArguments(args, `all q|quiet ${FETCH_OPTIONS}`);
  if (options.has("all") && operands.length > 0) throw fatal("fetch --all does not take a repository argument");
  const remotes =
    options.has("all") || operands.length + remoteNames(repo).length === 0
      ? remoteNames(repo)
      : [operands[0] ?? usualRemote(repo)];
  for (const remote of remotes) yield* fetchFrom(repo, remote, operands.slice(1), options, "fetch");
}

export function* gitPull(repo: Repository, args: readonly string[]): Task<number> {
  const { options, operands } = parseArguments(args, `r|rebase no-rebase ${FETCH_OPTIONS} ${MERGE_OPTIONS}`);
  const [{ config, head, git }, [remote = usualRemote(repo), ...words]] = [repo, operands];
  yield* demandNoMerge(repo, "Pulling");
  const untracked = new GitFailure(
    "There is no tracking information for the current branch, or its upstream is gone.\nPlease specify which branch you want to merge with:\n\n    git pull <remote> <branch>",
    1,
  );
  if (operands.length === 0 && !config.get(`branch.${repo.branch}.merge`)) throw untracked;
  const oldUpstream =
    words.length === 0 && remote === usualRemote(repo) ? repo.refs.get(upstreamOf(repo, repo.branch) ?? "") : undefined;
  const [first, other] = yield* fetchFrom(repo, remote, words, options, "pull");
  if (git.tool.status !== 0) return git.tool.status;
  if (!first) throw untracked;
  if (other) throw unsupported("merging several branches at once");
  const [theirs, choice] = [yield* peel(repo, first[0], "commit"), options.last("r", "no-rebase")];
  const policy = config.get("pull.ff");
  if (policy && !options.has("ff", "no-ff", "ff-only") && !(choice && policy === "only"))
    options.list.push([policy === "only" ? "ff-only" : parseBoolean("pull.ff", policy) ? "ff" : "no-ff", ""]);
  if (
    head &&
    !options.has("ff-only") &&
    !(yield* isAncestor(repo, head, theirs)) &&
    !(yield* isAncestor(repo, theirs, head))
  ) {
    if (!choice && !config.get("pull.rebase") && !options.has("ff", "no-ff"))
      throw fatal(
        "Need to specify how to reconcile divergent branches: pass --rebase, --no-rebase or --ff-only, or set pull.rebase.",
      );
    if (choice ? choice === "r" : config.isOn("pull.rebase")) {
      if (options.has("X", "squash", "no-commit")) throw unsupported("--rebase with options for merging");
      yield* rebaseOnto(repo, head, theirs, oldUpstream ? [oldUpstream] : [], options.has("q"));
      return 0;
    }
  }
  return yield* mergeInto(repo, theirs, { label: theirs, description: first[1], action: "pull" }, options);
}

export function* gitLsRemote(git: Session, args: readonly string[]): Task<void> {
  const { options, operands } = parseArguments(args, "heads t|tags");
  const [repo, [remote, ...words]] = [Repository.find(git), operands];
  const transport = repo
    ? connectToRemote(repo, remote ?? usualRemote(repo))
    : connectTo(git, new Config(git, [globalConfigPath(git)]), remote ?? "origin", git.files.cwd);
  const patterns = words.map((word) => new Pattern(`*/${word}`));
  for (const [name, id] of (yield* transport.list("upload-pack")).refs) {
    let isChosen = patterns.length === 0;
    for (const pattern of patterns) isChosen ||= yield* pattern.matches(`/${name}`, git.tool.process);
    const isOfKind =
      !options.has("heads", "t") ||
      (options.has("heads") && name.startsWith(HEADS)) ||
      (options.has("t") && name.startsWith(TAGS));
    if (isChosen && isOfKind) yield* git.say(`${id}\t${name}`);
  }
}
