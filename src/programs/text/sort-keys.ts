import { Failure, quoteWord } from "../kit/messages.ts";

/** What a key is compared by. Lines here have one character for each byte. */
export type KeyValue = string | number | { readonly rough: number; readonly digits: string } | readonly string[];

export interface Key {
  /** Letters such as n and r. */
  readonly modes: string;
  value(line: string): KeyValue;
  compare(left: KeyValue, right: KeyValue): number;
}

const MONTHS = ["JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC"];
const DECIMAL = /^[ \t]*(-?)0*(\d*)(?:\.(\d*))?([kKMGTPEZY]?)/;
const EXACT_DIGITS = 15;

const isBlank = (code: number): boolean => code === 32 || code === 9 || code === 10;

export const comparePlain = (left: KeyValue, right: KeyValue): number => (left === right ? 0 : left < right ? -1 : 1);

/** A number, with its digits if a double cannot hold them. */
function decimalOf(text: string): KeyValue {
  const [, sign, whole = "", fraction = ""] = DECIMAL.exec(text) as RegExpExecArray;
  const rough = Number(`${sign}0${whole}.${fraction}`);
  if (whole.length + fraction.length <= EXACT_DIGITS) return rough;
  return { rough, digits: `${String(whole.length).padStart(10)}${whole}${fraction.replace(/(?<!0)0+$/, "")}` };
}

function compareDecimals(left: KeyValue, right: KeyValue): number {
  if (typeof left === "number" && typeof right === "number") return left - right;
  const [first, second] = [left, right].map((each) =>
    typeof each === "number" ? { rough: each, digits: "" } : each,
  ) as [Long, Long];
  const areLong = first.digits !== "" && second.digits !== "";
  return (
    comparePlain(first.rough, second.rough) ||
    (areLong ? Math.sign(first.rough) * comparePlain(first.digits, second.digits) : 0)
  );
}

type Long = Extract<KeyValue, { rough: number }>;

/** Sizes are ordered by their unit first, which a large factor for each unit gives. */
function sizeOf(text: string): number {
  const [, sign, whole, fraction = "", unit = ""] = DECIMAL.exec(text) as RegExpExecArray;
  return Number(`${sign}0${whole}.${fraction}`) * 2 ** (100 * " KMGTPEZY".indexOf(unit.toUpperCase()));
}

