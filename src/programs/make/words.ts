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

/** What the `%` of a pattern stands for in the word, if it matches. */
export function stemOf(pattern: string, word: string): string | undefined {
  const at = pattern.indexOf("%");
  if (at < 0) return pattern === word ? "" : undefined;
  const suffix = pattern.slice(at + 1);
  const matches = word.length >= pattern.length - 1 && word.startsWith(pattern.slice(0, at)) && word.endsWith(suffix);
  return matches ? word.slice(at, word.length - suffix.length) : undefined;
}

export const withStem = (pattern: string, stem: string): string => pattern.replace("%", () => stem);

export function substitute(pattern: string, replacement: string, text: string): string {
  const replace = (word: string): string => {
    const stem = stemOf(pattern, word);
    return stem === undefined ? word : pattern.includes("%") ? withStem(replacement, stem) : replacement;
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
