import { childPath, dirname, resolvePath } from "../../fs/paths.ts";
import type { Task } from "../../worker/syscalls.ts";
import { statOrNothing } from "../coreutils/files/walk.ts";
import { Failure } from "../kit/messages.ts";
import type { Options } from "../kit/options.ts";
import { decode } from "../kit/text.ts";
import type { Tool } from "../kit/tool.ts";
import { type IgnoreRule, parseRule, ruleMatches } from "../pattern/ignore-rules.ts";
import { FILE_TYPES } from "./types.ts";

const MAX_ALTERNATIVES = 1024;

/** `*.{js,ts}` as `*.js` and `*.ts`. */
function withoutBraces(glob: string): string[] {
  const globs = [glob];
  for (let at = 0; at < globs.length; ) {
    const [, head, choices, tail] = /^([^{]*)\{([^{}]*)\}(.*)$/s.exec(globs[at] as string) ?? [];
    if (choices === undefined) at++;
    else globs.splice(at, 1, ...choices.split(",").map((choice) => head + choice + tail));
    if (globs.length > MAX_ALTERNATIVES) throw new Failure(`the glob ${glob} has too many alternatives`);
  }
  return globs;
}

function typeRules([key, name]: readonly [string, string]): IgnoreRule[] {
  const globs = FILE_TYPES.get(name);
  if (!globs) throw new Failure(`unrecognized file type: ${name}`);
  return globs.flatMap((glob) => parseRule(key === "T" ? `!${glob}` : glob, ""));
}

/** Which of the files below a folder rg searches. Globs decide first, then ignore files, then types, then hidden names. */
export class Filter {
  readonly #tool: Tool;
  readonly #options: Options;
  readonly #globs: IgnoreRule[];
  readonly #types: IgnoreRule[];
  readonly #folders = new Map<string, { rules: IgnoreRule[]; isInRepository: boolean }>();

  constructor(tool: Tool, options: Options) {
    const given = (...keys: string[]): [string, string][] => options.list.filter(([key]) => keys.includes(key));
    this.#tool = tool;
    this.#options = options;
    this.#globs = given("g", "iglob").flatMap(([key, glob]) =>
      withoutBraces(glob).flatMap((each) => parseRule(each, "", key === "iglob")),
    );
    this.#types = given("t", "T").flatMap(typeRules);
  }

  *admits(path: string, isFolder: boolean): Task<boolean> {
    const names = path.replace(/^(\.?\/)+/, "").split("/");
    const glob = yield* this.#lastMatch(this.#globs, names, isFolder);
    if (glob) return !glob.isNegated;
    if (!isFolder && this.#globs.some(({ isNegated }) => !isNegated)) return false;
    const ignored = this.#options.has("u", "no-ignore") ? undefined : yield* this.#ignoreRule(path, isFolder);
    if (ignored && !ignored.isNegated) return false;
    const type = isFolder ? undefined : yield* this.#lastMatch(this.#types, names, false);
    if (type) return !type.isNegated;
    if (!isFolder && this.#options.has("t")) return false;
    const showsHidden = this.#options.has(".") || this.#options.all("u").length > 1;
    return showsHidden || ignored !== undefined || !names.at(-1)?.startsWith(".");
  }

  *#lastMatch(rules: readonly IgnoreRule[], names: readonly string[], isFolder: boolean): Task<IgnoreRule | undefined> {
    for (const rule of rules.toReversed())
      if ((isFolder || !rule.needsFolder) && (yield* ruleMatches(rule, names, this.#tool.process))) return rule;
    return undefined;
  }

  /** The nearest folder's files decide, and those above the search count too. */
  *#ignoreRule(path: string, isFolder: boolean): Task<IgnoreRule | undefined> {
    const full = resolvePath(this.#tool.process.files.cwd, path);
    for (let folder = full; folder !== "/"; ) {
      folder = dirname(folder);
      const names = full.slice(childPath(folder, "").length).split("/");
      const rule = yield* this.#lastMatch(this.#about(folder).rules, names, isFolder);
      if (rule) return rule;
    }
    return undefined;
  }

  #about(folder: string): { rules: IgnoreRule[]; isInRepository: boolean } {
    let known = this.#folders.get(folder);
    if (known) return known;
    const isTop = statOrNothing(this.#tool, childPath(folder, ".git")) !== undefined;
    const isInRepository = isTop || (folder !== "/" && this.#about(dirname(folder)).isInRepository);
    const readsGits = (isInRepository || this.#options.has("no-require-git")) && !this.#options.has("no-ignore-vcs");
    const names = [...(readsGits ? [".git/info/exclude", ".gitignore"] : []), ".ignore", ".rgignore"];
    known = { rules: names.flatMap((name) => this.#rulesIn(childPath(folder, name))), isInRepository };
    this.#folders.set(folder, known);
    return known;
  }

  #rulesIn(path: string): IgnoreRule[] {
    const stat = statOrNothing(this.#tool, path);
    this.#tool.spend(3000);
    if (stat?.kind !== "file" || !(stat.mode & 0o400)) return [];
    this.#tool.claim(100 * stat.size);
    const text = decode(this.#tool.process.files.readFile(path)).replace(/^\ufeff/, "");
    return text.split("\n").flatMap((line) => parseRule(line, path));
  }
}
