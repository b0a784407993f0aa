import { attempt } from "../../fs/errno.ts";
import type { Task } from "../../worker/syscalls.ts";
import { statOrNothing } from "../coreutils/files/walk.ts";
import type { Options } from "../kit/options.ts";
import type { Tool } from "../kit/tool.ts";
import type { Makefile } from "./makefile.ts";
import type { Recipes } from "./recipes.ts";
import type { Rule } from "./rules.ts";
import { Scope } from "./variables.ts";
import { folderPart, isPattern, MakeFailure, stemOf, wordsOf } from "./words.ts";

/** A file's time in milliseconds. One that was just made, or that is no file, is newer than all. Undefined if it failed. */
type Age = number | undefined;

const MAX_DEPTH = 300;

function automaticVariables(
  target: string,
  stem: string,
  paths: readonly string[],
  newer: readonly string[],
  orderOnly: readonly string[],
): [string, string][] {
  const lists = {
    "@": [target],
    "<": paths.slice(0, 1),
    "^": [...new Set(paths)],
    "+": paths,
    "?": [...new Set(newer)],
    "*": [stem],
    "|": orderOnly,
  };
  return Object.entries(lists).flatMap(([name, words]) => [
    [name, words.join(" ")],
    [`${name}D`, words.map((word) => folderPart(word).slice(0, -1) || ".").join(" ")],
    [`${name}F`, words.map((word) => word.slice(folderPart(word).length)).join(" ")],
  ]);
}

/** Brings targets up to date, one at a time. */
export class Updater {
  readonly #tool: Tool;
  readonly #options: Options;
  readonly #makefile: Makefile;
  readonly #recipes: Recipes;
  readonly #ages = new Map<string, Age>();
  /** The targets that wait on the one in hand. */
  readonly #path: string[] = [];
  #searchFolders: string[] = [];

  constructor(tool: Tool, options: Options, makefile: Makefile, recipes: Recipes) {
    this.#tool = tool;
    this.#options = options;
    this.#makefile = makefile;
    this.#recipes = recipes;
  }

  /** False if it failed. */
  *updateGoal(goal: string): Task<boolean> {
    const { expander, globals } = this.#makefile;
    this.#searchFolders = wordsOf((yield* expander.valueOf("VPATH", globals)).replaceAll(":", " "));
    return (yield* this.#update(goal, globals)) !== undefined;
  }

  hasRecipe(target: string): boolean {
    return this.#rulesFor(target).some(({ recipe }) => recipe.length > 0);
  }

  /** Where the file is: here, or else in a folder of VPATH. */
  #locate(name: string): string | undefined {
    this.#tool.spend(3000 * (1 + this.#searchFolders.length));
    return [name, ...this.#searchFolders.map((folder) => `${folder}/${name}`)].find((path) =>
      statOrNothing(this.#tool, path),
    );
  }

  #ageOf(target: string): Age {
    const path = this.#makefile.rules.marks(".PHONY", target) ? undefined : this.#locate(target);
    return path === undefined ? undefined : statOrNothing(this.#tool, path)?.mtimeMs;
  }

  /** A target's rules as one, with the prerequisites of the one that has the recipe first. `::` rules stay apart. */
  #rulesFor(target: string): Rule[] {
    const { rules } = this.#makefile;
    const explicit = rules.explicit.get(target) ?? [];
    if (explicit.some(({ isIndependent }) => isIndependent)) return explicit;
    const isPhony = rules.marks(".PHONY", target);
    const exists = (name: string): boolean => {
      this.#tool.spend(300 * rules.patterns.length);
      this.#tool.bill();
      return this.#locate(name) !== undefined;
    };
    const main =
      explicit.findLast(({ recipe }) => recipe.length > 0) ??
      (isPhony ? undefined : rules.findImplicit(target, exists)) ??
      (explicit.length === 0 && !exists(target) ? rules.explicit.get(".DEFAULT")?.at(-1) : undefined);
    const all = [...(main ? [main] : []), ...explicit.filter((rule) => rule !== main)];
    if (all.length === 0 && !isPhony) return [];
    const prerequisites = all.flatMap((rule) => rule.prerequisites);
    return [{ recipe: [], ...main, prerequisites, orderOnly: all.flatMap((rule) => rule.orderOnly) }];
  }

