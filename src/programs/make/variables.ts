/** From the weakest to the strongest. An assignment cannot replace one of a stronger origin. */
const ORIGINS = ["default", "environment", "file", "command line", "override", "automatic"] as const;
export type Origin = (typeof ORIGINS)[number];

export interface Variable {
  readonly value: string;
  /** True if it is expanded at each use, as after `=`. */
  readonly isRecursive: boolean;
  readonly origin: Origin;
  /** For a target's `+=`: its value follows whatever the outer scope has at the time. */
  readonly extendsOuter?: boolean;
}

export const isStronger = (first: Origin, second: Origin): boolean => ORIGINS.indexOf(first) > ORIGINS.indexOf(second);

/** The makefile's variables, or over them a target's, a recipe's or a function's. */
export class Scope {
  readonly own: Map<string, Variable>;
  readonly outer: Scope | undefined;

  constructor(outer?: Scope, own = new Map<string, Variable>()) {
    this.outer = outer;
    this.own = own;
  }

  /** The makefile's own. */
  get outermost(): Scope {
    let scope: Scope = this;
    while (scope.outer) scope = scope.outer;
    return scope;
  }

  /** The scope that defines the name. */
  holderOf(name: string): Scope | undefined {
    let scope: Scope | undefined = this;
    while (scope && !scope.own.has(name)) scope = scope.outer;
    return scope;
  }

  find(name: string): Variable | undefined {
    return this.holderOf(name)?.own.get(name);
  }

  /** An inner scope with these plain values. */
  with(values: Iterable<readonly [string, string]>): Scope {
    const variables = Array.from(
      values,
      ([name, value]) => [name, { value, isRecursive: false, origin: "automatic" }] as const,
    );
    return new Scope(this, new Map(variables));
  }
}
