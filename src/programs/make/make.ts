import type { Task } from "../../worker/syscalls.ts";
import { orFail } from "../kit/messages.ts";
import type { Options } from "../kit/options.ts";
import { type Tool, utility } from "../kit/tool.ts";
import { assignmentIn, Makefile } from "./makefile.ts";
import { Recipes } from "./recipes.ts";
import { normalName } from "./rules.ts";
import { Updater } from "./update.ts";
import { MakeFailure, wordsOf } from "./words.ts";

const SPEC = `f|file|makefile= C|directory= n|just-print|dry-run s|silent|quiet k|keep-going i|ignore-errors B|always-make
  q|question j|jobs=? r|no-builtin-rules R|no-builtin-variables w|print-directory no-print-directory warn-undefined-variables`;
const TROUBLE = 2;
const USUAL_NAMES = ["GNUmakefile", "makefile", "Makefile"];
/** The flags that a make passes to those that its recipes start. */
const INHERITED = ["n", "s", "k", "i", "B", "q", "r", "no-print-directory"];

const DEFAULTS = {
  SHELL: "/bin/sh",
  ".SHELLFLAGS": "-c",
  MAKE: "make",
  MAKE_VERSION: "4.3",
  CC: "cc",
  CXX: "g++",
  AR: "ar",
  ARFLAGS: "rv",
  RM: "rm -f",
  OUTPUT_OPTION: "-o $@",
  "COMPILE.c": "$(CC) $(CFLAGS) $(CPPFLAGS) $(TARGET_ARCH) -c",
  "COMPILE.cpp": "$(CXX) $(CXXFLAGS) $(CPPFLAGS) $(TARGET_ARCH) -c",
  "COMPILE.cc": "$(COMPILE.cpp)",
  "LINK.o": "$(CC) $(LDFLAGS) $(TARGET_ARCH)",
  "LINK.c": "$(CC) $(CFLAGS) $(CPPFLAGS) $(LDFLAGS) $(TARGET_ARCH)",
  "LINK.cpp": "$(CXX) $(CXXFLAGS) $(CPPFLAGS) $(LDFLAGS) $(TARGET_ARCH)",
  "LINK.cc": "$(LINK.cpp)",
};
const BUILT_IN_RULES = [
  ...["o", "c", "cc", "cpp"].map((kind) => `%: %.${kind}\n\t$(LINK.${kind}) $^ $(LOADLIBES) $(LDLIBS) -o $@\n`),
  ...["c", "cc", "cpp"].map((kind) => `%.o: %.${kind}\n\t$(COMPILE.${kind}) $(OUTPUT_OPTION) $<\n`),
].join("");

/** MAKEFLAGS, then the command line. `-j 4` is one option, though recipes run one at a time. */
function argumentsOf({ process, args }: Tool): string[] {
  const inherited = (process.env.MAKEFLAGS?.match(/(?:\\.|[^\s\\])+/gs) ?? []).map((word) =>
    word.replace(/\\(.)/gs, "$1"),
  );
  if (/^[A-Za-z]+$/.test(inherited[0] ?? "")) inherited[0] = `-${inherited[0]}`;
  const words = [...inherited.filter((word) => word !== "--"), ...args];
  return words.filter((word, at) => !(/^\d+$/.test(word) && /^(-j|--jobs)$/.test(words[at - 1] ?? "")));
}

