import { readFileSync } from "node:fs";
import moment from "moment-timezone";

type Zone = NonNullable<ReturnType<typeof moment.tz.zone>>;

/** A line of IANA's source: minutes behind UTC in standard time, a rule, a name, and the local time of its end. */
type Line = [behind: string, rule: string, name: string, untilMs: string | null];

interface Period {
  readonly name: string;
  /** Minutes behind UTC. */
  readonly behind: number;
  readonly untilMs: number;
  readonly isSummer: boolean;
}

const MINUTE_MS = 60_000;
/** More than any offset, so that a line's end, which is in local time, can be told from a change of the clocks. */
const MARGIN_MS = 2 * 86_400_000;

/** By zone. A link has the name of its zone. */
const SOURCE: Record<string, Line[] | string> = JSON.parse(
  readFileSync("node_modules/tzdata/timezone-data.json", "utf8"),
).zones;

function linesOf(name: string): { behind: number; untilMs: number }[] {
  const lines = SOURCE[name];
  if (lines === undefined) throw new Error(`tzdata has no zone ${name}.`);
  if (typeof lines === "string") return linesOf(lines);
  return lines.map(([behind, , , until]) => ({
    behind: Number(behind),
    untilMs: until === null ? Number.POSITIVE_INFINITY : Number(until) + Number(behind) * MINUTE_MS,
  }));
}

/**
 * moment-timezone has the changes of the clocks worked out, but does not mark summer time. That is any time in which
 * the offset is not the standard one, which tzdata has. The standard one can change while the clocks do not.
 */
function periodsOf({ name: zone, abbrs, offsets, untils }: Zone): Period[] {
  const lines = linesOf(zone);
  return abbrs.flatMap((name, index) => {
    const behind = offsets[index] as number;
    const [fromMs, endMs] = [untils[index - 1] ?? Number.NEGATIVE_INFINITY, untils[index] as number];
    const first = lines.findIndex(({ untilMs }) => untilMs > Math.min(fromMs + MARGIN_MS, (fromMs + endMs) / 2));
    const last = Math.max(
      first,
      lines.findIndex(({ untilMs }) => untilMs >= endMs - MARGIN_MS),
    );
    return lines.slice(first, last + 1).map((line, at, all) => {
      const untilMs = at === all.length - 1 ? endMs : line.untilMs;
      return { name, behind, untilMs, isSummer: Number.isFinite(untilMs) && Math.abs(behind - line.behind) > 1 };
    });
  });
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
  const periods = periodsOf(zone);
  const records = periods.map(({ name, behind, isSummer }) => {
    const record = Buffer.alloc(6);
    record.writeInt32BE(Math.round(-60 * behind));
    record.set([Number(isSummer), `\0${names}`.indexOf(`\0${name}\0`)], 4);
    return record.toString("hex");
  });
  const types = [...new Set(records)];
  const untils = periods.slice(0, -1).map(({ untilMs }) => untilMs);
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