  /** A target's own variables hold for its prerequisites too. */
  #scopeFor(target: string, outer: Scope): Scope {
    const { variables } = this.#makefile.rules;
    const patterns = [...variables.keys()].filter((name) => isPattern(name) && stemOf(name, target) !== undefined);
    return [...patterns, target].reduce(
      (scope, name) => (variables.has(name) ? new Scope(scope, variables.get(name)) : scope),
      outer,
    );
  }

  *#update(target: string, outer: Scope): Task<Age> {
    if (this.#ages.has(target)) return this.#ages.get(target);
    if (this.#path.length >= MAX_DEPTH) throw this.#tool.tooDeep("prerequisites are");
    if (this.#tool.spend(10_000)) yield* this.#tool.pause();
    const rules = this.#rulesFor(target);
    const before = this.#ageOf(target);
    if (rules.length === 0 && before === undefined) {
      const parent = this.#path.at(-1);
      const message = `No rule to make target '${target}'${parent === undefined ? "" : `, needed by '${parent}'`}`;
      if (!this.#options.has("k")) throw new MakeFailure(message);
      yield* this.#tool.warn(`*** ${message}.`);
    }
    let age = before;
    this.#path.push(target);
    for (const rule of rules) {
      age = yield* this.#follow(target, rule, before, this.#scopeFor(target, outer));
      if (age === undefined) break;
    }
    this.#path.pop();
    this.#ages.set(target, age);
    return age;
  }

  *#follow(target: string, rule: Rule, age: Age, scope: Scope): Task<Age> {
    const prerequisites: string[] = [];
    const newer: string[] = [];
    let hasFailed = false;
    for (const [at, name] of [...rule.prerequisites, ...rule.orderOnly].entries()) {
      if (this.#path.includes(name)) {
        yield* this.#tool.warn(`Circular ${target} <- ${name} dependency dropped.`);
        continue;
      }
      const own = yield* this.#update(name, scope);
      hasFailed ||= own === undefined;
      if (hasFailed && !this.#options.has("k")) return undefined;
      if (at >= rule.prerequisites.length) continue;
      const path = this.#locate(name) ?? name;
      prerequisites.push(path);
      if (age === undefined || this.#options.has("B") || (own ?? 0) > age) newer.push(path);
    }
    if (hasFailed) return undefined;
    const isAlwaysDue = this.#options.has("B") || (rule.isIndependent && prerequisites.length === 0);
    if (age !== undefined && newer.length === 0 && !isAlwaysDue) return age;
    if (rule.recipe.length === 0) return age ?? Infinity;
    const stem = rule.stem ?? target.replace(/\.[^./]*$/, "");
    const variables = automaticVariables(target, stem, prerequisites, newer, rule.orderOnly);
    if (!(yield* this.#recipes.run(target, rule.recipe, scope.with(variables)))) {
      const isHalfMade = this.#makefile.rules.explicit.has(".DELETE_ON_ERROR") && this.#ageOf(target) !== age;
      if (isHalfMade) yield* this.#tool.warn(`*** Deleting file '${target}'`);
      if (isHalfMade) attempt(() => this.#tool.process.files.unlink(target));
      return undefined;
    }
    // A file that its recipe left alone makes nothing out of date. One that it wrote does, however coarse the clock.
    const fresh = age !== undefined && this.#ageOf(target) === age && !this.#options.has("n", "q") ? age : Infinity;
    for (const other of rule.alsoMakes ?? []) this.#ages.set(other, fresh);
    return fresh;
  }
}
