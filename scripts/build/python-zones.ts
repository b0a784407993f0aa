import moment from "moment-timezone";

type Zone = NonNullable<ReturnType<typeof moment.tz.zone>>;

const YEAR_MS = 366 * 86_400_000;

/** The source does not mark summer time. It is taken to be a period of under a year, ahead of those around it. */
function isSummerTime({ offsets, untils, abbrs }: Zone, period: number): boolean {
  if (/^[AECMP][DWP]T$/.test(abbrs[period] ?? "")) return true;
  const [before, offset, after] = [-1, 0, 1].map((step) => offsets[period + step] ?? Number.NaN) as [
    number,
    number,
    number,
  ];
  const length = (untils[period] ?? Number.NaN) - (untils[period - 1] ?? Number.NaN);
  return offset < before && offset < after && length < YEAR_MS;
}

function header(transitions: number, types: number, nameBytes: number): Buffer {
  const bytes = Buffer.alloc(44);
  bytes.write("TZif2");
  for (const [index, count] of [transitions, types, nameBytes].entries()) bytes.writeUInt32BE(count, 32 + index * 4);
  return bytes;
}

/** A zone as a TZif file of version 2, with the smallest block that version 1 allows. */
function toTzif(zone: Zone): Uint8Array {
  const abbreviations = [...new Set(zone.abbrs)].map((name) => `${name}\0`);
  const names = abbreviations.join("");
  const records = zone.abbrs.map((name, period) => {
    const record = Buffer.alloc(6);
    record.writeInt32BE(Math.round(-60 * (zone.offsets[period] ?? 0)));
    record.set([Number(isSummerTime(zone, period)), `\0${names}`.indexOf(`\0${name}\0`)], 4);
    return record.toString("hex");
  });
  const types = [...new Set(records)];
  const untils = zone.untils.slice(0, -1);
  const times = Buffer.alloc(untils.length * 8);
  for (const [index, until] of untils.entries()) times.writeBigInt64BE(BigInt(Math.round(until / 1000)), index * 8);
  return Buffer.concat([
    header(0, 1, 1),
    Buffer.alloc(7),
    header(untils.length, types.length, names.length),
    times,
    Uint8Array.from(records.slice(1), (record) => types.indexOf(record)),
    Buffer.from(types.join(""), "hex"),
    Buffer.from(`${names}\n\n`),
  ]);
}

/** The IANA time zones, by name. */
export function timeZoneFiles(): [name: string, content: Uint8Array][] {
  return moment.tz.names().map((name) => [name, toTzif(moment.tz.zone(name) as Zone)]);
}
