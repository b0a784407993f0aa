import type { Task } from "../../../worker/syscalls.ts";
import { parseArguments } from "../arguments.ts";
import { fatal, refusal, usage } from "../failures.ts";
import { remoteNames } from "../remote/refspec.ts";
import type { Repository } from "../repository.ts";
import { hideSecrets } from "../secrets.ts";
import { HEADS, isRefName, REMOTES } from "../store/refs.ts";

export function* addRemote(repo: Repository, name: string, address: string, spec: string | undefined): Task<void> {
  if (!isRefName(REMOTES + name)) throw fatal(`'${name}' is not a valid remote name`);
  if (remoteNames(repo).includes(name)) throw refusal(`remote ${name} already exists.`, 3);
  yield* repo.config.set(`remote.${name}.url`, address);
  if (spec) yield* repo.config.set(`remote.${name}.fetch`, spec);
}

function* removeRemote(repo: Repository, name: string): Task<void> {
  for (const [branch] of repo.config.subsections("branch", "remote").filter(([, remote]) => remote === name))
    for (const key of ["remote", "merge"]) yield* repo.config.set(`branch.${branch}.${key}`, undefined);
  for (const ref of (yield* repo.refs.list(`${REMOTES}${name}/`)).keys()) yield* repo.refs.delete(ref);
  yield* repo.config.moveSection(`remote.${name}`, undefined);
}

export function* gitRemote(repo: Repository, args: readonly string[]): Task<void> {
  const { options, operands } = parseArguments(args, "v|verbose push");
  const [[verb, name = "", address = ""], { config, git }] = [operands, repo];
  const urlOf = (remote: string, isForPush: boolean): string =>
    hideSecrets(
      git.tool.process,
      (isForPush && config.get(`remote.${remote}.pushurl`)) || (config.all(`remote.${remote}.url`)[0] as string),
    );
  if (verb === undefined) {
    for (const remote of yield* git.sorted(remoteNames(repo)))
      yield* git.say(
        options.has("v")
          ? `${remote}\t${urlOf(remote, false)} (fetch)\n${remote}\t${urlOf(remote, true)} (push)`
          : remote,
      );
    return;
  }
  const count = new Map([
    ["add", 3],
    ["set-url", 3],
    ["get-url", 2],
    ["remove", 2],
    ["rm", 2],
  ]).get(verb);
  if (operands.length !== count)
    throw usage("remote [-v | add <name> <url> | set-url <name> <url> | get-url <name> | remove <name>]");
  if (verb === "add") return yield* addRemote(repo, name, address, `+${HEADS}*:${REMOTES}${name}/*`);
  if (!remoteNames(repo).includes(name)) throw refusal(`No such remote '${name}'`, 2);
  if (verb === "get-url") yield* git.say(urlOf(name, options.has("push")));
  else if (verb === "set-url") yield* config.set(`remote.${name}.${options.has("push") ? "pushurl" : "url"}`, address);
  else yield* removeRemote(repo, name);
}
