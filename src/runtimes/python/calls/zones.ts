// The two ways to describe a time zone: a TZif file (RFC 8536), and the rule that POSIX defines for TZ.

export interface Period {
  /** Seconds ahead of UTC. */
  readonly offset: number;
  readonly isSummer: boolean;
  readonly name: string;
}

/** Takes seconds since 1970. */
export type Zone = (seconds: number) => Period;

const HEADER_BYTES = 44;
const DAY_MS = 86_400_000;

/** Reads one of the library's own files, which scripts/build/python-zones.ts writes with no rule at their end. */
export function readTzif(bytes: Uint8Array): Zone {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  // The block of version 1 has one period and one byte of names.
  const start = 2 * HEADER_BYTES + 7;
  const [count, kinds] = [view.getUint32(start - 12), view.getUint32(start - 8)];
  const indexesAt = start + 8 * count;
  const namesAt = indexesAt + count + 6 * kinds;
  const periods = Array.from({ length: kinds }, (_, kind): Period => {
    const at = indexesAt + count + 6 * kind;
    const nameAt = namesAt + view.getUint8(at + 5);
    const name = String.fromCharCode(...bytes.subarray(nameAt, bytes.indexOf(0, nameAt)));
    return { offset: view.getInt32(at), isSummer: view.getUint8(at + 4) === 1, name };
  });
  return (seconds) => {
    let [passed, most] = [0, count];
    while (passed < most) {
      const middle = (passed + most) >> 1;
      if (view.getBigInt64(start + 8 * middle) <= seconds) passed = middle + 1;
      else most = middle;
    }
    return periods[passed === 0 ? 0 : view.getUint8(indexesAt + passed - 1)] as Period;
  };
}

const NAME = "([A-Za-z]{3,16}|<[-+A-Za-z\\d]{3,16}>)";
const TIME = "([-+]?\\d{1,3}(?::\\d\\d?){0,2})";
const CHANGE = `,(M\\d\\d?\\.\\d\\.\\d|J?\\d{1,3})(?:/${TIME})?`;
const RULE = new RegExp(`^${NAME}${TIME}?(?:${NAME}${TIME}?(?:${CHANGE}${CHANGE})?)?`);

function secondsOf(time: string): number {
  const [hours = 0, minutes = 0, seconds = 0] = time.split(":").map((part) => Math.abs(Number(part)));
  return (time.startsWith("-") ? -1 : 1) * (3600 * hours + 60 * minutes + seconds);
}

/** The midnight, as if in UTC, of "M3.5.0" (March's last Sunday), "J60" (never 29 February) or "59" (from 0). */
function midnightOf(day: string, year: number): number {
  if (day.startsWith("J")) {
    const usual = new Date(Date.UTC(2001, 0, Number(day.slice(1))));
    return Date.UTC(year, usual.getUTCMonth(), usual.getUTCDate()) / 1000;
  }
  if (!day.startsWith("M")) return Date.UTC(year, 0, Number(day) + 1) / 1000;
  const [month = 1, week = 1, weekday = 0] = day.slice(1).split(".").map(Number);
  const first = Date.UTC(year, month - 1);
  const ms = first + (((weekday - new Date(first).getUTCDay() + 7) % 7) + 7 * (week - 1)) * DAY_MS;
  return (ms < Date.UTC(year, month) ? ms : ms - 7 * DAY_MS) / 1000;
}

/** As on Linux, text that is no rule means UTC, by the name that the text starts with. */
export function readRule(rule: string): Zone {
  const [, name = "", behind, summerName, summerBehind, ...changes] = RULE.exec(rule) ?? [];
  const [startDay = "M3.2.0", startTime = "2", endDay = "M11.1.0", endTime = "2"] = changes;
  const unquoted = (text: string): string => text.replace(/[<>]/g, "");
  const winter: Period = { offset: 0 - secondsOf(behind ?? "0"), isSummer: false, name: unquoted(name) };
  if (!summerName || !behind) return () => winter;
  const offset = summerBehind ? 0 - secondsOf(summerBehind) : winter.offset + 3600;
  const summer: Period = { offset, isSummer: true, name: unquoted(summerName) };
  return (seconds) => {
    const year = new Date(seconds * 1000).getUTCFullYear();
    const start = midnightOf(startDay, year) + secondsOf(startTime) - winter.offset;
    const end = midnightOf(endDay, year) + secondsOf(endTime) - summer.offset;
    // South of the equator, summer spans the new year.
    const isSummer = start < end ? seconds >= start && seconds < end : seconds >= start || seconds < end;
    return isSummer ? summer : winter;
  };
}
