import type { Task } from "../../../worker/syscalls.ts";
import { fatal } from "../failures.ts";
import { isAncestor } from "../history/walk.ts";
import type { Repository } from "../repository.ts";
import { HEADS, meaningsOf, shortRef, TAGS } from "../store/refs.ts";
import { peel } from "../store/trees.ts";
import { mapRef, parseRefspec, type Refspec, trackingRef } from "./refspec.ts";
import { type Advertisement, objectsBetween, type Transport, tipsOf } from "./transport.ts";

export interface FetchPlan {
  readonly specs: readonly Refspec[];
  /** The remote whose tracking refs follow whatever else is fetched. */
  readonly remote?: string | undefined;
  readonly depth?: number | undefined;
  /** "follow" takes the tags that point into what is here. */
  readonly tags: "follow" | "none";
  readonly prunes?: boolean;
  readonly isQuiet: boolean;
  readonly action: string;
}

export interface Fetched {
  /** The remote's name for the ref. */
  readonly name: string;
  readonly id: string;
  readonly local: string | undefined;
  readonly isForced: boolean;
}

const kindOfRef = (name: string): string => (name.startsWith(TAGS) ? "tag" : name.startsWith(HEADS) ? "branch" : "ref");

export const describeFetched = (name: string, { label }: Transport): string =>
  (name === "HEAD" ? "" : `${kindOfRef(name)} '${shortRef(name)}' of `) + label.replace(/(\.git)?\/?$/, "");

function matchRefs(repo: Repository, { refs }: Advertisement, { specs, remote }: FetchPlan): Fetched[] {
  repo.git.tool.spend(300 * refs.size * specs.length);
  return specs.flatMap(({ from, to, isForced }): Fetched[] => {
    if (from.includes("*"))
      return [...refs].flatMap(([name, id]) => {
        const local = name.endsWith("^{}") ? undefined : mapRef(name, from, to);
        return local === undefined ? [] : [{ name, id, local: local || undefined, isForced }];
      });
    const name = meaningsOf(from || "HEAD").find((full) => refs.has(full));
    if (!name) throw fatal(`couldn't find remote ref ${from}`);
    const local = to ? (to.startsWith("refs/") ? to : HEADS + to) : remote && trackingRef(repo, remote, name);
    return [{ name, id: refs.get(name) as string, local, isForced: isForced || !to }];
  });
}

/** No ref moves until all that it leads to is here. */
function* download(repo: Repository, transport: Transport, refs: readonly Fetched[], depth?: number): Task<void> {
  const [ids, tips] = [[...new Set(refs.map(({ id }) => id))], yield* tipsOf(repo)];
  const wants = ids.filter((id) => depth || !repo.objects.has(id));
  if (wants.length > 0) yield* transport.fetch(repo, wants, depth);
  const known = new Set(tips);
  const fresh = ids.filter((id) => !known.has(id));
  if (fresh.length > 0) yield* repo.git.scoped(objectsBetween(repo, tips, fresh));
}

/** Returns the line that reports the change, if there is one. */
function* updateLocal(
  repo: Repository,
  { name, id, local, isForced }: Fetched,
  action: string,
): Task<string | undefined> {
  const line = (flag: string, summary: string, note = ""): string =>
    ` ${flag} ${summary.padEnd(17)} ${shortRef(name).padEnd(10)} -> ${shortRef(local ?? "FETCH_HEAD")}${note && `  (${note})`}`;
  if (!local) return line("*", kindOfRef(name));
  const old = repo.refs.get(local);
  if (old === id) return undefined;
  const isForward =
    !old || (!local.startsWith(TAGS) && (yield* isAncestor(repo, yield* peel(repo, old), yield* peel(repo, id))));
  if (!isForward && !isForced) {
    repo.git.tool.status = 1;
    return line("!", "[rejected]", local.startsWith(TAGS) ? "would clobber existing tag" : "non-fast-forward");
  }
  yield* repo.refs.set(local, id, `${action}: ${!old ? "storing head" : isForward ? "fast-forward" : "forced-update"}`);
  if (!old) return line("*", `[new ${kindOfRef(name)}]`);
  return isForward
    ? line(" ", `${repo.short(old)}..${repo.short(id)}`)
    : line("+", `${repo.short(old)}...${repo.short(id)}`, "forced update");
}

export function* fetchRefs(
  repo: Repository,
  transport: Transport,
  offer: Advertisement,
  plan: FetchPlan,
): Task<Fetched[]> {
  const [fetched, lines]: [Fetched[], string[]] = [matchRefs(repo, offer, plan), []];
  const current = repo.top && repo.refs.follow("HEAD");
  if (fetched.some(({ local }) => local && repo.refs.follow(local) === current))
    throw fatal(`refusing to fetch into branch '${current}' checked out at '${repo.top}'`);
  yield* download(repo, transport, fetched, plan.depth);
  const locals = new Set(fetched.map(({ local }) => local));
  const tags = matchRefs(repo, offer, {
    ...plan,
    specs: plan.tags === "follow" ? [parseRefspec(`${TAGS}*:${TAGS}*`)] : [],
  }).filter(
    ({ name, id }) => !locals.has(name) && !repo.refs.get(name) && repo.objects.has(offer.refs.get(`${name}^{}`) ?? id),
  );
  if (tags.length > 0) yield* download(repo, transport, tags);
  for (const name of plan.prunes ? (yield* repo.refs.list()).keys() : []) {
    if (locals.has(name) || repo.refs.follow(name) !== name || name === current) continue;
    if (!plan.specs.some(({ from, to }) => to?.includes("*") && !to.startsWith(TAGS) && mapRef(name, to, from)))
      continue;
    yield* repo.refs.delete(name);
    lines.push(` - ${"[deleted]".padEnd(17)} (none)     -> ${shortRef(name)}`);
  }
  for (const ref of [...fetched, ...tags]) lines.push((yield* updateLocal(repo, ref, plan.action)) ?? "");
  const shown = lines.filter((line) => line && (!plan.isQuiet || line.startsWith(" !")));
  if (shown.length > 0) yield* repo.git.warn([`From ${describeFetched("HEAD", transport)}`, ...shown].join("\n"));
  return fetched;
}
