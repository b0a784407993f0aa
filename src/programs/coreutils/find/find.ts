import type { Task } from "../../../worker/syscalls.ts";
import { readEscapes } from "../../kit/escapes.ts";
import { Failure, orFail, quoteWord } from "../../kit/messages.ts";
import { parseChoice, parseCount } from "../../kit/options.ts";
import { BATCH_LENGTH, runProgram } from "../../kit/run.ts";
import { type Tool, utility } from "../../kit/tool.ts";
import { DAY_MS } from "../../time/zone.ts";
import { confirm, type Entry, folderOf, lastName, tryTo, walk } from "../files/walk.ts";
import { formatEntry } from "./format.ts";
import { type Context, readTest, type Test } from "./predicates.ts";

const MAX_DEPTH = 200;
const REGEX_TYPES =
  "findutils-default emacs ed sed grep egrep awk gnu-awk posix-awk posix-basic posix-egrep posix-extended".split(" ");
const PRINT_FORMATS: Readonly<Record<string, string>> = {
  print: "%p\n",
  print0: "%p\0",
  ls: "%9i %6k %M %3n %-8u %-8g %8s %Tb %Te %TH:%TM %p\n",
};

class Quit {}

function* holds(test: Test, entry: Entry): Task<boolean> {
  const result = test(entry);
  return typeof result === "boolean" ? result : yield* result;
}

/** Reads the expression, and keeps what its options and actions set. */
class Search implements Context {
  readonly tool: Tool;
  regexType = "findutils-default";
  startMs: number;
  depths = { "-mindepth": 0, "-maxdepth": Infinity };
  isDepthFirst = false;
  followsLinks = false;
  isPruned = false;
  /** Run at the end, for the paths that `-exec ... +` still holds. */
  readonly finishers: (() => Task<void>)[] = [];
  readonly test: Test;
  readonly #words: readonly string[];
  #at = 0;
  #name = "";
  #hasAction = false;

  constructor(tool: Tool, words: readonly string[]) {
    this.tool = tool;
    this.startMs = tool.process.clock.nowMs();
    this.#words = words;
    const tests = words.length > 0 ? [this.#joined(0, 0)] : [];
    if (this.#at < words.length) throw new Failure("you have too many ')'");
    this.test = this.#all(this.#hasAction ? tests : [...tests, this.#print("print", "")], false);
  }

  readonly argument = (): string => {
    const word = this.#words[this.#at++];
    if (word === undefined) throw new Failure(`missing argument to \`${this.#name}'`);
    return word;
  };

  #take(...words: string[]): boolean {
    return words.includes(this.#words[this.#at] as string) && ++this.#at > 0;
  }

  /** Runs tests until one gives `decisive`, and gives the last result. */
  #all(tests: readonly Test[], decisive: boolean | undefined): Test {
    const { tool } = this;
    return function* (entry): Task<boolean> {
      let result = true;
      for (const test of tests) {
        if (tool.spend(100)) yield* tool.pause();
        result = yield* holds(test, entry);
        if (result === decisive) break;
      }
      return result;
    };
  }

  /** The levels are those of `,`, `-o` and `-a`. */
  #joined(level: number, depth: number): Test {
    const tests: Test[] = [];
    const goesOn = (): boolean => {
      if (level < 2) return level === 0 ? this.#take(",") : this.#take("-o", "-or");
      return this.#take("-a", "-and") || !/^(\)|,|-or?)$/.test(this.#words[this.#at] ?? ")");
    };
    do tests.push(level < 2 ? this.#joined(level + 1, depth) : this.#term(depth));
    while (goesOn());
    return tests.length === 1 ? (tests[0] as Test) : this.#all(tests, [undefined, true, false][level]);
  }

  #term(depth: number): Test {
    if (depth > MAX_DEPTH) throw this.tool.tooDeep("expression");
    if (this.#take("!", "-not")) {
      const test = this.#term(depth + 1);
      return function* (entry): Task<boolean> {
        return !(yield* holds(test, entry));
      };
    }
    if (this.#take("(")) {
      const test = this.#joined(0, depth + 1);
      if (!this.#take(")"))
        throw new Failure("invalid expression; I was expecting to find a ')' somewhere but did not see one.");
      return test;
    }
    const name = this.#words[this.#at++];
    if (name === undefined || /^(\)|,|-o|-a)$/.test(name)) throw new Failure("invalid expression");
    if (!name.startsWith("-")) throw new Failure(`paths must precede expression: \`${name}'`);
    this.#name = name;
    return readTest(this, name) ?? this.#action(name) ?? this.#option(name);
  }

