import type { Task } from "../../../worker/syscalls.ts";
import { Failure, orFail, quoteIfNeeded, quoteWord } from "../../kit/messages.ts";
import { type Options, parseChoice } from "../../kit/options.ts";
import { utility } from "../../kit/tool.ts";
import { formatTime, type Instant } from "../../time/format.ts";
import { parseDate } from "../../time/parse.ts";
import { UTC, zoneOf } from "../../time/zone.ts";

const CLOCKS: Readonly<Record<string, string>> = { hours: "%H", minutes: "%R", date: "", seconds: "%T", ns: "%T,%N" };
const UNITS_PER_CHARACTER = 1000;

function formatOf(options: Options): string {
  const [operand] = options.expectOperands(0, 1);
  const key = options.last("I", "R", "rfc-3339");
  if (options.has("s")) throw new Failure("cannot set date: Operation not permitted");
  if (operand !== undefined && !operand.startsWith("+")) throw new Failure(`invalid date ${quoteWord(operand)}`);
  if (operand !== undefined && key) throw new Failure("multiple output formats specified");
  if (!key) return operand?.slice(1) ?? "%a %b %e %T %Z %Y";
  if (key === "R") return "%a, %d %b %Y %T %z";
  const clock =
    CLOCKS[parseChoice(options.get(key) || "date", key === "I" ? "--iso-8601" : `--${key}`, Object.keys(CLOCKS))];
  return clock ? `%F${key === "I" ? `T${clock}` : ` ${clock.replace(",", ".")}`}%:z` : "%F";
}

export const date = utility(function* (tool): Task<void> {
  const { env, files } = tool.process;
  const options = tool.options(
    "d|date= f|file= I|iso-8601=? R|rfc-email|rfc-2822 rfc-3339= r|reference= s|set= u|utc|universal",
  );
  const format = formatOf(options);
  const zone = options.has("u") ? UTC : zoneOf(env.TZ);
  const now: Instant = { ms: tool.process.clock.nowMs() };
  const [given, list, reference] = [options.get("d"), options.get("f"), options.get("r")];
  function* show(text: string | undefined, base = now): Task<void> {
    const instant = text === undefined ? base : parseDate(text, base, zone);
    tool.ensureRoom(60 * format.length);
    tool.process.charge(UNITS_PER_CHARACTER * (20 + format.length));
    yield* instant
      ? tool.print(`${formatTime(format, instant, zone)}\n`)
      : tool.complain(`invalid date ${quoteWord(text ?? "")}`);
  }
  if (list !== undefined) {
    const reader = tool.mustOpen(list);
    for (let line = yield* reader.line(); line !== undefined; line = yield* reader.line()) yield* show(line);
  } else if (reference !== undefined) {
    const { mtimeMs, mtimeRestNs } = orFail(quoteIfNeeded(reference), () => files.stat(reference));
    yield* show(undefined, { ms: mtimeMs, restNs: mtimeRestNs });
  } else yield* show(given);
});
