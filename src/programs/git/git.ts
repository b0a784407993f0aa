import { ErrnoError } from "../../fs/errno.ts";
import type { Task } from "../../worker/syscalls.ts";
import { Failure, orFail, strerror } from "../kit/messages.ts";
import { type Tool, utility } from "../kit/tool.ts";
import { parseArguments } from "./arguments.ts";
import { gitApply } from "./commands/apply.ts";
import { gitBlame } from "./commands/blame.ts";
import { gitBranch, gitTag } from "./commands/branch.ts";
import { gitCheckout, gitSwitch } from "./commands/checkout.ts";
import { gitClone } from "./commands/clone.ts";
import { gitCommit } from "./commands/commit.ts";
import { gitDiff } from "./commands/diff.ts";
import { gitFetch, gitLsRemote, gitPull } from "./commands/fetch.ts";
import { gitGrep } from "./commands/grep.ts";
import { gitLog, gitReflog, gitRevList, gitShow } from "./commands/log.ts";
import { gitMerge, gitRebase } from "./commands/merge.ts";
import { picking } from "./commands/pick.ts";
import {
  gitCatFile,
  gitCheckIgnore,
  gitHashObject,
  gitLsFiles,
  gitLsTree,
  gitMergeBase,
  gitRevParse,
  gitShowRef,
  gitSymbolicRef,
} from "./commands/plumbing.ts";
import { gitPush } from "./commands/push.ts";
import { gitRemote } from "./commands/remote.ts";
import { gitReset, gitRestore } from "./commands/restore.ts";
import { gitConfig, gitInit } from "./commands/setup.ts";
import { gitAdd, gitClean, gitMv, gitRm } from "./commands/staging.ts";
import { gitStash } from "./commands/stash.ts";
import { gitStatus } from "./commands/status.ts";
import { fatal, GitFailure } from "./failures.ts";
import { Repository } from "./repository.ts";
import { Session } from "./session.ts";
import { Config, globalConfigPath, parseSetting } from "./store/config.ts";
import { normalKey } from "./store/config-file.ts";

type Outcome = Task<number> | Task<void>;

/** These can run outside a repository. */
const FREE_COMMANDS: Readonly<Record<string, (git: Session, args: readonly string[]) => Outcome>> = {
  apply: gitApply,
  clone: gitClone,
  config: gitConfig,
  "hash-object": gitHashObject,
  init: gitInit,
  "ls-remote": gitLsRemote,
};

const COMMANDS: Readonly<Record<string, (repo: Repository, args: readonly string[]) => Outcome>> = {
  add: gitAdd,
  blame: gitBlame,
  branch: gitBranch,
  "cat-file": gitCatFile,
  "check-ignore": gitCheckIgnore,
  checkout: gitCheckout,
  "cherry-pick": picking("cherry-pick"),
  clean: gitClean,
  commit: gitCommit,
  diff: gitDiff,
  fetch: gitFetch,
  grep: gitGrep,
  log: gitLog,
  "ls-files": gitLsFiles,
  "ls-tree": gitLsTree,
  merge: gitMerge,
  "merge-base": gitMergeBase,
  mv: gitMv,
  pull: gitPull,
  push: gitPush,
  rebase: gitRebase,
  reflog: gitReflog,
  remote: gitRemote,
  reset: gitReset,
  restore: gitRestore,
  "rev-list": gitRevList,
  "rev-parse": gitRevParse,
  revert: picking("revert"),
  rm: gitRm,
  show: gitShow,
  "show-ref": gitShowRef,
  stash: gitStash,
  status: gitStatus,
  switch: gitSwitch,
  "symbolic-ref": gitSymbolicRef,
  tag: gitTag,
};

const SYNOPSIS = `[-C <path>] [-c <name>=<value>] <command> [<args>]\n\nCommands: ${Object.keys({
  ...FREE_COMMANDS,
  ...COMMANDS,
})
  .sort()
  .join(" ")}`;

function* dispatch(git: Session): Task<number | undefined> {
  const { options, words, paths } = parseArguments(
    git.tool.args,
    "+ C= c= P|no-pager no-optional-locks git-dir= work-tree= v|version",
  );
  for (const path of options.all("C")) orFail(`cannot change to '${path}'`, () => git.files.chdir(path || "."));
  for (const [key, value] of options.all("c").map(parseSetting)) git.overrides.push([normalKey(key), value]);
  git.place = {
    folder: options.get("git-dir") ?? git.env.GIT_DIR,
    top: options.get("work-tree") ?? git.env.GIT_WORK_TREE,
  };
  const [name = "", ...args] = paths ? [...words, "--", ...paths] : words;
  if (options.has("v") || name === "version") yield* git.say("git version 2.39.5 (Sandglass)");
  else if (!name || name === "help") yield* git.say(`usage: git ${SYNOPSIS}`);
  else return yield* runCommand(git, name, args);
  return Number(!name && !options.has("v"));
}

function* runCommand(git: Session, name: string, args: readonly string[], mayBeAlias = true): Task<number | undefined> {
  const [free, command] = [
    Object.hasOwn(FREE_COMMANDS, name) && FREE_COMMANDS[name],
    Object.hasOwn(COMMANDS, name) && COMMANDS[name],
  ];
  if (free) return (yield* free(git, args)) ?? undefined;
  if (command) return (yield* command(Repository.demand(git), args)) ?? undefined;
  const repo = Repository.find(git);
  const alias =
    mayBeAlias &&
    (repo?.config ?? new Config(git, [globalConfigPath(git)])).settings.findLast(
      ([key]) => key === `alias.${name}`,
    )?.[1];
  if (!alias) throw new GitFailure(`git: '${name}' is not a git command in this sandbox. See 'git help'.`, 1);
  if (alias.startsWith("!"))
    return yield* git.run(["/bin/sh", "-c", `${alias.slice(1)} "$@"`, name, ...args], repo?.top ?? ".");
  const [first = "", ...rest] = (alias.match(/(?:[^\s"']|"[^"]*"|'[^']*')+/g) ?? []).map((word) =>
    word.replace(/"([^"]*)"|'([^']*)'/g, "$1$2"),
  );
  return yield* runCommand(git, first, [...rest, ...args], false);
}

export const gitProgram = utility(function* (tool: Tool): Task<number> {
  const git = new Session(tool);
  try {
    return (yield* dispatch(git)) ?? tool.status;
  } catch (error) {
    if (
      !(error instanceof Failure || error instanceof ErrnoError) ||
      (error instanceof ErrnoError && error.code === "EPIPE")
    )
      throw error;
    const failure =
      error instanceof GitFailure ? error : fatal(error instanceof Failure ? error.message : strerror(error));
    yield* git.warn(failure.message);
    return failure.status as number;
  }
}, 128);
