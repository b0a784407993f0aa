import type { Task } from "../../worker/syscalls.ts";
import { formatInteger } from "../kit/format-number.ts";
import { quoteWord, UsageFailure } from "../kit/messages.ts";
import { parseChoice, parseCount } from "../kit/options.ts";
import { type Tool, utility } from "../kit/tool.ts";
import { Regex } from "../regex/regex.ts";

const SPEC = `b|body-numbering= d|section-delimiter= f|footer-numbering= h|header-numbering= i|line-increment=
  l|join-blank-lines= n|number-format= p|no-renumber s|number-separator= v|starting-line-number= w|number-width=`;

export const nl = utility(function* (tool: Tool): Task<void> {
  const options = tool.options(SPEC);
  const styles = [options.get("f") ?? "n", options.get("b") ?? "t", options.get("h") ?? "n"].map((word) => {
    if (!/^([atn]$|p)/.test(word)) throw new UsageFailure(`invalid numbering style: ${quoteWord(word)}`);
    return word.startsWith("p") ? new Regex(word.slice(1), { syntax: "basic" }, tool) : word;
  });
  const mark = (options.get("d") ?? "\\").replace(/^.$/s, "$&:");
  const marks = mark ? [mark, mark.repeat(2), mark.repeat(3)] : [];
  const first = parseCount(options.get("v") ?? "1", "invalid starting line number", -Infinity);
  const step = parseCount(options.get("i") ?? "1", "invalid line number increment", -Infinity);
  const joined = parseCount(options.get("l") ?? "1", "invalid line number of blank lines", 1);
  const width = tool.claim(parseCount(options.get("w") ?? "6", "invalid line number field width", 1));
  const flags = { ln: "-", rn: "", rz: "0" }[
    parseChoice(options.get("n") ?? "rn", "--number-format", ["ln", "rn", "rz"])
  ];
  const separator = options.get("s") ?? "\t";
  let [style, next, blanks] = [styles[1], first, 0];
  const show = (line: string, isNumbered: boolean): string => {
    if (!isNumbered) return `${" ".repeat(width + separator.length)}${line}\n`;
    next += step;
    return `${formatInteger({ flags, width, precision: undefined, letter: "d" }, next - step)}${separator}${line}\n`;
  };
  const showIfMatching = function* (line: string, regex: Regex): Task<void> {
    tool.out.write(show(line, yield* regex.test(line)));
  };
  const convert = (line: string): string | Task<void> => {
    if (marks.includes(line)) {
      style = styles[marks.indexOf(line)];
      if (!options.has("p")) next = first;
      return "\n";
    }
    if (style instanceof Regex) return showIfMatching(line, style);
    blanks = line === "" ? blanks + 1 : 0;
    return show(line, style === "a" ? blanks % joined === 0 : style === "t" && line !== "");
  };
  yield* tool.eachInput(options.operands, (reader) => reader.mapLines(convert));
});
