import { parseDate } from "../time/parse.ts";
import { fixedZone, readOffset, spellOffset, zoneOf } from "../time/zone.ts";
import { fatal, GitFailure } from "./failures.ts";
import type { Session } from "./session.ts";
import type { Config } from "./store/config.ts";
import type { Person } from "./store/formats.ts";

/** An instant in git's own form, or any that `date -d` reads. */
export function readDate(git: Session, text: string | undefined): Pick<Person, "seconds" | "zone"> {
  const [, seconds, given] = /^(?:@|(?=\d{9}))(\d{1,12})(?: ([+-]\d{4}))?$/.exec(text ?? "") ?? [];
  const offset = given ?? /:\d\d(?:\.\d+)? ?(Z|[+-]\d\d:?\d\d)$/.exec(text ?? "")?.[1];
  const zone = offset ? fixedZone("", offset === "Z" ? 0 : readOffset(offset)) : zoneOf(git.env.TZ);
  const now = { ms: git.tool.process.clock.nowMs() };
  const ms = seconds
    ? 1000 * Number(seconds)
    : text
      ? parseDate(text.replace(/\.(?=[a-z])/g, " "), now, zone)?.ms
      : now.ms;
  if (ms === undefined || ms < 0) throw fatal(`invalid date format: ${text}`);
  return { seconds: Math.floor(ms / 1000), zone: spellOffset(zone.offsetMs(ms)) };
}

export const tidyName = (text: string): string =>
  text.replace(/[<>\n\0]/g, "").replace(/^[ .,:;"']+|(?<![ .,:;"'])[ .,:;"']+$/g, "");

/** `fallback` stands in for a missing name, where git would not insist on one. */
export function identityOf(git: Session, config: Config, role: "author" | "committer", fallback?: string): Person {
  const variable = (field: string): string | undefined => git.env[`GIT_${role}_${field}`.toUpperCase()];
  const lookUp = (field: string): string | undefined =>
    variable(field) ?? config.get(`${role}.${field}`) ?? config.get(`user.${field}`);
  const [name, email] = [
    tidyName(lookUp("name") ?? "") || fallback,
    lookUp("email") ?? git.env.EMAIL ?? (fallback && `${fallback}@localhost`),
  ];
  if (name && email !== undefined) return { name, email: tidyName(email), ...readDate(git, variable("date")) };
  const advice =
    'Run\n\n  git config --global user.email "you@example.com"\n  git config --global user.name "Your Name"';
  throw new GitFailure(`*** Please tell me who you are.\n\n${advice}\n\nfatal: ${role} identity unknown`, 128);
}
