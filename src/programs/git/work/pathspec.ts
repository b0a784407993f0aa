import { childPath, isWithin, resolvePath } from "../../../fs/paths.ts";
import type { Task } from "../../../worker/syscalls.ts";
import { Pattern } from "../../pattern/pattern.ts";
import { fatal, unsupported } from "../failures.ts";
import type { Repository } from "../repository.ts";
import type { Session } from "../session.ts";
import type { Entry, Snapshot } from "../store/formats.ts";

interface Spec {
  readonly given: string;
  readonly path: string;
  readonly pattern: Pattern | undefined;
  readonly excludes: boolean;
}

/** A path that the user gave, from the top of the work tree. */
export function pathFromTop(repo: Repository, given: string, prefix = repo.prefix): string {
  const top = repo.top ?? repo.folder;
  const path = resolvePath(childPath(top, prefix), given);
  if (!isWithin(top, path)) throw fatal(`${given}: '${given}' is outside repository at '${top}'`);
  return path.slice(childPath(top, "").length);
}

function parseSpec(repo: Repository, given: string): Spec {
  if (!given) throw fatal("empty string is not a valid pathspec. please use . instead if you meant to match all paths");
  const [head = "", long, short = ""] = /^:(?:\(([^)]*)\)|([/!^]*):?)/.exec(given) ?? [];
  const magic = long?.split(",") ?? [...short].map((sign) => (sign === "/" ? "top" : "exclude"));
  const unknown = magic.find((word) => !["top", "exclude", "literal"].includes(word));
  if (unknown) throw unsupported(`the pathspec magic '${unknown}'`);
  const path = pathFromTop(repo, given.slice(head.length), magic.includes("top") ? "" : repo.prefix);
  const pattern = /[*?[]/.test(path) && !magic.includes("literal") ? new Pattern(path) : undefined;
  return { given, path, pattern, excludes: magic.includes("exclude") };
}

/** The paths that a command is limited to. With none, it takes all. */
export class Pathspec {
  readonly specs: readonly Spec[];
  readonly #git: Session;
  readonly #used = new Set<Spec>();

  constructor(repo: Repository, words: readonly string[]) {
    this.#git = repo.git;
    this.specs = words.map((word) => parseSpec(repo, word));
  }

  /** Those that have matched nothing so far. */
  get unused(): Spec[] {
    return this.specs.filter((spec) => !spec.excludes && !this.#used.has(spec));
  }

  *matches(path: string): Task<boolean> {
    let isIncluded = this.specs.every(({ excludes }) => excludes);
    yield* this.#git.work(100 + 50 * this.specs.length);
    for (const spec of this.specs) {
      const isInside = !spec.path || path === spec.path || path.startsWith(`${spec.path}/`);
      if (!isInside && !(spec.pattern && (yield* spec.pattern.matches(path, this.#git.tool.process)))) continue;
      if (spec.excludes) return false;
      this.#used.add(spec);
      isIncluded = true;
    }
    return isIncluded;
  }

  /** Whether a path that was given lies deeper in this folder. */
  reachesInto(folder: string): boolean {
    return this.specs.some(({ path, excludes }) => !excludes && path.startsWith(`${folder}/`));
  }

  /** In order, each once. */
  *select(paths: Iterable<string>): Task<string[]> {
    const chosen: string[] = [];
    for (const path of new Set(paths)) if (yield* this.matches(path)) chosen.push(path);
    return yield* this.#git.sorted(chosen);
  }

  *filter(files: Snapshot): Task<Snapshot> {
    if (this.specs.length === 0) return files;
    return new Map((yield* this.select(files.keys())).map((path) => [path, files.get(path) as Entry]));
  }
}
