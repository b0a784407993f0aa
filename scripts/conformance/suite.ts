import type { Page } from "playwright";

export interface Miss {
  readonly id: string;
  readonly reason: string;
  /** Why it does not count against the suite, if it does not. */
  readonly excuse?: string;
}

export type Score =
  { readonly passed: number; readonly misses: readonly Miss[]; readonly note?: string } | { readonly skipped: string };

/** A set of checks that is too slow for `npm test`, or needs files from outside the project. */
export interface Suite {
  readonly name: string;
  score(page: Page): Promise<Score>;
}
