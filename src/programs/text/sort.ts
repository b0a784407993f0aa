import type { Task } from "../../worker/syscalls.ts";
import { mergeSort } from "../kit/merge-sort.ts";
import { Failure, orFail, quoteWord } from "../kit/messages.ts";
import { type Options, parseChoice } from "../kit/options.ts";
import { asBytes, fromBytes } from "../kit/text.ts";
import { type Tool, utility } from "../kit/tool.ts";
import { comparePlain, type Key, type KeyValue, makeKey, parseKey, skipBlanks } from "./sort-keys.ts";

// The last three only tune how GNU's sort uses the machine.
const SPEC = `b|ignore-leading-blanks d|dictionary-order f|ignore-case g|general-numeric-sort i|ignore-nonprinting
  M|month-sort h|human-numeric-sort n|numeric-sort R|random-sort r|reverse V|version-sort sort= c C check=? k|key=
  m|merge o|output= s|stable t|field-separator= u|unique z|zero-terminated S|buffer-size= T|temporary-directory= parallel=`;

const SORTS = { "general-numeric": "g", "human-numeric": "h", month: "M", numeric: "n", random: "R", version: "V" };
const KEY_BYTES = 48;

function readKeys(tool: Tool, options: Options): Key[] {
  const named = options
    .all("sort")
    .map((word) => SORTS[parseChoice(word, "--sort", Object.keys(SORTS) as (keyof typeof SORTS)[])]);
  const modes = [...named, ...[..."bdfgiMhnRrV"].filter((mode) => options.has(mode))].join("");
  const separator = options.get("t")?.replace(/^\\0$/, "\0");
  if (separator !== undefined && asBytes(separator).length !== 1)
    throw new Failure(separator ? `multi-character tab ${quoteWord(separator)}` : "empty tab");
  const seed = new Int32Array(1);
  if (/R/.test(modes + options.all("k"))) tool.process.fillRandom(new Uint8Array(seed.buffer));
  const keys = options.all("k").map((text) => parseKey(text, modes, separator, seed[0] as number));
  if (keys.length > 0 || /^r?$/.test(modes)) return keys;
  return [
    makeKey(modes, modes.includes("b") ? (line): string => line.slice(skipBlanks(line, 0)) : String, seed[0] as number),
  ];
}

/** Finds each line's keys once, and returns what compares two lines by their places. */
function* prepare(
  tool: Tool,
  options: Options,
  keys: readonly Key[],
  lines: string[],
): Task<(left: number, right: number) => number> {
  const columns = keys.map((): KeyValue[] => []);
  for (const [index, text] of lines.entries()) {
    const line = asBytes(text);
    lines[index] = line;
    tool.claim(keys.length * (KEY_BYTES + line.length) + (line === text ? 0 : line.length));
    for (let at = 0; at < keys.length; at++) columns[at]?.push((keys[at] as Key).value(line));
    if (tool.spend(40 + keys.length * (200 + 10 * line.length))) yield* tool.pause();
  }
  const lastResort = keys.length > 0 && options.has("s", "u") ? 0 : options.has("r") ? -1 : 1;
  return (left: number, right: number): number => {
    for (let at = 0; at < keys.length; at++) {
      const column = columns[at] as KeyValue[];
      const order = (keys[at] as Key).compare(column[left] as KeyValue, column[right] as KeyValue);
      if (order !== 0) return order;
    }
    return lastResort && lastResort * comparePlain(lines[left] as string, lines[right] as string);
  };
}

export const sort = utility(function* (tool: Tool): Task<number> {
  const options = tool.options(SPEC);
  const keys = readKeys(tool, options);
  const delimiter = options.has("z") ? "\0" : "\n";
  const names = options.operands.length > 0 ? options.operands : ["-"];
  const lines: string[] = [];
  for (const name of names) {
    const reader = orFail(`cannot read: ${name}`, () => tool.open(name));
    reader.delimiter = delimiter;
    yield* reader.allLines(lines);
    reader.close();
  }
  const compare = yield* prepare(tool, options, keys, lines);
  const isUnique = options.has("u");
  const units =
    40 + 20 * keys.length + Math.floor(lines.reduce((sum, line) => sum + line.length, 0) / (1 + 8 * lines.length));
  if (options.has("c", "C", "check")) {
    for (let index = 1; index < lines.length; index++) {
      if (tool.spend(units)) yield* tool.pause();
      const order = compare(index - 1, index);
      if (order < 0 || (order === 0 && !isUnique)) continue;
      const isQuiet = options.has("C") || /^[qs]/.test(options.get("check") ?? "");
      if (!isQuiet) yield* tool.warn(`${names[0]}:${index + 1}: disorder: ${fromBytes(lines[index] as string)}`);
      return 1;
    }
    return 0;
  }
  const order = yield* mergeSort(
    tool,
    lines.map((_, index) => index),
    compare,
    units,
  );
  const path = options.get("o");
  const output = path === undefined ? tool.out : orFail(`open failed: ${path}`, () => tool.create(path));
  let previous = -1;
  for (const index of order) {
    if (!(isUnique && previous >= 0 && compare(previous, index) === 0))
      output.write(fromBytes(lines[index] as string) + delimiter);
    previous = index;
    if (tool.spend(2 * units)) yield* tool.pause();
  }
  return 0;
}, 2);
