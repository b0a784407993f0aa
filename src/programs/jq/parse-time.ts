import { Field, joinTime, splitTime } from "./calendar.ts";

const COMPOUNDS: Readonly<Record<string, string>> = {
  ...{ c: "%a %b %e %H:%M:%S %Y", D: "%m/%d/%y", x: "%m/%d/%y", F: "%Y-%m-%d", r: "%I:%M:%S %p", R: "%H:%M" },
  ...{ T: "%H:%M:%S", X: "%H:%M:%S", e: "%d", k: "%H", l: "%I", h: "%b", B: "%b", A: "%a", n: " ", t: " " },
};

/** The field, its least and greatest values, and what is taken from it. */
const NUMBERS: Readonly<Record<string, readonly [field: number, least: number, most: number, base: number]>> = {
  S: [Field.second, 0, 61, 0],
  M: [Field.minute, 0, 59, 0],
  H: [Field.hour, 0, 23, 0],
  I: [Field.hour, 1, 12, 0],
  d: [Field.day, 1, 31, 0],
  e: [Field.day, 1, 31, 0],
  j: [Field.day, 1, 366, 0],
  m: [Field.month, 1, 12, 1],
  Y: [Field.year, 0, 9999, 1900],
  y: [Field.year, 0, 99, 0],
};

const MONTHS = "january february march april may june july august september october november december".split(" ");
const WEEKDAYS = "sunday monday tuesday wednesday thursday friday saturday".split(" ");

/** C's `strptime`. Returns how much of the text it took, or undefined if that does not fit the format. */
export function parseTime(text: string, format: string, tm: DataView): number | undefined {
  let [at, isAfternoon] = [0, false];
  const set = (field: number, value: number): void => tm.setInt32(4 * field, value, true);
  const scan = (pattern: RegExp): string | undefined => {
    pattern.lastIndex = at;
    const found = pattern.exec(text)?.[0];
    at += found?.length ?? 0;
    return found;
  };
  const takeName = (field: number, names: readonly string[]): boolean => {
    const rest = text.slice(at, at + 9).toLowerCase();
    const index = names.findIndex((name) => rest.startsWith(name.slice(0, 3)));
    at += rest.startsWith(names[index] ?? "?") ? (names[index] as string).length : 3;
    set(field, index);
    return index >= 0;
  };
  const take = (letter: string): boolean => {
    const [field, least = 0, most = 0, base = 0] = NUMBERS[letter] ?? [];
    if (field !== undefined) {
      const number = Number(scan(most > 999 ? /\s*\d{1,4}/y : most > 99 ? /\s*\d{1,3}/y : /\s*\d{1,2}/y));
      set(field, letter === "I" ? number % 12 : letter === "y" && number < 69 ? number + 100 : number - base);
      return number >= least && number <= most;
    }
    if (letter === "b" || letter === "a")
      return takeName(letter === "b" ? Field.month : Field.weekday, letter === "b" ? MONTHS : WEEKDAYS);
    const pattern = { p: /[ap]m/iy, s: /\d+/y, z: /\s*(?:Z|[+-]\d\d(?::?\d\d)?)/y, Z: /\s*\S*/y, "%": /%/y }[letter];
    const found = pattern && scan(pattern);
    if (letter === "p") isAfternoon = /p/i.test(found ?? "");
    if (letter === "s") splitTime(Number(found), tm);
    return found !== undefined;
  };
  const expanded = format.replace(/%[-_0^EO]*(.)/g, (_, letter) => COMPOUNDS[letter] ?? `%${letter}`);
  for (const [piece] of expanded.matchAll(/%?./gs)) {
    if (/^\s/.test(piece)) scan(/\s*/y);
    else if (piece.length > 1 ? !take(piece.slice(1)) : text[at++] !== piece) return undefined;
  }
  if (isAfternoon && expanded.includes("%I")) set(Field.hour, tm.getInt32(4 * Field.hour, true) + 12);
  if (expanded.includes("%j")) joinTime(tm);
  return at;
}
