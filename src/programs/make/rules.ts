import type { Variable } from "./variables.ts";
import { folderPart, isPattern, stemOf, withStem } from "./words.ts";

export interface RecipeLine {
  readonly text: string;
  readonly place: string;
}

export interface Rule {
  readonly prerequisites: readonly string[];
  /** Those after `|`, which must exist but never make the target out of date. */
  readonly orderOnly: readonly string[];
  readonly recipe: RecipeLine[];
  readonly stem?: string;
  /** Each `::` rule of a target runs by itself. */
  readonly isIndependent?: boolean;
  /** The other targets that one run of its recipe makes. */
  readonly alsoMakes?: readonly string[];
}

export interface PatternRule extends Rule {
  readonly targets: readonly string[];
}

/** Longer chains, such as from a grammar to C to an object, are rare, and each link multiplies the search. */
const MAX_CHAIN = 3;

export const normalName = (name: string): string => name.replace(/^(\.\/+)+(?=.)/, "");

/** All that the makefiles have said about targets. */
export class Rules {
  readonly explicit = new Map<string, Rule[]>();
  readonly patterns: PatternRule[] = [];
  /** By target or pattern. */
  readonly variables = new Map<string, Map<string, Variable>>();
  /** The files that ought to exist, since a rule names them. */
  readonly #mentioned = new Set<string>();

  add(target: string, rule: Rule): void {
    if (!this.explicit.get(target)?.push(rule)) this.explicit.set(target, [rule]);
    for (const name of [target, ...rule.prerequisites]) this.#mentioned.add(name);
  }

  /** Whether a special target such as `.PHONY` names this one. One with no prerequisites may mean all. */
  marks(special: string, target: string, emptyMeansAll = false): boolean {
    const isNamed = ({ prerequisites }: Rule): boolean =>
      (emptyMeansAll && prerequisites.length === 0) || prerequisites.some((name) => stemOf(name, target) !== undefined);
    return this.explicit.get(special)?.some(isNamed) ?? false;
  }

  /** The pattern rule with the shortest stem whose prerequisites are there, or else can be made by other such rules. */
  findImplicit(target: string, exists: (name: string) => boolean, used: readonly PatternRule[] = []): Rule | undefined {
    const candidates = this.patterns.flatMap((rule) =>
      used.includes(rule) ? [] : instancesOf(rule, target, used.length > 0),
    );
    candidates.sort(([, first], [, second]) => (first.stem?.length ?? 0) - (second.stem?.length ?? 0));
    const isThere = (name: string): boolean => this.#mentioned.has(name) || exists(name);
    const direct = candidates.find(([, { prerequisites }]) => prerequisites.every(isThere));
    if (direct || used.length >= MAX_CHAIN) return direct?.[1];
    return candidates.find(([rule, { prerequisites }]) =>
      prerequisites.every((name) => isThere(name) || this.findImplicit(name, exists, [...used, rule])),
    )?.[1];
  }
}

/** A pattern with no slash matches a file's name in any folder, and the folder then goes before each prerequisite. */
function instancesOf(rule: PatternRule, target: string, isInChain: boolean): [PatternRule, Rule][] {
  return rule.targets.flatMap((pattern) => {
    const folder = pattern.includes("/") ? "" : folderPart(target);
    const stem = stemOf(pattern, target.slice(folder.length));
    if (!stem || rule.recipe.length === 0 || (pattern === "%" && isInChain)) return [];
    const fill = (name: string): string => (isPattern(name) ? folder + withStem(name, stem) : name);
    const names = {
      prerequisites: rule.prerequisites.map(fill),
      orderOnly: rule.orderOnly.map(fill),
      alsoMakes: rule.targets.map(fill),
    };
    return [[rule, { ...names, recipe: rule.recipe, stem: folder + stem }]];
  });
}
