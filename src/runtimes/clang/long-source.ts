// On Linux a `long` has 64 bits, and programs count on that. On wasm32 it has 32, and the libraries were built so. This
// respells a program's own source to use `long long`. The text has one character for each byte, as columns count bytes.

/** The library's names for `long`, and their twins for `long long`. */
const TWINS: ReadonlyMap<string, string> = new Map([
  ...[
    "labs",
    "ldiv",
    "ldiv_t",
    "lround",
    "lroundf",
    "lroundl",
    "lrint",
    "lrintf",
    "lrintl",
    "LONG_MAX",
    "LONG_MIN",
  ].map((name) => [name, name[0] + name] as const),
  ...["atol", "strtol", "strtoul", "wcstol", "wcstoul", "stol", "stoul"].map((name) => [name, `${name}l`] as const),
  ...["clz", "ctz", "ffs", "parity", "popcount", "clrsb"].map(
    (name) => [`__builtin_${name}l`, `__builtin_${name}ll`] as const,
  ),
  ...["sadd", "ssub", "smul", "uadd", "usub", "umul"].map(
    (name) => [`__builtin_${name}l_overflow`, `__builtin_${name}ll_overflow`] as const,
  ),
  ["ULONG_MAX", "ULLONG_MAX"],
  ["to_ulong", "to_ullong"],
  ["__LONG_MAX__", "__LONG_LONG_MAX__"],
  ["__SIZEOF_LONG__", "__SIZEOF_LONG_LONG__"],
]);

/** Each alternative also matches when it is left open, so that no text is read twice. */
const TOKEN = new RegExp(
  [
    /#[ \t]*include[ \t]*[<"][^\n>"]*[>"]?/,
    /\/\/(?:[^\\\n]|\\\r?\n|\\)*/,
    /\/\*[\s\S]*?(?:\*\/|$)/,
    /(?:u8|[uUL])?R"([^\s()\\]{0,16})\([\s\S]*?(?:\)\1"|$)/,
    /"(?:[^"\\\n]|\\\r?\n|\\.)*"?/,
    /'(?:[^'\\\n]|\\.)*'?/,
    /\.?\d(?:[eEpP][+-]|'?\w|\.)*/,
    /[\w$\x80-\xff]+/,
    /(?:\s|\\\r?\n)+/,
    /<<|[\s\S]/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "g",
);
const BLANK = /^(\s|\\|\/[/*])/;
/** The words that may stand between the two of `long long`, or between `long` and `double`. */
const SPECIFIER =
  /^(long|double|int|signed|unsigned|const|volatile|static|extern|typedef|register|constexpr|inline|_Complex)$/;
const LONG_NUMBER = /^((?:0[xX][\da-fA-F']+|0[bB][01']+|\d[\d']*)[uU]?)([lL])([uU]?)$/;
/** Its groups are the flags, the length and the conversion. */
const CONVERSION = /%%|(%[-+ #'$\d.*]*)(hh?|ll?|[jzt]|)([diouxXn])/g;

/** Whether the `long` at `at` is the only one in its run of specifiers, and so is 32 bits. */
function isPlainLong(words: readonly string[], at: number): boolean {
  for (const direction of [-1, 1]) {
    for (let other = at + direction; SPECIFIER.test(words[other] ?? ""); other += direction) {
      if (words[other] === "long" || words[other] === "double") return false;
    }
  }
  return true;
}

function widenWord(words: readonly string[], at: number): string {
  const word = words[at] as string;
  if (word === "long") return isPlainLong(words, at) ? "long long" : word;
  return TWINS.get(word) ?? word.replace(LONG_NUMBER, "$1$2$2$3");
}

/** `%ld` becomes `%lld`, but not in a string that is plainly printed as it is. */
function widenString(words: readonly string[], at: number): string {
  const word = words[at] as string;
  if (words[at - 1] === "<<" || /^f?puts$/.test(words[at - 2] ?? "")) return word;
  return word.replace(CONVERSION, (whole, flags, length, conversion) =>
    length === "l" ? `${flags}ll${conversion}` : whole,
  );
}

/** Keeps every line where it was. A source with no `long` keeps its formats too, since `%lu` there is for a size. */
export function widenSource(text: string): string {
  const tokens = text.match(TOKEN) ?? [];
  const words = tokens.filter((token) => !BLANK.test(token));
  let widened = words.map((_, at) => widenWord(words, at));
  if (widened.every((word, at) => word === words[at])) return text;
  widened = widened.map((word, at) => (word.startsWith('"') ? widenString(words, at) : word));
  let next = 0;
  return tokens.map((token) => (BLANK.test(token) ? token : widened[next++])).join("");
}

/** Whether a format in it may have a length that suits its argument only on Linux. */
export function mayMisformat(text: string, widened: string): boolean {
  return /%[-+ #'$\d.*]{0,20}ll?[diouxX]/.test(text) || (widened !== text && /printf|scanf/.test(text));
}

/** A conversion that the compiler would replace. Lines and columns count from 1. */
export interface FixIt {
  readonly line: number;
  readonly from: number;
  readonly to: number;
  readonly text: string;
}

/**
 * Gives each conversion the length that its argument has here. On Linux `%lu` suits a `size_t`, and an argument of the
 * wrong size does no harm to the next one. Here it would, so 64-bit lengths must match exactly.
 */
export function withLengthsFixed(text: string, fixIts: readonly FixIt[]): string {
  const whole = new RegExp(`^(?:${CONVERSION.source})$`);
  const lines = text.split("\n");
  // A template or a macro gives the same one many times. From the right, so that the columns of the rest stay true.
  const distinct = new Map(fixIts.map((fixIt) => [`${fixIt.line}:${fixIt.from}`, fixIt]));
  for (const { line, from, to, text: suggested } of [...distinct.values()].sort((a, b) => b.from - a.from)) {
    const source = lines[line - 1] ?? "";
    const [, flags, length, conversion] = whole.exec(source.slice(from - 1, to - 1)) ?? [];
    const [, , wanted] = whole.exec(suggested) ?? [];
    if (flags === undefined || wanted === undefined || (length === "ll") === (wanted === "ll")) continue;
    lines[line - 1] = source.slice(0, from - 1) + flags + wanted + conversion + source.slice(to - 1);
  }
  return lines.join("\n");
}
