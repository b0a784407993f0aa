import { CHARACTER_CLASSES, matching, type Predicate } from "../kit/characters.ts";

export type Item =
  | { readonly kind: "character"; readonly character: string }
  | { readonly kind: "set"; readonly test: Predicate }
  | { readonly kind: "star" }
  | { readonly kind: "group"; readonly operator: string; readonly choices: readonly Item[][] };

/** Groups that nest deeper are plain text. */
const MAX_DEPTH = 32;
/** A longer bracket expression is plain text, so that a run of `[` is read in linear time. */
const MAX_SET_LENGTH = 1024;

const CLASSES = new Map([
  ...CHARACTER_CLASSES,
  ["ascii", matching(/\p{ASCII}/u)],
  ["word", matching(/[\p{Alphabetic}\p{Nd}_]/u)],
]);

const characterAt = (source: string, at: number): string => String.fromCodePoint(source.codePointAt(at) ?? 0);

/** Reads the bracket expression whose `[` is at `start`, if it is closed. */
function readSet(source: string, start: number, ignoreCase: boolean): [Predicate, end: number] | undefined {
  const isNegated = source[start + 1] === "!" || source[start + 1] === "^";
  const first = start + (isNegated ? 2 : 1);
  const ranges: [number, number][] = [];
  const classes: Predicate[] = [];
  let at = first;
  const take = (): number => {
    if (source[at] === "\\") at++;
    const character = characterAt(source, at);
    at += character.length;
    return character.codePointAt(0) as number;
  };
  while (source[at] !== "]" || at === first) {
    if (at >= source.length || at - start > MAX_SET_LENGTH) return undefined;
    // No backreference, which WebKit can fail to match under the u flag.
    const [whole, mark, name = "", closingMark] =
      (source[at] === "[" && /^\[([:=.])(\w+|.)([:=.])\]/u.exec(source.slice(at, at + 16))) || [];
    if (whole && mark === closingMark) {
      at += whole.length;
      const known = CLASSES.get(name);
      if (mark !== ":") ranges.push([name.codePointAt(0) as number, name.codePointAt(0) as number]);
      else if (known) classes.push(known);
      continue;
    }
    const low = take();
    const isRange = source[at] === "-" && source[at + 1] !== "]";
    if (isRange) at++;
    ranges.push([low, isRange ? take() : low]);
  }
  const inRange = (code: number): boolean => ranges.some(([low, high]) => code >= low && code <= high);
  const test = (code: number): boolean => {
    if (inRange(code)) return !isNegated;
    const text = String.fromCodePoint(code);
    const cases = ignoreCase ? [text.toLowerCase(), text.toUpperCase()] : [];
    const has = classes.some((known) => known(code)) || cases.some((each) => inRange(each.codePointAt(0) ?? 0));
    return has !== isNegated;
  };
  return [test, at + 1];
}

/** The positions of the `(` that are closed. */
function closedParentheses(source: string): Set<number> {
  const [open, closed] = [[] as number[], new Set<number>()];
  for (let at = 0; at < source.length; at++) {
    if (source[at] === "\\") at++;
    else if (source[at] === "(") open.push(at);
    else if (source[at] === ")") closed.add(open.pop() ?? -1);
  }
  return closed;
}

export function parsePattern(source: string, hasGroups: boolean, ignoreCase: boolean): Item[] {
  const closed = hasGroups && source.includes("(") ? closedParentheses(source) : undefined;
  const lastBracket = source.lastIndexOf("]");
  let at = 0;
  const readItems = (depth: number): Item[] => {
    const items: Item[] = [];
    for (let parentheses = 0; at < source.length; ) {
      let character = characterAt(source, at);
      if (depth > 0 && parentheses === 0 && "|)".includes(character)) break;
      const set = character === "[" && at < lastBracket ? readSet(source, at, ignoreCase) : undefined;
      at = set ? set[1] : at + character.length;
      if (set) items.push({ kind: "set", test: set[0] });
      else if (closed?.has(at) && "?*+@!".includes(character) && depth < MAX_DEPTH) {
        const choices: Item[][] = [];
        do {
          at++;
          choices.push(readItems(depth + 1));
        } while (source[at] === "|");
        at++;
        items.push({ kind: "group", operator: character, choices });
      } else if (character === "?") items.push({ kind: "set", test: (): boolean => true });
      else if (character === "*") {
        if (items.at(-1)?.kind !== "star") items.push({ kind: "star" });
      } else {
        if (character === "(") parentheses++;
        else if (character === ")") parentheses--;
        else if (character === "\\" && at < source.length) {
          character = characterAt(source, at);
          at += character.length;
        }
        items.push({ kind: "character", character });
      }
    }
    return items;
  };
  return readItems(0);
}

/** A pattern that matches exactly this text. */
export const escapePattern = (text: string): string => text.replace(/[\\*?[\]()|!@+^-]/g, "\\$&");