  #option(name: string): Test {
    if (name === "-mindepth" || name === "-maxdepth")
      this.depths[name] = parseCount(
        this.argument(),
        `Expected a positive decimal integer argument to ${name}, but got`,
      );
    else if (name === "-depth" || name === "-d") this.isDepthFirst = true;
    else if (name === "-follow") this.followsLinks = true;
    else if (name === "-daystart") this.startMs = (Math.floor(this.startMs / DAY_MS) + 1) * DAY_MS;
    else if (name === "-regextype") this.regexType = parseChoice(this.argument(), name, REGEX_TYPES);
    else if (!/^-(xdev|mount|noleaf|nowarn)$/.test(name)) throw new Failure(`unknown predicate \`${name}'`);
    return () => true;
  }

  #action(name: string): Test | undefined {
    const { tool } = this;
    const { files } = tool.process;
    if (name === "-prune") {
      return () => {
        this.isPruned = true;
        return true;
      };
    }
    if (name === "-quit") {
      return () => {
        throw new Quit();
      };
    }
    const [, toFile, style] = /^-(f?)(print[0f]?|ls)$/.exec(name) ?? [];
    if (!style && !/^-(delete|(exec|ok)(dir)?)$/.test(name)) return undefined;
    this.#hasAction = true;
    if (style) return this.#print(style, toFile && this.argument());
    if (name !== "-delete") return this.#execute(name);
    this.isDepthFirst = true;
    return ({ path, stat }) =>
      path === "." ||
      tryTo(tool, `cannot delete ${quoteWord(path)}`, () =>
        stat.kind === "directory" ? files.rmdir(path) : files.unlink(path),
      );
  }

  #print(style: string, path: string | undefined): Test {
    const { tool } = this;
    const writer = path ? orFail(quoteWord(path), () => tool.create(path)) : tool.out;
    const format = PRINT_FORMATS[style] ?? readEscapes(this.argument(), "format").text;
    return (entry) => {
      writer.write(style === "print" ? `${entry.path}\n` : formatEntry(tool, format, entry));
      return true;
    };
  }

  #execute(name: string): Test {
    const { tool } = this;
    const template: string[] = [];
    let word = this.argument();
    for (; word !== ";" && !(word === "+" && template.at(-1) === "{}"); word = this.argument()) template.push(word);
    if (template.length === 0) throw new Failure(`invalid argument \`;' to \`${name}'`);
    const placeOf = ({ path }: Entry): [path: string, cwd: string] =>
      name.endsWith("dir") ? [`./${lastName(path)}`, folderOf(path)] : [path, "."];
    if (word === ";") {
      return function* (entry): Task<boolean> {
        const [path, cwd] = placeOf(entry);
        if (name.startsWith("-ok") && !(yield* confirm(tool, `${template[0]} ... ${path}`))) return false;
        tool.ensureRoom(template.reduce((sum, each) => sum + each.length * path.length, 0));
        return (
          (yield* runProgram(tool, { argv: template.map((each) => each.replaceAll("{}", () => path)), cwd })) === 0
        );
      };
    }
    let [batch, length, folder] = [[] as string[], 0, "."];
    function* flush(): Task<void> {
      if (
        batch.length > 0 &&
        (yield* runProgram(tool, { argv: [...template.slice(0, -1), ...batch], cwd: folder })) !== 0
      )
        tool.status = 1;
      [batch, length] = [[], 0];
    }
    this.finishers.push(flush);
    return function* (entry): Task<boolean> {
      const [path, cwd] = placeOf(entry);
      if (cwd !== folder || length + path.length > BATCH_LENGTH) yield* flush();
      [folder, length] = [cwd, length + path.length + 1];
      batch.push(path);
      return true;
    };
  }
}

export const find = utility(function* (tool): Task<void> {
  const args = [...tool.args];
  let manner = "-P";
  while (/^-[HLP]$/.test(args[0] ?? "")) manner = args.shift() as string;
  if (/^--(help|version)$/.test(args[0] ?? "")) tool.options("");
  const first = args.findIndex((word) => /^(-.|[(!]$)/.test(word));
  const roots = args.splice(0, first < 0 ? args.length : first);
  const search = new Search(tool, args);
  function* visit(entry: Entry): Task<void> {
    search.isPruned = false;
    if (entry.depth >= search.depths["-mindepth"]) yield* holds(search.test, entry);
  }
  try {
    for (const root of roots.length > 0 ? roots : ["."]) {
      yield* walk(tool, root, {
        follows: manner === "-L" || search.followsLinks ? "all" : manner === "-H" ? "named" : undefined,
        describe: quoteWord,
        *enter(entry): Task<boolean> {
          if (!search.isDepthFirst) yield* visit(entry);
          return entry.depth < search.depths["-maxdepth"] && (search.isDepthFirst || !search.isPruned);
        },
        leave: search.isDepthFirst ? visit : undefined,
      });
    }
  } catch (error) {
    if (!(error instanceof Quit)) throw error;
  }
  for (const finish of search.finishers) yield* finish();
});