function* readMakefiles(tool: Tool, options: Options, goals: readonly string[]): Task<Makefile> {
  const { env, files } = tool.process;
  const makefile = new Makefile(tool);
  const settings = options.operands.filter(assignmentIn);
  const flags = INHERITED.filter((key) => options.has(key)).map((key) => (key.length > 1 ? `--${key}` : `-${key}`));
  const MAKEFLAGS = [...flags, ...settings.map((word) => word.replace(/[\s\\]/g, "\\$&"))].join(" ");
  const { own } = makefile.globals;
  const { SHELL: _, ...inherited } = env;
  for (const [name, value] of Object.entries(DEFAULTS)) own.set(name, { value, isRecursive: true, origin: "default" });
  for (const [name, value] of Object.entries({ MAKELEVEL: "0", ...inherited }))
    own.set(name, { value, isRecursive: true, origin: "environment" });
  for (const [name, value] of Object.entries({ MAKEFLAGS, CURDIR: files.cwd, MAKECMDGOALS: goals.join(" ") }))
    own.set(name, { value, isRecursive: false, origin: "file" });
  makefile.exports.set("MAKEFLAGS", true);
  for (const assignment of settings.flatMap((word) => assignmentIn(word) ?? []))
    yield* makefile.assign(assignment, "command line");

  const paths = options.has("f") ? options.all("f") : USUAL_NAMES.filter((name) => files.kindOf(name)).slice(0, 1);
  if (paths.length === 0 && goals.length === 0) throw new MakeFailure("No targets specified and no makefile found");
  for (const path of paths) yield* makefile.readFile(path);
  // A makefile may add to its own flags.
  const added = wordsOf(own.get("MAKEFLAGS")?.value ?? "").filter((word) => /^-./.test(word) && !flags.includes(word));
  options.list.push(...tool.options(SPEC, added).list);
  const clearsSuffixes = makefile.rules.explicit
    .get(".SUFFIXES")
    ?.some(({ prerequisites }) => prerequisites.length === 0);
  if (!options.has("r", "R") && !clearsSuffixes) yield* makefile.read(BUILT_IN_RULES, "<builtin>");
  return makefile;
}

function* makeGoals(tool: Tool, options: Options, name: string, mayRestart = true): Task<number> {
  const given = options.operands.filter((word) => !assignmentIn(word)).map(normalName);
  const makefile = yield* readMakefiles(tool, options, given);
  const recipes = new Recipes(tool, options, makefile, name);
  const updater = new Updater(tool, options, makefile, recipes);
  // An included file may be a target itself, as a list of dependencies is. Then all is read again.
  for (const [path, isNeeded] of mayRestart ? makefile.included : [])
    if ((isNeeded || updater.hasRecipe(path)) && !(yield* updater.updateGoal(path)) && isNeeded) return TROUBLE;
  if (recipes.count > 0) return yield* makeGoals(tool, options, name, false);

  const goals = given.length > 0 ? given : wordsOf(yield* makefile.expander.valueOf(".DEFAULT_GOAL", makefile.globals));
  if (goals.length === 0) throw new MakeFailure("No targets");
  let status = 0;
  for (const goal of goals) {
    const before = recipes.count;
    if (!(yield* updater.updateGoal(goal))) {
      if (!options.has("k")) return TROUBLE;
      status = TROUBLE;
    } else if (recipes.count === before && !options.has("s", "q")) {
      const isFile = updater.hasRecipe(goal) && !makefile.rules.marks(".PHONY", goal);
      yield* tool.print(`${name}: ${isFile ? `'${goal}' is up to date` : `Nothing to be done for '${goal}'`}.\n`);
    }
  }
  return status || Number(options.has("q") && recipes.count > 0);
}

export const make = utility(function* (tool: Tool): Task<number> {
  const { files, env } = tool.process;
  const options = tool.options(SPEC, argumentsOf(tool));
  const level = Number(env.MAKELEVEL ?? 0);
  const name = level > 0 ? `${tool.name}[${level}]` : tool.name;
  for (const folder of options.all("C")) orFail(`*** ${folder}`, () => files.chdir(folder));
  const showsFolder =
    !options.has("no-print-directory") && (options.has("w") || ((level > 0 || options.has("C")) && !options.has("s")));
  if (showsFolder) yield* tool.print(`${name}: Entering directory '${files.cwd}'\n`);
  let status = TROUBLE;
  try {
    status = yield* makeGoals(tool, options, name);
  } catch (error) {
    if (!(error instanceof MakeFailure)) throw error;
    yield* tool.printError(`${error.place ?? name}: ${error.message}\n`);
  }
  if (showsFolder) yield* tool.print(`${name}: Leaving directory '${files.cwd}'\n`);
  return status;
}, TROUBLE);
