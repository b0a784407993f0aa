import type { Task } from "../../worker/syscalls.ts";
import { Failure } from "../kit/messages.ts";
import type { Tool } from "../kit/tool.ts";
import { type Finder, type Link, readFileName } from "./finder.ts";
import { holds, parseRequirement, type Requirement } from "./requirement.ts";
import type { Distribution } from "./site.ts";
import { compareVersions, isPrerelease, meets, PYTHON, parseVersion, suitsPython, type Version } from "./version.ts";
import { fieldsOf } from "./wheel.ts";

export interface Request {
  readonly tool: Tool;
  readonly finder: Finder;
  /** What may be kept as it is. */
  readonly installed: ReadonlyMap<string, Distribution>;
  /** Wheels that were named by their file, and projects by their folder. */
  readonly pinned: ReadonlyMap<string, Link | Distribution>;
  readonly takesPrereleases: boolean;
  readonly takesDependencies: boolean;
}

type Choices = Map<string, Distribution>;

/** A requirement, with the package that has it unless it is the user's own. */
interface Need extends Requirement {
  readonly neededBy?: string;
}

/** Why a search has failed. Only another version of one of the `culprits` could end otherwise. */
class DeadEnd {
  readonly culprits: Set<string>;
  readonly message: string;
  /** Set if no other choice is worth trying: a package is needed that has no release at all for this Python. */
  readonly isFinal: boolean;

  constructor(message: string, culprits: Iterable<string | undefined>, isFinal = false) {
    this.message = message;
    this.culprits = new Set([...culprits].flatMap((name) => name ?? []));
    this.isFinal = isFinal;
  }
}

const MAX_TRIES = 5000;

export const needsOf = ({ metadata }: Distribution, extras: readonly string[]): Requirement[] =>
  fieldsOf(metadata, "Requires-Dist")
    .filter((text) => ["", ...extras].some((extra) => holds(text.split(";").slice(1).join(";"), extra)))
    .map(parseRequirement);

function fits(text: string, specifier: string): boolean {
  const version = parseVersion(text);
  return version !== undefined && meets(version, specifier);
}

/** Why a release cannot be used whatever else is chosen. Old ones have requirements that no standard allows. */
function flawOf(wheel: Distribution, file: string, extras: readonly string[]): string | undefined {
  const [python] = fieldsOf(wheel.metadata, "Requires-Python");
  if (!suitsPython(python)) return `${file} requires Python ${python}, not ${PYTHON}`;
  try {
    for (const { specifier } of needsOf(wheel, extras)) fits("0", specifier);
    return undefined;
  } catch (error) {
    if (error instanceof Failure) return `${file} has invalid metadata: ${error.message}`;
    throw error;
  }
}

/** Tries the newest version of each package. On a conflict it goes back to a package that has a part in it. */
class Resolver {
  readonly #request: Request;
  readonly #wanted: readonly Need[];
  #tries = 0;

  constructor(request: Request, wanted: readonly Requirement[]) {
    this.#request = request;
    this.#wanted = wanted;
  }

