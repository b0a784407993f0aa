import { type Instant, MONTHS, WEEKDAYS } from "./format.ts";
import { DAY_MS, fixedZone, readOffset, type Zone, zoneOf } from "./zone.ts";

const HOUR_MS = 3_600_000;
const LONGEST = 1000;
/** Hours ahead of UTC. */
const ZONES: ReadonlyMap<string, number> = new Map(
  Object.entries({
    ...{
      z: 0,
      ut: 0,
      utc: 0,
      gmt: 0,
      wet: 0,
      bst: 1,
      cet: 1,
      cest: 2,
      eet: 2,
      eest: 3,
      msk: 3,
      ist: 5.5,
      sgt: 8,
      jst: 9,
      kst: 9,
    },
    ...{ est: -5, edt: -4, cst: -6, cdt: -5, mst: -7, mdt: -6, pst: -8, pdt: -7, hst: -10, nzst: 12, nzdt: 13 },
  }),
);
/** Each unit as months, days and milliseconds. */
const UNITS: ReadonlyMap<string, readonly number[]> = new Map(
  Object.entries({
    ...{
      year: [12, 0, 0],
      month: [1, 0, 0],
      fortnight: [0, 14, 0],
      week: [0, 7, 0],
      day: [0, 1, 0],
      hour: [0, 0, HOUR_MS],
    },
    ...{ minute: [0, 0, 60_000], min: [0, 0, 60_000], second: [0, 0, 1000], sec: [0, 0, 1000] },
  }),
);
const ORDINALS: ReadonlyMap<string, number> = new Map(
  Object.entries({ last: -1, this: 0, next: 1, first: 1, third: 3, fourth: 4, fifth: 5 }),
);
const DAYS: ReadonlyMap<string, number> = new Map(Object.entries({ yesterday: -1, today: 0, now: 0, tomorrow: 1 }));

const indexOfName = (names: readonly string[], word: string): number =>
  word.length < 3 ? -1 : names.findIndex((name) => name.toLowerCase().startsWith(word.replace(/\.$/, "")));

/** What a date's text says. */
class Fields {
  year: number | undefined;
  month: number | undefined;
  day: number | undefined;
  clock: [hour: number, minute: number, second: number, nanoseconds: number] | undefined;
  offsetMs: number | undefined;
  weekday: [index: number, ordinal: number] | undefined;
  readonly relative = [0, 0, 0];

  setYear(text: string | undefined): void {
    if (text) this.year = Number(text) + (text.length !== 2 ? 0 : Number(text) < 69 ? 2000 : 1900);
  }

  /** False if there is a date already. */
  setDate(year: string | undefined, month: number, day: string | undefined): boolean {
    const isFirst = this.month === undefined;
    this.setYear(year);
    [this.month, this.day] = [month, Number(day)];
    return isFirst && month >= 0;
  }

  setClock(hours = "", minutes = "0", seconds = "0", fraction = "", half = ""): boolean {
    const [hour, isFirst] = [Number(hours), this.clock === undefined];
    this.clock = [
      half ? (hour % 12) + (half === "p" ? 12 : 0) : hour,
      Number(minutes),
      Number(seconds),
      Number(fraction.slice(0, 9).padEnd(9, "0")),
    ];
    return isFirst && (half ? hour >= 1 && hour <= 12 : hour < 24) && Number(minutes) < 60 && Number(seconds) < 60;
  }

  /** Reads a word, and the count before it. */
  addWord(count: number | undefined, word: string, isPast: boolean): boolean {
    const days = count === undefined ? DAYS.get(word) : undefined;
    const unit = days === undefined ? UNITS.get(word.replace(/s$/, "")) : [0, days, 0];
    const [weekday, zone] = [indexOfName(WEEKDAYS, word), count === undefined ? ZONES.get(word) : undefined];
    if (unit)
      for (const [index, size] of unit.entries())
        (this.relative[index] as number) += size * (count ?? 1) * (isPast ? -1 : 1);
    else if (weekday >= 0) this.weekday = [weekday, count ?? 0];
    else if (zone !== undefined) this.offsetMs = zone * HOUR_MS;
    else return false;
    return true;
  }
}

type Rule = readonly [RegExp, (fields: Fields, groups: (string | undefined)[]) => boolean];

const MONTH = "((?:jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)[a-z]*\\.?)";
const YEAR = "(?:[ ,-]*(\\d{4}|\\d\\d)(?![\\d:]| *[ap]m| *(?:year|month|week|day|hour|min|sec)))?";

