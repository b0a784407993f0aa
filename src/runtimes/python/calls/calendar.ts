// C's `struct tm`: the second, minute, hour, day, month, year, weekday and day of the year, whether it is summer time,
// the offset from UTC, and a pointer to the zone's name.
import { Address } from "../engine/layout.ts";
import type { GuestMemory } from "../engine/memory.ts";
import type { Period } from "./zones.ts";

export const TM_IS_SUMMER = 32;
const TM_ZONE = 40;
const DAY_MS = 86_400_000;
/** The calendar repeats every 400 years, which takes dates past the range of a `Date`. */
const CYCLE = { years: 400, seconds: 146_097 * 86_400 };

/** Without a period the time is UTC, and the C library names the zone. */
export function writeTm(memory: GuestMemory, address: number, instant: bigint, period: Period | undefined): void {
  const seconds = instant + BigInt(period?.offset ?? 0);
  const cycles = seconds / BigInt(CYCLE.seconds);
  const date = new Date(Number(seconds - cycles * BigInt(CYCLE.seconds)) * 1000);
  const year = date.getUTCFullYear();
  const fields = [
    ...[date.getUTCSeconds(), date.getUTCMinutes(), date.getUTCHours(), date.getUTCDate(), date.getUTCMonth()],
    Math.max(-(2 ** 30), Math.min(year + Number(cycles) * CYCLE.years - 1900, 2 ** 30)),
    date.getUTCDay(),
    Math.floor((date.getTime() - Date.UTC(year, 0)) / DAY_MS),
    Number(period?.isSummer ?? false),
    period?.offset ?? 0,
  ];
  const tm = memory.struct(address, TM_ZONE);
  for (const [index, field] of fields.entries()) tm.setInt32(index * 4, field, true);
  if (!period) return;
  memory.bytes.set(new TextEncoder().encode(`${period.name}\0`), Address.zoneName);
  memory.setWord(address + TM_ZONE, Address.zoneName);
}

/** The seconds since 1970 of the date and time, as if they were in UTC. */
export function readTm(memory: GuestMemory, address: number): bigint | undefined {
  const field = (index: number): number => memory.word(address + index * 4);
  const cycles = Math.floor((field(5) + 1900 - 2000) / CYCLE.years);
  const ms = Date.UTC(field(5) + 1900 - cycles * CYCLE.years, field(4), field(3), field(2), field(1), field(0));
  return Number.isNaN(ms) ? undefined : BigInt(ms / 1000) + BigInt(cycles) * BigInt(CYCLE.seconds);
}
