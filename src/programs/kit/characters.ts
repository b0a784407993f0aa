/** Tells whether a code point is of some kind. */
export type Predicate = (code: number) => boolean;

export const matching =
  (pattern: RegExp): Predicate =>
  (code: number): boolean =>
    pattern.test(String.fromCodePoint(code));

/** POSIX's classes, as in a UTF-8 locale. */
export const CHARACTER_CLASSES: ReadonlyMap<string, Predicate> = new Map(
  Object.entries({
    alpha: /(?![0-9])[\p{Alphabetic}\p{Nd}]/u,
    digit: /[0-9]/,
    alnum: /[\p{Alphabetic}\p{Nd}]/u,
    upper: /\p{Uppercase}/u,
    lower: /\p{Lowercase}/u,
    space: /(?![\u0085\u00a0\u2007\u202f])\p{White_Space}/u,
    blank: /(?![\u00a0\u2007\u202f])[\t\p{Zs}]/u,
    punct: /(?!\p{Alphabetic})[\p{P}\p{S}\p{M}\p{No}\u00a0]/u,
    print: /[^\p{Cc}\p{Cs}\p{Cn}\u2028\u2029]/u,
    graph: /[^\p{Cc}\p{Cs}\p{Cn}\p{White_Space}]|\u00a0/u,
    cntrl: /[\p{Cc}\u2028\u2029]/u,
    xdigit: /[0-9A-Fa-f]/,
  }).map(([name, pattern]) => [name, matching(pattern)]),
);

/** C's escapes of one letter, such as `\t`. */
export const LETTER_ESCAPES: Readonly<Record<string, string>> = {
  a: "\x07",
  b: "\b",
  f: "\f",
  n: "\n",
  r: "\r",
  t: "\t",
  v: "\v",
};

/** The letter of a character's escape, if it has one. */
export const escapeLetterOf = (character: string): string | undefined =>
  Object.keys(LETTER_ESCAPES).find((letter) => LETTER_ESCAPES[letter] === character);

/** As C's `toupper` on each character: one that would become two, as ß does, stays. */
export function upperCase(text: string): string {
  const upper = text.toUpperCase();
  if (upper.length === text.length) return upper;
  return text.replace(/./gsu, (each) => (each.toUpperCase().length === each.length ? each.toUpperCase() : each));
}
