import type { Task } from "../../worker/syscalls.ts";
import { Failure } from "../kit/messages.ts";
import type { Tool } from "../kit/tool.ts";
import { type Finder, type Link, readFileName } from "./finder.ts";
import { holds, parseRequirement, type Requirement } from "./requirement.ts";
import type { Distribution } from "./site.ts";
import { compareVersions, isPrerelease, meets, PYTHON, parseVersion, suitsPython } from "./version.ts";
import { fieldsOf } from "./wheel.ts";

export interface Request {
  readonly tool: Tool;
  readonly finder: Finder;
  /** What may be kept as it is. */
  readonly installed: ReadonlyMap<string, Distribution>;
  /** Wheels that were named by their file. */
  readonly pinned: ReadonlyMap<string, Link>;
  readonly takesPrereleases: boolean;
  readonly takesDependencies: boolean;
}

type Choices = Map<string, Distribution>;

const MAX_TRIES = 5000;

export const needsOf = ({ metadata }: Distribution, extras: readonly string[]): Requirement[] =>
  fieldsOf(metadata, "Requires-Dist")
    .filter((text) => ["", ...extras].some((extra) => holds(text.split(";").slice(1).join(";"), extra)))
    .map(parseRequirement);

function fits(text: string, specifier: string): boolean {
  const version = parseVersion(text);
  return version !== undefined && meets(version, specifier);
}

/** Tries the newest version of each package, and goes back on a conflict. */
export function* resolve(request: Request, wanted: readonly Requirement[]): Task<Choices> {
  const { tool, finder, installed, pinned } = request;
  let [problem, tries] = ["", 0];

  function* candidates(name: string, specifier: string): Task<Link[]> {
    const pin = pinned.get(name);
    const links = (pin ? [pin] : yield* finder.linksOf(name)).flatMap((link) => {
      const { version: text, refusal } = readFileName(link.file);
      const version = parseVersion(text);
      const isOffered = !link.isYanked || /==[^*]*$/.test(specifier);
      return version && isOffered && meets(version, specifier) ? { link, version, refusal } : [];
    });
    tool.spend(10_000 * links.length);
    links.sort((a, b) => compareVersions(b.version, a.version));
    const usable = links.filter(({ link, refusal }) => !refusal && suitsPython(link.python));
    const stable = usable.filter(({ version }) => !isPrerelease(version));
    const reason = links[0] ? `: ${links[0].refusal ?? `it does not support Python ${PYTHON}`}` : "";
    if (usable.length === 0) problem = `No matching distribution found for ${name}${specifier}${reason}`;
    const takesAll = request.takesPrereleases || stable.length === 0 || /\d\.?(a|b|rc|dev)/.test(specifier);
    return (takesAll ? usable : stable).map(({ link }) => link);
  }

  function* search(chosen: Choices): Task<Choices | undefined> {
    if (tries++ > MAX_TRIES) throw new Failure(`Too many versions were tried. ${problem}`);
    const [all, expanded] = [[...wanted], new Set<string>()];
    for (const { name, extras, specifier, text } of all) {
      if (tool.spend(20_000)) yield* tool.pause();
      const choice = chosen.get(name);
      if (choice && !fits(choice.version, specifier)) {
        const rivals = all.filter((other) => other.name === name).map((other) => other.text);
        problem = `Cannot install ${text}: these requirements conflict: ${rivals.join("; ")}`;
        return undefined;
      }
      const key = `${name}[${extras}]`;
      if (choice && request.takesDependencies && !expanded.has(key)) all.push(...needsOf(choice, extras));
      expanded.add(key);
    }
    const name = all.find((requirement) => !chosen.has(requirement.name))?.name;
    if (name === undefined) return chosen;
    const specifier = all.flatMap((other) => (other.name === name && other.specifier) || []).join();
    const old = pinned.has(name) ? undefined : installed.get(name);
    const kept = old && fits(old.version, specifier) && (yield* search(new Map(chosen).set(name, old)));
    if (kept) return kept;
    for (const link of yield* candidates(name, specifier)) {
      const wheel = yield* finder.open(link);
      const [python] = fieldsOf(wheel.metadata, "Requires-Python");
      if (!suitsPython(python)) problem = `${link.file} requires Python ${python}, not ${PYTHON}`;
      const found = suitsPython(python) && (yield* search(new Map(chosen).set(name, wheel)));
      if (found) return found;
    }
    return undefined;
  }

  const found = yield* search(new Map());
  if (!found) throw new Failure(problem);
  return found;
}