/** What is no number comes first, then NaN, then the numbers. */
function floatOf(text: string): number {
  const [, sign, body = ""] = /^\s*([+-]?)(0x[\da-f]+|(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?|inf|nan)/i.exec(text) ?? [];
  if (body === "" || /^n/i.test(body)) return body === "" ? -Infinity : -Number.MAX_VALUE;
  return (sign === "-" ? -1 : 1) * Math.min(/^i/i.test(body) ? Infinity : Number(body), Number.MAX_VALUE / 2);
}

/** Rewrites a name so that the order of versions is the plain one: ~, then the end, letters, and all else. */
function versionRank(text: string): string {
  const rank = (character: string): string =>
    character === "~" ? "\x01" : String.fromCharCode(256 + character.charCodeAt(0));
  const ranked = text.replace(
    /(\D*)0*(\d*)/g,
    (whole: string, words: string, digits: string) =>
      whole && `${words.replace(/[^A-Za-z]/g, rank)}\x02${String.fromCharCode(digits.length)}${digits}`,
  );
  return `${ranked}\x02\0`;
}

function versionOf(text: string): string[] {
  const place = text === "" ? 0 : text === "." ? 1 : text === ".." ? 2 : text.startsWith(".") ? 3 : 4;
  let stem = text.length;
  for (
    let dot = text.lastIndexOf(".");
    dot > 0 && /^\.[A-Za-z~][A-Za-z\d~]*$/.test(text.slice(dot, stem));
    dot = text.lastIndexOf(".", dot - 1)
  )
    stem = dot;
  return [place + versionRank(text.slice(0, stem)), versionRank(text)];
}

function compareVersions(left: KeyValue, right: KeyValue): number {
  const [first, second] = [left, right] as [[string, string], [string, string]];
  return comparePlain(first[0], second[0]) || comparePlain(first[1], second[1]);
}

/** Equal keys stay together in a random order. */
function scrambled(text: string, seed: number): number {
  let hash = seed;
  for (let at = 0; at <= text.length; at++) hash = Math.imul(hash ^ (hash >>> 15) ^ text.charCodeAt(at), 0x2c1b3c6d);
  return hash ^ (hash >>> 13);
}

export function makeKey(modes: string, extract: (line: string) => string, seed: number): Key {
  const kinds = [...new Set(modes.match(/[ghMnRV]/g))];
  if (kinds.length > 1) throw new Failure(`options '-${kinds.join("")}' are incompatible`);
  const ignored = modes.includes("d") ? /[^A-Za-z\d \t]/g : modes.includes("i") ? /[^ -~]/g : undefined;
  const folds = modes.includes("f");
  const converters: Record<string, (text: string) => KeyValue> = {
    n: decimalOf,
    h: sizeOf,
    g: floatOf,
    V: versionOf,
    M: (text) => MONTHS.indexOf(text.trimStart().slice(0, 3).toUpperCase()),
    R: (text) => scrambled(text, seed),
  };
  const convert = converters[kinds[0] ?? ""];
  const compare = modes.includes("n") ? compareDecimals : modes.includes("V") ? compareVersions : comparePlain;
  const value = (line: string): KeyValue => {
    let text = extract(line);
    if (ignored) text = text.replace(ignored, "");
    if (folds) text = text.replace(/[a-z]+/g, (letters) => letters.toUpperCase());
    return convert ? convert(text) : text;
  };
  return { modes, value, compare: modes.includes("r") ? (left, right): number => compare(right, left) : compare };
}

export function skipBlanks(line: string, from: number): number {
  let at = from;
  while (isBlank(line.charCodeAt(at))) at++;
  return at;
}

/** Where the field after the first `count` starts. Without a separator, a field starts with its blanks. */
export function skipFields(line: string, count: number, separator?: string): number {
  let at = 0;
  for (let left = count; left > 0 && at < line.length; left--) {
    if (separator) at = line.indexOf(separator, at) + 1 || line.length + 1;
    else for (at = skipBlanks(line, at); at < line.length && !isBlank(line.charCodeAt(at)); ) at++;
  }
  return at;
}

/** A key such as `2.1,3nr`. One without modes takes the global ones. */
export function parseKey(text: string, globalModes: string, separator: string | undefined, seed: number): Key {
  const pattern = /^0*([1-9]\d*)(?:\.0*([1-9]\d*))?([bdfghiMnRrV]*)(?:,0*([1-9]\d*)(?:\.(\d+))?([bdfghiMnRrV]*))?$/;
  const [, first, firstOffset = 1, firstModes = "", last, lastOffset = 0, lastModes = ""] = pattern.exec(text) ?? [];
  if (!first) throw new Failure(`invalid field specification ${quoteWord(text)}`);
  const own = firstModes + lastModes;
  const [trimsStart, trimsEnd] = [firstModes, lastModes].map((modes) => (own ? modes : globalModes).includes("b"));
  const [fromField, fromOffset, toField, toOffset] = [first, firstOffset, last, lastOffset].map(Number) as [
    number,
    number,
    number,
    number,
  ];
  const locate = (line: string, field: number, trims = false): number => {
    const at = skipFields(line, field - 1, separator);
    return trims ? skipBlanks(line, at) : at;
  };
  const endOf = (line: string): number => {
    if (toOffset > 0) return locate(line, toField, trimsEnd) + toOffset;
    const at = skipFields(line, toField, separator);
    const isShort = separator && at === line.length && skipFields(line, toField - 1, separator) === at;
    return separator && !isShort ? at - 1 : at;
  };
  const extract = (line: string): string =>
    line.slice(locate(line, fromField, trimsStart) + fromOffset - 1, last ? endOf(line) : undefined);
  return makeKey(own || globalModes, extract, seed);
}
