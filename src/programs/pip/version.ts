import { Failure } from "../kit/messages.ts";

/** A version of PEP 440. */
export interface Version {
  /** The epoch, then the release's numbers. */
  readonly release: number[];
  /** The stage and number of a pre-release, then the numbers of a post-release and a development release. */
  readonly suffix: [stage: number, pre: number, post: number, dev: number];
  readonly local: string;
}

const VERSION =
  /^v?(?:(\d+)!)?(\d+(?:\.\d+)*)(?:[-_.]?(alpha|a|beta|b|preview|pre|c|rc)[-_.]?(\d*))?(?:-(\d+)|[-_.]?(?:post|rev|r)[-_.]?(\d*))?(?:[-_.]?dev[-_.]?(\d*))?(?:\+([a-z\d]+(?:[-_.][a-z\d]+)*))?$/;
const FINAL = 3;

export function parseVersion(text: string): Version | undefined {
  const match = text.length < 200 && VERSION.exec(text.trim().toLowerCase());
  if (!match) return undefined;
  const [, epoch = 0, release = "", letters, pre = 0, shortPost, post = shortPost, dev, local = ""] = match;
  const plainStage = dev !== undefined && post === undefined ? -1 : FINAL;
  const stage = letters ? "abc".indexOf(letters.charAt(0).replace(/[pr]/, "c")) : plainStage;
  return {
    release: [epoch, ...release.split(".")].map(Number),
    suffix: [stage, Number(pre), Number(post ?? -1), Number(dev ?? Infinity)],
    local: local.replace(/[-_]/g, "."),
  };
}

function compareLists(left: readonly number[], right: readonly number[]): number {
  for (let at = 0; at < Math.max(left.length, right.length); at++)
    if ((left[at] ?? 0) !== (right[at] ?? 0)) return (left[at] ?? 0) < (right[at] ?? 0) ? -1 : 1;
  return 0;
}

/** Local labels do not count. */
export const compareVersions = (a: Version, b: Version): number =>
  compareLists(a.release, b.release) || compareLists(a.suffix, b.suffix);

export const isPrerelease = ({ suffix }: Version): boolean => suffix[0] !== FINAL || suffix[3] !== Infinity;

function meetsClause(version: Version, clause: string): boolean {
  const [, operator, text = "", wildcard] = /^(~=|===?|!=|<=?|>=?)\s*(\S+?)(\.\*)?$/.exec(clause) ?? [];
  const bound = parseVersion(text);
  if (!bound) throw new Failure(`Invalid version specifier: '${clause}'`);
  const order = compareVersions(version, bound);
  const startsWith = (prefix: number[]): boolean => prefix.every((part, at) => part === (version.release[at] ?? 0));
  const isEqual = wildcard ? startsWith(bound.release) : order === 0 && [version.local, ""].includes(bound.local);
  const isSameRelease = compareLists(version.release, bound.release) === 0;
  if (operator === "~=") return order >= 0 && startsWith(bound.release.slice(0, -1));
  if (operator === "<") return order < 0 && !(isSameRelease && isPrerelease(version) && !isPrerelease(bound));
  if (operator === ">") return order > 0 && !(isSameRelease && version.suffix[2] >= 0 && bound.suffix[2] < 0);
  if (operator === "<=" || operator === ">=") return order !== (operator === "<=" ? 1 : -1);
  return isEqual !== (operator === "!=");
}

/** `specifier` is a list such as `>=1.2, !=1.3.*`. */
export const meets = (version: Version, specifier: string): boolean =>
  specifier.split(",").every((clause) => !clause.trim() || meetsClause(version, clause.trim()));

export const PYTHON = "3.14.2";

/** Old releases have such things as `>= '2.7'`. As in pip, what cannot be read rules nothing out. */
export function suitsPython(specifier = ""): boolean {
  try {
    return meets(parseVersion(PYTHON) as Version, specifier);
  } catch (error) {
    if (error instanceof Failure) return true;
    throw error;
  }
}
