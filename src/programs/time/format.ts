import { DAY_MS, spellOffset, type Zone } from "./zone.ts";

export interface Instant {
  readonly ms: number;
  /** Nanoseconds after `ms`. */
  readonly restNs?: number | undefined;
}

export const WEEKDAYS: readonly string[] = "Sunday Monday Tuesday Wednesday Thursday Friday Saturday".split(" ");
export const MONTHS: readonly string[] =
  "January February March April May June July August September October November December".split(" ");

const SHORTHANDS: Readonly<Record<string, string>> = {
  c: "%a %b %e %T %Y",
  D: "%m/%d/%y",
  F: "%Y-%m-%d",
  r: "%I:%M:%S %p",
  R: "%H:%M",
  T: "%H:%M:%S",
  x: "%m/%d/%y",
  X: "%H:%M:%S",
};

/** Counted from 0. */
function dayOfYear(date: Date): number {
  const start = new Date(0).setUTCFullYear(date.getUTCFullYear());
  return Math.floor((date.getTime() - start) / DAY_MS);
}

/** A number with its usual width and padding, or text. `local` shows the zone's clock in its UTC fields. */
function fieldOf(letter: string, local: Date): [value: number, width: number, padding?: string] | string | undefined {
  const [year, month, hour, weekday] = [
    local.getUTCFullYear(),
    local.getUTCMonth(),
    local.getUTCHours(),
    local.getUTCDay(),
  ];
  const sinceMonday = (weekday + 6) % 7;
  // An ISO week belongs to the year of its Thursday.
  const thursday = (): Date => new Date(local.getTime() + (3 - sinceMonday) * DAY_MS);
  const fields: Record<string, () => ReturnType<typeof fieldOf>> = {
    a: () => WEEKDAYS[weekday]?.slice(0, 3),
    A: () => WEEKDAYS[weekday],
    b: () => MONTHS[month]?.slice(0, 3),
    B: () => MONTHS[month],
    C: () => [Math.floor(year / 100), 2],
    d: () => [local.getUTCDate(), 2],
    e: () => [local.getUTCDate(), 2, " "],
    g: () => [thursday().getUTCFullYear() % 100, 2],
    G: () => [thursday().getUTCFullYear(), 4],
    H: () => [hour, 2],
    I: () => [hour % 12 || 12, 2],
    j: () => [dayOfYear(local) + 1, 3],
    k: () => [hour, 2, " "],
    l: () => [hour % 12 || 12, 2, " "],
    m: () => [month + 1, 2],
    M: () => [local.getUTCMinutes(), 2],
    n: () => "\n",
    p: () => (hour < 12 ? "AM" : "PM"),
    P: () => (hour < 12 ? "am" : "pm"),
    q: () => [Math.floor(month / 3) + 1, 1],
    S: () => [local.getUTCSeconds(), 2],
    t: () => "\t",
    u: () => [sinceMonday + 1, 1],
    U: () => [Math.floor((dayOfYear(local) + 7 - weekday) / 7), 2],
    V: () => [Math.floor(dayOfYear(thursday()) / 7) + 1, 2],
    w: () => [weekday, 1],
    W: () => [Math.floor((dayOfYear(local) + 7 - sinceMonday) / 7), 2],
    y: () => [year % 100, 2],
    Y: () => [year, 4],
    "%": () => "%",
  };
  return fields[letter === "h" ? "b" : letter]?.();
}

export const nanosecondsOf = ({ ms, restNs = 0 }: Instant): string =>
  String(Math.round((((ms % 1000) + 1000) % 1000) * 1e6) + restNs).padStart(9, "0");

/** GNU's strftime. */
export function formatTime(format: string, instant: Instant, zone: Zone): string {
  const { ms } = instant;
  const offsetMs = zone.offsetMs(ms);
  const local = new Date(ms + offsetMs);
  const convert = (whole: string, flags: string, digits: string, colons: string, letter: string): string => {
    if (letter === "N")
      return nanosecondsOf(instant)
        .slice(0, Number(digits || 9))
        .padEnd(Number(digits), "0");
    if (letter === "z")
      return (
        spellOffset(offsetMs, colons && ":").replace(colons.length === 3 ? ":00" : "", "") +
        (colons.length === 2 ? ":00" : "")
      );
    const shorthand = SHORTHANDS[letter];
    const special = letter === "Z" ? zone.nameAt(ms) : letter === "s" ? String(Math.floor(ms / 1000)) : undefined;
    const field = shorthand ? formatTime(shorthand, instant, zone) : (special ?? fieldOf(letter, local));
    if (field === undefined || colons) return whole;
    const [value, width, usual = "0"] = typeof field === "string" ? [field, 0, letter === "s" ? "0" : " "] : field;
    const padding = flags.includes("-") ? "" : flags.includes("_") ? " " : flags.includes("0") ? "0" : usual;
    const text = String(value).padStart(digits ? Number(digits) : width, padding);
    if (flags.includes("#") && "pZ".includes(letter)) return text.toLowerCase();
    return /[#^]/.test(flags) ? text.toUpperCase() : text;
  };
  return format.replace(/%([-_0^#+]{0,4})(\d{0,2})[EO]?(:{0,3})([A-Za-z%])/g, convert);
}
