import type { Environment, Task } from "../../worker/syscalls.ts";
import type { Options } from "../kit/options.ts";
import { runProgram } from "../kit/run.ts";
import type { Tool } from "../kit/tool.ts";
import type { Makefile } from "./makefile.ts";
import type { RecipeLine } from "./rules.ts";
import type { Scope } from "./variables.ts";

/** One command of a recipe, once it is expanded. */
interface Command extends RecipeLine {
  /** `@` hides it, `-` ignores its failure, and `+` runs it even in a dry run. */
  readonly marks: string;
}

const MARKS = /^[@+\-\s]*/;

/** Runs the recipes of targets. */
export class Recipes {
  /** How many commands have run, or in a dry run would have. */
  count = 0;
  readonly #tool: Tool;
  readonly #options: Options;
  readonly #makefile: Makefile;
  readonly #name: string;

  /** `name` is what this make calls itself in messages. */
  constructor(tool: Tool, options: Options, makefile: Makefile, name: string) {
    this.#tool = tool;
    this.#options = options;
    this.#makefile = makefile;
    this.#name = name;
  }

  /** False if a command failed. */
  *run(target: string, recipe: readonly RecipeLine[], scope: Scope): Task<boolean> {
    const { rules, expander } = this.#makefile;
    const options = this.#options;
    const commands = yield* this.#commandsOf(recipe, scope);
    const env = yield* this.#environment(scope);
    const isSilent = options.has("s") || rules.marks(".SILENT", target, true);
    for (const { text, marks, place } of commands) {
      this.count++;
      if (options.has("q")) continue;
      if (options.has("n") || !(isSilent || marks.includes("@"))) yield* this.#tool.print(`${text}\n`);
      if (options.has("n") && !marks.includes("+")) continue;
      const code = yield* runProgram(this.#tool, { argv: yield* expander.shellFor(text, scope), env });
      if (code === 0) continue;
      const isIgnored = marks.includes("-") || options.has("i") || rules.marks(".IGNORE", target, true);
      const error = `[${place}: ${target}] Error ${code}`;
      yield* this.#tool.printError(`${this.#name}: ${isIgnored ? `${error} (ignored)` : `*** ${error}`}\n`);
      if (!isIgnored) return false;
    }
    return true;
  }

  /** All of a recipe is expanded before any of it runs. A variable of several lines gives several commands. */
  *#commandsOf(recipe: readonly RecipeLine[], scope: Scope): Task<Command[]> {
    const { rules, expander } = this.#makefile;
    const commands: Command[] = [];
    for (const { text, place } of recipe) {
      expander.place = place;
      const common = (MARKS.exec(text)?.[0] ?? "") + (/\$[({]MAKE[)}]/.test(text) ? "+" : "");
      for (const line of (yield* expander.expand(text, scope)).split(/(?<!\\)\n/)) {
        const command = { text: line.replace(MARKS, ""), marks: common + MARKS.exec(line)?.[0], place };
        if (command.text) commands.push(command);
      }
    }
    const [first] = commands;
    return first && rules.explicit.has(".ONESHELL")
      ? [{ ...first, text: commands.map(({ text }) => text).join("\n") }]
      : commands;
  }

  /** What came from the environment or the command line goes back into it, with any changes, beside what is exported. */
  *#environment(scope: Scope): Task<Environment> {
    const { exports, expander, rules } = this.#makefile;
    const inherited = this.#tool.process.env;
    const env = new Map(Object.entries(inherited).filter(([name]) => exports.get(name) !== false));
    const exportsAll = exports.get("") === true || rules.explicit.has(".EXPORT_ALL_VARIABLES");
    const names = new Set<string>();
    for (let each: Scope | undefined = scope; each; each = each.outer)
      for (const name of each.own.keys()) names.add(name);
    for (const name of names) {
      const origin = scope.find(name)?.origin;
      if (origin === "environment" || origin === "automatic" || !/^[A-Za-z_]\w*$/.test(name)) continue;
      const isUsual =
        origin === "command line" || (origin !== "default" && name !== "SHELL" && (exportsAll || env.has(name)));
      if (exports.get(name) ?? isUsual) env.set(name, yield* expander.valueOf(name, scope));
    }
    this.#tool.spend(100 * names.size);
    return Object.fromEntries(env.set("MAKELEVEL", String(Number(inherited.MAKELEVEL ?? 0) + 1)));
  }
}
