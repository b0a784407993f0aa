import type { GuestMemory } from "../../runtimes/wasi/guest-memory.ts";
import type { Clock } from "../../worker/syscalls.ts";

/** The fields of C's `struct tm`, which are 32-bit numbers. */
export const Field = { second: 0, minute: 1, hour: 2, day: 3, month: 4, year: 5, weekday: 6, zone: 10 } as const;

const DAY_MS = 86_400_000;

/** Fills in a `struct tm`, in UTC. */
export function splitTime(seconds: number, tm: DataView): void {
  const date = new Date(seconds * 1000);
  const newYear = new Date(date).setUTCMonth(0, 1);
  const clock = [date.getUTCSeconds(), date.getUTCMinutes(), date.getUTCHours()];
  const day = [date.getUTCDate(), date.getUTCMonth(), date.getUTCFullYear() - 1900, date.getUTCDay()];
  for (const [field, value] of [...clock, ...day, (date.getTime() - newYear) / DAY_MS, 0, 0].entries())
    tm.setInt32(4 * field, value, true);
}

/** As `timegm`: -1 if the time is out of range. */
export function joinTime(tm: DataView): number {
  const get = (field: number): number => tm.getInt32(4 * field, true);
  const midnight = new Date(0).setUTCFullYear(get(Field.year) + 1900, get(Field.month), get(Field.day)) / 1000;
  const seconds = midnight + 3600 * get(Field.hour) + 60 * get(Field.minute) + get(Field.second);
  if (Number.isNaN(seconds)) return -1;
  splitTime(seconds, tm);
  return seconds;
}

/** These go around the gate, which carries only 32-bit answers. None of them waits. Local time is UTC. */
export function timeImports(clock: Clock, memory: () => GuestMemory): WebAssembly.ModuleImports {
  let zoneName = 0;
  const tmAt = (address: number): DataView => {
    const tm = memory().record(address, 44);
    tm.setUint32(4 * Field.zone, zoneName, true);
    return tm;
  };
  const split = (seconds: bigint, address: number): void => splitTime(Number(seconds), tmAt(address));
  const join = (address: number): bigint => BigInt(joinTime(tmAt(address)));
  return {
    ...{ gmtime_js: split, localtime_js: split, timegm_js: join, mktime_js: join },
    emscripten_date_now: (): number => clock.nowMs(),
    tzset_js(_offset: number, _hasSummerTime: number, name: number): void {
      new TextEncoder().encodeInto("UTC\0", memory().bytes(name, 4));
      zoneName = name;
    },
  };
}
