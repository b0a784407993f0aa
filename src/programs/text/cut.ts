import type { Task } from "../../worker/syscalls.ts";
import { quoteWord, UsageFailure } from "../kit/messages.ts";
import type { Reader } from "../kit/reader.ts";
import { asBytes, fromBytes } from "../kit/text.ts";
import { type Tool, utility } from "../kit/tool.ts";

/** From 0, without its end. */
export type Range = [start: number, end: number];

/** Parses a list such as `1,3-5,7-` into ranges that are sorted and do not overlap. */
export function parseRanges(list: string): Range[] {
  const ranges = list.split(/[, ]/).map((item): Range => {
    const [, first, dash, last] = /^(\d*)(-?)(\d*)$/.exec(item) ?? [];
    if (!(first || last)) throw new UsageFailure(`invalid field or position ${quoteWord(item)}`);
    const range: Range = [Number(first || 1) - 1, last ? Number(last) : dash ? Infinity : Number(first)];
    if (range[0] < 0) throw new UsageFailure("fields and positions are numbered from 1");
    if (range[1] <= range[0]) throw new UsageFailure("invalid decreasing range");
    return range;
  });
  const merged: Range[] = [];
  for (const range of ranges.sort((left, right) => left[0] - right[0])) {
    const last = merged.at(-1);
    if (last && range[0] < last[1]) last[1] = Math.max(last[1], range[1]);
    else merged.push(range);
  }
  return merged;
}

function complement(ranges: readonly Range[]): Range[] {
  const bounds = [0, ...ranges.flat(), Infinity];
  return [...ranges, undefined]
    .map((_, index) => bounds.slice(2 * index, 2 * index + 2) as Range)
    .filter(([start, end]) => start < end);
}

function pickFields(line: string, ranges: readonly Range[], delimiter: string, joiner: string): string {
  let [text, field, at, isFirst] = ["", 0, 0, true];
  for (const range of ranges) {
    for (; field < range[1] && at <= line.length; field++) {
      const found = line.indexOf(delimiter, at);
      const end = found < 0 ? line.length : found;
      if (field >= range[0]) {
        text += isFirst ? line.slice(at, end) : joiner + line.slice(at, end);
        isFirst = false;
      }
      at = end + 1;
    }
  }
  return text;
}

export const cut = utility(function* (tool: Tool): Task<void> {
  const options = tool.options(
    "b|bytes= c|characters= d|delimiter= f|fields= n complement s|only-delimited output-delimiter= z|zero-terminated",
  );
  const [list, other] = ["b", "c", "f"].flatMap((key) => options.all(key));
  if (list === undefined) throw new UsageFailure("you must specify a list of bytes, characters, or fields");
  if (other !== undefined) throw new UsageFailure("only one list may be specified");
  const [byFields, skipsPlain] = [options.has("f"), options.has("s")];
  if (!byFields && options.has("d", "s"))
    throw new UsageFailure("a delimiter makes sense only when operating on fields");
  const delimiter = (options.get("d") ?? "\t") || "\0";
  if (asBytes(delimiter).length > 1) throw new UsageFailure("the delimiter must be a single character");
  const ranges = options.has("complement") ? complement(parseRanges(list)) : parseRanges(list);
  const joiner = options.get("output-delimiter") ?? (byFields ? delimiter : "");
  const end = options.has("z") ? "\0" : "\n";
  const convert = (line: string): string => {
    tool.spend(20 * ranges.length);
    if (joiner.length > 1) tool.ensureRoom(line.length * joiner.length);
    if (byFields)
      return line.includes(delimiter)
        ? pickFields(line, ranges, delimiter, joiner) + end
        : skipsPlain
          ? ""
          : line + end;
    const bytes = asBytes(line);
    return ranges.flatMap((range) => fromBytes(bytes.slice(...range)) || []).join(joiner) + end;
  };
  yield* tool.eachInput(options.operands, function* (reader: Reader): Task<void> {
    reader.delimiter = end;
    if (delimiter !== end) return yield* reader.mapLines(convert);
    // Lines are then the fields of one record.
    const lines = yield* reader.allLines();
    if (lines.length > 0) yield* tool.print(ranges.flatMap((range) => lines.slice(...range)).join(joiner) + end);
  });
});
