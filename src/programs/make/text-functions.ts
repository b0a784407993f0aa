import { compareText } from "../kit/text.ts";
import { folderPart, MakeFailure, stemOf, substitute, wordsOf } from "./words.ts";

const eachWord =
  (change: (word: string) => string) =>
  (text: string): string =>
    wordsOf(text).map(change).filter(Boolean).join(" ");
const suffixOf = (word: string): string => /^\.[^./]*$/.exec(word.slice(Math.max(0, word.lastIndexOf("."))))?.[0] ?? "";
const matchesAny = (patterns: string, word: string): boolean =>
  wordsOf(patterns).some((pattern) => stemOf(pattern, word) !== undefined);

function numberOf(text: string, name: string, least: number): number {
  if (!/^\s*\d+\s*$/.test(text) || Number(text) < least)
    throw new MakeFailure(`invalid argument to '${name}' function: '${text}'`);
  return Number(text);
}

function join(first: string, second: string): string {
  const [heads, tails] = [wordsOf(first), wordsOf(second)];
  return Array.from(
    { length: Math.max(heads.length, tails.length) },
    (_, at) => (heads[at] ?? "") + (tails[at] ?? ""),
  ).join(" ");
}

/** The functions that depend only on their arguments, of which each takes as many as it has parameters. */
export const TEXT_FUNCTIONS: ReadonlyMap<string, (...texts: string[]) => string> = new Map(
  Object.entries<(...texts: string[]) => string>({
    subst: (from, to, text) => (from ? text.split(from).join(to) : text + to),
    patsubst: substitute,
    strip: eachWord(String),
    findstring: (wanted, text) => (text.includes(wanted) ? wanted : ""),
    filter: (patterns, text) => eachWord((word) => (matchesAny(patterns, word) ? word : ""))(text),
    "filter-out": (patterns, text) => eachWord((word) => (matchesAny(patterns, word) ? "" : word))(text),
    sort: (text) => [...new Set(wordsOf(text))].sort(compareText).join(" "),
    word: (place, text) => wordsOf(text)[numberOf(place, "word", 1) - 1] ?? "",
    wordlist: (first, last, text) =>
      wordsOf(text)
        .slice(numberOf(first, "wordlist", 1) - 1, numberOf(last, "wordlist", 0))
        .join(" "),
    words: (text) => String(wordsOf(text).length),
    firstword: (text) => wordsOf(text)[0] ?? "",
    lastword: (text) => wordsOf(text).at(-1) ?? "",
    dir: eachWord((word) => folderPart(word) || "./"),
    // These two keep the space beside a word of which nothing is left.
    notdir: (text) =>
      wordsOf(text)
        .map((word) => word.slice(folderPart(word).length))
        .join(" "),
    basename: (text) =>
      wordsOf(text)
        .map((word) => word.slice(0, word.length - suffixOf(word).length))
        .join(" "),
    suffix: eachWord(suffixOf),
    addsuffix: (suffix, text) => eachWord((word) => word + suffix)(text),
    addprefix: (prefix, text) => eachWord((word) => prefix + word)(text),
    join,
  }),
);