/** Each is tried in turn at the start of what is left. */
const RULES: readonly Rule[] = [
  [
    /^(\d{1,4})-(\d\d?)-(\d\d?)(?:t(?=\d))?/,
    (fields, [year, month, day]) => fields.setDate(year, Number(month) - 1, day),
  ],
  [/^(\d{4})\/(\d\d?)\/(\d\d?)/, (fields, [year, month, day]) => fields.setDate(year, Number(month) - 1, day)],
  [/^(\d\d?)\/(\d\d?)(?:\/(\d{2,4}))?/, (fields, [month, day, year]) => fields.setDate(year, Number(month) - 1, day)],
  [
    /^(\d\d?)(?::(\d\d)(?::(\d\d))?)? *([ap])\.?m\b\.?/,
    (fields, [hour, minute, second, half]) => fields.setClock(hour, minute, second, "", half),
  ],
  [
    /^(\d\d?):(\d\d?)(?::(\d\d?)(?:[.,](\d+))?)?(?: *(?:utc|gmt)?([-+]) *(\d\d?:\d\d|\d{4}|\d\d?)(?!\d))?/,
    (fields, [hour, minute, second, fraction, sign, offset]) => {
      if (sign) fields.offsetMs = readOffset(sign + offset);
      return fields.setClock(hour, minute, second, fraction);
    },
  ],
  [
    new RegExp(`^(\\d\\d?)[ -]*${MONTH}${YEAR}`),
    (fields, [day, month = "", year]) => fields.setDate(year, indexOfName(MONTHS, month), day),
  ],
  [
    new RegExp(`^${MONTH}[ -]*(\\d\\d?)(?![\\d:])${YEAR}`),
    (fields, [month = "", day, year]) => fields.setDate(year, indexOfName(MONTHS, month), day),
  ],
  [
    /^(\d{4})(\d\d)(\d\d)(?!\d| *(?:sec|min))(?:t(?=\d))?/,
    (fields, [year, month, day]) => fields.setDate(year, Number(month) - 1, day),
  ],
  [
    /^(?:([-+]?) *(\d+(?:\.\d+)?) *|(last|this|next|first|third|fourth|fifth) +)?(?!(?<=\d *)(?:utc|gmt|z)\b)([a-z]+)\.?( +ago\b)?/,
    (fields, [sign = "", digits, ordinal = "", word = "", ago]) =>
      fields.addWord(digits ? Number(sign + digits) : ORDINALS.get(ordinal), word, Boolean(ago)),
  ],
  [
    /^(\d{1,4})(?!\d)/,
    (fields, [digits = ""]) => {
      if (fields.month === undefined || fields.year !== undefined || (!fields.clock && digits.length <= 2)) {
        return digits.length <= 2 ? fields.setClock(digits) : fields.setClock(digits.slice(0, -2), digits.slice(-2));
      }
      fields.setYear(digits);
      return true;
    },
  ],
];

function readFields(text: string): Fields | undefined {
  const fields = new Fields();
  for (let rest = text; rest !== ""; ) {
    const rule = RULES.find(([pattern]) => pattern.test(rest));
    const [whole = "", ...groups] = rule?.[0].exec(rest) ?? [];
    if (!rule?.[1](fields, groups)) return undefined;
    rest = rest.slice(whole.length).replace(/^[ ,]+/, "");
  }
  return fields;
}

function instantOf(fields: Fields, now: Instant, home: Zone): Instant | undefined {
  const zone = fields.offsetMs === undefined ? home : fixedZone("", fields.offsetMs);
  const { year, month, day, weekday, relative } = fields;
  const [months = 0, days = 0, ms = 0] = relative;
  const local = new Date(now.ms + zone.offsetMs(now.ms));
  const isSet =
    fields.clock || month !== undefined || weekday || (fields.offsetMs !== undefined && !relative.some(Boolean));
  const [hour, minute, second, nanoseconds] = fields.clock ?? [0, 0, 0, 0];
  if (isSet) local.setUTCHours(hour, minute, second, Math.floor(nanoseconds / 1e6));
  if (month !== undefined) {
    local.setUTCFullYear(year ?? local.getUTCFullYear(), month, day);
    if (local.getUTCMonth() !== month) return undefined;
  } else if (weekday) {
    const [index, ordinal] = weekday;
    const ahead = (index - local.getUTCDay() + 7) % 7;
    local.setTime(local.getTime() + (ahead + 7 * (ordinal - +(ordinal > 0 && ahead > 0))) * DAY_MS);
  }
  const wall = local.setUTCMonth(local.getUTCMonth() + months, local.getUTCDate() + days);
  if (!(Math.abs(wall) + Math.abs(ms) < 8e15)) return undefined;
  const start = isSet || months || days ? wall - zone.offsetMs(wall - zone.offsetMs(wall)) : now.ms;
  return { ms: start + ms, restNs: isSet ? nanoseconds % 1e6 : now.restNs };
}

/** The dates of GNU's `date -d`. Undefined for text that is not one. */
export function parseDate(source: string, now: Instant, zone: Zone): Instant | undefined {
  if (source.length > LONGEST) return undefined;
  const [, ownZone, text = ""] = /^\s*(?:TZ="([^"]*)")?(.*)$/s.exec(source) ?? [];
  const [, seconds, fraction = ""] = /^@([-+]?\d{1,12})(?:[.,](\d+))?$/.exec(text.trim()) ?? [];
  if (seconds) {
    const nanoseconds = Number(fraction.slice(0, 9).padEnd(9, "0")) * (seconds.startsWith("-") ? -1 : 1);
    const ms = Math.floor(nanoseconds / 1e6);
    return { ms: Number(seconds) * 1000 + ms, restNs: nanoseconds - ms * 1e6 };
  }
  const fields = readFields(text.toLowerCase().replace(/\s+/g, " ").trim() || "0");
  return fields && instantOf(fields, now, ownZone === undefined ? zone : zoneOf(ownZone));
}
