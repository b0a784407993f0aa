import { childPath, resolvePath } from "../../../fs/paths.ts";
import type { Process, Task } from "../../../worker/syscalls.ts";
import { Pattern } from "../../pattern/pattern.ts";
import { foldersOf } from "../paths.ts";
import type { Repository } from "../repository.ts";

export interface IgnoreRule {
  readonly text: string;
  /** Such as ".gitignore:3". */
  readonly source: string;
  readonly isNegated: boolean;
  readonly needsFolder: boolean;
  /** One for each name in the path. `undefined` stands for any number of names. */
  readonly steps: readonly (Pattern | undefined)[];
}

function parseRule(line: string, source: string): IgnoreRule[] {
  let end = line.length - Number(line.endsWith("\r"));
  while (line[end - 1] === " " && line[end - 2] !== "\\") end--;
  const text = line.slice(0, end);
  const body = text.replace(/^!|\/$/g, "");
  if (!body || text.startsWith("#")) return [];
  const names = body.includes("/")
    ? body
        .replace(/^\//, "")
        .replace(/(^|\/)\*\*$/, "$1*/**")
        .split("/")
    : ["**", body === "**" ? "*" : body];
  const steps = names.map((name) => (name === "**" ? undefined : new Pattern(name)));
  return [{ text, source, isNegated: text.startsWith("!"), needsFolder: text.endsWith("/"), steps }];
}

function* ruleMatches({ steps }: IgnoreRule, names: readonly string[], process: Process): Task<boolean> {
  let places = [0];
  for (const [at, step] of steps.entries()) {
    const next: number[] = [];
    if (!step) for (let place = places[0] as number; place <= names.length; place++) next.push(place);
    else
      for (const place of places) {
        const isPossible = at === steps.length - 1 ? place === names.length - 1 : place < names.length;
        if (isPossible && (yield* step.matches(names[place] as string, process))) next.push(place + 1);
      }
    if (process.spend(100 + 10 * names.length)) yield;
    if (next.length === 0) return false;
    places = next;
  }
  return places.includes(names.length);
}

/** The rules of the `.gitignore` files, `info/exclude` and `core.excludesFile`. */
export class Ignores {
  readonly #repo: Repository;
  readonly #rules = new Map<string, IgnoreRule[]>();

  constructor(repo: Repository) {
    this.#repo = repo;
  }

  /** The rule that ignores this path, given that the folders above it are not ignored. */
  *ownRule(path: string, isFolder: boolean): Task<IgnoreRule | undefined> {
    for (const prefix of ["", ...foldersOf(path).map((folder) => `${folder}/`)].reverse()) {
      const names = path.slice(prefix.length).split("/");
      for (const rule of this.#rulesIn(prefix))
        if ((isFolder || !rule.needsFolder) && (yield* ruleMatches(rule, names, this.#repo.git.tool.process)))
          return rule.isNegated ? undefined : rule;
    }
    return undefined;
  }

  *ruleFor(path: string, isFolder: boolean): Task<IgnoreRule | undefined> {
    for (const folder of foldersOf(path)) {
      const rule = yield* this.ownRule(folder, true);
      if (rule) return rule;
    }
    return yield* this.ownRule(path, isFolder);
  }

  /** The strongest comes first. */
  #rulesIn(prefix: string): IgnoreRule[] {
    const known = this.#rules.get(prefix);
    if (known) return known;
    const { git, config, folder, root } = this.#repo;
    const home = git.env.HOME ?? "";
    const personal = config.get("core.excludesFile")?.replace(/^~(?=\/)/, () => home) ?? `${home}/.config/git/ignore`;
    const rules = [...(prefix ? [] : [personal, `${folder}/info/exclude`]), `${prefix}.gitignore`].flatMap((file) => {
      const text = git.readText(resolvePath(root, file)) ?? "";
      git.hold(100 * text.length);
      const name = file.replace(childPath(root, ""), "");
      return text
        .replace(/^\ufeff/, "")
        .split("\n")
        .flatMap((line, at) => parseRule(line, `${name}:${at + 1}`));
    });
    this.#rules.set(prefix, rules.reverse());
    return rules;
  }
}
