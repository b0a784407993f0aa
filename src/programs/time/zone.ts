import { Failure, quoteWord } from "../kit/messages.ts";

export interface Zone {
  /** How far ahead of UTC the zone's clocks are. */
  offsetMs(ms: number): number;
  nameAt(ms: number): string;
}

const MINUTE_MS = 60_000;
export const DAY_MS = 86_400_000;
/** Each of these knows the abbreviations of its own part of the world. */
const LOCALES = ["en-US", "en-GB", "en-IN", "en-AU", "en-NZ", "en-ZA", "en-HK", "ja-JP"];
/** Abbreviations that no locale has. */
const OTHER_NAMES: Readonly<Record<string, string>> = {
  "Asia/Shanghai": "CST",
  "Asia/Taipei": "CST",
  "Asia/Seoul": "KST",
  "Europe/Moscow": "MSK",
};

export const fixedZone = (name: string, offsetMs: number): Zone => ({ offsetMs: () => offsetMs, nameAt: () => name });

export const UTC: Zone = fixedZone("UTC", 0);

/** Such as +0530, or +05:30 with a colon. */
export function spellOffset(offsetMs: number, separator = ""): string {
  const minutes = Math.floor(Math.abs(offsetMs) / MINUTE_MS);
  const [hours, rest] = [Math.floor(minutes / 60), minutes % 60].map((each) => String(each).padStart(2, "0"));
  return `${offsetMs < 0 ? "-" : "+"}${hours}${separator}${rest}`;
}

/** Reads `+5`, `-08:00` and the like. */
export function readOffset(text: string): number {
  const [hours = 0, minutes = 0, seconds = 0] = (text.match(/\d{1,2}/g) ?? []).map(Number);
  return (text.startsWith("-") ? -1 : 1) * ((hours * 60 + minutes) * MINUTE_MS + seconds * 1000);
}

/** A zone from the host's own database. */
function namedZone(timeZone: string): Zone {
  const formats = new Map<string, Intl.DateTimeFormat>();
  const label = (ms: number, locale: string, timeZoneName: "short" | "longOffset"): string => {
    const format = formats.get(locale + timeZoneName) ?? new Intl.DateTimeFormat(locale, { timeZone, timeZoneName });
    formats.set(locale + timeZoneName, format);
    return format.formatToParts(ms).find(({ type }) => type === "timeZoneName")?.value ?? "";
  };
  const offsetMs = (ms: number): number => readOffset(label(ms, "en-US", "longOffset").slice("GMT".length));
  const nameAt = (ms: number): string => {
    for (const locale of LOCALES) {
      const name = OTHER_NAMES[timeZone] ?? label(ms, locale, "short");
      if (/^[A-Z]+$/.test(name)) return name;
    }
    return spellOffset(offsetMs(ms)).replace(/00$/, "");
  };
  offsetMs(0);
  return { offsetMs, nameAt };
}

let recent: [name: string, zone: Zone] | undefined;

/** The zone that a value of TZ means. One that is not known is a `Failure`. */
export function zoneOf(variable: string | undefined): Zone {
  const name = variable?.replace(/^:/, "") ?? "";
  if (/^(Etc\/)?(UTC)?$/.test(name)) return UTC;
  const [, abbreviation, offset] =
    /^<?([A-Za-z]{3,9}|[+-]\d{2,4}(?=>))>?([+-]?\d{1,2}(?::\d\d){0,2})$/.exec(name) ?? [];
  if (abbreviation && offset) return fixedZone(abbreviation, -readOffset(offset));
  try {
    if (recent?.[0] !== name) recent = [name, namedZone(name)];
    return recent[1];
  } catch {
    throw new Failure(`unknown time zone ${quoteWord(name)}`);
  }
}
