import { fatal } from "../failures.ts";
import type { Repository } from "../repository.ts";

export interface Refspec {
  readonly from: string;
  readonly to: string | undefined;
  readonly isForced: boolean;
}

export function parseRefspec(text: string): Refspec {
  const [from = "", to, extra] = text.replace(/^\+/, "").split(":");
  if (extra !== undefined || from.startsWith("^") || (to && from.includes("*") !== to.includes("*")))
    throw fatal(`invalid refspec '${text}'`);
  return { from, to, isForced: text.startsWith("+") };
}

/** What a name that matches `from` becomes in `to`. Each may hold one `*`. */
export function mapRef(name: string, from: string, to = ""): string | undefined {
  const [head = "", tail] = from.split("*");
  if (tail === undefined) return name === from ? to : undefined;
  const isMatch = name.startsWith(head) && name.slice(head.length).endsWith(tail);
  return isMatch ? to.replace("*", () => name.slice(head.length, name.length - tail.length)) : undefined;
}

export const refspecsOf = (repo: Repository, remote: string): Refspec[] =>
  repo.config.all(`remote.${remote}.fetch`).map(parseRefspec);

export const remoteNames = (repo: Repository): string[] => [
  ...new Set(repo.config.subsections("remote", "url").map(([name]) => name)),
];

/** Where a ref of a remote is kept here. */
export const trackingRef = (repo: Repository, remote: string, name: string): string | undefined =>
  refspecsOf(repo, remote)
    .map(({ from, to }) => mapRef(name, from, to))
    .find(Boolean);

/** The reverse: the remote and its own name for the ref. */
export function originOf(repo: Repository, tracking: string): [remote: string, name: string] | undefined {
  for (const remote of remoteNames(repo)) {
    const name = refspecsOf(repo, remote)
      .map(({ from, to }) => to && mapRef(tracking, to, from))
      .find(Boolean);
    if (name) return [remote, name];
  }
  return undefined;
}
