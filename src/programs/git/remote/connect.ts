import { unsupported } from "../failures.ts";
import type { Repository } from "../repository.ts";
import type { Session } from "../session.ts";
import type { Config } from "../store/config.ts";
import { HttpTransport } from "./http.ts";
import { LocalTransport } from "./local.ts";
import { remoteNames } from "./refspec.ts";
import type { Transport } from "./transport.ts";

/** `base` is the folder in which a relative path starts. */
export function connectTo(git: Session, config: Config, given: string, base: string): Transport {
  const rewrites = config.subsections("url", "insteadof").filter(([, start]) => given.startsWith(start));
  const [[replacement, start] = ["", ""]] = rewrites.sort(([, left], [, right]) => right.length - left.length);
  const address = replacement + given.slice(start.length);
  if (/^https?:\/\//i.test(address)) return new HttpTransport(git, config, address);
  if (/^(?!file:\/\/)[^/]*:/.test(address)) throw unsupported("a remote that is not http, https or a path");
  return new LocalTransport(git, address, base);
}

/** A remote by its name or its address. */
export function connectToRemote(repo: Repository, remote: string, isForPush = false): Transport {
  const { config } = repo;
  const named = (key: string): string | undefined =>
    remoteNames(repo).includes(remote) ? config.all(`remote.${remote}.${key}`)[0] : undefined;
  return connectTo(
    repo.git,
    config,
    (isForPush && named("pushurl")) || (named("url") ?? remote),
    repo.top ?? repo.folder,
  );
}

export const usualRemote = (repo: Repository): string =>
  (repo.branch && repo.config.get(`branch.${repo.branch}.remote`)) || "origin";
