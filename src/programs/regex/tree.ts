import type { CharacterSet } from "./character-set.ts";

/** What comes before or after a position. */
export const Side = { edge: 0, newline: 1, word: 2, other: 3 } as const;

/** A test of a position: bit `4 * before + after` says whether it holds between those sides. */
export type Assertion = number;

function assertion(holds: (before: number, after: number) => boolean): Assertion {
  let bits = 0;
  for (let index = 0; index < 16; index++) if (holds(index >> 2, index & 3)) bits |= 1 << index;
  return bits;
}

export const Assertions = {
  textStart: assertion((before) => before === Side.edge),
  textEnd: assertion((_, after) => after === Side.edge),
  lineStart: assertion((before) => before <= Side.newline),
  lineEnd: assertion((_, after) => after <= Side.newline),
  wordStart: assertion((before, after) => before !== Side.word && after === Side.word),
  wordEnd: assertion((before, after) => before === Side.word && after !== Side.word),
  boundary: assertion((before, after) => (before === Side.word) !== (after === Side.word)),
  noBoundary: assertion((before, after) => (before === Side.word) === (after === Side.word)),
  noWordBefore: assertion((before) => before !== Side.word),
  noWordAfter: assertion((_, after) => after !== Side.word),
} as const;

export const holds = (test: Assertion, before: number, after: number): boolean =>
  ((test >> (4 * before + after)) & 1) === 1;

/** A parsed pattern. */
export type Node =
  | { readonly type: "character"; readonly code: number }
  | { readonly type: "set"; readonly set: CharacterSet }
  | { readonly type: "assert"; readonly test: Assertion }
  | { readonly type: "sequence"; readonly items: readonly Node[] }
  | { readonly type: "choice"; readonly items: readonly Node[] }
  | {
      readonly type: "repeat";
      readonly body: Node;
      readonly least: number;
      readonly most: number;
      readonly isLazy: boolean;
    }
  | { readonly type: "group"; readonly body: Node; readonly index: number }
  | { readonly type: "reference"; readonly index: number; readonly ignoresCase: boolean }
  | { readonly type: "atomic"; readonly body: Node }
  | { readonly type: "look"; readonly body: Node; readonly isBehind: boolean; readonly isNegated: boolean }
  | { readonly type: "keep" };

export const sequence = (items: readonly Node[]): Node =>
  items.length === 1 ? (items[0] as Node) : { type: "sequence", items };

export const choice = (items: readonly Node[]): Node =>
  items.length === 1 ? (items[0] as Node) : { type: "choice", items };

export const asserting = (test: Assertion): Node => ({ type: "assert", test });

const itemsOf = (node: Node): readonly Node[] => (node.type === "sequence" ? node.items : [node]);

/** The longest run of characters that every match contains, and whether the pattern is nothing else. */
export function requiredText(node: Node): { text: string; isWhole: boolean } {
  let [best, run, isWhole] = ["", "", true];
  const visit = (item: Node): void => {
    if (item.type === "sequence") item.items.forEach(visit);
    else if (item.type === "character") {
      run += String.fromCodePoint(item.code);
      if (run.length > best.length) best = run;
    } else if (item.type === "group") {
      isWhole = false;
      visit(item.body);
    } else [run, isWhole] = ["", false];
  };
  visit(node);
  return { text: best, isWhole };
}

/** Work that yields every few milliseconds, where a caller that can pause may do so. */
export type Stages<Result> = Generator<void, Result, void>;

const ALTERNATIVES_PER_STAGE = 500;

/** A choice in which alternatives share their first few characters, so that a list of words costs no more than one. */
export function* mergePrefixes(alternatives: readonly Node[], depth = 0): Stages<Node> {
  const rest = (node: Node): Node => sequence(itemsOf(node).slice(depth));
  if (alternatives.length === 1 || depth === 16) return choice(alternatives.map(rest));
  const merged: Node[] = [];
  const byNext = new Map<Node, Node[]>();
  for (const [index, alternative] of alternatives.entries()) {
    const next = itemsOf(alternative)[depth];
    if (next?.type !== "character" && next?.type !== "set") merged.push(rest(alternative));
    else byNext.get(next)?.push(alternative) ?? byNext.set(next, [alternative]);
    if ((index + 1) % ALTERNATIVES_PER_STAGE === 0) yield;
  }
  for (const [next, sharing] of byNext) merged.push(sequence([next, yield* mergePrefixes(sharing, depth + 1)]));
  return choice(merged);
}
