import type { Task } from "../../worker/syscalls.ts";
import { orFail, UsageFailure } from "../kit/messages.ts";
import { parseChoice, parseCount } from "../kit/options.ts";
import { asBytes } from "../kit/text.ts";
import { type Tool, utility } from "../kit/tool.ts";
import { skipFields } from "./sort-keys.ts";

const SPEC = `c|count d|repeated D all-repeated=? group=? f|skip-fields= i|ignore-case s|skip-chars= u|unique
  z|zero-terminated w|check-chars=`;

export const uniq = utility(function* (tool: Tool): Task<void> {
  const options = tool.options(SPEC);
  const [input = "-", path = "-"] = options.expectOperands(0, 2);
  const fields = parseCount(options.get("f") ?? "0", "invalid number of fields to skip");
  const skipped = parseCount(options.get("s") ?? "0", "invalid number of bytes to skip");
  const most = options.has("w") ? parseCount(options.get("w") ?? "", "invalid number of bytes to compare") : undefined;
  const [counts, folds, isPartial, groups] = [
    options.has("c"),
    options.has("i"),
    options.has("f", "s", "w", "i"),
    options.has("group"),
  ];
  const printsAll = groups || options.has("D", "all-repeated");
  if (counts && printsAll) throw new UsageFailure("printing all duplicated lines and repeat counts is meaningless");
  const [keepsSingles, keepsRepeats] = [!options.has("d", "D", "all-repeated"), !options.has("u")];
  const spacing = groups
    ? parseChoice(options.get("group") || "separate", "--group", ["separate", "prepend", "append", "both"])
    : parseChoice(options.get("all-repeated") || "none", "--all-repeated", ["none", "prepend", "separate"]);
  const keyOf = (line: string): string => {
    const bytes = asBytes(line);
    const key = bytes.slice(skipFields(bytes, fields) + skipped).slice(0, most);
    return folds ? key.toLowerCase() : key;
  };
  const reader = tool.mustOpen(input);
  const output = path === "-" ? tool.out : orFail(path, () => tool.create(path));
  const delimiter = options.has("z") ? "\0" : "\n";
  reader.delimiter = delimiter;
  let [first, firstKey, count, hasPrinted] = ["", "", 0, false];
  const printFirst = (): void => {
    const isSpaced = spacing === "prepend" || spacing === "both" || (hasPrinted && spacing !== "none");
    output.write(`${isSpaced ? delimiter : ""}${counts ? `${String(count).padStart(7)} ` : ""}${first}${delimiter}`);
    hasPrinted = true;
  };
  // Unless the size of a group matters, its first line is printed at once.
  const printsAt = counts || !keepsRepeats ? 0 : keepsSingles ? 1 : 2;
  const endGroup = (): void => {
    if (printsAt === 0 && count > 0 && (count === 1 ? keepsSingles : keepsRepeats)) printFirst();
  };
  yield* reader.mapLines((line) => {
    const key = isPartial ? keyOf(line) : line;
    if (count === 0 || key !== firstKey) {
      endGroup();
      [first, firstKey, count] = [line, key, 0];
    }
    if (++count === printsAt) printFirst();
    if (count > 1 && printsAll) output.write(line + delimiter);
    return "";
  });
  endGroup();
  if (hasPrinted && (spacing === "append" || spacing === "both")) output.write(delimiter);
});
