import { attempt } from "../../../fs/errno.ts";
import { compareText } from "../../../programs/kit/text.ts";
import { Pattern } from "../../../programs/pattern/pattern.ts";
import type { Task } from "../../../worker/syscalls.ts";
import type { Shell } from "../executor/shell.ts";

const ENTRY_UNITS = 400;
const MAX_CACHED = 32;
const LONGEST_CACHED = 100;

const patterns = new WeakMap<Shell, Map<string, Pattern>>();

/** A compiled pattern. They are kept for one shell only, so that fuel does not depend on what ran before. */
export function patternOf(
  shell: Shell,
  source: string,
  ignoreCase = false,
  extglob = shell.options.has("extglob"),
): Pattern {
  const cache = patterns.get(shell) ?? new Map<string, Pattern>();
  const key = `${+ignoreCase}${+extglob}${source}`;
  let pattern = cache.get(key);
  if (pattern) return pattern;
  shell.process.charge(20 * source.length);
  pattern = new Pattern(source, { extglob, ignoreCase });
  if (cache.size >= MAX_CACHED) cache.clear();
  if (source.length <= LONGEST_CACHED) patterns.set(shell, cache.set(key, pattern));
  return pattern;
}

function hasWildcards(shell: Shell, segment: string): boolean {
  const bare = segment.replace(/\\./gs, "x");
  const open = bare.indexOf("[");
  return (
    /[*?]/.test(bare) ||
    (open >= 0 && bare.includes("]", open)) ||
    (shell.options.has("extglob") && /[+@!]\(/.test(bare))
  );
}

/** The paths that match, in order. Undefined if the pattern has no wildcards after all. */
export function* glob(shell: Shell, source: string): Task<string[] | undefined> {
  const { process, options } = shell;
  const { files } = process;
  const segments = source.split("/");
  if (!segments.some((segment) => hasWildcards(shell, segment))) return undefined;
  const ignored = shell.variables.get("GLOBIGNORE");
  const showsDots = options.has("dotglob") || Boolean(ignored);
  let [paths, length] = [[""], 0];
  for (const [index, segment] of segments.entries()) {
    const slash = index < segments.length - 1 ? "/" : "";
    const found: string[] = [];
    const add = (path: string): void => {
      length += 16 + path.length;
      shell.ensureRoom(length);
      found.push(path);
    };
    const isDeep = segment === "**" && options.has("globstar");
    const pattern =
      hasWildcards(shell, segment) && patternOf(shell, shell.characters(segment), options.has("nocaseglob"));
    if (isDeep) for (const path of paths) if (slash || path) add(path);
    // With `**`, the list grows as it is walked.
    for (const folder of paths) {
      if (process.spend(ENTRY_UNITS * (1 + index))) yield;
      if (!pattern) {
        const path = folder + segment.replace(/\\(.)/gs, "$1") + slash;
        if (attempt(() => files.stat(path, false))) add(path);
        continue;
      }
      for (const [name, { kind }] of attempt(() => files.readdir(folder || ".")) ?? []) {
        if (process.spend(ENTRY_UNITS)) yield;
        if (name.startsWith(".") && !showsDots && !/^\\?\.|^[?*+@]\((?:.*\|)?\./.test(segment)) continue;
        if (!(yield* pattern.matches(shell.characters(name), process))) continue;
        if (isDeep && kind === "directory") paths.push(`${folder}${name}/`);
        const follows = kind === "symlink" && (!isDeep || segments.slice(index + 1).join("") === "");
        if (!slash || kind === "directory" || (follows && files.kindOf(folder + name) === "directory"))
          add(folder + name + slash);
      }
    }
    paths = found;
  }
  for (const each of ignored?.match(/(?:\[:[a-z]+:\]|[^:])+/g) ?? []) {
    const kept: string[] = [];
    for (const path of paths)
      if (path.split("/").length !== each.split("/").length || !(yield* patternOf(shell, each).matches(path, process)))
        kept.push(path);
    paths = kept;
  }
  return [...new Set(paths)].sort(compareText);
}
