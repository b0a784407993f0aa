import { ErrnoError } from "../../../fs/errno.ts";
import { basename, childPath, resolvePath } from "../../../fs/paths.ts";
import type { Task } from "../../../worker/syscalls.ts";
import { Failure } from "../../kit/messages.ts";
import type { Options } from "../../kit/options.ts";
import { parseArguments } from "../arguments.ts";
import { fatal, usage } from "../failures.ts";
import { setUpstream } from "../history/tracking.ts";
import { connectTo } from "../remote/connect.ts";
import { fetchRefs } from "../remote/fetch.ts";
import { LocalTransport } from "../remote/local.ts";
import { parseRefspec, trackingRef } from "../remote/refspec.ts";
import { createRepository, type Repository } from "../repository.ts";
import type { Session } from "../session.ts";
import { Config, globalConfigPath, parseSetting } from "../store/config.ts";
import { HEADS, REMOTES, shortRef, TAGS } from "../store/refs.ts";
import { peel, snapshotOf } from "../store/trees.ts";
import { forceSnapshot } from "../work/update.ts";
import { depthOption } from "./fetch.ts";
import { addRemote } from "./remote.ts";

function* fillClone(repo: Repository, address: string, options: Options): Task<void> {
  const [{ git, config, refs }, remote, isBare] = [repo, options.get("o") ?? "origin", options.has("bare")];
  for (const [key, value] of options.all("c").map(parseSetting)) yield* config.set(key, value, true);
  const transport = connectTo(git, config, address, git.files.cwd);
  const [offer, word, depth] = [yield* transport.list("upload-pack"), options.get("b"), depthOption(options)];
  const wanted = word === undefined ? offer.head : [HEADS + word, TAGS + word].find((name) => offer.refs.has(name));
  if (word !== undefined && !wanted) throw fatal(`Remote branch ${word} not found in upstream ${remote}`);
  const isSingle =
    wanted &&
    offer.refs.has(wanted) &&
    (options.last("single-branch", "no-single-branch") ?? (depth ? "single-branch" : "")) === "single-branch";
  const from = isSingle ? wanted : `${HEADS}*`;
  const spec = `+${from}:${isBare || from.startsWith(TAGS) ? from : `${REMOTES}${remote}/${shortRef(from)}`}`;
  const isPath = transport instanceof LocalTransport && transport.label === address && !address.startsWith("file:");
  yield* addRemote(repo, remote, isPath ? resolvePath(git.files.cwd, address) : address, isBare ? undefined : spec);
  if (options.has("no-tags")) yield* config.set(`remote.${remote}.tagOpt`, "--no-tags");
  const id = offer.refs.get(wanted ?? "HEAD");
  const extras = [id && (wanted ?? "HEAD"), !isSingle && !options.has("no-tags") && `${TAGS}*:${TAGS}*`];
  const specs = [spec, ...extras].flatMap((text) => (text ? [parseRefspec(text)] : []));
  yield* fetchRefs(repo, transport, offer, {
    specs,
    depth,
    tags: options.has("no-tags") ? "none" : "follow",
    isQuiet: true,
    action: "clone",
  });
  const [commit, message] = [id && (yield* peel(repo, id, "commit")), `clone: from ${transport.label}`];
  const remoteHead = offer.head && trackingRef(repo, remote, offer.head);
  if (remoteHead && refs.get(remoteHead)) yield* refs.point(`${REMOTES}${remote}/HEAD`, remoteHead);
  if (wanted?.startsWith(HEADS)) {
    yield* refs.point("HEAD", wanted);
    if (commit) yield* refs.set("HEAD", commit, message);
  } else if (commit) yield* refs.point("HEAD", commit, message);
  if (repo.branch && !isBare) yield* setUpstream(repo, repo.branch, [remote, HEADS + repo.branch], true);
  if (!commit)
    yield* git.warn(
      `warning: ${offer.refs.size > 0 ? "remote HEAD refers to nonexistent ref, unable to checkout" : "You appear to have cloned an empty repository."}`,
    );
  else if (!isBare && !options.has("n")) yield* forceSnapshot(repo, yield* snapshotOf(repo, commit));
}

export function* gitClone(git: Session, args: readonly string[]): Task<void> {
  const spec =
    "q|quiet bare n|no-checkout b|branch= o|origin= c|config= depth= single-branch no-single-branch no-tags no-progress";
  const { options, operands } = parseArguments(args, spec);
  const [address, given] = operands;
  if (!address || operands.length > 2) throw usage("clone [<options>] <repository> [<directory>]");
  const stem = basename(address.replace(/^\w+:\/\/[^/]*@/, "").replace(/\/?(\.git)?\/?$/, ""));
  const name = given ?? stem + (options.has("bare") ? ".git" : "");
  const path = resolvePath(git.files.cwd, name);
  const existed = git.inodeAt(path) !== undefined;
  if (existed && (git.files.kindOf(path) !== "directory" || git.namesIn(path).length > 0))
    throw fatal(`destination path '${name}' already exists and is not an empty directory.`);
  // A missing source must be noticed before the new folder can pass for it.
  connectTo(git, new Config(git, [globalConfigPath(git)]), address, git.files.cwd);
  if (!options.has("q")) yield* git.warn(`Cloning into ${options.has("bare") ? "bare repository " : ""}'${name}'...`);
  try {
    yield* fillClone(yield* createRepository(git, path, options.has("bare")), address, options);
  } catch (error) {
    if (error instanceof Failure || error instanceof ErrnoError)
      for (const made of existed ? git.namesIn(path).map((child) => childPath(path, child)) : [path])
        yield* git.removeAll(made);
    throw error;
  }
}
