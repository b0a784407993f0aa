import type { Regex } from "../regex/regex.ts";

export type Address =
  | { readonly type: "line"; readonly line: number }
  | { readonly type: "step"; readonly line: number; readonly step: number }
  | { readonly type: "last" }
  /** Without a pattern, it uses the last one used. */
  | { readonly type: "match"; readonly regex: Regex | undefined }
  // Only a range can end with these.
  | { readonly type: "more"; readonly count: number }
  | { readonly type: "multiple"; readonly count: number };

/** Text, the number of a group, or one of `\U`, `\L`, `\E`, `\u` and `\l`. */
export type Piece = string | number | { readonly changeCase: string };

export interface Substitution {
  readonly regex: Regex | undefined;
  readonly pieces: readonly Piece[];
  readonly occurrence: number;
  readonly isGlobal: boolean;
  readonly prints: boolean;
  readonly evaluates: boolean;
}

export interface Command {
  readonly first: Address | undefined;
  readonly last: Address | undefined;
  readonly isNegated: boolean;
  readonly letter: string;
  /** A text, label, file name or number. */
  text: string;
  /** Where a branch, or a block that is not selected, goes on. */
  target: number;
  substitution: Substitution | undefined;
  translation: ReadonlyMap<string, string> | undefined;
  /** While its range is open: the line at which it opened. */
  openedAt: number | undefined;
  /** Whether a range that starts at a line number has closed. */
  isSpent: boolean;
}
