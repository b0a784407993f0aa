import { resolvePath } from "./fs/paths.ts";

/** What a tsconfig.json says of where modules are. `node` and the web runtime both follow it. */
export interface PathSettings {
  /** As the file has it, so of any shape. */
  readonly paths?: unknown;
  /** Absolute. */
  readonly baseUrl?: string;
  /** Of the file that has `paths`. */
  readonly pathsFolder?: string;
}

/** What the pattern's `*` stands for, if the specifier fits it. */
function starIn(pattern: string, specifier: string): string | undefined {
  const [start = "", end] = pattern.split("*");
  if (end === undefined) return specifier === pattern ? "" : undefined;
  const rest = specifier.slice(start.length);
  return specifier.startsWith(start) && rest.endsWith(end) ? rest.slice(0, rest.length - end.length) : undefined;
}

/** An exact pattern wins, and then the one with the longest start. */
const rankOf = (pattern: string): number => (pattern.includes("*") ? pattern.indexOf("*") : Number.POSITIVE_INFINITY);

/** Where `paths` and `baseUrl` say to look for a module, the likeliest first. */
export function aliasesOf({ paths, baseUrl, pathsFolder = "/" }: PathSettings, specifier: string): string[] {
  let best = { rank: -1, targets: [] as unknown, star: "" };
  for (const [pattern, targets] of Object.entries(paths ?? {})) {
    const star = starIn(pattern, specifier);
    if (star !== undefined && rankOf(pattern) > best.rank) best = { rank: rankOf(pattern), targets, star };
  }
  const mapped = [best.targets]
    .flat()
    .filter((target) => typeof target === "string")
    .map((target) => target.replace("*", () => best.star))
    .map((target) => resolvePath(baseUrl ?? pathsFolder, target));
  return baseUrl === undefined ? mapped : [...mapped, resolvePath(baseUrl, specifier)];
}
