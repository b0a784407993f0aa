import { childPath, resolvePath } from "../../../fs/paths.ts";
import type { Task } from "../../../worker/syscalls.ts";
import { type IgnoreRule, parseRule, ruleMatches } from "../../pattern/ignore-rules.ts";
import { foldersOf } from "../paths.ts";
import type { Repository } from "../repository.ts";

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
