import { Failure } from "../kit/messages.ts";

/** Ends make. `place` is such as "Makefile:3". */
export class MakeFailure extends Failure {
  readonly place: string | undefined;

  constructor(message: string, place?: string) {
    super(`*** ${message}.  Stop.`);
    this.place = place;
  }
}

export const wordsOf = (text: string): string[] => text.match(/\S+/g) ?? [];

/**
 * What comes before a pattern's `%` and, if it has one, after it. Up to there, a backslash makes a `%` plain, and another
 * backslash before that makes the backslash plain.
 */
function splitPattern(pattern: string): [prefix: string, suffix?: string] {
  let prefix = "";
  let start = 0;
  for (let at = pattern.indexOf("%"); at >= 0; at = pattern.indexOf("%", start)) {
    let slashes = 0;
    while (pattern[at - slashes - 1] === "\\") slashes++;
    prefix += pattern.slice(start, at - Math.ceil(slashes / 2));
    start = at + 1;
    if (slashes % 2 === 0) return [prefix, pattern.slice(start)];
    prefix += "%";
  }
  return [prefix + pattern.slice(start)];
}

export const isPattern = (text: string): boolean => splitPattern(text)[1] !== undefined;

/** What the `%` of a pattern stands for in the word, if it matches. */
export function stemOf(pattern: string, word: string): string | undefined {
  const [prefix, suffix] = splitPattern(pattern);
  if (suffix === undefined) return prefix === word ? "" : undefined;
  const matches = word.length >= prefix.length + suffix.length && word.startsWith(prefix) && word.endsWith(suffix);
  return matches ? word.slice(prefix.length, word.length - suffix.length) : undefined;
}

export const withStem = (pattern: string, stem: string): string => splitPattern(pattern).join(stem);

/** A name that is no pattern, without the backslashes that say so. */
export const unescaped = (name: string): string => withStem(name, "%");

export function substitute(pattern: string, replacement: string, text: string): string {
  const replace = (word: string): string => {
    const stem = stemOf(pattern, word);
    if (stem === undefined) return word;
    return isPattern(pattern) ? withStem(replacement, stem) : unescaped(replacement);
  };
  return wordsOf(text).map(replace).filter(Boolean).join(" ");
}

/** With its slash, or empty. */
export const folderPart = (name: string): string => name.slice(0, name.lastIndexOf("/") + 1);

/** Where the bracket at `start` closes, or -1. */
export function closingOf(text: string, start: number): number {
  const closer = text[start] === "(" ? ")" : "}";
  for (let at = start, depth = 0; at < text.length; at++) {
    if (text[at] === text[start]) depth++;
    else if (text[at] === closer && --depth === 0) return at;
  }
  return -1;
}

/** The first of these characters that is outside every `$(...)`, or -1. With `skipsBrackets`, outside any brackets. */
export function findOutside(text: string, characters: string, from = 0, skipsBrackets = false): number {
  for (let at = from; at < text.length; at++) {
    if (characters.includes(text[at] as string)) return at;
    if (text[at] === "$") at++;
    else if (!skipsBrackets) continue;
    if (text[at] !== "(" && text[at] !== "{") continue;
    at = closingOf(text, at);
    if (at < 0) return -1;
  }
  return -1;
}

/** A function's arguments. The last one keeps its commas. */
export function splitArguments(text: string, most: number): string[] {
  const pieces: string[] = [];
  let start = 0;
  for (
    let comma = findOutside(text, ",", 0, true);
    comma >= 0 && pieces.length < most - 1;
    comma = findOutside(text, ",", start, true)
  ) {
    pieces.push(text.slice(start, comma));
    start = comma + 1;
  }
  return [...pieces, text.slice(start)];
}