  *search(chosen: Choices): Task<Choices | DeadEnd> {
    const needs = yield* this.#needsOf(chosen);
    if (needs instanceof DeadEnd) return needs;
    const name = needs.find((need) => !chosen.has(need.name))?.name;
    if (name === undefined) return chosen;
    return yield* this.#choose(
      name,
      needs.filter((need) => need.name === name),
      chosen,
    );
  }

  /** All that is wanted, and all that the choices so far need. */
  *#needsOf(chosen: Choices): Task<Need[] | DeadEnd> {
    const { tool, takesDependencies } = this.#request;
    const all = [...this.#wanted];
    const expanded = new Set<string>();
    for (const { name, extras, specifier, text } of all) {
      if (tool.spend(20_000)) yield* tool.pause();
      const choice = chosen.get(name);
      if (choice && !fits(choice.version, specifier)) {
        const rivals = all.filter((other) => other.name === name);
        const message = `Cannot install ${text}: these requirements conflict: ${rivals.map((other) => other.text).join("; ")}`;
        return new DeadEnd(message, [name, ...rivals.map(({ neededBy }) => neededBy)]);
      }
      const key = `${name}[${extras}]`;
      if (choice && takesDependencies && !expanded.has(key)) {
        all.push(...needsOf(choice, extras).map((need) => ({ ...need, neededBy: name })));
      }
      expanded.add(key);
    }
    return all;
  }

  *#choose(name: string, needs: readonly Need[], chosen: Choices): Task<Choices | DeadEnd> {
    const { finder, installed, pinned } = this.#request;
    const specifier = needs.flatMap((need) => need.specifier || []).join();
    const culprits = new Set(needs.map(({ neededBy }) => neededBy));
    /** The newest release's trouble is the one to tell. */
    let trouble: string | undefined;
    const isSettled = (outcome: Choices | DeadEnd): boolean => {
      if (!(outcome instanceof DeadEnd) || outcome.isFinal || !outcome.culprits.has(name)) return true;
      trouble ??= outcome.message;
      for (const other of outcome.culprits) if (other !== name) culprits.add(other);
      return false;
    };

    const pin = pinned.get(name);
    const atHand = pin ? "metadata" in pin && pin : installed.get(name);
    if (atHand && (pin || fits(atHand.version, specifier))) {
      const outcome = yield* this.search(new Map(chosen).set(name, atHand));
      if (isSettled(outcome)) return outcome;
    }
    const links = pin ? ("metadata" in pin ? [] : [pin]) : yield* finder.linksOf(name);
    for (const link of this.#candidates(links, specifier)) {
      if (this.#tries++ > MAX_TRIES) throw new Failure(`Too many versions of ${name} were tried. ${trouble ?? ""}`);
      const wheel = yield* finder.describe(link);
      const flaw = flawOf(
        wheel,
        link.file,
        needs.flatMap(({ extras }) => extras),
      );
      const outcome = flaw ? new DeadEnd(flaw, [name]) : yield* this.search(new Map(chosen).set(name, wheel));
      if (outcome instanceof DeadEnd) finder.passOver(link);
      if (isSettled(outcome)) return outcome;
    }
    return trouble ? new DeadEnd(trouble, culprits) : this.#explainLack(name, specifier, links, needs, chosen);
  }

  /** One wheel for each version that might do, newest first. */
  #candidates(links: readonly Link[], specifier: string): Link[] {
    const usable = this.#releasesIn(links, specifier).filter(
      ({ link, refusal }) => !refusal && suitsPython(link.python),
    );
    const stable = usable.filter(({ version }) => !isPrerelease(version));
    const takesAll = this.#request.takesPrereleases || stable.length === 0 || /\d\.?(a|b|rc|dev)/.test(specifier);
    return (takesAll ? usable : stable)
      .filter(({ version }, at, all) => at === 0 || compareVersions(version, all[at - 1]?.version ?? version) !== 0)
      .map(({ link }) => link);
  }

  #releasesIn(links: readonly Link[], specifier: string): { link: Link; version: Version; refusal?: string }[] {
    this.#request.tool.spend(10_000 * links.length);
    const releases = links.flatMap((link) => {
      const { version: text, refusal } = readFileName(link.file);
      const version = parseVersion(text);
      const isOffered = !link.isYanked || /==[^*]*$/.test(specifier);
      return version && isOffered && meets(version, specifier) ? { link, version, refusal } : [];
    });
    return releases.sort((a, b) => compareVersions(b.version, a.version));
  }

  /**
   * Some old release of the package that needs this one may do without it. On Linux that release would never be chosen,
   * so to fall back on it here would quietly install something else than the user expects.
   */
  #explainLack(
    name: string,
    specifier: string,
    links: readonly Link[],
    needs: readonly Need[],
    chosen: Choices,
  ): DeadEnd {
    const releases = this.#releasesIn(links, specifier);
    const newest = releases.find(({ link }) => link.file.endsWith(".whl")) ?? releases[0];
    const reason = newest
      ? (newest.refusal ?? `it does not support Python ${PYTHON}`)
      : this.#request.finder.doubts.get(name);
    const users = needs
      .flatMap(({ neededBy = "" }) => chosen.get(neededBy) ?? [])
      .map((user) => `${user.name} ${user.version}`);
    const needed = users.length > 0 ? `, which ${[...new Set(users)].join(" and ")} needs` : "";
    const message = `No matching distribution found for ${name}${specifier}${needed}${reason ? `: ${reason}` : ""}`;
    const isForeign = releases.some(({ link, refusal }) => refusal && suitsPython(link.python));
    const hint = isForeign ? ". Many native packages come with pythonPackages()" : "";
    // Where an older release of this package is usable, one of its user's may ask for that.
    const isFinal = isForeign && !this.#request.installed.has(name) && this.#candidates(links, "").length === 0;
    return new DeadEnd(
      message + hint,
      needs.map(({ neededBy }) => neededBy),
      isFinal,
    );
  }
}

export function* resolve(request: Request, wanted: readonly Requirement[]): Task<Choices> {
  const found = yield* new Resolver(request, wanted).search(new Map());
  if (found instanceof DeadEnd) throw new Failure(found.message);
  return found;
}

/** The newest release that would have been chosen on a processor that has wheels, if it is newer than the choice. */
export function newerElsewhere({ version }: Distribution, links: readonly Link[]): string | undefined {
  const chosen = parseVersion(version);
  const releases = links.flatMap((link) => {
    const { version: text, refusal } = readFileName(link.file);
    const other = parseVersion(text);
    const counts = other && !isPrerelease(other) && !link.isYanked && suitsPython(link.python);
    return counts ? { text, other, refusal } : [];
  });
  const [newest] = releases.sort(
    (a, b) => compareVersions(b.other, a.other) || Number(!b.refusal) - Number(!a.refusal),
  );
  return chosen && newest?.refusal && compareVersions(newest.other, chosen) > 0 ? newest.text : undefined;
}
