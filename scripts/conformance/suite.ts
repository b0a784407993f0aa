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
  /** So slow that it runs only when it is named. */
  readonly isOptIn?: boolean;
  score(page: Page): Promise<Score>;
}

/** Scores checks that each give a reason if they fail. */
export function scoreChecks(checks: Record<string, string | false>, note: string): Score {
  const misses = Object.entries(checks).flatMap(([id, reason]) => (reason ? [{ id, reason }] : []));
  return { passed: Object.keys(checks).length - misses.length, misses, note };
}
