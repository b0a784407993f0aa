import type { Task } from "../../worker/syscalls.ts";
import { Failure } from "../kit/messages.ts";
import { type Options, parseCount } from "../kit/options.ts";
import type { Reader } from "../kit/reader.ts";
import { asBytes, fromBytes } from "../kit/text.ts";
import { type Tool, utility } from "../kit/tool.ts";

// As in GNU's tools, a column here is a byte.

/** Calls `convert` with each byte, then with "" at the end of each file, and writes what it gives. */
function mapBytes(tool: Tool, names: readonly string[], convert: (byte: string) => string): Task<void> {
  return tool.eachInput(names, function* (reader: Reader): Task<void> {
    for (let text = yield* reader.text(); text; text = yield* reader.text()) {
      for (const byte of asBytes(text)) {
        const result = convert(byte);
        if (result) tool.out.write(fromBytes(result));
        if (tool.spend(40)) yield* tool.pause();
      }
    }
    tool.out.write(fromBytes(convert("")));
  });
}

export const fold = utility(function* (tool: Tool): Task<void> {
  const options = tool.options("b|bytes s|spaces w|width= #");
  const width = parseCount(options.get("w") ?? options.get("#") ?? "80", "invalid number of columns", 1);
  const [countsBytes, breaksAtBlanks] = [options.has("b"), options.has("s")];
  const advance = (column: number, byte: string): number => {
    if (countsBytes || byte >= " ") return column + 1;
    return byte === "\b"
      ? Math.max(0, column - 1)
      : byte === "\r"
        ? 0
        : byte === "\t"
          ? column + 8 - (column % 8)
          : column + 1;
  };
  let [line, column] = ["", 0];
  yield* mapBytes(tool, options.operands, (byte) => {
    let done = "";
    if (byte === "" || byte === "\n") {
      [done, line, column] = [line + byte, "", 0];
      return done;
    }
    while (advance(column, byte) > width && line !== "") {
      const end = (breaksAtBlanks && Math.max(line.lastIndexOf(" "), line.lastIndexOf("\t")) + 1) || line.length;
      done += `${line.slice(0, end)}\n`;
      line = line.slice(end);
      column = [...line].reduce(advance, 0);
    }
    line += byte;
    if (line.length % 4096 === 0) tool.ensureRoom(32 * line.length);
    column = advance(column, byte);
    return done;
  });
});

/** Returns what gives the tab stop after a column, if there is one. */
function tabStops(tool: Tool, options: Options): (column: number) => number | undefined {
  const words = [...options.all("t"), ...options.all("#")].flatMap((list) => list.split(/[, ]+/));
  const stops = words.map((word) => parseCount(word, "invalid tab size", 1));
  if (words.some((word) => word.startsWith("+"))) throw new Failure("a tab size that starts with + is not supported");
  if (stops.some((stop, at) => stop <= (stops[at - 1] ?? 0))) throw new Failure("tab sizes must be ascending");
  const size = tool.claim(stops.at(-1) ?? 8);
  return (column) => (stops.length > 1 ? stops.find((stop) => stop > column) : column + size - (column % size));
}

const afterByte = (column: number, byte: string): number =>
  byte === "\n" ? 0 : byte === "\b" ? Math.max(0, column - 1) : column + byte.length;

export const expand = utility(function* (tool: Tool): Task<void> {
  const options = tool.options("i|initial t|tabs= #");
  const stopAfter = tabStops(tool, options);
  const isInitialOnly = options.has("i");
  let [column, converts] = [0, true];
  yield* mapBytes(tool, options.operands, (byte) => {
    const start = column;
    if (byte === "\t" && converts) {
      column = stopAfter(column) ?? column + 1;
      return " ".repeat(column - start);
    }
    column = afterByte(column, byte);
    converts = byte === "\n" || (converts && (byte === " " || !isInitialOnly));
    return byte;
  });
});

export const unexpand = utility(function* (tool: Tool): Task<void> {
  const options = tool.options("a|all first-only t|tabs= #");
  const stopAfter = tabStops(tool, options);
  const convertsAll = options.has("a", "t") && !options.has("first-only");
  // A lone space before a stop becomes a tab only if more blanks follow it.
  let [column, converts, spaces, hasLoneSpace, followsBlank] = [0, true, 0, false, true];
  yield* mapBytes(tool, options.operands, (byte) => {
    const stop = converts && (byte === " " || byte === "\t") ? stopAfter(column) : undefined;
    if (stop === undefined) {
      const pending = (hasLoneSpace ? (spaces > 0 ? "\t" : " ") : "") + " ".repeat(spaces);
      [spaces, hasLoneSpace, followsBlank] = [0, false, byte === "\n"];
      column = afterByte(column, byte);
      converts = byte === "\n" || (converts && convertsAll);
      return pending + byte;
    }
    column = byte === "\t" ? stop : column + 1;
    const isTab = column === stop && (byte === "\t" || followsBlank);
    followsBlank = true;
    if (isTab) {
      const tabs = hasLoneSpace ? "\t\t" : "\t";
      [spaces, hasLoneSpace] = [0, false];
      return tabs;
    }
    if (column === stop) hasLoneSpace = true;
    else spaces++;
    return "";
  });
});
